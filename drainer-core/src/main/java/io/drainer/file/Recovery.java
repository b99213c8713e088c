package io.drainer.file;

import com.google.common.collect.Lists;
import com.google.protobuf.InvalidProtocolBufferException;
import io.drainer.model.disk.FileCalls;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds where the output goes on, and removes what lies beyond. */
final class Recovery {
    private static final Logger LOG = LoggerFactory.getLogger(Recovery.class);

    private Recovery() {}

    /** Cuts the output back to a checkpoint's offset, which must belong to this folder and still be there. */
    static FileOffset cutBackTo(String offset, Path folder, String folderId) throws IOException {
        FileOffset end = FileOffset.parse(offset)
                .filter(parsed -> parsed.folderId().equals(folderId))
                .orElseThrow(() -> mismatch("%s is not the output that the checkpoint describes".formatted(folder)));
        if (end.bytes() > 0) {
            Optional<BinlogFile> last = BinlogFile.find(folder, end.index());
            if (last.isEmpty() || Files.size(last.get().path()) < end.bytes()) {
                throw mismatch("file number %d in %s is gone, or has less than the %d bytes that were committed"
                        .formatted(end.index(), folder, end.bytes()));
            }
        }
        cutBackTo(end.index(), end.bytes(), folder);
        return end;
    }

    static void cutBackTo(long index, long bytes, Path folder) throws IOException {
        for (BinlogFile file : Lists.reverse(BinlogFile.list(folder))) {
            if (file.index() > index || (file.index() == index && bytes == 0)) {
                LOG.info("Deleting {}, which lies beyond the checkpoint.", file.path());
                Files.delete(file.path());
                FileCalls.syncFolder(folder);
            } else if (file.index() == index && Files.size(file.path()) > bytes) {
                LOG.info("Cutting {} back to the checkpoint, at {} bytes.", file.path(), bytes);
                file.cutTo(bytes);
            }
        }
    }

    /**
     * For a checkpoint that has no offset. Whole records that are there stay, and a new file follows them. Half a
     * record is cut off, because a reader would never get past it.
     */
    static FileOffset afterAllFiles(Path folder, String folderId) throws IOException {
        List<BinlogFile> files = BinlogFile.list(folder);
        if (files.isEmpty()) {
            return new FileOffset(folderId, 0, 0, 0);
        }
        BinlogFile last = files.get(files.size() - 1);
        long lastCommitTs = 0;
        try (RecordReader records = new RecordReader(last.path())) {
            for (ByteBuffer payload = records.next(); payload != null; payload = records.next()) {
                lastCommitTs = FileRecord.read(payload).commitTs();
            }
        } catch (RecordReader.Damage damage) {
            if (damage.isTornTail()) {
                LOG.warn("Cutting half a record off the end of {}.", last.path());
                last.cutTo(damage.offset());
            } else {
                LOG.warn("{} is damaged, and is left as it is: {}.", last.path(), damage.getMessage());
            }
        } catch (InvalidProtocolBufferException e) {
            LOG.warn("{} holds records of another format, and is left as it is.", last.path());
        }
        return new FileOffset(folderId, last.index() + 1, 0, lastCommitTs);
    }

    private static DrainerException mismatch(String problem) {
        return new DrainerException(
                ErrorCode.CHECKPOINT_UNUSABLE,
                problem,
                "put the files back, with " + FolderLock.OWNER + "; or, to go on in a new file, state the position with"
                        + " 'drainer checkpoint set'");
    }
}
