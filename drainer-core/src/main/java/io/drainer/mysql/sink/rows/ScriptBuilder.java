package io.drainer.mysql.sink.rows;

import com.google.common.collect.Lists;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.table.Engine;
import io.drainer.mysql.sink.plan.Exposure;
import io.drainer.mysql.sink.plan.Plan;
import io.drainer.mysql.sink.plan.Uncommitted;
import io.drainer.mysql.sink.plan.WriteStep;
import io.drainer.spi.PiecewiseWrite;
import io.drainer.spi.WriteMode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Builds the SQL for batches of rows, against the downstream's own table definitions. For one thread. */
public final class ScriptBuilder {
    private final Targets targets;
    private final boolean copies;
    private Exposure exposure = new Exposure();

    /** {@code copies} says that the rows are those of a copy, which replace a sequence's row whatever it holds. */
    public ScriptBuilder(Targets targets, boolean copies) {
        this.copies = copies;
        this.targets = targets;
    }

    /** With {@code continues}, the rows go on with the transaction that those of the last script began. */
    public Script build(List<Entry.Rows> batch, WriteMode mode, boolean oneByOne, boolean continues) {
        exposure = continues ? exposure.continued() : new Exposure();
        return build(batch, mode, oneByOne, Uncommitted.none(), null);
    }

    /** The same for a script that is sent in pieces. */
    public Script buildInPieces(List<Entry.Rows> batch, WriteMode mode, boolean continues, PieceSender sender) {
        exposure = continues ? exposure.continued() : new Exposure();
        return build(batch, mode, false, Uncommitted.none(), sender);
    }

    /** For whole transactions that run beside the scripts of earlier ones. */
    public Script buildBeside(
            List<Script> uncommitted, List<Entry.Rows> batch, WriteMode mode, @Nullable PieceSender sender) {
        exposure = new Exposure();
        List<Plan<Target>> plans =
                uncommitted.stream().flatMap(script -> script.plans.stream()).toList();
        return build(batch, mode, false, new Uncommitted<>(plans), sender);
    }

    private Script build(
            List<Entry.Rows> batch,
            WriteMode mode,
            boolean oneByOne,
            Uncommitted<Target> uncommitted,
            @Nullable PieceSender sender) {
        Script script = new Script(targets.dialect, oneByOne, sender);
        Plan<Target> plan = new Plan<>(oneByOne, exposure);
        Map<TableName, Target> planned = new HashMap<>();
        for (Entry.Rows rows : batch) {
            Target target = targets.of(rows.table());
            if (targets.skipsChecks(rows.table())) {
                script.switchChecks(false);
            }
            Target earlier = planned.put(target.keys.links().table(), target);
            if (earlier != null && !earlier.equals(target)) {
                // One table under two layouts, as routes can bring about: a plan could not compare their rows.
                write(plan, mode, script);
                exposure = exposure.continued();
                plan = new Plan<>(oneByOne, exposure);
                planned.values().removeIf(each -> !each.equals(target));
            }
            plan.add(
                    target, target.keys, new RowConversion(target).apply(rows.changes()), rows.cascades(), uncommitted);
        }
        write(plan, mode, script);
        script.switchChecks(true);
        return script;
    }

    private void write(Plan<Target> plan, WriteMode mode, Script script) {
        script.plans.add(plan);
        for (Plan.StepGroup<Target> group : script.isSentInPieces() ? inPieces(plan) : plan.groups()) {
            script.begin(group);
            if (group.table().isSequence && group.kind() == WriteStep.Kind.INSERT && !copies) {
                new SequenceStatements(script, group.table()).advance(group.steps());
            } else if (group.table().engine != Engine.FEDERATED) {
                // The upstream's FEDERATED table has passed the change on to the server that ours would send it to
                // again.
                new GroupWriter(script, group.table()).write(group, mode);
            }
            if (script.oneByOne && group.kind() != WriteStep.Kind.PRESENT) {
                script.endChange();
            }
        }
        script.switchForeignKeys(false);
    }

    /** The steps of a group may run in any order, so it can be cut anywhere. */
    private static List<Plan.StepGroup<Target>> inPieces(Plan<Target> plan) {
        return plan.groups().stream()
                .flatMap(group -> Lists.partition(group.steps(), PiecewiseWrite.PIECE_ROWS).stream()
                        .map(steps -> ScriptPart.partOf(group, steps)))
                .toList();
    }
}
