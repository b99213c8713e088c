package io.drainer.mysql.sink.rows;

import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.SqlText;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * Statements of a {@link Script} that are sent at once. Where {@code exchange} is set, it does the sending.
 *
 * @param piece the one that its first statement belongs to
 */
record Packet(
        SqlText sql,
        List<Expectation> expectations,
        @Nullable Exchange exchange,
        Piece piece) {
    /** Returns a count, or nothing if the row cannot be made to hold its logged values. */
    interface Exchange {
        OptionalLong through(Session session);
    }

    /** Whether the next one may be {@linkplain #append appended}, within this size. */
    boolean takes(Packet next, int bytes) {
        return exchange == null && next.exchange == null && sql.length() + next.sql.length() <= bytes;
    }

    void append(Packet next) {
        sql.append(';').append(next.sql);
        expectations.addAll(next.expectations);
    }

    Packet copy() {
        return new Packet(new SqlText().append(sql), new ArrayList<>(expectations), exchange, piece);
    }
}
