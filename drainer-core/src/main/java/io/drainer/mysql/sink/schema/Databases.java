package io.drainer.mysql.sink.schema;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.statement.Ddl;
import io.drainer.model.statement.Note;
import io.drainer.mysql.ddl.SessionCollations;
import io.drainer.mysql.ddl.SessionUse;
import io.drainer.mysql.ddl.SqlEditor;
import io.drainer.mysql.ddl.Statements;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.server.catalog.Collation;
import io.drainer.mysql.server.catalog.SchemaObject;
import io.drainer.spi.SchemaChange;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The downstream's databases as one statement of one node sees them. Other nodes may share a database and stand at other
 * positions, so it may be there before this node creates it, be gone before this node drops it, and have the default
 * character set of another time. Every step here is safe to repeat.
 */
final class Databases {
    private static final Logger LOG = LoggerFactory.getLogger(Databases.class);

    /** Ends a default that no statement has told us. It is a comment, so that the default stays an SQL clause. */
    private static final String ASSUMED = " /* assumed */";

    private final DdlSession downstream;
    private final SchemaChange.Context context;
    private final Entry.Sql sql;
    private final DatabaseLocks locks;
    private final Map<String, String> defaults;

    Databases(DdlSession downstream, SchemaChange.Context context, Entry.Sql sql) {
        this.downstream = downstream;
        this.context = context;
        this.sql = sql;
        this.locks = new DatabaseLocks(downstream);
        this.defaults = new TreeMap<>(context.databaseDefaults());
    }

    /** At this node's position, once the statement has run. */
    Map<String, String> defaults() {
        return ImmutableMap.copyOf(defaults);
    }

    /** The database's default at this node's position. One that is met for the first time is taken as it is. */
    @CanIgnoreReturnValue
    Optional<String> meet(String database) {
        String name = fold(database);
        if (!defaults.containsKey(name)) {
            downstream.databaseDefault(name).ifPresent(clause -> defaults.put(name, clause + ASSUMED));
        }
        return defaultOf(name);
    }

    private Optional<String> defaultOf(String name) {
        return Optional.ofNullable(defaults.get(name)).map(clause -> clause.replace(ASSUMED, ""));
    }

    /**
     * The default that the statement's new table took upstream. DDL that this node has applied says so exactly. Failing that,
     * what the source saw upstream is better than the default that somebody gave the downstream's database.
     */
    Optional<String> inheritedIn(String database) {
        String home = Note.DEFAULTS_FROM.of(sql).orElse(database);
        Optional<String> here = meet(database);
        Optional<String> known = meet(home);
        Optional<String> seen =
                known.isPresent() && known.get().equals(defaults.get(fold(home))) ? Optional.empty() : seenUpstream();
        return seen.or(() -> known).or(() -> here);
    }

    private Optional<String> seenUpstream() {
        return Note.INHERITED_COLLATION
                .of(sql)
                .flatMap(downstream.catalog()::collation)
                .map(Collation::clause);
    }

    /**
     * The statement with a name for the word in CHARACTER SET DEFAULT. That means the collation of a database, which
     * need not be the table's, and downstream that database may be missing or at another position.
     */
    Entry.Sql withDefaultSpeltOut(Ddl.ChangeTable change) {
        SessionUse use = SessionUse.of(sql);
        if (use.defaultCharacterSet() == null) {
            return sql;
        }
        String database =
                use.ofSession() ? sql.database() : change.table().value().schema();
        String named = meantDefault(use, database)
                .orElseThrow(() -> new DrainerException(
                        ErrorCode.UNSUPPORTED_CHANGE,
                        "the statement %s takes a character set from a database that the downstream does not know"
                                .formatted(Statements.excerpt(sql)),
                        "create the database %s downstream with the upstream's default collation, and start again"
                                .formatted(database)));
        return new SqlEditor(sql)
                .replace(List.of(use.defaultCharacterSet()), named.substring("CHARACTER SET ".length()))
                .result();
    }

    private Optional<String> meantDefault(SessionUse use, String database) {
        if (use.collation() != null) {
            Optional<Collation> stated = downstream.catalog().collation(use.collation());
            return stated.map(collation -> "CHARACTER SET " + collation.characterSet());
        }
        if (use.ofSession() && sql.session().containsKey("collation_database")) {
            return logged("collation_database").map(Collation::clause);
        }
        return database.isEmpty() ? logged("collation_server").map(Collation::clause) : meet(database);
    }

    /** The right to apply a database's routines and events, which have no claims of their own. */
    boolean claimPrograms(String database) {
        return context.tryClaim(programsOf(database));
    }

    /** Runs a step while the databases exist and no other node can change them. */
    void within(Set<String> databases, Runnable step) {
        Set<String> names = databases.stream().map(this::fold).collect(toImmutableSet());
        locks.holding(names, () -> {
            for (String name : names) {
                if (downstream.databaseDefault(name).isEmpty()) {
                    createMissing(name);
                }
            }
            step.run();
        });
    }

    Runnable planCreate(Ddl.Database create) {
        String name = fold(create.name());
        // MySQL logs CREATE DATABASE IF NOT EXISTS even where it did nothing.
        boolean existed = create.conditional() && meet(name).isPresent();
        if (!existed) {
            defaults.remove(name);
            Optional<Collation> collation = create.characterSet() == null && create.collation() == null
                    ? logged("collation_server")
                    : stated(create);
            boolean foundIt = create.conditional() && Note.NOT_ATOMIC.of(sql).isPresent();
            collation.ifPresent(known -> defaults.put(name, known.clause() + (foundIt ? ASSUMED : "")));
        }
        return () -> locks.holding(Set.of(name), () -> {
            Optional<String> present = downstream.databaseDefault(name);
            String wanted = defaultOf(name).orElse(null);
            if (present.isEmpty() && existed) {
                createMissing(name);
            } else if (present.isEmpty()) {
                downstream.run(withEncryptionSpeltOut(create));
            } else if (!existed && wanted != null && !wanted.equals(present.get())) {
                downstream.execute("ALTER DATABASE " + SqlText.quote(name) + " " + wanted);
            }
        });
    }

    /** Setting default_table_encryption needs a privilege. A clause of the statement's own comes later, and so wins. */
    private Entry.Sql withEncryptionSpeltOut(Ddl.Database create) {
        return "1".equals(sql.session().get("default_table_encryption"))
                ? new SqlEditor(sql)
                        .insertAfter(create.spelling().get(0), "ENCRYPTION 'Y'")
                        .result()
                : sql;
    }

    Runnable planAlter(Ddl.Database alter) {
        String name = fold(alter.name());
        meet(name);
        stated(alter).ifPresent(collation -> defaults.put(name, collation.clause()));
        return () -> within(Set.of(name), () -> {
            SqlEditor editor = new SqlEditor(sql);
            if (!alter.readOnly().isEmpty() && !claimsOfOthers(name).isEmpty()) {
                LOG.info("Database {} stays writable downstream: other nodes may have earlier rows to write", name);
                editor.replace(alter.readOnly(), "0");
            }
            downstream.run(editor.result());
        });
    }

    /** The tables and views of the database that this node has claimed. */
    Set<TableName> ownTables(String database) {
        String name = fold(database);
        return context.claims().entrySet().stream()
                .filter(claim -> claim.getValue().equals(context.node()))
                .map(Map.Entry::getKey)
                .filter(table -> table.schema().equals(name) && !table.table().isEmpty())
                .collect(toImmutableSet());
    }

    Runnable planDrop(String database, Set<TableName> ownTables) {
        String name = fold(database);
        defaults.remove(name);
        return () -> {
            // Rows are applied with foreign_key_checks off, so the order does not matter.
            for (SchemaObject table : downstream.objects().tables(name)) {
                if (ownTables.contains(downstream.fold(table.name()))) {
                    drop(table);
                }
            }
            locks.holding(Set.of(name), () -> dropIfUnused(name));
        };
    }

    /**
     * Another node's claim counts only while its table exists. Nodes that drop a database at the same moment release
     * their claims afterwards, and would each leave it to the other. One that has claimed a table and not yet created it
     * creates the database again.
     */
    private void dropIfUnused(String name) {
        Map<TableName, NodeId> others = claimsOfOthers(name);
        NodeId programOwner = others.get(programsOf(name));
        List<SchemaObject> programs = downstream.objects().programs(List.of(name));
        List<SchemaObject> left = new ArrayList<>(downstream.objects().tables(name));
        if (programOwner != null) {
            left.addAll(programs);
        }
        if (left.isEmpty()) {
            downstream.execute("DROP DATABASE IF EXISTS " + SqlText.quote(name));
            return;
        }
        if (context.node().equals(context.claims().get(programsOf(name)))) {
            programs.forEach(this::drop);
        }
        SchemaObject example = left.get(0);
        NodeId owner = example.type().isTableLike() ? others.get(downstream.fold(example.name())) : programOwner;
        LOG.info(
                "Database {} stays downstream without this node's tables: it holds {} other objects, such as {} of {}",
                name,
                left.size(),
                example.name(),
                owner == null ? "no node" : "node " + owner);
    }

    private void drop(SchemaObject item) {
        String drop = "DROP " + item.type() + " IF EXISTS " + SqlText.quote(item.name());
        if (item.type().isPackage()) {
            // Before 11.4, MariaDB knows the word only in that mode.
            downstream.run(Note.WRITER.on(
                    Statements.printed(drop, "", "ORACLE"),
                    downstream.session().flavour().version()));
        } else {
            downstream.execute(drop);
        }
    }

    private void createMissing(String name) {
        Optional<String> seen = seenUpstream();
        String clause = defaultOf(name).or(() -> seen).orElse(null);
        if (clause == null) {
            clause = logged("collation_server").map(Collation::clause).orElse("");
            LOG.warn("Creating the missing database {} without knowing its upstream default. {}", name, clause);
        }
        downstream.execute("CREATE DATABASE IF NOT EXISTS " + SqlText.quote(name) + " " + clause);
    }

    private Optional<Collation> stated(Ddl.Database database) {
        if (database.collation() != null) {
            return downstream.catalog().collation(database.collation());
        }
        if (database.characterSet() == null) {
            return Optional.empty();
        }
        Optional<Collation> logged =
                database.characterSet().equals("utf8mb4") ? logged("default_collation_for_utf8mb4") : Optional.empty();
        return logged.isPresent() ? logged : downstream.catalog().primaryCollation(database.characterSet());
    }

    private Optional<Collation> logged(String variable) {
        return SessionCollations.name(sql, variable).flatMap(downstream.catalog()::collation);
    }

    private Map<TableName, NodeId> claimsOfOthers(String name) {
        return Maps.filterEntries(
                context.claims(),
                claim -> claim.getKey().schema().equals(name)
                        && !claim.getValue().equals(context.node()));
    }

    private TableName programsOf(String database) {
        return downstream.fold(new TableName(database, ""));
    }

    private String fold(String database) {
        return downstream.caseRule().fold(database);
    }
}
