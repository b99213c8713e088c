package io.drainer.mysql.checks.table;

import static com.google.common.collect.ImmutableMap.toImmutableMap;
import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import io.drainer.checkpoint.TableName;
import io.drainer.model.error.Phrases;
import io.drainer.mysql.checks.facts.CheckedServer;
import io.drainer.mysql.checks.facts.Creations;
import io.drainer.mysql.checks.facts.Creations.Creation;
import io.drainer.mysql.checks.facts.Sides;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.Trait;
import io.drainer.spi.check.Check;
import io.drainer.spi.check.Verdict;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** The names of foreign keys and CHECKs are unique within a database, and routes can bring together those that were apart. */
public record ConstraintNamesCheck(Sides sides, Creations creations) implements Check {
    private static final int MAX_NAME_LENGTH = 64;

    /** MariaDB shows nothing in table_constraints to an account that may only read. */
    private static final String FOREIGN_KEYS =
            "SELECT DISTINCT table_schema, table_name, 'FOREIGN KEY', constraint_name"
                    + " FROM information_schema.key_column_usage WHERE referenced_table_name IS NOT NULL AND table_schema";

    private static final String CHECKS = "SELECT table_schema, table_name, 'CHECK', constraint_name"
            + " FROM information_schema.table_constraints WHERE constraint_type = 'CHECK' AND table_schema";

    /** Foreign keys and CHECKs have a name space each, in which letter case does not count. */
    private record Slot(String database, String kind, String name) {}

    private record Constraint(TableName table, String kind, String name) {
        Slot slot() {
            return new Slot(table.schema(), kind, name.toLowerCase(Locale.ROOT));
        }
    }

    @Override
    public Verdict judge() {
        Set<String> unfit = sides.downstream().has(Trait.INNODB_FOREIGN_KEYS) ? unfit(sides.downstream()) : Set.of();
        return unfit.isEmpty()
                ? Verdict.pass("the downstream can take the names of the routed constraints")
                : Verdict.fail(
                        "the downstream would refuse a constraint's name: " + Phrases.list(unfit, "; "),
                        "route the table to another database or name; or drop the other table, if nothing uses it; or create this one downstream yourself, empty, with another name for the constraint");
    }

    private Set<String> unfit(CheckedServer downstream) {
        Map<TableName, Creation> tables = creations.candidates().stream()
                .filter(each -> each.kind() == Creations.Kind.TABLE)
                .collect(toImmutableMap(Creation::source, each -> each));
        SetMultimap<Slot, TableName> holders = HashMultimap.create();
        for (Constraint present :
                constraints(downstream, tables.values().stream().map(each -> downstream.fold(each.target())))) {
            holders.put(present.slot(), downstream.fold(present.table()));
        }
        Set<String> unfit = new TreeSet<>();
        for (Constraint own : constraints(sides.requireUpstream(), tables.keySet().stream())) {
            Creation table = tables.get(own.table());
            if (table == null) {
                continue;
            }
            TableName target = downstream.fold(table.target());
            Constraint routed = new Constraint(
                    target, own.kind(), sides.filter().rulesFor(own.table()).routeConstraint(own.name()));
            Set<TableName> others = new TreeSet<>(holders.get(routed.slot()));
            others.remove(target);
            holders.put(routed.slot(), target);
            if (!others.isEmpty() && creations.isComing(table)) {
                unfit.add("%s of %s is also that of %s".formatted(routed.name(), target, Phrases.list(others)));
            } else if (routed.name().length() > MAX_NAME_LENGTH && creations.isComing(table)) {
                unfit.add("%s of %s is too long".formatted(routed.name(), target));
            }
        }
        return unfit;
    }

    /** All those in the databases of these tables. */
    private List<Constraint> constraints(CheckedServer server, Stream<TableName> tables) {
        Set<String> databases = tables.map(TableName::schema).collect(toImmutableSet());
        Session.RowReader<Constraint> reader = row ->
                new Constraint(new TableName(row.getString(1), row.getString(2)), row.getString(3), row.getString(4));
        List<Constraint> constraints = new ArrayList<>(server.listInDatabases(FOREIGN_KEYS, databases, reader));
        if (namesChecksByDatabase(sides.requireUpstream()) && namesChecksByDatabase(sides.downstream())) {
            constraints.addAll(server.listInDatabases(CHECKS, databases, reader));
        }
        return constraints;
    }

    /** MySQL 5.7 keeps no CHECK, and to MariaDB the name of one belongs to its table. */
    private static boolean namesChecksByDatabase(CheckedServer server) {
        return server.has(Trait.ENFORCED_CHECKS) && !server.has(Trait.MARIADB_GRAMMAR);
    }
}
