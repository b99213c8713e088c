package io.drainer.engine.check;

import io.drainer.spi.check.Check;
import io.drainer.spi.check.Verdict;
import java.io.IOException;
import java.nio.file.FileStore;
import java.nio.file.Files;
import java.nio.file.Path;

/** A full disk only makes the receiver wait, but then the relay log covers a shorter outage than was planned. */
record RelaySpaceCheck(Path dataDirectory, long maxBytes) implements Check {
    @Override
    public Verdict judge() {
        // data-dir need not exist yet, and a check does not create it.
        Path existing = dataDirectory.toAbsolutePath();
        while (!Files.exists(existing) && existing.getParent() != null) {
            existing = existing.getParent();
        }
        if (!Files.isDirectory(existing) || !Files.isWritable(existing)) {
            return Verdict.fail(
                    "data-dir %s cannot be used, since %s is no folder that this user can write"
                            .formatted(dataDirectory, existing),
                    "set data-dir to a folder that this user can write");
        }
        try {
            FileStore disk = Files.getFileStore(existing);
            long free = disk.getUsableSpace();
            String message = "%d MiB are free for data-dir, and the relay log may take %d MiB"
                    .formatted(free >> 20, maxBytes >> 20);
            return free >= maxBytes
                    ? Verdict.pass(message)
                    : Verdict.warn(
                            message,
                            "max-size = \"%dMiB\" # under [syncer.relay]; or make room"
                                    .formatted(Math.max(1, free >> 21)));
        } catch (IOException e) {
            return Verdict.warn(
                    "the free space of %s cannot be read: %s".formatted(existing, e),
                    "make sure that it can hold [syncer.relay] max-size");
        }
    }
}
