package io.drainer.mysql.checks.server;

import com.google.common.base.Joiner;
import com.google.common.collect.ImmutableSortedSet;
import com.google.common.collect.Lists;
import com.google.common.collect.Multimaps;
import io.drainer.model.error.Phrases;
import io.drainer.mysql.checks.facts.CheckedServer;
import io.drainer.mysql.checks.facts.Inventory;
import io.drainer.spi.Check;
import io.drainer.spi.Verdict;
import java.util.List;

/** A downstream that ignores letter case would write the rows of two tables to one. */
public record LetterCaseCheck(CheckedServer downstream, Inventory inventory) implements Check {
    @Override
    public Verdict judge() {
        List<String> collisions = Multimaps.index(
                        ImmutableSortedSet.copyOf(Lists.transform(inventory.members(), Inventory.Member::target)),
                        downstream::fold)
                .asMap()
                .values()
                .stream()
                .filter(spellings -> spellings.size() > 1)
                .map(Joiner.on(" and ")::join)
                .toList();
        if (!collisions.isEmpty()) {
            return Verdict.fail(
                    "the downstream ignores letter case, and takes these for one table: "
                            + Phrases.list(collisions, "; "),
                    "rename one of each, or send it elsewhere with a table-migrate-rule and case-sensitive = true");
        }
        return Verdict.pass("no two tables get the same name downstream");
    }
}
