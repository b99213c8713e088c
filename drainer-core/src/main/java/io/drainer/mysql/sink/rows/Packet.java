package io.drainer.mysql.sink.rows;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.SqlText;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Consecutive statements of a {@link Script} that are sent at once. */
record Packet(List<Statement> statements) {
    /** Where {@code exchange} is set, that does the sending, and the statement shares no packet. */
    record Statement(
            SqlText sql, Expectation expectation, @Nullable Exchange exchange) {}

    /** Returns a count, or nothing if the row cannot be made to hold its logged values. */
    interface Exchange {
        OptionalLong through(Session session);
    }

    /** As few packets as can be. Only one with a single statement is larger than {@code mostBytes}. */
    static List<Packet> pack(List<Statement> statements, int mostBytes) {
        List<Packet> packets = new ArrayList<>();
        int start = 0;
        long bytes = 0;
        for (int index = 0; index < statements.size(); index++) {
            Statement statement = statements.get(index);
            bytes += statement.sql.length() + 1;
            Statement next = Iterables.get(statements, index + 1, null);
            if (next == null
                    || statement.exchange != null
                    || next.exchange != null
                    || bytes + next.sql.length() > mostBytes) {
                packets.add(new Packet(statements.subList(start, index + 1)));
                start = index + 1;
                bytes = 0;
            }
        }
        return packets;
    }

    Statement first() {
        return statements.get(0);
    }

    /** Joins the statements anew at each call. */
    SqlText sql() {
        return statements.size() == 1 ? first().sql : SqlText.join(';', Lists.transform(statements, Statement::sql));
    }
}
