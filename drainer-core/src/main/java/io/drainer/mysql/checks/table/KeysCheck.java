package io.drainer.mysql.checks.table;

import io.drainer.checkpoint.TableName;
import io.drainer.model.error.Phrases;
import io.drainer.mysql.checks.Wording;
import io.drainer.mysql.checks.facts.TableOutline;
import io.drainer.mysql.server.SqlText;
import io.drainer.spi.Check;
import io.drainer.spi.Verdict;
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
                        Wording.sql(
                                addKeys(tables, keyless), "on the upstream, unless columns of theirs can be the key"));
    }

    /** Statements for the upstream that give these targets a key, which no application sees. */
    static List<String> addKeys(List<TableOutline> tables, Set<TableName> targets) {
        return tables.stream()
                .filter(table -> targets.contains(table.target()))
                .map(table -> "ALTER TABLE %s ADD my_row_id BIGINT UNSIGNED AUTO_INCREMENT INVISIBLE PRIMARY KEY"
                        .formatted(SqlText.quote(table.source())))
                .toList();
    }
}
