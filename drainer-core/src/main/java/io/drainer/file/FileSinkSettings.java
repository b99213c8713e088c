package io.drainer.file;

import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * {@code [syncer.to]} for files.
 *
 * @param fileBytes the next file starts once a record has brought one to this size
 * @param retention how long a finished file is kept after its last write; null for ever
 */
public record FileSinkSettings(
        Path folder, long fileBytes, @Nullable Duration retention) {}
