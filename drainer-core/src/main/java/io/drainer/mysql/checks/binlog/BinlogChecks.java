package io.drainer.mysql.checks.binlog;

import io.drainer.checkpoint.BinlogOffset;
import io.drainer.checkpoint.GtidSet;
import io.drainer.checkpoint.Position;
import io.drainer.mysql.checks.facts.CheckedServer;
import io.drainer.mysql.checks.facts.Fixes;
import io.drainer.mysql.server.Hosting;
import io.drainer.mysql.server.Trait;
import io.drainer.spi.check.RowFormat;
import io.drainer.spi.check.Verdict;
import io.drainer.state.StartPoint;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Whether the upstream's settings have it log all that a node needs. */
public record BinlogChecks(CheckedServer upstream) {
    private static final String RECONNECT = "then reconnect its clients";
    private static final String BY_OFFSET = ", but this node follows a file and offset, which a failover makes void";

    public Verdict enabled() {
        if (!upstream.isOn("log_bin")) {
            return Verdict.fail(upstream.name() + " writes no binlog", toEnable());
        }
        return upstream.variable("server_id").equals("0")
                ? Verdict.fail(
                        upstream.name() + " has server_id 0, with which it sends its binlog to nobody",
                        Fixes.on(
                                upstream,
                                "SET PERSIST server_id = 1",
                                "or any other number that none of its replicas has"))
                : Verdict.pass("log_bin is ON");
    }

    private String toEnable() {
        Hosting hosting = upstream.hosting();
        return hosting != Hosting.UNKNOWN || upstream.has(Trait.BINLOG_BY_DEFAULT)
                ? hosting.toEnableBinlog()
                : "set log_bin = binlog, binlog_format = ROW, log_slave_updates = ON and a server_id of its own in its option file,"
                        + " and restart it; on a hosted server, turn automated backups or point-in-time recovery on";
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
                        Fixes.on(upstream, "SET PERSIST binlog_format = ROW", RECONNECT));
    }

    public Verdict rowImage(RowFormat needed) {
        List<String> settings = new ArrayList<>();
        List<String> statements = new ArrayList<>();
        if (!upstream.variable("binlog_row_image").equals("FULL")) {
            settings.add("binlog_row_image is " + upstream.variable("binlog_row_image"));
            statements.add("SET PERSIST binlog_row_image = FULL");
        }
        if (!upstream.variable("binlog_row_value_options").isEmpty()) {
            settings.add("binlog_row_value_options is " + upstream.variable("binlog_row_value_options"));
            statements.add("SET PERSIST binlog_row_value_options = ''");
        }
        if (settings.isEmpty()) {
            return Verdict.pass("rows are logged whole");
        }
        String partial = String.join(" and ", settings);
        String fix = Fixes.on(upstream, statements, List.of(RECONNECT));
        String risk = "partial rows are applied, but one that is in doubt after a crash cannot be replayed";
        return needed == RowFormat.SELF_CONTAINED
                ? Verdict.fail(partial + ", and this downstream needs whole rows", fix)
                : Verdict.warn(partial + "; " + risk, fix);
    }

    /** For a downstream that has no definitions from which to take the names of columns. */
    public Verdict rowMetadata() {
        if (!upstream.has(Trait.ROW_METADATA)) {
            return Verdict.fail(
                    "%s %s cannot log the column names that this downstream needs"
                            .formatted(
                                    upstream.session().flavour().product(),
                                    upstream.session().flavour().version()),
                    "replicate it to a MySQL 8 that has binlog_row_metadata = FULL, and point this node's [source] at that server");
        }
        String metadata = upstream.variable("binlog_row_metadata");
        String fix = Fixes.on(upstream, "SET PERSIST binlog_row_metadata = FULL", "then start at a later position");
        return metadata.equals("FULL")
                ? Verdict.pass("binlog_row_metadata is FULL")
                : Verdict.fail(
                        "binlog_row_metadata is %s, so rows come without the column names that this downstream needs"
                                .formatted(metadata),
                        fix);
    }

    /** In the permissive modes a transaction may have no GTID, so only ON can be followed by one. */
    public Verdict gtidMode(@Nullable StartPoint start) {
        String mode = upstream.variable("gtid_mode");
        Position position = start == null ? null : start.receiveFrom().position();
        if (upstream.has(Trait.DOMAIN_GTIDS)) {
            if (upstream.isOn("wsrep_on")) {
                return Verdict.warn(
                        "the upstream is in a Galera cluster, whose members may number their transactions each in its own way; moving from one to another is untested",
                        "keep [source] on one member");
            }
            return Verdict.pass("MariaDB always logs GTIDs" + (position instanceof BinlogOffset ? BY_OFFSET : ""));
        }
        if (mode.equals("ON")) {
            return Verdict.pass("gtid_mode is ON" + (position instanceof BinlogOffset ? BY_OFFSET : ""));
        }
        String order = "make each step on all of its replicas too, before the next";
        if (!upstream.has(Trait.ATOMIC_CREATE_SELECT)) {
            order += "; the server then refuses CREATE TABLE ... SELECT";
        }
        if (position instanceof GtidSet) {
            return Verdict.fail(
                    "gtid_mode is %s, and this node follows a GTID set, which needs ON".formatted(mode),
                    Fixes.on(upstream, gtidSteps(mode, "ON"), List.of(order)));
        }
        boolean persists = upstream.hosting() == Hosting.UNKNOWN && upstream.has(Trait.PERSISTED_VARIABLES);
        // Under ON the server no longer sends what it logged without GTIDs, so the last step must wait for the node.
        String lastStep = "let 'drainer run --until-caught-up' finish, and only then "
                + (persists ? "run SET PERSIST" : "set") + " gtid_mode = ON";
        return Verdict.warn(
                "gtid_mode is %s, so the node follows a file and offset, and cannot move to a promoted replica"
                        .formatted(mode),
                mode.equals("ON_PERMISSIVE")
                        ? lastStep
                                + " on the upstream (on a hosted server, in %s)"
                                        .formatted(upstream.hosting().settings())
                        : Fixes.on(upstream, gtidSteps(mode, "ON_PERMISSIVE"), List.of(order, "then " + lastStep)));
    }

    /** The mode moves one step at a time. */
    private static List<String> gtidSteps(String from, String to) {
        List<String> modes = List.of("OFF", "OFF_PERMISSIVE", "ON_PERMISSIVE", "ON");
        List<String> steps = new ArrayList<>(List.of("SET PERSIST enforce_gtid_consistency = ON"));
        modes.subList(modes.indexOf(from) + 1, modes.indexOf(to) + 1)
                .forEach(step -> steps.add("SET PERSIST gtid_mode = " + step));
        return steps;
    }
}
