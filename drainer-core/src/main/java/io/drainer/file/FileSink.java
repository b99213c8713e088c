package io.drainer.file;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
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
import io.drainer.spi.check.Verdict;
import io.drainer.state.ResumeState;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/**
 * A folder of binlog files, which belongs to one node.
 *
 * @param clock file names and TIMESTAMP values are in its zone
 * @param losesCascades see {@link Translator}
 */
public record FileSink(FileSinkSettings settings, Clock clock, BooleanSupplier losesCascades) implements LogSink {
    /** Work on the folder. */
    interface FileAccess<T> {
        T run() throws IOException;
    }

    Path folder() {
        return settings.folder();
    }

    @Override
    public String location() {
        return folder().toString();
    }

    /** Holds no position, but refuses another node's folder before a first start has stored anything. */
    @Override
    public Optional<ResumeState> committed(NodeId node) {
        onDisk(() -> FolderLock.idIfAvailable(folder(), node));
        return Optional.empty();
    }

    /** Whatever lies beyond the checkpoint is cut off, and so was never committed. */
    @Override
    public Optional<ResumeState> committedBeyond(NodeId node, ResumeState checkpoint) {
        return Optional.empty();
    }

    @Override
    public void requireUnwritten() {
        if (Files.isDirectory(folder())
                && !onDisk(() -> BinlogFile.list(folder())).isEmpty()) {
            throw new DrainerException(
                    ErrorCode.CHECKPOINT_UNUSABLE,
                    "%s holds output, and no checkpoint says up to where, so the configured start could leave a gap or repeat changes"
                            .formatted(folder()),
                    "state the position of its last record with 'drainer checkpoint set'; or choose an empty dir");
        }
    }

    @Override
    public LogConnection connect(NodeId node) {
        return new FileConnection(this, onDisk(() -> FolderLock.take(folder(), node)));
    }

    /** Runs the work, and sorts its failure into a fault or an outage. */
    @CanIgnoreReturnValue
    <T> T onDisk(FileAccess<T> work) {
        try {
            return work.run();
        } catch (AccessDeniedException | FileAlreadyExistsException e) {
            throw new DrainerException(
                    ErrorCode.ACCESS_DENIED,
                    "the output folder %s cannot be used: %s".formatted(folder(), e),
                    "make dir under [syncer.to] a folder that this user can write",
                    e);
        } catch (IOException e) {
            throw new OutageException(
                    "the output in %s cannot be written (%s); free some disk space, or mend the folder"
                            .formatted(folder(), e),
                    e);
        }
    }

    @Override
    public DownstreamChecks checks() {
        return new LogChecks(RowFormat.SELF_CONTAINED, this::checkFolder);
    }

    /** Whether the folder can be written, or else created. */
    private Verdict checkFolder() {
        Path existing = folder();
        while (!Files.exists(existing) && existing.getParent() != null) {
            existing = existing.getParent();
        }
        return Files.isDirectory(existing) && Files.isWritable(existing)
                ? Verdict.pass("the output folder " + folder() + " can be written")
                : Verdict.fail(
                        "the output needs " + existing + " to be a folder that this user can write",
                        "make it so, or set another dir under [syncer.to]");
    }
}
