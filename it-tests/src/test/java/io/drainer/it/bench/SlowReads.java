package io.drainer.it.bench;

import static com.google.common.base.Preconditions.checkState;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import com.google.common.io.Resources;
import io.drainer.it.fixture.MySqlServer;
import io.drainer.it.fixture.Programs;
import java.io.IOException;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** Adds 1 ms to each page that a server reads, as a network volume does. The work is done by {@code slow-reads.c}. */
final class SlowReads {
    private static final Duration DELAY = Duration.ofMillis(1);
    private static final int DELAY_NANOS = 0;
    private static final int DELAYED_PAGES = 1;

    private final Path library;
    private final Path controlFile;
    private final LongBuffer control;
    private long readBefore;

    SlowReads(Path folder) throws IOException {
        DataFolder.delete(folder);
        library = Files.createDirectories(folder).resolve("slow-reads.so");
        controlFile = folder.resolve("control");
        compile(Files.write(
                folder.resolve("slow-reads.c"), Resources.toByteArray(Resources.getResource("bench/slow-reads.c"))));
        try (FileChannel file = FileChannel.open(controlFile, CREATE, READ, WRITE)) {
            control = file.map(FileChannel.MapMode.READ_WRITE, 0, 2 * Long.BYTES)
                    .order(ByteOrder.nativeOrder())
                    .asLongBuffer();
        }
    }

    private void compile(Path source) {
        try {
            Programs.run(List.of("cc", "-O2", "-shared", "-fPIC", "-o", library.toString(), source.toString(), "-ldl"));
        } catch (IOException e) {
            throw new IllegalStateException(
                    "cold and cold-large need Linux and a C compiler called cc. Install one, such as gcc, or name only"
                            + " other workloads. " + e.getMessage(),
                    e);
        }
    }

    /** What the server must be started with. */
    Map<String, String> environment() {
        return Map.of("LD_PRELOAD", library.toString(), "SLOW_READS_CONTROL", controlFile.toString());
    }

    void switchOn(MySqlServer server) {
        // InnoDB's own read-ahead is asynchronous I/O, which would get past the delay.
        server.execute("SET GLOBAL innodb_read_ahead_threshold = 0");
        control.put(DELAYED_PAGES, 0).put(DELAY_NANOS, DELAY.toNanos());
        readBefore = pagesRead(server);
    }

    /** Returns how many pages the server has read meanwhile, and fails unless they were delayed. */
    long switchOff(MySqlServer server) {
        long read = pagesRead(server) - readBefore;
        long delayed = control.put(DELAY_NANOS, 0).get(DELAYED_PAGES);
        server.execute("SET GLOBAL innodb_read_ahead_threshold = DEFAULT");
        checkState(
                read > 0 && delayed >= 0.99 * read,
                "InnoDB read %s pages, and only %s were delayed. This mysqld may not heed LD_PRELOAD.",
                read,
                delayed);
        return read;
    }

    private static long pagesRead(MySqlServer server) {
        return Long.parseLong(server.rows("SHOW GLOBAL STATUS LIKE 'Innodb_pages_read'")
                .get(0)
                .get(1));
    }
}
