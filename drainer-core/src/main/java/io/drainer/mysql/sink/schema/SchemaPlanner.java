package io.drainer.mysql.sink.schema;

import com.google.common.base.Suppliers;
import com.google.common.collect.Lists;
import io.drainer.model.Entry;
import io.drainer.model.Value;
import io.drainer.model.statement.Ddl;
import io.drainer.model.statement.Note;
import io.drainer.model.table.CaseRule;
import io.drainer.mysql.adapt.Adaptation;
import io.drainer.mysql.adapt.DdlAdapter;
import io.drainer.mysql.ddl.DdlReader;
import io.drainer.mysql.ddl.Statements;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.catalog.Catalog;
import io.drainer.mysql.server.catalog.Collation;
import io.drainer.mysql.sink.schema.PlannedChange.Steps;
import io.drainer.spi.SchemaChange;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Plans the DDL that the filters let through, for the connection that applies a node's changes. */
public final class SchemaPlanner {
    private static final Logger LOG = LoggerFactory.getLogger(SchemaPlanner.class);

    private record Planned(StatementPlanner planner, Steps steps) {}

    private final DdlSession downstream;
    private final DdlAdapter adapter;

    /**
     * @param session in autocommit mode, with foreign_key_checks off, backslash escapes on and the time zone UTC
     * @param caseRule the downstream's
     * @param restoreSettings SQL that puts the session back into the settings that rows are applied under
     * @param collations the user's {@code [syncer.collations]}
     */
    public SchemaPlanner(Session session, CaseRule caseRule, String restoreSettings, Map<String, String> collations) {
        this.adapter = new DdlAdapter(session, collations);
        this.downstream = new DdlSession(session, new Catalog(session), caseRule, restoreSettings);
    }

    /**
     * Changes nothing downstream but the connection's default database, and what an interrupted view has {@linkplain
     * OrphanedObjects left open}. It may claim a database's routines.
     */
    public SchemaChange plan(Entry.Sql logged, SchemaChange.Context context) {
        try {
            Entry.Sql written = Statements.ignoresCase(logged) && downstream.caseRule() != CaseRule.IGNORED
                    ? CaseBlindUpstream.respell(logged, downstream)
                    : logged;
            Adaptation adapted = adapt(written, context);
            Entry.Sql sql = adapted.statement();
            boolean runs = !adapted.stops() && !adapted.doesNothing();
            // How a change is restated may depend on the table, which is another once the change has run. The evidence
            // must be chosen alike before and after a restart, so it is chosen by what the upstream wrote.
            boolean planAsWritten =
                    !runs || (!sql.equals(written) && DdlReader.read(written) instanceof Ddl.ChangeTable);
            Planned plan = planned(planAsWritten ? written : sql, context);
            Supplier<Steps> kept = Suppliers.memoize(() -> {
                adapted.requireKept(logged);
                adapted.losses()
                        .forEach(loss -> LOG.warn("The statement {} {}", Statements.excerpt(logged), loss.problem()));
                if (!runs) {
                    return Steps.NOTHING;
                }
                return planAsWritten ? planned(sql, context).steps() : plan.steps();
            });
            Steps steps = new Steps(
                    plan.steps().names(),
                    () -> kept.get().step().run(),
                    () -> kept.get().unrepeatable().get().or(() -> adapter.whyRowsWouldDiffer(written)),
                    plan.steps().epilogue());
            return plan.planner().asChange(steps, () -> runs ? substitutes(sql) : List.of());
        } catch (RuntimeException e) {
            throw PlannedChange.explain(downstream.session().name(), logged, e);
        }
    }

    /**
     * The note of an inherited collation says what the upstream's database has by now. Where DDL that this node has applied
     * overrules it, the table's keys must be judged by the collation that they really get.
     */
    private Adaptation adapt(Entry.Sql written, SchemaChange.Context context) {
        Adaptation adapted = adapter.adapt(written);
        Entry.Sql sql = adapted.statement();
        Optional<String> noted = Note.INHERITED_COLLATION
                .of(sql)
                .flatMap(downstream.catalog()::collation)
                .map(Collation::clause);
        boolean overruled = noted.isPresent()
                && DdlReader.read(written) instanceof Ddl.CreateTable create
                && !noted.equals(new Databases(downstream, context, sql)
                        .inheritedIn(create.table().value().schema()));
        return overruled
                ? new Adaptation(
                        sql,
                        adapter.adapt(Note.INHERITED_COLLATION.removedFrom(written))
                                .losses())
                : adapted;
    }

    private List<Value.Bytes> substitutes(Entry.Sql sql) {
        List<Entry.Sql> steps = adapter.steps(sql);
        return steps.isEmpty() ? new Alteration(downstream).steps(sql) : Lists.transform(steps, Entry.Sql::text);
    }

    private Planned planned(Entry.Sql statement, SchemaChange.Context context) {
        Entry.Sql sql = new TidbTranslation(downstream).of(statement);
        if (downstream.caseRule() == CaseRule.IGNORED && !Statements.ignoresCase(sql)) {
            return plannedAmongTwins(sql, context);
        }
        StatementPlanner planner = new StatementPlanner(downstream, context, sql);
        return new Planned(planner, planner.plan());
    }

    private Planned plannedAmongTwins(Entry.Sql sql, SchemaChange.Context context) {
        CaseTwins twins = new CaseTwins(downstream, context.node(), sql);
        Optional<Entry.Sql> remainder = twins.remainder();
        StatementPlanner planner = new StatementPlanner(downstream, context, remainder.orElse(sql));
        Steps plan = remainder.isPresent() ? planner.plan() : Steps.NOTHING;
        Runnable guarded = () -> {
            if (remainder.isPresent()) {
                twins.requireNoTwin();
            }
            plan.step().run();
        };
        return new Planned(
                planner,
                new Steps(
                        plan.names(),
                        guarded,
                        plan.unrepeatable(),
                        () -> twins.record(plan.names().released())));
    }
}
