package io.drainer.mysql.checks.binlog;

import io.drainer.mapping.Filter;
import io.drainer.model.error.Phrases;
import io.drainer.mysql.checks.Wording;
import io.drainer.mysql.checks.facts.CheckedServer;
import io.drainer.spi.Check;
import io.drainer.spi.CheckName;
import io.drainer.spi.Verdict;
import java.util.List;

/** What a cascade does to a child table is not in the binlog, and TiDB Binlog's formats cannot ask a reader to repeat it. */
public record CascadesCheck(CheckedServer upstream, Filter filter) implements Check {
    @Override
    public Verdict judge() {
        List<String> cascading = upstream.foreignKeys().stream()
                .filter(key -> filter.includes(key.child()) && upstream.cascadesUnlogged(key))
                .map(key -> "%s from %s to %s".formatted(key.name(), key.child(), key.parent()))
                .sorted()
                .toList();
        return cascading.isEmpty()
                ? Verdict.pass("no foreign key changes rows without logging them")
                : Verdict.fail(
                        "rows that a cascade changes are not logged, and would be missing from the output: "
                                + Phrases.list(cascading, "; "),
                        "publish with kafka-format = \"relay\"; or, if the readers have the same foreign keys, set "
                                + Wording.waiver(CheckName.FOREIGN_KEYS));
    }
}
