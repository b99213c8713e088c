package io.drainer.file;

import io.drainer.checkpoint.NodeId;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.error.OutageException;
import io.drainer.mysql.export.Translator;
import io.drainer.spi.LogConnection;
import io.drainer.spi.LogSink;
import io.drainer.spi.check.DownstreamChecks;
import io.drainer.spi.check.LogChecks;
import io.drainer.spi.check.RowFormat;
import io.drainer.state.ResumeState;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/** A folder of binlog files, which belongs to one node. */
public final class FileSink implements LogSink {
    private final FileSinkSettings settings;
    private final Clock clock;
    private final BooleanSupplier losesCascades;

    /** File names and TIMESTAMP values are in the clock's zone. For {@code losesCascades} see {@link Translator}. */
    public FileSink(FileSinkSettings settings, Clock clock, BooleanSupplier losesCascades) {
        this.settings = settings;
        this.clock = clock;
        this.losesCascades = losesCascades;
    }

    @Override
    public String location() {
        return settings.folder().toString();
    }

    /** Holds no position, but refuses another node's folder before a first start has stored anything. */
    @Override
    public Optional<ResumeState> committed(NodeId node) {
        try {
            FolderLock.requireAvailableTo(settings.folder(), node);
            return Optional.empty();
        } catch (IOException e) {
            throw failure(settings.folder(), e);
        }
    }

    /** Whatever lies beyond the checkpoint is cut off, and so was never committed. */
    @Override
    public Optional<ResumeState> committedBeyond(NodeId node, ResumeState checkpoint) {
        return Optional.empty();
    }

    @Override
    public void requireUnwritten() {
        try {
            if (Files.isDirectory(settings.folder())
                    && !BinlogFile.list(settings.folder()).isEmpty()) {
                throw new DrainerException(
                        ErrorCode.CHECKPOINT_UNUSABLE,
                        "%s holds output, and no checkpoint says up to where, so the configured start could leave a gap or repeat changes"
                                .formatted(settings.folder()),
                        "state the position of its last record with 'drainer checkpoint set'; or choose an empty dir");
            }
        } catch (IOException e) {
            throw failure(settings.folder(), e);
        }
    }

    @Override
    public LogConnection connect(NodeId node) {
        try {
            return new FileConnection(settings, clock, losesCascades, FolderLock.take(settings.folder(), node));
        } catch (IOException e) {
            throw failure(settings.folder(), e);
        }
    }

    static RuntimeException failure(Path folder, IOException cause) {
        if (cause instanceof AccessDeniedException || cause instanceof FileAlreadyExistsException) {
            return new DrainerException(
                    ErrorCode.ACCESS_DENIED,
                    "the output folder %s cannot be used: %s".formatted(folder, cause),
                    "make dir under [syncer.to] a folder that this user can write",
                    cause);
        }
        return new OutageException(
                "the output in %s cannot be written (%s); free some disk space, or mend the folder"
                        .formatted(folder, cause),
                cause);
    }

    @Override
    public DownstreamChecks checks() {
        return new LogChecks(RowFormat.SELF_CONTAINED, new FolderCheck(settings.folder()));
    }
}
