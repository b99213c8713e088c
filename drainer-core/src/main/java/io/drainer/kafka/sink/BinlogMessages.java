package io.drainer.kafka.sink;

import com.google.protobuf.ByteString;
import io.drainer.kafka.KafkaFailures;
import io.drainer.kafka.sink.wire.KafkaRecords;
import io.drainer.model.Entry;
import io.drainer.model.RowChange;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.mysql.export.OutputStatement;
import io.drainer.mysql.export.OutputTable;
import io.drainer.mysql.export.Translator;
import java.io.IOException;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** {@code kafka-format = "binlog"}: TiDB Binlog's messages. Changes stay in order, so a table may appear twice in one. */
final class BinlogMessages implements Messages, Translator.Format {
    /** A message is in memory about this many times on its way out, beside the batches being read. */
    private static final int COPIES = 6;

    private final int maxMessageBytes;
    private final Consumer<byte[]> output;
    private final Translator translator;
    private final Map<OutputTable, ByteString> descriptions = new WeakHashMap<>();

    private final KafkaRecords.DmlData.Builder finishedTables = KafkaRecords.DmlData.newBuilder();
    private final ByteString.Output tableBytes = ByteString.newOutput();
    private @Nullable OutputTable table;
    private long bytes;

    BinlogMessages(
            ZoneId zone,
            BooleanSupplier losesCascades,
            long lastCommitTs,
            int maxMessageBytes,
            Consumer<byte[]> output) {
        this.maxMessageBytes = maxMessageBytes;
        this.output = output;
        this.translator = new Translator(this, zone, losesCascades, lastCommitTs);
    }

    @Override
    public void write(List<Entry> entries) {
        try {
            translator.write(entries);
        } catch (IOException e) {
            throw new AssertionError("messages are built in memory", e);
        }
    }

    @Override
    public long flush() {
        return translator.lastCommitTs();
    }

    @Override
    public void writeStatement(long commitTs, OutputStatement statement) {
        send(KafkaRecords.Binlog.newBuilder()
                .setType(KafkaRecords.Binlog.Type.DDL)
                .setCommitTs(commitTs)
                .setDdlData(KafkaRecords.DdlData.newBuilder()
                        .setSchemaName(statement.schema())
                        .setTableName(statement.table())
                        .setDdlQuery(ByteString.copyFrom(statement.text().bytes()))));
    }

    @Override
    public void addRow(OutputTable next, RowChange change) throws IOException {
        if (!next.equals(table)) {
            finishTable();
            table = next;
            addToTable(descriptions.computeIfAbsent(next, KafkaRows::describe));
        }
        // Parts of a protobuf message, end to end, are the whole message.
        addToTable(KafkaRecords.Table.newBuilder()
                .addMutations(KafkaRows.mutation(next, change))
                .build()
                .toByteString());
    }

    private void addToTable(ByteString part) throws IOException {
        bytes += part.size();
        requireFits(bytes);
        part.writeTo(tableBytes);
    }

    private void finishTable() {
        if (table != null) {
            finishedTables.addTables(tableBytes.toByteString());
            tableBytes.reset();
            table = null;
        }
    }

    @Override
    public void writeRows(long commitTs) {
        finishTable();
        KafkaRecords.DmlData rows = finishedTables.build();
        finishedTables.clear();
        bytes = 0;
        send(KafkaRecords.Binlog.newBuilder()
                .setType(KafkaRecords.Binlog.Type.DML)
                .setCommitTs(commitTs)
                .setDmlData(rows));
    }

    private void send(KafkaRecords.Binlog.Builder builder) {
        KafkaRecords.Binlog message = builder.build();
        requireFits(message.getSerializedSize());
        output.accept(message.toByteArray());
    }

    private void requireFits(long size) {
        if (size > maxMessageBytes) {
            throw KafkaFailures.tooLarge(
                    "a transaction needs a message of more than kafka-max-message-size, %d bytes"
                            .formatted(maxMessageBytes),
                    null);
        }
        if (size > Runtime.getRuntime().maxMemory() / COPIES) {
            throw new DrainerException(
                    ErrorCode.UNSUPPORTED_CHANGE,
                    "a transaction needs a message of more than %d bytes, which is too much for this heap"
                            .formatted(size - 1),
                    "give Java a heap of %d times the largest message, with JAVA_OPTS=-Xmx...; or use kafka-format = \"relay\""
                            .formatted(COPIES));
        }
    }
}
