package io.drainer.mysql.checks.server;

import com.google.common.base.Joiner;
import com.google.common.collect.ImmutableSortedSet;
import com.google.common.collect.Lists;
import com.google.common.collect.Multimaps;
import com.google.common.collect.Sets;
import io.drainer.checkpoint.TableName;
import io.drainer.mapping.Filter;
import io.drainer.model.error.Phrases;
import io.drainer.mysql.checks.facts.CheckedServer;
import io.drainer.mysql.checks.facts.Fixes;
import io.drainer.mysql.checks.facts.Inventory;
import io.drainer.mysql.checks.facts.Sides;
import io.drainer.mysql.server.Connections;
import io.drainer.mysql.server.Flavour;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.server.SslMode;
import io.drainer.mysql.server.Trait;
import io.drainer.spi.check.Verdict;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;

/** Whether a server that could be reached can be one of the two sides. A refused login or certificate never gets this far. */
public final class ServerChecks {
    private ServerChecks() {}

    /** Says how the server is connected. */
    public static Verdict connection(CheckedServer server) {
        SslMode mode = server.session().endpoint().tls().mode();
        String tls = switch (mode) {
            case DISABLED -> "without TLS, as ssl-mode says";
            case PREFERRED, REQUIRED ->
                Connections.isEncrypted(server.session().jdbc())
                        ? "over TLS that is not verified"
                        : "without TLS, which it does not offer";
            case VERIFY_CA -> "over TLS that is verified against ssl-ca, but not against the host name";
            case VERIFY_IDENTITY -> "over verified TLS";
        };
        return Verdict.pass("connected to %s %s".formatted(server.name(), tls));
    }

    public static Verdict writableConnection(CheckedServer downstream) {
        Verdict connected = connection(downstream);
        if (downstream.isOn("innodb_read_only")) {
            return Verdict.fail(
                    connected.message() + "; it has innodb_read_only on, and takes no writes",
                    "if it is the reader of a cluster, name the writer under [syncer.to]; otherwise "
                            + downstream.hosting().toChangeOption("turn innodb_read_only off"));
        }
        return downstream.isReadOnly()
                ? Verdict.warn(
                        connected.message() + "; it is read-only, so the node would wait", toAllowWrites(downstream))
                : connected;
    }

    static String toAllowWrites(CheckedServer readOnly) {
        return readOnly.hasTidbReadOnly()
                ? Fixes.on(
                        readOnly,
                        readOnly.grants().granting(CheckedServer.TIDB_WRITER, "*.*"),
                        "or turn tidb_restricted_read_only and then tidb_super_read_only off")
                : Fixes.on(readOnly, "SET GLOBAL read_only = OFF", "or, if it is a replica, name its primary instead");
    }

    /** The objection is the flavour's own, for the side that the server is on. */
    public static Verdict version(String server, Flavour flavour, Optional<Flavour.Objection> objection) {
        if (objection.isEmpty()) {
            return Verdict.pass(flavour.product() + " " + flavour.version());
        }
        return Verdict.fail(objection.get().about(server));
    }

    /** A downstream that ignores letter case would write the rows of two tables to one. */
    public static Verdict letterCase(Sides sides) {
        Set<TableName> targets =
                ImmutableSortedSet.copyOf(Lists.transform(sides.inventory().members(), Inventory.Member::target));
        List<String> collisions = Multimaps.index(targets, sides.downstream()::fold).asMap().values().stream()
                .filter(spellings -> spellings.size() > 1)
                .map(Joiner.on(" and ")::join)
                .toList();
        return collisions.isEmpty()
                ? Verdict.pass("no two tables get the same name downstream")
                : Verdict.fail(
                        "the downstream ignores letter case, and takes these for one table: "
                                + Phrases.list(collisions, "; "),
                        "rename one of each, or send it elsewhere with a table-migrate-rule and case-sensitive = true");
    }

    /**
     * A database that is READ ONLY downstream makes the node wait, as a read-only server does. That is in order where it has
     * only repeated what was done upstream.
     */
    public static Verdict readOnlyDatabases(Sides sides) {
        Set<String> frozen = sides.downstream().readOnlyDatabases();
        Set<String> frozenUpstream = sides.upstream() == null || frozen.isEmpty()
                ? Set.of()
                : sides.upstream().readOnlyDatabases();
        Set<String> blocked = new TreeSet<>(Sets.intersection(frozen, Set.of(StoreCheck.SCHEMA.schema())));
        for (Inventory.Member member : sides.inventory().members()) {
            if (frozen.contains(sides.downstream().fold(member.target().schema()))
                    && (sides.startup().awaitsCopy(member.target())
                            || !frozenUpstream.contains(member.source().schema()))) {
                blocked.add(member.target().schema());
            }
        }
        return blocked.isEmpty()
                ? Verdict.pass("no database that the node writes is read-only")
                : Verdict.warn(
                        "the node would wait, since these databases are READ ONLY downstream: " + Phrases.list(blocked),
                        Fixes.forEach(
                                blocked,
                                name -> "ALTER DATABASE %s READ ONLY = 0".formatted(SqlText.quote(name)),
                                "on the downstream"));
    }

    /** The upstream's max_allowed_packet bounds its values, and the downstream's bounds those that can be written to it. */
    public static Verdict packetSize(CheckedServer upstream, CheckedServer downstream) {
        long needed = Long.parseLong(upstream.variable("max_allowed_packet"));
        long allowed = Long.parseLong(downstream.variable("max_allowed_packet"));
        String message = "max_allowed_packet is %d downstream and %d upstream".formatted(allowed, needed);
        List<String> statements = new ArrayList<>();
        List<String> notes = new ArrayList<>();
        if (allowed < needed) {
            statements.add("SET PERSIST max_allowed_packet = " + needed);
        }
        TidbRowLimit rows = TidbRowLimit.of(downstream)
                .filter(limit -> limit.isBelow(needed))
                .orElse(null);
        if (rows != null) {
            message += ", and TiDB takes no row of more than %d bytes".formatted(rows.bytes());
            rows.addFix(needed, statements, notes);
        }
        return allowed >= needed && rows == null
                ? Verdict.pass(message)
                : Verdict.warn(
                        message + ", so a very large value would stop the node",
                        Fixes.on(downstream, statements, notes));
    }

    /** A node that writes into its own upstream reads its writes back. Two addresses can lead to one server. */
    public static Verdict sameServer(Sides sides) {
        CheckedServer upstream = sides.requireUpstream();
        if (!upstream.identity().equals(sides.downstream().identity()) || haveOwnLocks(upstream, sides.downstream())) {
            return Verdict.pass("the upstream and the downstream are two servers");
        }
        String message = "%s and %s are the same server, %s"
                .formatted(
                        upstream.name(),
                        sides.downstream().name(),
                        upstream.has(Trait.GTID_SETS)
                                ? upstream.variable("server_uuid")
                                : upstream.session().server());
        String fix = "correct host and port under [source] or [syncer.to]";
        return routesOutOfTheFilter(sides.inventory(), sides.filter())
                ? Verdict.warn(
                        message + "; the routes keep the node from reading its own rows",
                        fix + ", unless that is meant")
                : Verdict.fail(message + ", so the node would apply its own writes again", fix);
    }

    /** Two MariaDB servers can be alike in all that they say of themselves, but they do not share a named lock. */
    private static boolean haveOwnLocks(CheckedServer one, CheckedServer other) {
        String lock = "drainer.check." + UUID.randomUUID();
        if (one.has(Trait.GTID_SETS) || !isTrue(one, "SELECT GET_LOCK(?, 0)", lock)) {
            return false;
        }
        boolean free = isTrue(other, "SELECT IS_FREE_LOCK(?)", lock);
        one.session().attempt("DO RELEASE_LOCK(?)", lock);
        return free;
    }

    private static boolean isTrue(CheckedServer server, String query, String lock) {
        return server.listOrNone(query, row -> row.getBoolean(1), lock).contains(true);
    }

    private static boolean routesOutOfTheFilter(Inventory inventory, Filter filter) {
        return !inventory.databases().isEmpty()
                && inventory.members().stream().map(Inventory.Member::target).noneMatch(filter::includes)
                && inventory.databases().stream()
                        .filter(filter::takesDatabaseWhole)
                        .map(filter::routeDatabase)
                        .noneMatch(filter::takesDatabaseWhole);
    }
}
