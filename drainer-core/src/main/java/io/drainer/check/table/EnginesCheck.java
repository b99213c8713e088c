package io.drainer.check.table;

import io.drainer.check.Check;
import io.drainer.check.Verdict;
import io.drainer.check.Wording;
import io.drainer.check.facts.TableOutline;
import io.drainer.checkpoint.TableName;
import io.drainer.error.Phrases;
import io.drainer.sql.SqlText;
import java.util.List;
import java.util.Set;

/** Rows of a non-transactional table cannot commit with the checkpoint. */
public record EnginesCheck(List<TableOutline> tables) implements Check {
    @Override
    public Verdict judge() {
        Set<TableName> loose = TableOutline.targetsWhere(tables, TableOutline::nonTransactional);
        return loose.isEmpty()
                ? Verdict.pass("every table is transactional")
                : Verdict.warn(
                        "readers can see half a transaction, and a crash means a replay, in non-transactional tables: "
                                + Phrases.list(loose),
                        Wording.sql(
                                loose.stream()
                                        .map(table -> "ALTER TABLE " + SqlText.quote(table) + " ENGINE = InnoDB")
                                        .toList(),
                                "on the downstream"));
    }
}
