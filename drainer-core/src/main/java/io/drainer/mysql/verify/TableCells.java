package io.drainer.mysql.verify;

import static java.util.stream.Collectors.joining;

import io.drainer.mysql.server.ServerError;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.SqlFailure;
import io.drainer.spi.verify.Unsettled;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * One table on one side, and the fields that give the cells of its rows.
 *
 * @param from the table, with the alias {@code t}
 */
record TableCells(Session session, String from, List<CellField> fields) {
    String selectList() {
        return fields.stream().map(CellField::sql).collect(joining(", "));
    }

    /** Reads a row that begins with the {@link #selectList}. */
    List<byte @Nullable []> read(ResultSet row) throws SQLException {
        List<byte @Nullable []> cells = new ArrayList<>(fields.size());
        for (CellField field : fields) {
            cells.add(field.cell(row.getBytes(cells.size() + 1)));
        }
        return cells;
    }

    void stream(String sql, Session.RowConsumer consumer) {
        // A failure in the middle of a result would cost the session, so the rest is read first.
        AtomicReference<@Nullable Unsettled> unreadable = new AtomicReference<>();
        List<SqlFailure> warnings = session.stream(sql, row -> {
            try {
                consumer.accept(row);
            } catch (Unsettled e) {
                unreadable.set(e);
            }
        });
        Unsettled failure = unreadable.get();
        if (failure != null) {
            throw failure;
        }
        // An expression that outgrows a packet becomes NULL, and would be equal to any other that did.
        for (SqlFailure warning : warnings) {
            if (warning.error() == ServerError.RESULT_TRUNCATED) {
                throw new Unsettled("%s cannot read a value whole: %s".formatted(session.name(), warning.message()));
            }
        }
    }
}
