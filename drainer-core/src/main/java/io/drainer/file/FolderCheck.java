package io.drainer.file;

import io.drainer.spi.check.Check;
import io.drainer.spi.check.Verdict;
import java.nio.file.Files;
import java.nio.file.Path;

/** Whether the output folder can be written, or else created. */
record FolderCheck(Path folder) implements Check {
    @Override
    public Verdict judge() {
        Path existing = folder;
        while (!Files.exists(existing) && existing.getParent() != null) {
            existing = existing.getParent();
        }
        return Files.isDirectory(existing) && Files.isWritable(existing)
                ? Verdict.pass("the output folder " + folder + " can be written")
                : Verdict.fail(
                        "the output needs " + existing + " to be a folder that this user can write",
                        "make it so, or set another dir under [syncer.to]");
    }
}
