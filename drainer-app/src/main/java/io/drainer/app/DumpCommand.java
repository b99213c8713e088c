package io.drainer.app;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.drainer.file.JsonDump;
import java.io.BufferedWriter;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "dump", description = "Prints the files of db-type = \"file\" as JSON, one line for each transaction.")
final class DumpCommand extends Subcommand {
    @Parameters(arity = "1..*", paramLabel = "FILE", description = "An output file, or a folder for all of its files.")
    private List<Path> paths = List.of();

    @Override
    public Integer call() throws IOException {
        List<Path> files = new ArrayList<>();
        for (Path path : paths) {
            if (!Files.isReadable(path) || !(Files.isDirectory(path) || Files.isRegularFile(path))) {
                throw badUsage(path + " is not a file or a folder that can be read");
            }
            files.addAll(Files.isDirectory(path) ? JsonDump.filesIn(path) : List.of(path));
        }
        // Not System.out, which hides a closed pipe, so that "dump | head" would read every file to its end.
        Writer out = new BufferedWriter(new OutputStreamWriter(new FileOutputStream(FileDescriptor.out), UTF_8));
        for (Path file : files) {
            try {
                JsonDump.print(file, out);
            } catch (IOException e) {
                err().println("Stopped in %s: %s.".formatted(file, e.getMessage()));
                return ExitStatus.STOPPED;
            }
        }
        return ExitStatus.DONE;
    }
}
