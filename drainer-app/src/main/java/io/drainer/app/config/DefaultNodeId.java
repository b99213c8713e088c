package io.drainer.app.config;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.io.MoreFiles;
import com.google.common.primitives.Ints;
import io.drainer.app.toml.Section;
import io.drainer.checkpoint.NodeId;
import io.drainer.engine.node.folder.NodeFolder;
import io.drainer.model.disk.FileCalls;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Optional;
import org.slf4j.LoggerFactory;

/**
 * The Go drainer's name for a drainer that was given none: the host's name and the port of {@code addr}. Either may
 * change, and a node-id must not, so it is remembered in data-dir.
 *
 * <p>Several drainers may share that folder. Each has a file {@code node-id.PORT}, with its id and the path of its
 * configuration, and is known again by its port or else by that path.
 */
public record DefaultNodeId(NodeId id, Path memo, Path configuration) {
    private static final String PREFIX = "node-id.";

    /** Empty if the file names the node, or has to because its upstream is a MySQL server. Writes nothing. */
    static Optional<DefaultNodeId> read(Section root, Path dataDirectory) {
        if (root.has("source") || root.isSet("node-id")) {
            return Optional.empty();
        }
        String address = root.text("addr").orElse("");
        int port = requireNonNullElse(
                Ints.tryParse(address.substring(address.lastIndexOf(':') + 1).strip()), ListenReader.DEFAULT_PORT);
        Path configuration = root.findings().file().toAbsolutePath().normalize();
        try {
            Path memo = memo(dataDirectory, port, configuration);
            String id = Files.exists(memo)
                    ? Files.readString(memo).lines().findFirst().orElse("")
                    : HostName.get() + ":" + port;
            return Optional.of(new DefaultNodeId(new NodeId(id), memo, configuration));
        } catch (IOException | IllegalArgumentException e) {
            root.problem(
                    "node-id",
                    "is not set, and the default that %s remembers cannot be read: %s"
                            .formatted(dataDirectory, e.getMessage()),
                    "set node-id to the name that 'drainer status' shows for this job");
            return Optional.empty();
        }
    }

    private static Path memo(Path dataDirectory, int port, Path configuration) throws IOException {
        Path byPort = dataDirectory.resolve(PREFIX + port);
        if (Files.isDirectory(dataDirectory) && !Files.exists(byPort)) {
            for (Path file : MoreFiles.listFiles(dataDirectory)) {
                if (file.getFileName().toString().startsWith(PREFIX)
                        && Files.readAllLines(file).contains(configuration.toString())) {
                    return file;
                }
            }
        }
        return byPort;
    }

    /** For commands that give the node a checkpoint. */
    public void remember() {
        String warning =
                "node-id is not set, so this node is {}, which {} remembers. The checkpoint is stored under that name: add node-id = \"{}\" to the configuration.";
        LoggerFactory.getLogger(DefaultNodeId.class).warn(warning, id, memo, id);
        if (Files.exists(memo)) {
            return;
        }
        try {
            Path folder = Files.createDirectories(requireNonNull(memo.getParent()));
            Path draft = Files.createTempFile(folder, "draft-", "");
            Files.write(draft, List.of(id.value(), configuration.toString()), StandardOpenOption.SYNC);
            Files.move(draft, memo, StandardCopyOption.ATOMIC_MOVE);
            FileCalls.syncFolderIfPossible(folder);
        } catch (IOException e) {
            throw NodeFolder.unusable(e);
        }
    }
}
