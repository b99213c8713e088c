package io.drainer.tidb.schema;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.Value;
import io.drainer.model.error.DrainerException;
import io.drainer.model.statement.Ddl;
import io.drainer.mysql.ddl.DdlReader;
import io.drainer.mysql.server.SqlText;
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
    /** One table gets one new name. */
    record Step(TableName from, TableName to) {}

    /** No database has this name, since none may end in a space. */
    private static final String UNKNOWN_SESSION = "? ";

    private Renames() {}

    static String sql(List<Step> steps) {
        return steps.stream()
                .map(step -> SqlText.quote(step.from()) + " TO " + SqlText.quote(step.to()))
                .collect(joining(", ", "RENAME TABLE ", ""));
    }

    /**
     * The steps with full names, or none if they cannot be told.
     *
     * @param lastTarget the database that the last step moves its table to
     * @param namesBefore the name that a table id had before the job
     */
    static List<Step> resolve(Job job, String lastTarget, LongFunction<Optional<TableName>> namesBefore) {
        List<Step> written = parse(job.query());
        if (written.isEmpty() || written.size() != job.tables().size()) {
            return List.of();
        }
        String session = written.get(written.size() - 1).to().schema().isEmpty() ? lastTarget : "";
        Set<Long> moved = new HashSet<>();
        for (int i = 0; i < written.size() && session.isEmpty(); i++) {
            long id = job.tables().get(i).id();
            if (moved.add(id) && written.get(i).from().schema().isEmpty()) {
                session = namesBefore.apply(id).map(TableName::schema).orElse("");
            }
        }

        Map<Long, TableName> names = new HashMap<>();
        List<Step> steps = new ArrayList<>();
        for (int i = 0; i < written.size(); i++) {
            long id = job.tables().get(i).id();
            TableName from = names.getOrDefault(
                    id, namesBefore.apply(id).orElse(qualify(written.get(i).from(), session)));
            TableName to = qualify(written.get(i).to(), session);
            if (from.schema().isEmpty() || to.schema().isEmpty()) {
                return List.of();
            }
            names.put(id, to);
            steps.add(new Step(from, to));
        }
        return steps;
    }

    private static TableName qualify(TableName name, String session) {
        return name.schema().isEmpty() ? new TableName(session, name.table()) : name;
    }

    private static TableName asWritten(TableName name) {
        return name.schema().equals(UNKNOWN_SESSION) ? new TableName("", name.table()) : name;
    }

    /** The steps as written, with an empty schema for a bare name; none if the text has another shape. */
    private static List<Step> parse(String query) {
        try {
            Ddl statement =
                    DdlReader.read(new Entry.Sql(new Value.Bytes(query.getBytes(UTF_8)), UNKNOWN_SESSION, Map.of()));
            return statement instanceof Ddl.Rename rename
                    ? Lists.transform(
                            rename.moves(),
                            move -> new Step(
                                    asWritten(move.from().value()),
                                    asWritten(move.to().value())))
                    : List.of();
        } catch (DrainerException unreadable) {
            return List.of();
        }
    }
}
