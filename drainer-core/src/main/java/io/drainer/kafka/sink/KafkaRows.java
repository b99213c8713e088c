package io.drainer.kafka.sink;

import com.google.common.primitives.Longs;
import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import io.drainer.kafka.sink.wire.KafkaRecords;
import io.drainer.kafka.sink.wire.KafkaRecords.Mutation;
import io.drainer.model.ColumnType;
import io.drainer.model.Row;
import io.drainer.model.RowChange;
import io.drainer.model.TableLayout;
import io.drainer.model.Value;
import io.drainer.mysql.export.OutputColumn;
import io.drainer.mysql.export.OutputTable;
import java.util.List;
import java.util.Map;

/** Tables and rows in TiDB Binlog's Kafka format. */
final class KafkaRows {
    private KafkaRows() {}

    /** A Table without its mutations. */
    static ByteString describe(OutputTable table) {
        KafkaRecords.Table.Builder described = KafkaRecords.Table.newBuilder()
                .setSchemaName(table.name().schema())
                .setTableName(table.name().table());
        Map<String, List<String>> keys = table.uniqueKeys();
        List<String> primaryKey = keys.getOrDefault(TableLayout.Key.PRIMARY, List.of());
        for (OutputColumn column : table.columns()) {
            described
                    .addColumnInfoBuilder()
                    .setName(column.name())
                    .setMysqlType(column.typeName())
                    .setIsPrimaryKey(primaryKey.contains(column.name()))
                    .setFlen(column.length())
                    .setDecimal(column.scale());
        }
        keys.forEach((name, columns) ->
                described.addUniqueKeysBuilder().setName(name).addAllColumnNames(columns));
        return described.build().toByteString();
    }

    static Mutation.Builder mutation(OutputTable table, RowChange change) {
        Mutation.Builder mutation = Mutation.newBuilder();
        if (change instanceof RowChange.Update update) {
            return mutation.setType(Mutation.Type.UPDATE)
                    .setRow(row(table, update.after()))
                    .setChangeRow(row(table, update.before()));
        }
        return mutation.setType(change instanceof RowChange.Insert ? Mutation.Type.INSERT : Mutation.Type.DELETE)
                .setRow(row(table, change.firstImage()));
    }

    private static KafkaRecords.Row.Builder row(OutputTable table, Row row) {
        KafkaRecords.Row.Builder encoded = KafkaRecords.Row.newBuilder();
        for (int index = 0; index < row.size(); index++) {
            encoded.addColumns(value(table.columns().get(index), row.get(index)));
        }
        return encoded;
    }

    private static KafkaRecords.Column.Builder value(OutputColumn column, Value value) {
        KafkaRecords.Column.Builder encoded = KafkaRecords.Column.newBuilder();
        if (value instanceof Value.Signed signed) {
            return encoded.setInt64Value(signed.value());
        } else if (value instanceof Value.Real real) {
            return encoded.setDoubleValue(real.value());
        } else if (value instanceof Value.Bytes bytes) {
            ByteString content = UnsafeByteOperations.unsafeWrap(bytes.bytes());
            return column.isBinary() || column.type() == ColumnType.JSON
                    ? encoded.setBytesValue(content)
                    : encoded.setStringValueBytes(content);
        } else if (value instanceof Value.Unsigned unsigned) {
            return switch (column.type()) {
                case YEAR -> encoded.setStringValue(Long.toString(unsigned.bits()));
                case BIT ->
                    encoded.setBytesValue(ByteString.copyFrom(Longs.toByteArray(unsigned.bits()))
                            .substring(Long.BYTES - (column.length() + 7) / 8));
                default -> encoded.setUint64Value(unsigned.bits());
            };
        }
        return encoded.setIsNull(true);
    }
}
