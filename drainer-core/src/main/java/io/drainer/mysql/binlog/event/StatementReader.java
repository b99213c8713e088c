package io.drainer.mysql.binlog.event;

import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.statement.Ddl;
import io.drainer.model.statement.Note;
import io.drainer.mysql.ddl.DdlReader;
import io.drainer.mysql.ddl.DefaultCollations;
import io.drainer.mysql.ddl.InlineReferences;
import io.drainer.mysql.ddl.Replacements;
import io.drainer.mysql.ddl.ServerWritten;
import io.drainer.mysql.ddl.Spelling;
import io.drainer.mysql.ddl.StatementSettings;
import io.drainer.mysql.ddl.TimeSettings;
import io.drainer.mysql.ddl.UpstreamMeaning;
import io.drainer.mysql.ddl.VersionComments;
import io.drainer.mysql.server.Flavour;
import io.drainer.mysql.server.ServerError;
import io.drainer.mysql.server.Trait;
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
    private static final String UTF8_IS_UTF8MB3 = "UTF8_IS_UTF8MB3";
    private static final Map<String, String> STOCK_ARITHMETIC =
            Map.of("div_precision_increment", "4", "default_week_format", "0");

    private final Predicate<TableName> wanted;
    private final UpstreamLookups upstream;
    private final TableEngines engines;
    private final UnloggedDoubts doubts;
    /** By database. Empty for one that was created in this stream, so that the downstream has been told its default. */
    private final Map<String, Optional<String>> collations = new HashMap<>();

    StatementReader(Predicate<TableName> wanted, UpstreamLookups upstream) {
        this.wanted = wanted;
        this.upstream = upstream;
        this.engines = new TableEngines(wanted, upstream);
        this.doubts = new UnloggedDoubts(wanted, upstream);
    }

    /** Consumes the event, which a server of this flavour logged. One statement may take several to say, in order. */
    List<Entry.Sql> read(QueryEvent event, Flavour writer) {
        Entry.Sql logged = event.toEntry(upstream, writer);
        try {
            Entry.Sql sql = inPlainWords(logged, writer);
            List<Entry.Sql> done =
                    event.error() == 0 ? Replacements.takenApart(sql) : List.of(effectOfFailed(sql, event));
            return done.stream()
                    .map(each -> complete(each, writer))
                    .map(each -> writer.has(Trait.ATOMIC_DDL) ? each : doubts.raised(each))
                    .toList();
        } catch (DrainerException e) {
            if (e.code() != ErrorCode.UNDECODABLE_EVENT) {
                throw e;
            }
            if (event.error() != 0) {
                throw event.failure();
            }
            // Whoever needs to understand it will refuse it.
            return List.of(logged);
        }
    }

    private Entry.Sql inPlainWords(Entry.Sql logged, Flavour writer) {
        Entry.Sql sql = ServerWritten.corrected(logged, this::presentDefinition);
        if (!writer.has(Trait.ATOMIC_DDL)) {
            sql = ServerWritten.emptying(sql, engines::mayBeInMemory).orElse(sql);
        }
        if (writer.has(Trait.MARIADB_GRAMMAR)) {
            sql = StatementSettings.absorbed(
                    VersionComments.resolved(sql), upstream.globals().getOrDefault("sql_mode", ""));
            sql = Replacements.withConditionSpeltOut(sql);
            if (!upstream.globals().getOrDefault("old_mode", UTF8_IS_UTF8MB3).contains(UTF8_IS_UTF8MB3)) {
                sql = DefaultCollations.withUtf8AsUtf8mb4(sql);
            }
        }
        return UpstreamMeaning.explicit(sql, writer);
    }

    /** A server whose DDL is not atomic logs a statement that has failed half way, with its error. */
    private static Entry.Sql effectOfFailed(Entry.Sql sql, QueryEvent event) {
        Ddl ddl = DdlReader.read(sql);
        // A DROP has dropped all that was there, and downstream it passes over the rest.
        if (ddl instanceof Ddl.Irrelevant
                || (ddl instanceof Ddl.Drop && ServerError.numbered(event.error()) == ServerError.UNKNOWN_IN_DROP)) {
            return sql;
        }
        // This is logged only if the old table has gone.
        if (ddl instanceof Ddl.CreateTable && Replacements.replaces(sql)) {
            return Replacements.drop(sql).orElseThrow();
        }
        throw event.failure();
    }

    private Optional<String> presentDefinition(TableName table) {
        return wanted.test(table) ? upstream.definition(table) : Optional.empty();
    }

    /** Row events name tables as the server stores them. With that spelling here too, filters and routes see one name. */
    private Entry.Sql withCaseRule(Entry.Sql sql, Ddl ddl) {
        String rule = upstream.globals().get("lower_case_table_names");
        return rule == null ? sql : Note.CASE_RULE.on(rule.equals("1") ? Spelling.inLowerCase(sql, ddl) : sql, rule);
    }

    private Entry.Sql complete(Entry.Sql logged, Flavour writer) {
        Ddl kind = DdlReader.read(logged);
        if (kind instanceof Ddl.Write || kind instanceof Ddl.Irrelevant || kind instanceof Ddl.Unknown) {
            return logged;
        }
        Entry.Sql sql = withCaseRule(logged, kind);
        Ddl ddl = DdlReader.read(sql);
        if (ddl instanceof Ddl.Database database) {
            collations.remove(database.name());
            if (database.verb() == Ddl.Verb.CREATE && !database.conditional()) {
                collations.put(database.name(), Optional.empty());
            } else if (database.verb() == Ddl.Verb.CREATE && !writer.has(Trait.ATOMIC_DDL)) {
                return Note.NOT_ATOMIC.on(sql, "");
            }
        } else if (ddl instanceof Ddl.OfTable table) {
            if (table instanceof Ddl.CreateTable create) {
                sql = withCollation(sql, create);
            } else if (!writer.has(Trait.ATOMIC_DDL) && !writer.has(Trait.MARIADB_GRAMMAR)) {
                sql = TimeSettings.withDefaultsAsShown(
                        sql, () -> presentDefinition(table.table().value()));
            }
            boolean like = table instanceof Ddl.CreateTable create && create.like() != null;
            return like
                    ? sql
                    : withPlainReferences(engines.spelledOut(withArithmetic(sql), table, writer), table, writer);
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
            if (!value.equals(stock.getValue()) && !sql.session().containsKey(stock.getKey())) {
                result = result.withSetting(stock.getKey(), value);
            }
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
}
