package io.drainer.mysql.checks.binlog;

import io.drainer.mapping.Filter;
import io.drainer.model.error.Phrases;
import io.drainer.mysql.checks.facts.CheckedServer;
import io.drainer.mysql.checks.facts.Fixes;
import io.drainer.mysql.checks.facts.ReplicaChannel;
import io.drainer.spi.check.CheckName;
import io.drainer.spi.check.RowFormat;
import io.drainer.spi.check.Verdict;
import java.util.ArrayList;
import java.util.List;

/** Whether the upstream's settings have it log all that a node needs. */
public record BinlogChecks(CheckedServer upstream) {
    private static final String RECONNECT = "on the upstream; then reconnect its clients";

    public Verdict enabled() {
        return upstream.isOn("log_bin")
                ? Verdict.pass("log_bin is ON")
                : Verdict.fail(
                        upstream.name() + " writes no binlog",
                        "remove skip-log-bin and disable-log-bin from its options, and restart it");
    }

    /** A write that is logged as SQL text cannot be repeated exactly, and MIXED logs most of them so. */
    public Verdict format() {
        String format = upstream.variable("binlog_format");
        // The variable is deprecated. A server without it logs only rows.
        return format.equals("ROW") || format.isEmpty()
                ? Verdict.pass("binlog_format is ROW")
                : Verdict.fail(
                        "binlog_format is %s, and a write that is logged as a statement stops the node"
                                .formatted(format),
                        Fixes.sql("SET PERSIST binlog_format = ROW", RECONNECT));
    }

    public Verdict rowImage(RowFormat needed) {
        List<String> settings = new ArrayList<>();
        if (!upstream.variable("binlog_row_image").equals("FULL")) {
            settings.add("binlog_row_image is " + upstream.variable("binlog_row_image"));
        }
        if (!upstream.variable("binlog_row_value_options").isEmpty()) {
            settings.add("binlog_row_value_options is " + upstream.variable("binlog_row_value_options"));
        }
        if (settings.isEmpty()) {
            return Verdict.pass("rows are logged whole");
        }
        String partial = String.join(" and ", settings);
        String fix = Fixes.sql(
                List.of("SET PERSIST binlog_row_image = FULL", "SET PERSIST binlog_row_value_options = ''"), RECONNECT);
        return needed == RowFormat.SELF_CONTAINED
                ? Verdict.fail(partial + ", and this downstream needs whole rows", fix)
                : Verdict.warn(
                        partial
                                + "; partial rows are applied, but one that is in doubt after a crash cannot be replayed",
                        fix);
    }

    /** For a downstream that has no definitions from which to take the names of columns. */
    public Verdict rowMetadata() {
        String metadata = upstream.variable("binlog_row_metadata");
        return metadata.equals("FULL")
                ? Verdict.pass("binlog_row_metadata is FULL")
                : Verdict.fail(
                        "binlog_row_metadata is %s, so rows come without the column names that this downstream needs"
                                .formatted(metadata),
                        Fixes.sql(
                                "SET PERSIST binlog_row_metadata = FULL",
                                "on the upstream; then start at a later position"));
    }

    /** What a cascade does to a child table is not in the binlog, and TiDB Binlog's formats cannot ask a reader to repeat it. */
    public Verdict cascades(Filter filter) {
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
                                + CheckName.FOREIGN_KEYS.waiver());
    }

    /** Without log_replica_updates, a replica's binlog lacks all that it gets from its own source. */
    public Verdict replicaUpdates() {
        if (upstream.isOn("log_replica_updates") || upstream.isOn("log_slave_updates")) {
            return Verdict.pass("log_replica_updates is ON");
        }
        String fix = "add log_replica_updates = ON under [mysqld] in the upstream's options, and restart it";
        return ReplicaChannel.of(upstream).isEmpty()
                ? Verdict.warn(
                        "log_replica_updates is OFF, so the node will stop if the upstream becomes a replica", fix)
                : Verdict.fail(
                        "the upstream is a replica with log_replica_updates OFF, so its source's changes never reach its binlog",
                        fix + "; or point [source] at its source");
    }
}
