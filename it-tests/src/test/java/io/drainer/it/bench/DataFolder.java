package io.drainer.it.bench;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.drainer.it.fixture.MySqlServer;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.stream.Stream;

/** The files of a local server, which can be saved and put back. That is far quicker than loading the rows again. */
record DataFolder(MySqlServer server, Path path) {
    static DataFolder of(MySqlServer server) {
        Path path = Path.of(server.value("SELECT @@datadir"));
        // A container's path may also exist here, and then belongs to somebody else.
        checkState(
                path.getParent().getFileName().toString().startsWith("drainer-mysql-"),
                "The benchmark needs a mysqld on this machine, not in Docker. Set MYSQL_HOME, or use --mysql package or --mysql path.");
        return new DataFolder(server, path);
    }

    /** The CPU time of the server's process so far, or zero where the system does not tell. */
    Duration cpu() throws IOException {
        long pid = Long.parseLong(
                Files.readString(Path.of(server.value("SELECT @@pid_file"))).strip());
        return ProcessHandle.of(pid)
                .flatMap(process -> process.info().totalCpuDuration())
                .orElse(Duration.ZERO);
    }

    /** Leaves the server stopped. */
    void saveAs(Path image) throws IOException {
        server.stop();
        copy(path, image);
    }

    /** Restarts the server on a copy of the image. */
    void restore(Path image) throws IOException {
        server.kill();
        delete(path);
        copy(image, path);
        server.start();
    }

    private static void copy(Path from, Path to) throws IOException {
        try (Stream<Path> files = Files.walk(from)) {
            // Spare redo files are large, and the server makes them anew.
            for (Path file :
                    files.filter(file -> !file.toString().endsWith("_tmp")).toList()) {
                Path copy = Files.copy(file, to.resolve(from.relativize(file)));
                if (Files.isRegularFile(copy)) {
                    // Or the writing of it would be charged to the next contender.
                    try (FileChannel channel = FileChannel.open(copy, StandardOpenOption.WRITE)) {
                        channel.force(true);
                    }
                }
            }
        }
    }

    static void delete(Path folder) throws IOException {
        if (Files.exists(folder)) {
            MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
        }
    }
}
