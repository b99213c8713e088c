package io.drainer.it.outputs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.io.MoreFiles;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.CRC32C;

/**
 * Reads TiDB Binlog's two output formats by their field numbers. It shares no code with the sinks, and gives each value
 * in a notation that shows how it was encoded: {@code -1} signed, {@code 1u} unsigned, {@code 1.0} a double,
 * {@code 'text'}, {@code x'00'} bytes, and {@code null}.
 */
final class OldFormats {
    private static final List<String> KINDS = List.of("insert", "update", "delete");

    /**
     * One record or message.
     *
     * @param lines its statement, or its row changes
     * @param columns for each table, how its columns and keys are described
     */
    record Transaction(long commitTs, List<String> lines, Map<String, List<String>> columns) {}

    private OldFormats() {}

    static List<String> lines(List<Transaction> transactions) {
        return transactions.stream().flatMap(each -> each.lines().stream()).toList();
    }

    static List<Path> files(Path folder) throws IOException {
        return MoreFiles.listFiles(folder).stream()
                .filter(file -> file.getFileName().toString().matches("binlog-[0-9]{16}-[0-9]{14}"))
                .sorted()
                .toList();
    }

    static List<Transaction> readFiles(Path folder) throws IOException {
        List<Transaction> transactions = new ArrayList<>();
        for (Path file : files(folder)) {
            ByteBuffer in = ByteBuffer.wrap(Files.readAllBytes(file)).order(ByteOrder.LITTLE_ENDIAN);
            while (in.hasRemaining()) {
                assertThat(in.getInt()).isEqualTo(471532804);
                byte[] payload = WireFields.take(in, in.getLong());
                CRC32C crc = new CRC32C();
                crc.update(payload);
                assertThat(in.getInt()).isEqualTo((int) crc.getValue());
                transactions.add(fileRecord(new WireFields(payload)));
            }
        }
        return transactions;
    }

    private static Transaction fileRecord(WireFields binlog) {
        if (binlog.number(1) == 1) {
            return new Transaction(binlog.number(2), List.of(binlog.text(4)), Map.of());
        }
        List<String> lines = new ArrayList<>();
        Map<String, List<String>> described = new HashMap<>();
        for (WireFields event : binlog.message(3).messages(1)) {
            String table = event.text(1) + "." + event.text(2);
            String kind = KINDS.get((int) event.number(3));
            List<WireFields> columns = event.messages(4);
            described.put(
                    table,
                    Lists.transform(
                            columns, each -> each.text(1) + " " + each.text(3) + " " + (each.bytes(2)[0] & 0xFF)));
            lines.add(kind + " " + table + " " + datums(columns, 4)
                    + (kind.equals("update") ? " to " + datums(columns, 5) : ""));
        }
        return new Transaction(binlog.number(2), lines, described);
    }

    private static List<String> datums(List<WireFields> columns, int field) {
        return Lists.transform(columns, column -> {
            ByteBuffer in = ByteBuffer.wrap(column.bytes(field));
            String value = datum(in, column.text(3).matches(".*(blob|binary|geometry)"));
            assertThat(in.remaining()).isZero();
            return value;
        });
    }

    private static String datum(ByteBuffer in, boolean binary) {
        byte flag = in.get();
        return switch (flag) {
            case 0 -> "null";
            case 8 -> Long.toString(zigzag(in));
            case 9 -> Long.toUnsignedString(WireFields.varint(in)) + "u";
            case 5 -> {
                long bits = in.getLong();
                yield Double.toString(Double.longBitsToDouble(bits < 0 ? bits ^ Long.MIN_VALUE : ~bits));
            }
            case 2 -> binary ? hex(WireFields.take(in, zigzag(in))) : quoted(WireFields.take(in, zigzag(in)));
            default -> throw new AssertionError("Unexpected flag " + flag);
        };
    }

    private static long zigzag(ByteBuffer in) {
        long value = WireFields.varint(in);
        return (value >>> 1) ^ -(value & 1);
    }

    static List<Transaction> readMessages(List<byte[]> messages) {
        return messages.stream().map(WireFields::new).map(OldFormats::message).toList();
    }

    private static Transaction message(WireFields binlog) {
        if (binlog.number(1) == 1) {
            WireFields ddl = binlog.message(4);
            return new Transaction(
                    binlog.number(2), List.of(ddl.text(1) + "." + ddl.text(2) + ": " + ddl.text(3)), Map.of());
        }
        List<String> lines = new ArrayList<>();
        Map<String, List<String>> described = new HashMap<>();
        for (WireFields table : binlog.message(3).messages(1)) {
            String name = table.text(1) + "." + table.text(2);
            described.put(name, describe(table));
            for (WireFields mutation : table.messages(4)) {
                String kind = KINDS.get((int) mutation.number(1));
                lines.add(kind + " " + name + " " + (kind.equals("update") ? row(mutation.message(3)) + " to " : "")
                        + row(mutation.message(2)));
            }
        }
        return new Transaction(binlog.number(2), lines, described);
    }

    private static List<String> describe(WireFields table) {
        Stream<String> columns = table.messages(3).stream()
                .map(column -> "%s %s(%d,%d)%s"
                        .formatted(
                                column.text(1),
                                column.text(2),
                                column.number(4),
                                column.number(5),
                                column.number(3) == 1 ? " primary" : ""));
        return Stream.concat(columns, table.messages(5).stream().map(key -> key.text(1) + key.texts(2)))
                .toList();
    }

    private static List<String> row(WireFields row) {
        return Lists.transform(row.messages(1), column -> switch (Iterables.getOnlyElement(column.numbers())) {
            case 1 -> column.number(1) == 1 ? "null" : "not null, but without a value";
            case 2 -> Long.toString(column.number(2));
            case 3 -> Long.toUnsignedString(column.number(3)) + "u";
            case 4 -> column.only(4).toString();
            case 5 -> hex(column.bytes(5));
            default -> quoted(column.bytes(6));
        });
    }

    static String hex(byte[] bytes) {
        return "x'" + HexFormat.of().formatHex(bytes) + "'";
    }

    private static String quoted(byte[] text) {
        return "'" + new String(text, UTF_8) + "'";
    }
}
