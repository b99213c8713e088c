package io.drainer.relay;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import io.drainer.model.Entry;
import io.drainer.model.EntryOutput;
import io.drainer.model.Progress;
import io.drainer.model.error.OutageException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import org.jspecify.annotations.Nullable;

/**
 * Writes one connection's stream to the relay log, for one thread. After any failure it is spent, and the log's
 * {@linkplain RelayLog#end end} is where to go on.
 */
public final class RelayAppender implements EntryOutput {
    private static final int FLUSH_BYTES = 1 << 18;
    /** The free space is looked at each time that a segment grows past a multiple of this. */
    private static final int SPACE_CHECK_BYTES = 1 << 16;

    private static final long NOT_OFFERED = -1;

    private final RelayLog log;
    private final String rules;
    private final long segmentBytes;
    private final EntryCodec codec = new EntryCodec();
    private final Encoder buffer = new Encoder();

    /** Closed by the log, from any thread, when this appender is replaced. */
    private volatile @Nullable FileChannel channel;

    private long segment;
    private long fileBytes;
    private boolean unsynced;
    private @Nullable IOException failed;
    private Progress progress;
    /** The last boundary, and its offset in the segment. Both may still be in the buffer. */
    private Progress boundary;

    private long boundaryOffset;

    /** The offset of the open transaction's Begin, as long as a reader may be let into that before it is whole. */
    private long begun = NOT_OFFERED;

    private long openRows;

    /** The open transaction, once a flush has found rows of it. */
    private @Nullable OpenUnit offered;

    RelayAppender(RelayLog log, long segment, String rules, Progress start, long segmentBytes) {
        this.log = log;
        this.segment = segment;
        this.rules = rules;
        this.segmentBytes = segmentBytes;
        this.progress = start;
        this.boundary = start;
    }

    /** The boundary after the last whole unit that was written; at first, the log's end. */
    public Progress boundary() {
        return boundary;
    }

    @Override
    public void write(Entry entry) {
        if (mark() == 0) {
            int header = openRecord();
            SegmentFormat.writeHeader(buffer, new SegmentFormat.Header(rules, boundary));
            closeRecord(header);
        }
        int start = openRecord();
        codec.write(buffer, entry);
        closeRecord(start);
        progress = progress.after(entry);
        if (entry instanceof Entry.Rows rows) {
            openRows += rows.changes().size();
        } else if (entry instanceof Entry.Begin) {
            begun = fileBytes + start - SegmentFormat.FRAME_BYTES;
        } else if (entry instanceof Entry.Sql) {
            // No rollback undoes DDL, and the rows may be for the table that it creates.
            withdraw();
        } else if (entry.endsUnit()) {
            begun = NOT_OFFERED;
            openRows = 0;
            offered = null;
            boundary = progress;
            boundaryOffset = mark();
            if (boundaryOffset >= segmentBytes) {
                completeSegment();
            }
        }
        if (buffer.length() >= FLUSH_BYTES) {
            flush();
        }
    }

    private int openRecord() {
        buffer.skip(SegmentFormat.FRAME_BYTES);
        return buffer.length();
    }

    private void closeRecord(int payload) {
        int frame = payload - SegmentFormat.FRAME_BYTES;
        int length = buffer.length() - payload;
        ByteBuffer bytes = buffer.view();
        bytes.putInt(frame, length)
                .putInt(frame + 4, SegmentFormat.guard(length, fileBytes + frame))
                .putInt(frame + 8, SegmentFormat.checksum(bytes.array(), bytes.arrayOffset() + payload, length));
    }

    @Override
    public long mark() {
        return fileBytes + buffer.length();
    }

    @Override
    public void rewind(long mark) {
        checkArgument(mark > boundaryOffset && mark <= mark(), "the mark is not inside the open transaction");
        withdraw();
        if (mark >= fileBytes) {
            buffer.truncate((int) (mark - fileBytes));
            return;
        }
        buffer.truncate(0);
        fileBytes = mark;
        try {
            FileChannel file = open().truncate(mark);
            // Synced, or a power loss could bring the old records back among the new ones.
            log.diskWork.syncNow(() -> file.force(true));
            log.diskWork.requireNoFailure();
        } catch (IOException e) {
            throw failure(e);
        }
    }

    private void withdraw() {
        begun = NOT_OFFERED;
        if (offered != null) {
            offered.withdraw();
        }
    }

    /** Hands what was written to the reader and to the operating system, where whole units survive this process. */
    public void flush() {
        drain();
        if (begun != NOT_OFFERED && openRows > 0) {
            var extent = new OpenUnit.Extent(openRows, fileBytes - begun, new RelayOffset(segment, fileBytes));
            if (offered == null) {
                offered = new OpenUnit(requireNonNull(progress.last()), extent);
            } else {
                offered.extend(extent);
            }
        }
        log.publish(this, boundary, boundaryOffset, fileBytes, offered, false);
    }

    /** Makes what was flushed survive a power loss too. */
    public void sync() {
        FileChannel file = channel;
        if (file != null) {
            log.diskWork.syncNow(() -> file.force(false));
        }
        requireNoFailure();
    }

    /** As {@link #sync}, but it does not wait for the disk. If the sync fails, so does a later flush. */
    public void syncSoon() {
        FileChannel file = channel;
        if (unsynced && file != null && log.diskWork.offerSync(() -> file.force(false))) {
            unsynced = false;
        }
    }

    private void completeSegment() {
        drain();
        FileChannel complete = requireNonNull(channel);
        channel = null;
        log.diskWork.syncAndClose(complete);
        log.publish(this, boundary, boundaryOffset, fileBytes, null, true);
        segment++;
        fileBytes = 0;
        boundaryOffset = 0;
    }

    /** After a failed write, truncation or sync, nothing is known of the file beyond what was published. */
    private void requireNoFailure() {
        if (failed != null) {
            throw failure(failed);
        }
        try {
            log.diskWork.requireNoFailure();
        } catch (IOException e) {
            throw failure(e);
        }
    }

    private void drain() {
        requireNoFailure();
        ByteBuffer bytes = buffer.view();
        try {
            if (mark() / SPACE_CHECK_BYTES > fileBytes / SPACE_CHECK_BYTES) {
                // Opening comes first, because it deletes what an earlier process left.
                var unused = open();
                log.files.requireSpace(buffer.length());
            }
            while (bytes.position() < buffer.length()) {
                // In slices, because the JDK copies each write through a native buffer of the same size.
                bytes.limit(bytes.position() + Math.min(buffer.length() - bytes.position(), 2 * FLUSH_BYTES));
                open().write(bytes, fileBytes + bytes.position());
                unsynced = true;
            }
        } catch (IOException e) {
            throw failure(e);
        }
        fileBytes += buffer.length();
        buffer.truncate(0);
    }

    private FileChannel open() throws IOException {
        FileChannel open = channel;
        if (open != null) {
            return open;
        }
        // Under the log's lock, so that the log either refuses us or finds the channel to close.
        synchronized (log) {
            open = log.createSegment(this, segment);
            channel = open;
            return open;
        }
    }

    private OutageException failure(IOException cause) {
        failed = cause;
        return log.writeFailed(this, mark(), cause);
    }

    void abandon() {
        RelayLog.closeQuietly(channel);
    }
}
