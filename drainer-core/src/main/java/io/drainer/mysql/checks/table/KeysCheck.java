package io.drainer.mysql.checks.table;

import io.drainer.checkpoint.TableName;
import io.drainer.model.error.Phrases;
import io.drainer.mysql.checks.facts.Fixes;
import io.drainer.mysql.checks.facts.TableOutline;
import io.drainer.mysql.server.SqlText;
import io.drainer.spi.check.Check;
import io.drainer.spi.check.Verdict;
import java.util.List;
import java.util.Set;

/** A keyless table is replicated exactly, but each update or delete searches it. */
public record KeysCheck(List<TableOutline> tables) implements Check {
    @Override
    public Verdict judge() {
        Set<TableName> keyless = TableOutline.targetsWhere(tables, TableOutline::keyless);
        return keyless.isEmpty()
                ? Verdict.pass("every table has a key")
                : Verdict.warn(
                        "updates and deletes are slow in tables with no primary key and no unique key on NOT NULL columns: "
                                + Phrases.list(keyless),
                        Fixes.sql(addKeys(keyless), "on the upstream, unless columns of theirs can be the key"));
    }

    /** Statements for the upstream that give these targets a key, which no application sees. */
    private List<String> addKeys(Set<TableName> targets) {
        return tables.stream()
                .filter(table -> targets.contains(table.target()))
                .map(table -> "ALTER TABLE %s ADD my_row_id BIGINT UNSIGNED AUTO_INCREMENT INVISIBLE PRIMARY KEY"
                        .formatted(SqlText.quote(table.source())))
                .toList();
    }
}
