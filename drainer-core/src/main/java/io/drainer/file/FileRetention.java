package io.drainer.file;

import java.io.IOException;
import java.nio.file.Files;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Deletes finished files once they are old, from the oldest on, so that those left have no gap. */
final class FileRetention {
    private static final Logger LOG = LoggerFactory.getLogger(FileRetention.class);
    private static final Duration INTERVAL = Duration.ofMinutes(10);

    private final FileSinkSettings settings;
    private final Clock clock;
    private Instant due = Instant.MIN;

    FileRetention(FileSinkSettings settings, Clock clock) {
        this.settings = settings;
        this.clock = clock;
    }

    /** Spares the file that the stored checkpoint points into, and the newest, from which the numbering goes on. */
    void enforceIfDue(FileOffset checkpoint) {
        Instant now = clock.instant();
        if (settings.retention() == null || now.isBefore(due)) {
            return;
        }
        due = now.plus(INTERVAL);
        Instant oldestKept = now.minus(settings.retention());
        try {
            List<BinlogFile> files = BinlogFile.list(settings.folder());
            for (BinlogFile file : files.subList(0, Math.max(0, files.size() - 1))) {
                if (file.index() >= checkpoint.index()
                        || Files.getLastModifiedTime(file.path()).toInstant().isAfter(oldestKept)) {
                    return;
                }
                LOG.info("Deleting {}, which is older than retention-time.", file.path());
                Files.delete(file.path());
            }
        } catch (IOException e) {
            LOG.warn("Could not delete old files in {}: {}", settings.folder(), e.toString());
        }
    }
}
