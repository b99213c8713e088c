package io.drainer.mysql.sink.schema;

import static java.util.stream.Collectors.joining;

import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.statement.Ddl;
import io.drainer.mysql.ddl.Statements;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.server.Trait;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Runs a RENAME TABLE, with a move of the {@link RenameMarker} where the tables cannot show how far it came. */
record TableMoves(DdlSession downstream, Entry.Sql sql, Ddl.Rename rename, RenameMarker marker) {
    boolean needsMarker() {
        return rename.mayLeaveNoTrace(downstream::fold, downstream.session().has(Trait.CRASH_SAFE_RENAME));
    }

    void run() {
        // Only MariaDB has words of its own in it.
        if (!needsMarker() && !Statements.writer(sql).has(Trait.MARIADB_GRAMMAR)) {
            downstream.run(sql);
            return;
        }
        List<Map.Entry<TableName, TableName>> moves = needsMarker() ? marker.around(moves()) : moves();
        if (!moves.isEmpty()) {
            downstream.run(Statements.withText(
                    sql,
                    moves.stream()
                            .map(move -> SqlText.quote(move.getKey()) + " TO " + SqlText.quote(move.getValue()))
                            .collect(joining(", ", "RENAME TABLE ", ""))));
        }
    }

    /** Under IF EXISTS, those whose table is there when their turn comes. */
    private List<Map.Entry<TableName, TableName>> moves() {
        Map<TableName, Boolean> taken = new HashMap<>();
        List<Map.Entry<TableName, TableName>> moves = new ArrayList<>();
        for (Ddl.Move move : rename.moves()) {
            TableName from = move.from().value();
            TableName to = move.to().value();
            if (!rename.conditional()
                    || taken.computeIfAbsent(
                            downstream.fold(from),
                            name -> downstream.table(name).exists())) {
                moves.add(Map.entry(from, to));
                taken.put(downstream.fold(from), false);
                taken.put(downstream.fold(to), true);
            }
        }
        return moves;
    }
}
