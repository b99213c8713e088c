package io.drainer.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.google.common.base.Ascii;
import com.google.common.base.Utf8;
import com.google.common.collect.Lists;
import com.google.protobuf.ByteString;
import io.drainer.file.wire.FileRecords;
import io.drainer.file.wire.FileRecords.Binlog;
import io.drainer.model.Value;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;

/** Prints output files as JSON, one line for each record. */
public final class JsonDump {
    private static final JsonFactory JSON = new JsonFactoryBuilder()
            .disable(StreamWriteFeature.AUTO_CLOSE_TARGET)
            .disable(StreamWriteFeature.AUTO_CLOSE_CONTENT)
            .disable(StreamWriteFeature.FLUSH_PASSED_TO_STREAM)
            .build();

    private JsonDump() {}

    /** The output files in a folder, oldest first. */
    public static List<Path> filesIn(Path folder) throws IOException {
        return Lists.transform(BinlogFile.list(folder), BinlogFile::path);
    }

    /** Prints every record up to the first that cannot be read, of which it prints nothing. */
    public static void print(Path file, Writer out) throws IOException {
        try {
            RecordReader.forEach(file, record -> {
                RecordReader.forEachEvent(record, JsonDump::requireReadable);
                try (JsonGenerator json = JSON.createGenerator(out)) {
                    printRecord(record, json);
                }
            });
        } finally {
            out.flush();
        }
    }

    private static void requireReadable(FileRecords.Event event) throws IOException {
        for (FileRecords.Column column : event.getRowList()) {
            var unusedValue = Datums.decode(column.getValue());
            if (event.getType() == FileRecords.Event.Type.UPDATE) {
                var unusedChange = Datums.decode(column.getChangedValue());
            }
        }
    }

    private static void printRecord(Binlog record, JsonGenerator json) throws IOException {
        json.writeStartObject();
        // A string, because most readers of JSON would round the number.
        json.writeStringField("commitTs", Long.toString(record.getCommitTs()));
        json.writeStringField("type", Ascii.toLowerCase(record.getType().name()));
        if (record.getType() == Binlog.Type.DML) {
            json.writeArrayFieldStart("events");
            RecordReader.forEachEvent(record, event -> printEvent(event, json));
            json.writeEndArray();
        } else {
            json.writeFieldName("sql");
            printBytes(record.getDdlQuery().toByteArray(), false, json);
        }
        json.writeEndObject();
        json.writeRaw('\n');
    }

    private static void printEvent(FileRecords.Event event, JsonGenerator json) throws IOException {
        json.writeStartObject();
        json.writeStringField("schema", event.getSchemaName());
        json.writeStringField("table", event.getTableName());
        json.writeStringField("type", Ascii.toLowerCase(event.getType().name()));
        boolean isInsert = event.getType() == FileRecords.Event.Type.INSERT;
        printRow(isInsert ? "after" : "before", event, FileRecords.Column::getValue, json);
        if (event.getType() == FileRecords.Event.Type.UPDATE) {
            printRow("after", event, FileRecords.Column::getChangedValue, json);
        }
        json.writeEndObject();
    }

    private static void printRow(
            String name, FileRecords.Event event, Function<FileRecords.Column, ByteString> image, JsonGenerator json)
            throws IOException {
        json.writeObjectFieldStart(name);
        for (FileRecords.Column column : event.getRowList()) {
            json.writeFieldName(column.getName());
            printValue(Datums.decode(image.apply(column)), column.getMysqlType(), json);
        }
        json.writeEndObject();
    }

    private static void printValue(Value value, String type, JsonGenerator json) throws IOException {
        if (value instanceof Value.Signed signed) {
            json.writeNumber(signed.value());
        } else if (value instanceof Value.Unsigned unsigned) {
            json.writeNumber(Long.toUnsignedString(unsigned.bits()));
        } else if (value instanceof Value.Real real && type.equals("float")) {
            json.writeNumber((float) real.value());
        } else if (value instanceof Value.Real real) {
            json.writeNumber(real.value());
        } else if (value instanceof Value.Bytes bytes) {
            printBytes(
                    bytes.bytes(), type.endsWith("blob") || type.endsWith("binary") || type.equals("geometry"), json);
        } else {
            json.writeNull();
        }
    }

    private static void printBytes(byte[] bytes, boolean binary, JsonGenerator json) throws IOException {
        if (binary || !Utf8.isWellFormed(bytes)) {
            json.writeStartObject();
            json.writeBinaryField("base64", bytes);
            json.writeEndObject();
        } else {
            json.writeString(new String(bytes, UTF_8));
        }
    }
}
