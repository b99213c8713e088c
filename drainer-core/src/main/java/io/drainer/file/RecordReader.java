package io.drainer.file;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.ExtensionRegistryLite;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.UnsafeByteOperations;
import com.google.protobuf.WireFormat;
import io.drainer.file.wire.FileRecords;
import io.drainer.file.wire.FileRecords.Binlog;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.zip.CRC32C;

/** Reads the records of a {@link BinlogFile}, each checked before it is handed over. */
final class RecordReader {
    /** Larger records are mapped, so that the heap need not hold them. */
    private static final int MOST_COPIED_BYTES = 1 << 20;

    /** The file is not as a writer leaves it. */
    static final class Damage extends IOException {
        final long offset;

        /** Whether the file merely ends inside the record, as it does after a crash. */
        final boolean tornTail;

        private Damage(String fault, long offset, boolean tornTail) {
            super("the record at byte " + offset + " " + fault);
            this.offset = offset;
            this.tornTail = tornTail;
        }
    }

    /** Takes records, or their parts, one by one. */
    interface Handler<T> {
        void accept(T item) throws IOException;
    }

    private final FileChannel channel;
    private final long size;
    private long offset;

    private RecordReader(FileChannel channel) throws IOException {
        this.channel = channel;
        this.size = channel.size();
    }

    /** A record's rows stay where they are until {@link #forEachEvent} reads them, so its size does not matter. */
    static void forEach(Path file, Handler<Binlog> handler) throws IOException {
        try (FileChannel channel = FileChannel.open(file)) {
            new RecordReader(channel).readAll(handler);
        }
    }

    static void forEachEvent(Binlog record, Handler<FileRecords.Event> handler) throws IOException {
        CodedInputStream in = record.getDmlData().newCodedInput();
        for (int tag = in.readTag(); tag != 0; tag = in.readTag()) {
            if (WireFormat.getTagFieldNumber(tag) == FileRecords.DmlData.EVENTS_FIELD_NUMBER) {
                handler.accept(in.readMessage(FileRecords.Event.parser(), ExtensionRegistryLite.getEmptyRegistry()));
            } else {
                in.skipField(tag);
            }
        }
    }

    private void readAll(Handler<Binlog> handler) throws IOException {
        while (offset < size) {
            ByteBuffer payload = payload();
            try {
                handler.accept(parse(payload));
            } catch (InvalidProtocolBufferException e) {
                throw new Damage("is not in the format of the file output (" + e.getMessage() + ")", offset, false);
            }
            offset += BinlogFile.HEAD_BYTES + (long) payload.limit() + BinlogFile.TAIL_BYTES;
        }
    }

    private static Binlog parse(ByteBuffer payload) throws IOException {
        CodedInputStream in = UnsafeByteOperations.unsafeWrap(payload).newCodedInput();
        in.enableAliasing(true);
        Binlog record = Binlog.parseFrom(in);
        boolean hasContent = record.getType() == Binlog.Type.DDL ? record.hasDdlQuery() : record.hasDmlData();
        if (!record.hasCommitTs() || !hasContent) {
            throw new InvalidProtocolBufferException("it holds neither rows nor a statement");
        }
        return record;
    }

    private ByteBuffer payload() throws IOException {
        if (size - offset >= Integer.BYTES && read(offset, Integer.BYTES).getInt() != BinlogFile.MAGIC) {
            throw new Damage("does not start with the magic number of a binlog file", offset, false);
        }
        long length = read(offset + Integer.BYTES, Long.BYTES).getLong();
        if (length < 0 || length > Integer.MAX_VALUE) {
            throw new Damage("claims a length above the limit of 2 GiB", offset, false);
        }
        long start = offset + BinlogFile.HEAD_BYTES;
        int expected = read(start + length, BinlogFile.TAIL_BYTES).getInt();
        ByteBuffer payload = read(start, (int) length);
        CRC32C crc = new CRC32C();
        crc.update(payload.duplicate());
        if ((int) crc.getValue() != expected) {
            throw new Damage("has a wrong checksum", offset, false);
        }

        return payload;
    }

    private ByteBuffer read(long from, int length) throws IOException {
        if (from + length > size) {
            throw cutShort();
        }
        if (length > MOST_COPIED_BYTES) {
            return channel.map(FileChannel.MapMode.READ_ONLY, from, length);
        }
        ByteBuffer bytes = ByteBuffer.allocate(length).order(ByteOrder.LITTLE_ENDIAN);
        while (bytes.hasRemaining()) {
            if (channel.read(bytes, from + bytes.position()) < 0) {
                throw cutShort();
            }
        }
        return bytes.flip();
    }

    private Damage cutShort() {
        return new Damage("is cut short, as by a crash or while it is being written", offset, true);
    }
}
