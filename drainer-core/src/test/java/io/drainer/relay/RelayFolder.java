package io.drainer.relay;

import com.google.common.collect.Lists;
import com.google.common.jimfs.Configuration;
import com.google.common.jimfs.Jimfs;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.drainer.checkpoint.CommitTimestamp;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Column;
import io.drainer.model.ColumnType;
import io.drainer.model.Entry;
import io.drainer.model.Progress;
import io.drainer.model.Row;
import io.drainer.model.RowChange;
import io.drainer.model.TableLayout;
import io.drainer.model.TransactionId;
import io.drainer.model.Value;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.FileSystem;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A relay folder on a disk in memory, and numbered transactions to fill it with. */
final class RelayFolder implements AutoCloseable {
    static final String RULES = "rules";
    static final long NO_CAP = 1L << 30;
    private static final TableLayout TABLE =
            new TableLayout(new TableName("shop", "t"), List.of(new Column("c", ColumnType.BLOB, false, 0, 0, 63)));

    private final FileSystem disk;
    final Path path;

    RelayFolder() {
        this(1 << 26);
    }

    RelayFolder(long diskBytes) {
        disk = Jimfs.newFileSystem(Configuration.unix().toBuilder()
                .setBlockSize(512)
                .setMaxSize(diskBytes)
                .build());
        path = disk.getPath("/relay");
    }

    static Entry begin(int number) {
        return new Entry.Begin(new TransactionId(new CommitTimestamp(number), number, 0));
    }

    static Entry rows(int bytes) {
        return new Entry.Rows(TABLE, false, List.of(new RowChange.Insert(new Row(new Value.Bytes(new byte[bytes])))));
    }

    /** The entries of the transactions {@code first} to {@code last}. */
    static List<Entry> transactions(int first, int last) {
        return IntStream.rangeClosed(first, last)
                .boxed()
                .flatMap(number -> Stream.of(begin(number), rows(number), new Entry.Commit()))
                .toList();
    }

    static Progress after(int number) {
        return Progress.at("upstream", new CommitTimestamp(0)).after(begin(number));
    }

    /** Opens the log as a new process does, whose checkpoint is after that transaction. */
    RelayLog open(int checkpoint) {
        return new RelayLog(path, RULES, NO_CAP, after(checkpoint));
    }

    /** Writes a segment, as one connection to the upstream does. */
    @CanIgnoreReturnValue
    static RelayAppender receive(RelayLog log, List<Entry> entries) {
        RelayAppender appender = log.append();
        entries.forEach(appender::write);
        appender.flush();
        return appender;
    }

    static List<Entry> readAll(RelayLog log, Progress checkpoint) {
        List<Entry> entries = new ArrayList<>();
        try (RelayReader reader = log.read(checkpoint)) {
            for (Entry entry = reader.next(); entry != null; entry = reader.next()) {
                entries.add(entry);
            }
        }
        return entries;
    }

    List<Path> segments() throws IOException {
        return Lists.transform(SegmentFormat.list(path), number -> SegmentFormat.file(path, number));
    }

    /** Writes a first segment of any payloads, with sound frames. */
    void writeRecords(List<byte[]> payloads) throws IOException {
        ByteBuffer file = ByteBuffer.allocate(payloads.stream()
                .mapToInt(payload -> SegmentFormat.FRAME_BYTES + payload.length)
                .sum());
        for (byte[] payload : payloads) {
            int guard = SegmentFormat.guard(payload.length, file.position());
            file.putInt(payload.length)
                    .putInt(guard)
                    .putInt(SegmentFormat.checksum(payload, 0, payload.length))
                    .put(payload);
        }
        Files.write(SegmentFormat.file(Files.createDirectories(path), 1), file.array());
    }

    @Override
    public void close() throws IOException {
        disk.close();
    }
}
