package io.drainer.mysql.binlog.event;

import static java.util.Objects.requireNonNull;

import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.statement.Ddl;
import io.drainer.model.statement.Note;
import io.drainer.model.table.Engine;
import io.drainer.mysql.ddl.SqlEditor;
import io.drainer.mysql.ddl.SqlMode;
import io.drainer.mysql.ddl.StatementSettings;
import io.drainer.mysql.ddl.Statements;
import io.drainer.mysql.server.Flavour;
import io.drainer.mysql.server.Trait;
import io.drainer.mysql.server.catalog.TableFacts;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Finds the storage engine that a statement gave its table. The binlog has neither the session's default engine, nor the one
 * that stood in for an engine which the server lacks. What matters most is whether it was InnoDB, the only one whose foreign
 * keys act.
 */
record TableEngines(Predicate<TableName> wanted, UpstreamLookups upstream) {
    /** What SHOW CREATE TABLE prints for a table that has one. */
    static final String FOREIGN_KEY = " FOREIGN KEY (";

    private static final String INNODB = "InnoDB";

    /** The statement with the name of that engine, unless it states none and the engine is InnoDB. */
    Entry.Sql spelledOut(Entry.Sql sql, Ddl.OfTable ddl, Flavour writer) {
        return writer.has(Trait.ATOMIC_DDL)
                ? byAtomicity(sql, ddl, writer)
                : Statements.without(byAsking(sql, ddl), StatementSettings.DEFAULT_ENGINE);
    }

    /** A table that has gone since cannot come to differ. */
    boolean mayBeInMemory(TableName table) {
        return present(table).map(Engine::named).orElse(Engine.MEMORY) == Engine.MEMORY;
    }

    /**
     * Only InnoDB makes DDL atomic, so the binlog of MySQL 8 shows whether the engine was another. Which one hardly matters to
     * the rows.
     */
    private Entry.Sql byAtomicity(Entry.Sql sql, Ddl.OfTable ddl, Flavour writer) {
        boolean atomic = Note.NOT_ATOMIC.of(sql).isEmpty();
        Ddl.Option stated = ddl.clauses().engine();
        if (stated != null) {
            // Unless the sql_mode forbids it, a server takes InnoDB for an engine that it has disabled.
            return atomic && Engine.isPlain(stated.value()) ? replacing(sql, stated, INNODB) : sql;
        }
        if (atomic
                || !(ddl instanceof Ddl.CreateTable create)
                || !create.startTransaction().isEmpty()
                || !isOurs(create)) {
            return sql;
        }
        Optional<String> other = present(create.table().value())
                .filter(engine -> !engine.equals(INNODB))
                .or(() -> Optional.of(usual()))
                .filter(engine -> !engine.equals(INNODB));
        // IF NOT EXISTS is not atomic either where it finds the table.
        boolean mayBeInnoDb = create.conditional() || !writer.has(Trait.ATOMIC_CREATE_SELECT);
        return implied(sql, create, other.orElse(mayBeInnoDb ? INNODB : "MyISAM"));
    }

    /** The binlogs of MySQL 5.7 and MariaDB show nothing of the engine. */
    private Entry.Sql byAsking(Entry.Sql sql, Ddl.OfTable ddl) {
        Ddl.Option stated = ddl.clauses().engine();
        String enforced = upstream.globals().getOrDefault("enforce_storage_engine", "");
        if (stated != null && !enforced.isEmpty()) {
            return replacing(sql, stated, enforced);
        }
        if (stated != null) {
            return isMissing(sql, stated.value()) ? withoutEngine(sql, ddl, stated) : sql;
        }
        if (ddl instanceof Ddl.CreateTable create) {
            return isOurs(create)
                    ? implied(sql, create, enforced.isEmpty() ? sessionDefault(sql, create) : enforced)
                    : sql;
        }
        boolean ignoresKeys = !ddl.parents().isEmpty()
                && present(ddl.table().value()).filter(Engine::isPlain).isPresent();
        return ignoresKeys ? Note.NOT_ATOMIC.on(sql, "") : sql;
    }

    /** A dump turns NO_ENGINE_SUBSTITUTION off, and a stock MariaDB has neither ARCHIVE nor BLACKHOLE. */
    private boolean isMissing(Entry.Sql sql, String name) {
        Engine engine = Engine.named(name);
        return EnumSet.of(Engine.ARCHIVE, Engine.BLACKHOLE, Engine.FEDERATED).contains(engine)
                && !SqlMode.of(sql).contains("NO_ENGINE_SUBSTITUTION")
                && !upstream.hasEngine(engine);
    }

    /** In place of an engine that is missing, a new table gets the default one, and an old one keeps its own. */
    private Entry.Sql withoutEngine(Entry.Sql sql, Ddl.OfTable ddl, Ddl.Option stated) {
        return replacing(
                sql,
                stated,
                ddl instanceof Ddl.CreateTable create
                        ? sessionDefault(sql, create)
                        : present(ddl.table().value()).orElse(usual()));
    }

    /**
     * A session seldom has a default of its own, and then one of the general engines. The table tells which, unless it has been
     * altered since. If it has been altered to InnoDB, it lacks the foreign keys that its first engine ignored.
     */
    private String sessionDefault(Entry.Sql sql, Ddl.CreateTable create) {
        String chosen = sql.session().get(StatementSettings.DEFAULT_ENGINE);
        if (chosen != null) {
            return chosen;
        }
        TableName table = create.table().value();
        return present(table)
                .filter(engine -> engine.equals(INNODB)
                        ? create.parents().isEmpty() || usual().equals(INNODB) || hasForeignKey(table)
                        : Engine.named(engine) == Engine.NON_TRANSACTIONAL)
                .orElse(usual());
    }

    private boolean hasForeignKey(TableName table) {
        return upstream.definition(table).orElse("").contains(FOREIGN_KEY);
    }

    private boolean isOurs(Ddl.CreateTable create) {
        return create.columnsEnd() != null && wanted.test(create.table().value());
    }

    private Optional<String> present(TableName table) {
        return upstream.table(table).map(TableFacts.Storage::engine);
    }

    private String usual() {
        return upstream.globals().getOrDefault("default_storage_engine", INNODB);
    }

    /** The downstream may well lack an engine that does not come with the server. */
    private static Entry.Sql implied(Entry.Sql sql, Ddl.CreateTable create, String engine) {
        return Engine.isPlain(engine)
                ? Note.IMPLIED_ENGINE.on(
                        new SqlEditor(sql)
                                .insertAfter(requireNonNull(create.columnsEnd()), "ENGINE=" + engine)
                                .result(),
                        "")
                : sql;
    }

    private static Entry.Sql replacing(Entry.Sql sql, Ddl.Option stated, String engine) {
        return new SqlEditor(sql).replace(List.of(stated.token()), engine).result();
    }
}
