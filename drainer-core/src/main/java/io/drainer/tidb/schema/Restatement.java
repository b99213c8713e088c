package io.drainer.tidb.schema;

import io.drainer.model.Entry;
import io.drainer.mysql.ddl.SqlEditor;
import io.drainer.mysql.ddl.TableClause;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A DDL binlog holds a statement and no session, but its job holds what TiDB made of that statement. From the two comes
 * one that means the same on any server.
 */
public final class Restatement {
    private Restatement() {}

    public static Entry.Sql of(Entry.Sql logged, JobOutcome.Define outcome) {
        SqlEditor editor = new SqlEditor(logged);
        Map<String, String> session = new HashMap<>(logged.session());
        Job job = outcome.job();
        if (job.database() != null) {
            session.putAll(Collations.ofDatabase(logged, job.database(), editor));
        }
        for (TableInfo table : job.tables()) {
            List<TableClause> clauses = TableClause.of(logged);
            Collations.ofTable(clauses, table, editor);
            session.putAll(new SessionClock(clauses, outcome.before(), table).restate(job.zone(), editor));
        }
        return new Entry.Sql(editor.result().text(), logged.database(), session);
    }
}
