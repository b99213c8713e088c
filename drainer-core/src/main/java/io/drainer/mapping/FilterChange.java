package io.drainer.mapping;

import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import io.drainer.checkpoint.TableName;
import io.drainer.mapping.rules.FilterEvent;
import io.drainer.mapping.rules.SourceRules;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** What an edit of the rules means for the downstream tables that were filled under the old ones. */
public record FilterChange(TableMap before, TableMap after, Set<TableName> namesakes) {
    /** Whether the target lacks rows that the new rules give it, or holds rows that they do not. */
    public boolean outdates(TableName target) {
        Set<TableName> sources = Set.copyOf(after.sourcesOf(target));
        Set<TableName> earlier = Set.copyOf(before.sourcesOf(target));
        boolean same = sources.equals(earlier) || sources.equals(Sets.filter(earlier, this::wasAdmitted));
        return !sources.isEmpty() && (!same || sources.stream().anyMatch(this::getsMoreRows));
    }

    /** Of two tables that contest a name, only one has ever been let in. */
    private boolean wasAdmitted(TableName source) {
        SourceRules old = before.filter().rulesFor(source);
        return !old.isContested() || old.isNamesake() == namesakes.contains(old.target());
    }

    private boolean getsMoreRows(TableName source) {
        return before.filter().rulesFor(source).ignoresMoreThan(after.filter().rulesFor(source), FilterEvent.ROWS);
    }

    /** Whether none of the target's old sources remains, so that its definition is another table's too. */
    public boolean replacesSources(TableName target) {
        return Collections.disjoint(before.sourcesOf(target), after.sourcesOf(target));
    }

    /** Whether the target may hold rows that the upstream has removed, and an event filter has kept. */
    public boolean mayHoldKeptRows(TableName target) {
        List<SourceRules> sources = Lists.transform(before.sourcesOf(target), before.filter()::rulesFor);
        // A source that the upstream has dropped is no longer listed, so its own rules are not known.
        boolean mayHaveHadOthers = sources.isEmpty() || sources.stream().anyMatch(SourceRules::isMerged);
        return (mayHaveHadOthers && before.filter().rules().ignoresDrops())
                || sources.stream().anyMatch(SourceRules::keepsRows);
    }

    /** The upstream tables that go to another target than they did, if that was among these. */
    public Set<TableName> rerouted(Set<TableName> claims) {
        Set<TableName> rerouted = new TreeSet<>();
        for (TableName source : before.sources()) {
            TableName target = before.targetOf(source);
            if (claims.contains(target)
                    && after.filter().includes(source)
                    && !after.targetOf(source).equals(target)) {
                rerouted.add(source);
            }
        }
        return rerouted;
    }
}
