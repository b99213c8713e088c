package io.drainer.file;

import static java.util.Objects.requireNonNull;

import io.drainer.model.Entry;
import io.drainer.model.Progress;
import io.drainer.model.disk.PrivateFiles;
import io.drainer.mysql.export.Translator;
import io.drainer.spi.LogConnection;
import io.drainer.state.ResumeState;
import java.io.IOException;
import java.time.Clock;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Records are synced before the checkpoint takes their end, and whatever lies beyond the checkpoint is cut off. */
final class FileConnection implements LogConnection {
    private static final Logger LOG = LoggerFactory.getLogger(FileConnection.class);

    private record Output(RecordWriter records, FileFormat format, Translator translator) {}

    private final FileSinkSettings settings;
    private final Clock clock;
    private final BooleanSupplier losesCascades;
    private final FolderLock lock;
    private final FileRetention retention;

    private volatile @Nullable Output output;

    /** The end of the commit before the one in hand, which the checkpoint has therefore reached. */
    private @Nullable FileOffset saved;

    FileConnection(FileSinkSettings settings, Clock clock, BooleanSupplier losesCascades, FolderLock lock) {
        this.settings = settings;
        this.clock = clock;
        this.losesCascades = losesCascades;
        this.lock = lock;
        this.retention = new FileRetention(settings, clock);
    }

    @Override
    public ResumeState resume(ResumeState stored) {
        try {
            FileOffset end = stored.logOffset() == null
                    ? Recovery.afterAllFiles(settings.folder(), lock.folderId())
                    : Recovery.cutBackTo(stored.logOffset(), settings.folder(), lock.folderId());
            BinlogFile.list(settings.folder()).forEach(file -> PrivateFiles.restrict(file.path()));
            RecordWriter records = new RecordWriter(settings, clock, end);
            FileFormat format = new FileFormat(records, new PendingRows(settings.folder()));
            output = new Output(
                    records, format, new Translator(format, clock.getZone(), losesCascades, end.lastCommitTs()));
            saved = end;
            retention.enforceIfDue(end);
            return stored.advancedTo(stored.progress(), end.toString());
        } catch (IOException e) {
            throw FileSink.failure(settings.folder(), e);
        }
    }

    @Override
    public void append(List<Entry> entries) {
        try {
            for (Entry entry : entries) {
                requireNonNull(output).translator().write(entry);
            }
        } catch (IOException e) {
            throw FileSink.failure(settings.folder(), e);
        }
    }

    @Override
    public String commitThrough(Progress end) {
        Output open = requireNonNull(output);
        try {
            retention.enforceIfDue(requireNonNull(saved));
            saved = open.records().commit(open.translator().lastCommitTs());
            return saved.toString();
        } catch (IOException e) {
            throw FileSink.failure(settings.folder(), e);
        }
    }

    @Override
    public void close() {
        Output open = output;
        try (FolderLock releasedLast = lock) {
            if (open != null) {
                open.records().close();
                open.format().close();
            }
        } catch (IOException e) {
            LOG.warn("Could not tidy {}, which is left to the next start: {}", settings.folder(), e.toString());
        }
    }
}
