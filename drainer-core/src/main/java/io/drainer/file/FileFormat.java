package io.drainer.file;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.WireFormat;
import io.drainer.file.wire.FileRecords;
import io.drainer.model.ColumnType;
import io.drainer.model.Row;
import io.drainer.model.RowChange;
import io.drainer.model.Value;
import io.drainer.mysql.export.Inexpressible;
import io.drainer.mysql.export.OutputColumn;
import io.drainer.mysql.export.OutputStatement;
import io.drainer.mysql.export.OutputTable;
import io.drainer.mysql.export.Translator;
import io.drainer.mysql.server.SqlText;
import java.io.IOException;

/** Writes the payloads that reparo reads. */
record FileFormat(RecordWriter records, PendingRows rows) implements Translator.Format {
    @Override
    public void writeStatement(long commitTs, OutputStatement statement) throws IOException {
        String use = statement.createsDatabase() ? "" : "use " + SqlText.quote(statement.schema()) + "; ";
        FileRecords.Binlog record = FileRecords.Binlog.newBuilder()
                .setType(FileRecords.Binlog.Type.DDL)
                .setCommitTs(commitTs)
                .setDdlQuery(ByteString.copyFromUtf8(use)
                        .concat(ByteString.copyFrom(statement.text().bytes()))
                        .concat(ByteString.copyFromUtf8(";")))
                .build();
        records.write(record.getSerializedSize(), record::writeTo);
    }

    @Override
    public void addRow(OutputTable table, RowChange change) throws IOException {
        FileRecords.Event.Builder event = FileRecords.Event.newBuilder()
                .setSchemaName(table.name().schema())
                .setTableName(table.name().table())
                .setType(typeOf(change));
        Row row = change.firstImage();
        for (int index = 0; index < row.size(); index++) {
            OutputColumn column = table.columns().get(index);
            FileRecords.Column.Builder encoded = event.addRowBuilder()
                    .setName(column.name())
                    .setType(ByteString.copyFrom(new byte[] {(byte) column.typeCode()}))
                    .setMysqlType(column.typeName())
                    .setValue(datum(column, row.get(index)));
            if (change instanceof RowChange.Update update) {
                encoded.setChangedValue(datum(column, update.after().get(index)));
            }
        }
        // Lists of one event each, end to end, are one list of all.
        rows.add(FileRecords.DmlData.newBuilder().addEvents(event).build().toByteArray());
        if (rows.size() > BinlogFile.MOST_PAYLOAD_BYTES) {
            throw Inexpressible.because(
                    "a transaction needs a record of more than 2 GiB", "make such changes in smaller transactions");
        }
    }

    private static FileRecords.Event.Type typeOf(RowChange change) {
        if (change instanceof RowChange.Update) {
            return FileRecords.Event.Type.UPDATE;
        }
        return change instanceof RowChange.Insert ? FileRecords.Event.Type.INSERT : FileRecords.Event.Type.DELETE;
    }

    private static ByteString datum(OutputColumn column, Value value) {
        return Datums.encode(
                column.type() == ColumnType.YEAR && value instanceof Value.Unsigned year
                        ? new Value.Signed(year.bits())
                        : value);
    }

    @Override
    public void writeRows(long commitTs) throws IOException {
        ByteString.Output head = ByteString.newOutput();
        CodedOutputStream fields = CodedOutputStream.newInstance(head, 32);
        fields.writeEnum(FileRecords.Binlog.TYPE_FIELD_NUMBER, FileRecords.Binlog.Type.DML_VALUE);
        fields.writeInt64(FileRecords.Binlog.COMMIT_TS_FIELD_NUMBER, commitTs);
        fields.writeTag(FileRecords.Binlog.DML_DATA_FIELD_NUMBER, WireFormat.WIRETYPE_LENGTH_DELIMITED);
        fields.writeUInt64NoTag(rows.size());
        fields.flush();
        records.write(head.size() + rows.size(), out -> {
            head.writeTo(out);
            rows.drainTo(out);
        });
    }
}
