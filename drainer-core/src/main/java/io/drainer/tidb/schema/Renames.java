package io.drainer.tidb.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.Value;
import io.drainer.model.error.DrainerException;
import io.drainer.model.statement.Ddl;
import io.drainer.mysql.ddl.DdlReader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongFunction;

/**
 * Works out a RENAME TABLE of several tables. Its job lists the tables, one for each step, but only the text names
 * their new databases, and the session's database, which a bare name refers to, is recorded nowhere.
 */
final class Renames {
    private Renames() {}

    /**
     * The old and the new full name of each step, or none if they cannot be told.
     *
     * @param lastTarget the database that the last step moves its table to
     * @param namesBefore the name that a table id had before the job
     */
    static List<Map.Entry<TableName, TableName>> resolve(
            Job job, String lastTarget, LongFunction<Optional<TableName>> namesBefore) {
        List<Ddl.Move> written = parse(job.query());
        if (written.isEmpty() || written.size() != job.tables().size()) {
            return List.of();
        }
        String session = written.get(written.size() - 1).to().isQualified() ? "" : lastTarget;
        Set<Long> moved = new HashSet<>();
        for (int i = 0; i < written.size() && session.isEmpty(); i++) {
            long id = job.tables().get(i).id();
            if (moved.add(id) && !written.get(i).from().isQualified()) {
                session = namesBefore.apply(id).map(TableName::schema).orElse("");
            }
        }

        Map<Long, TableName> names = new HashMap<>();
        List<Map.Entry<TableName, TableName>> steps = new ArrayList<>();
        for (int i = 0; i < written.size(); i++) {
            long id = job.tables().get(i).id();
            Ddl.Move move = written.get(i);
            TableName from = names.getOrDefault(
                    id, namesBefore.apply(id).orElse(move.from().in(session)));
            TableName to = move.to().in(session);
            if (from.schema().isEmpty() || to.schema().isEmpty()) {
                return List.of();
            }
            names.put(id, to);
            steps.add(Map.entry(from, to));
        }
        return steps;
    }

    /** The steps as written; none if the text has another shape. Any default database does, since none is read back. */
    private static List<Ddl.Move> parse(String query) {
        try {
            Ddl statement = DdlReader.read(new Entry.Sql(new Value.Bytes(query.getBytes(UTF_8)), "unknown", Map.of()));
            return statement instanceof Ddl.Rename rename ? rename.moves() : List.of();
        } catch (DrainerException unreadable) {
            return List.of();
        }
    }
}
