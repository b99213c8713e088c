package io.drainer.tidb.schema;

import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.mysql.ddl.SqlEditor;
import io.drainer.mysql.ddl.TableClause;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A DDL binlog holds a statement and no session, but its job holds what TiDB made of that statement. From the two comes
 * one that means the same on any server.
 *
 * @param before the table as it was, if it existed
 */
record Restatement(String database, Job job, @Nullable TableInfo before) implements JobOutcome {
    @Override
    public Optional<Entry.Sql> statement(Entry.Sql asLogged, Predicate<TableName> wanted) {
        Entry.Sql logged = asLogged.in(database);
        SqlEditor editor = new SqlEditor(logged);
        Map<String, String> session = new HashMap<>(logged.session());
        if (job.database() != null) {
            session.putAll(Collations.ofDatabase(logged, job.database(), editor));
        }
        for (TableInfo table : job.tables()) {
            List<TableClause> clauses = TableClause.of(logged);
            Collations.ofTable(clauses, table, editor);
            session.putAll(new SessionClock(clauses, before, table).restate(job.zone(), editor));
        }
        return Optional.of(new Entry.Sql(editor.result().text(), database, session));
    }
}
