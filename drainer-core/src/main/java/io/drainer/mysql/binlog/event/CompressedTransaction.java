package io.drainer.mysql.binlog.event;

import static io.drainer.mysql.codec.MalformedBytesException.require;

import com.github.luben.zstd.RecyclingBufferPool;
import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import com.google.common.io.ByteStreams;
import io.drainer.mysql.codec.ByteReader;
import io.drainer.mysql.codec.MalformedBytesException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.function.Consumer;

/** Unpacks the event of {@code binlog_transaction_compression}, as it arrives and one inner event at a time. */
final class CompressedTransaction {
    private static final long END_OF_FIELDS = 0;
    private static final long ALGORITHM = 2;
    private static final long UNPACKED_LENGTH = 3;

    private static final long ZSTD = 0;
    private static final long UNCOMPRESSED = 255;

    private CompressedTransaction() {}

    static void unpack(Event outer, Consumer<Event> events) {
        ByteReader body = outer.head();
        long algorithm = UNCOMPRESSED;
        long left = 0;
        for (long field = body.packed(); field != END_OF_FIELDS; field = body.packed()) {
            ByteReader value = body.slice(body.packed());
            if (field == ALGORITHM) {
                algorithm = value.packed();
            } else if (field == UNPACKED_LENGTH) {
                left = value.packed();
            }
        }
        require(algorithm == ZSTD || algorithm == UNCOMPRESSED, "a transaction is compressed in an unknown way");
        if (algorithm == UNCOMPRESSED) {
            left = outer.bytesAfter(body);
        }
        InputStream packed = outer.streamFrom(body);
        try (InputStream content =
                algorithm == ZSTD ? new ZstdInputStreamNoFinalizer(packed, RecyclingBufferPool.INSTANCE) : packed) {
            while (left > 0) {
                Event inner = readEvent(content, left, outer);
                left -= inner.length();
                events.accept(inner);
                inner.finish();
            }
        } catch (IOException e) {
            throw new MalformedBytesException("a compressed transaction is damaged or cut short", e);
        }
        outer.finish();
    }

    private static Event readEvent(InputStream content, long left, Event outer) throws IOException {
        byte[] event = new byte[Event.HEADER_LENGTH];
        ByteStreams.readFully(content, event);
        long length = ByteReader.littleEndian(event, Event.LENGTH_AT, 4);
        require(
                length >= event.length && length <= Math.min(left, Event.MAX_LENGTH),
                "an event in a compressed transaction has an impossible length");
        byte[] head = Arrays.copyOf(event, Event.lengthOfHead(length));
        ByteStreams.readFully(content, head, event.length, head.length - event.length);
        EventTail tail = head.length == length ? null : new EventTail(content, length - head.length, null);
        return new Event(head, tail, (int) length, outer.file(), outer.endOffset(), outer.writer());
    }
}
