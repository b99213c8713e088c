package io.drainer.mysql.sink.rows;

import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.TableLayout;
import io.drainer.model.table.Engine;
import io.drainer.model.table.TableDefinition;
import io.drainer.mysql.server.catalog.Catalog;
import io.drainer.mysql.sink.plan.Exposure;
import io.drainer.mysql.sink.plan.Plan;
import io.drainer.spi.WriteMode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;

/** Builds the SQL for batches of rows, against the downstream's own table definitions. For one thread. */
public final class ScriptBuilder {
    private final Catalog catalog;
    private final Targets targets;
    private final RowDialect dialect;

    private Exposure exposure = new Exposure();

    /** {@code params} are the session variables that the user has set, with their values as SQL literals. */
    public ScriptBuilder(Catalog catalog, RowDialect dialect, Optional<RowOrigin> origin, Map<String, String> params) {
        this.catalog = catalog;
        this.targets = new Targets(catalog, origin, new UsualSettings(origin, dialect, params));
        this.dialect = dialect;
    }

    /** Whether a rollback leaves no rows behind. True also for a table that does not exist, which {@link #build} reports. */
    public boolean isTransactional(TableName table) {
        Engine engine = targets.definition(table).map(TableDefinition::storage).orElse(Engine.TRANSACTIONAL);
        return engine == Engine.TRANSACTIONAL || engine == Engine.BLACKHOLE || engine == Engine.FEDERATED;
    }

    /** With {@code continues}, the rows go on with the transaction that those of the last script began. */
    public Script build(List<Entry.Rows> batch, WriteMode mode, boolean oneByOne, boolean continues) {
        Script script = new Script(dialect, oneByOne);
        GroupWriter writer = new GroupWriter(script, mode);
        exposure = continues ? exposure.continued() : new Exposure();
        Plan<Target> plan = new Plan<>(target -> target.keys, oneByOne, exposure);
        Map<TableName, Target> planned = new HashMap<>();
        for (Entry.Rows rows : batch) {
            Target target = targets.of(rows.table());
            Target earlier = planned.put(catalog.fold(target.name), target);
            if (earlier != null && !earlier.equals(target)) {
                // One table under two layouts, as routes can bring about: a plan could not compare their rows.
                writer.write(plan.groups());
                exposure = exposure.continued();
                plan = new Plan<>(each -> each.keys, oneByOne, exposure);
                planned.values().removeIf(each -> !each.equals(target));
            }
            plan.add(target, rows.changes(), rows.cascades());
        }
        writer.write(plan.groups());
        return script;
    }

    /** To be called when DDL may have changed any table. */
    public void forgetDefinitions() {
        targets.forget();
    }

    public void beforeBinding(BiConsumer<TableLayout, TableDefinition> guard) {
        targets.guardWith(guard);
    }
}
