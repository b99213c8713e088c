package io.drainer.mysql.verify;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.common.hash.Hashing;
import com.google.common.primitives.Longs;
import io.drainer.model.ColumnType;
import io.drainer.model.Row;
import io.drainer.model.Value;
import io.drainer.model.table.ColumnDefinition;
import io.drainer.mysql.json.JsonSql;
import io.drainer.mysql.server.Endpoint;
import io.drainer.mysql.server.Purpose;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.SqlText;
import io.drainer.spi.verify.ComparedColumn;
import io.drainer.spi.verify.Label;
import io.drainer.spi.verify.LoggedRows;
import io.drainer.spi.verify.Side;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Makes in Java the {@link Cells} of the rows in a binlog. It asks the upstream for those that only a server can make. */
final class MySqlLoggedRows implements LoggedRows {
    private final Endpoint upstream;

    /** A session whose literals may be any bytes. It is opened when the first value needs it. */
    private @Nullable Session calculator;

    MySqlLoggedRows(Endpoint upstream) {
        this.upstream = upstream;
    }

    @Override
    public long hash(List<ComparedColumn> columns, Row image) {
        StringJoiner line = new StringJoiner(",");
        for (ComparedColumn column : columns) {
            byte[] cell = cell(column, image.get(column.place()));
            line.add(cell == null ? "N" : HexFormat.of().withUpperCase().formatHex(cell));
        }
        return Longs.fromByteArray(
                Hashing.sha256().hashString(line.toString(), US_ASCII).asBytes());
    }

    @Override
    public byte @Nullable [] cell(ComparedColumn column, Value value) {
        if (value instanceof Value.Real real) {
            return Longs.toByteArray(Long.reverseBytes(Double.doubleToRawLongBits(real.value())));
        }
        if (value instanceof Value.Json json) {
            return calculate(column, query -> JsonSql.append(query, json));
        }
        if (value instanceof Value.Bytes data) {
            return Cells.isConverted(column)
                    ? calculate(
                            column,
                            query -> query.append("_" + column.upstream().charset())
                                    .appendQuoted(data.bytes()))
                    : cellOfString(column.upstream(), data.bytes());
        }
        return value == Value.NULL ? null : digits(column, value).getBytes(US_ASCII);
    }

    @Override
    public List<Label> labels(List<ComparedColumn> columns, Row image) {
        return Labels.of(columns, image);
    }

    private static byte[] cellOfString(ColumnDefinition column, byte[] logged) {
        // The binlog leaves out the zeros that pad a BINARY.
        byte[] stored = column.type() == ColumnType.CHAR && column.charset() == null
                ? Arrays.copyOf(logged, (int) column.size())
                : logged;
        return stored.length < Cells.HASHED_FROM
                ? stored
                : Hashing.sha256().hashBytes(stored).toString().getBytes(US_ASCII);
    }

    /** A logged integer, decimal or time as the server prints it. */
    static String digits(ComparedColumn column, Value value) {
        if (value instanceof Value.Signed signed) {
            return Long.toString(signed.value());
        }
        if (value instanceof Value.Unsigned unsigned) {
            return Long.toUnsignedString(unsigned.bits());
        }
        return (value instanceof Value.Decimal decimal ? decimal.text() : ((Value.Temporal) value).text())
                + Cells.padding(column, Side.UPSTREAM);
    }

    private byte[] calculate(ComparedColumn column, Consumer<SqlText> literal) {
        if (calculator == null) {
            calculator = Session.open("upstream", upstream, Purpose.BYTES);
            calculator.execute("SET " + Purpose.VERIFY.assignments);
            calculator.watch(null);
        }
        SqlText query = SqlText.of("SELECT %s FROM (SELECT ".formatted(Cells.sql(column, Side.UPSTREAM, "t.v")));
        literal.accept(query);
        return calculator
                .list(query.append(" AS v) AS t"), row -> row.getBytes(1))
                .get(0);
    }

    void close() {
        if (calculator != null) {
            calculator.close();
        }
    }
}
