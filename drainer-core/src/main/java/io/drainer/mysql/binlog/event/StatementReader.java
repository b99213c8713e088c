package io.drainer.mysql.binlog.event;

import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.statement.Ddl;
import io.drainer.model.statement.Note;
import io.drainer.model.table.Engine;
import io.drainer.mysql.ddl.DdlReader;
import io.drainer.mysql.ddl.InlineReferences;
import io.drainer.mysql.ddl.ServerWritten;
import io.drainer.mysql.ddl.Spelling;
import io.drainer.mysql.ddl.SqlEditor;
import io.drainer.mysql.ddl.UpstreamMeaning;
import io.drainer.mysql.server.Flavour;
import io.drainer.mysql.server.Trait;
import io.drainer.mysql.server.catalog.TableFacts;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Makes a logged statement say what it meant to the upstream. That also depends on things which the binlog leaves out, and
 * which another server would fill in with its own: the version, the rule of letter case, the default engine, and the default
 * collation of a database.
 *
 * <p>The upstream is ahead of the statement, so it is asked only where the binlog has no answer.
 */
final class StatementReader {
    private static final String INNODB = "InnoDB";
    private static final Map<String, String> STOCK_ARITHMETIC =
            Map.of("div_precision_increment", "4", "default_week_format", "0");

    private final Predicate<TableName> wanted;
    private final UpstreamLookups upstream;
    /** By database. Empty for one that was created in this stream, so that the downstream has been told its default. */
    private final Map<String, Optional<String>> collations = new HashMap<>();

    StatementReader(Predicate<TableName> wanted, UpstreamLookups upstream) {
        this.wanted = wanted;
        this.upstream = upstream;
    }

    /** Consumes the event, which a server of this flavour logged. */
    Entry.Sql read(QueryEvent event, Flavour writer) {
        Entry.Sql logged = UpstreamMeaning.explicit(event.toEntry(upstream), writer);
        try {
            Entry.Sql sql = ServerWritten.corrected(logged, this::presentDefinition);
            Ddl ddl = DdlReader.read(sql);
            return ddl instanceof Ddl.Write || ddl instanceof Ddl.Irrelevant || ddl instanceof Ddl.Unknown
                    ? sql
                    : complete(withCaseRule(sql, ddl), writer);
        } catch (DrainerException e) {
            if (e.code() != ErrorCode.UNDECODABLE_EVENT) {
                throw e;
            }
            // Whoever needs to understand it will refuse it.
            return logged;
        }
    }

    private Optional<String> presentDefinition(TableName table) {
        return wanted.test(table) ? upstream.definition(table) : Optional.empty();
    }

    /** Row events name tables as the server stores them. With that spelling here too, filters and routes see one name. */
    private Entry.Sql withCaseRule(Entry.Sql sql, Ddl ddl) {
        String rule = upstream.globals().get("lower_case_table_names");
        return rule == null ? sql : Note.CASE_RULE.on(rule.equals("1") ? Spelling.inLowerCase(sql, ddl) : sql, rule);
    }

    private Entry.Sql complete(Entry.Sql sql, Flavour writer) {
        Ddl ddl = DdlReader.read(sql);
        if (ddl instanceof Ddl.Database database) {
            collations.remove(database.name());
            if (database.verb() == Ddl.Verb.CREATE && !database.conditional()) {
                collations.put(database.name(), Optional.empty());
            }
        } else if (ddl instanceof Ddl.CreateTable create && create.like() == null) {
            Entry.Sql explicit = withEngine(withCollation(withArithmetic(sql), create), create, writer);
            return withPlainReferences(explicit, create, writer);
        } else if (ddl instanceof Ddl.ChangeTable change) {
            Entry.Sql explicit = withTrueEngine(withArithmetic(sql), change);
            return withPlainReferences(explicit, change, writer);
        }
        return sql;
    }

    private static Entry.Sql withPlainReferences(Entry.Sql sql, Ddl.OfTable ddl, Flavour writer) {
        return ddl.parents().isEmpty() ? sql : InlineReferences.resolved(sql, writer.has(Trait.INLINE_REFERENCES));
    }

    /**
     * WEEK() and division read settings that are not logged, and that sessions rarely choose for themselves. Stock values are
     * left out, so that the user's {@code params} can state others.
     */
    private Entry.Sql withArithmetic(Entry.Sql sql) {
        Entry.Sql result = sql;
        for (Map.Entry<String, String> stock : STOCK_ARITHMETIC.entrySet()) {
            String value = upstream.globals().getOrDefault(stock.getKey(), stock.getValue());
            result = value.equals(stock.getValue()) ? result : result.withSetting(stock.getKey(), value);
        }
        return result;
    }

    /** The database's default may have changed since. If the table has that collation too, it most likely has not. */
    private Entry.Sql withCollation(Entry.Sql sql, Ddl.CreateTable create) {
        TableName table = create.table().value();
        if (create.inheritsAfter() == null || !wanted.test(table)) {
            return sql;
        }
        if (!collations.containsKey(table.schema())) {
            upstream.table(table)
                    .filter(present -> present.collation().equals(present.databaseCollation()))
                    .ifPresent(present -> collations.put(table.schema(), Optional.of(present.collation())));
        }
        return collations
                .getOrDefault(table.schema(), Optional.empty())
                .map(collation -> Note.INHERITED_COLLATION.on(sql, collation))
                .orElse(sql);
    }

    /**
     * Only InnoDB makes DDL atomic, so the binlog shows whether the session's default engine was another. Which one hardly
     * matters to the rows: none has foreign keys.
     */
    private Entry.Sql withEngine(Entry.Sql sql, Ddl.CreateTable create, Flavour writer) {
        if (create.clauses().engine() != null) {
            return withTrueEngine(sql, create);
        }
        if (isAtomic(sql)
                || !create.startTransaction().isEmpty()
                || create.columnsEnd() == null
                || !wanted.test(create.table().value())) {
            return sql;
        }
        Optional<String> other = upstream.table(create.table().value())
                .map(TableFacts.Storage::engine)
                .filter(engine -> !engine.equals(INNODB))
                .or(() -> Optional.ofNullable(upstream.globals().get("default_storage_engine")))
                .filter(engine -> !engine.equals(INNODB));
        // IF NOT EXISTS is not atomic either where it finds the table.
        boolean mayBeInnoDb = create.conditional() || !writer.has(Trait.ATOMIC_CREATE_SELECT);
        String engine = other.orElse(mayBeInnoDb ? INNODB : "MyISAM");
        // The downstream may well lack an engine that does not come with MySQL.
        return Engine.isPlain(engine)
                ? Note.IMPLIED_ENGINE.on(
                        new SqlEditor(sql)
                                .insertAfter(create.columnsEnd(), "ENGINE=" + engine)
                                .result(),
                        "")
                : sql;
    }

    /** Unless the {@code sql_mode} forbids it, a server takes InnoDB for an engine that it has disabled. */
    private static Entry.Sql withTrueEngine(Entry.Sql sql, Ddl.OfTable ddl) {
        return Optional.ofNullable(ddl.clauses().engine())
                .filter(engine -> Engine.isPlain(engine.value()) && isAtomic(sql))
                .map(engine -> new SqlEditor(sql)
                        .replace(List.of(engine.token()), INNODB)
                        .result())
                .orElse(sql);
    }

    private static boolean isAtomic(Entry.Sql sql) {
        return Note.NOT_ATOMIC.of(sql).isEmpty();
    }
}
