package io.drainer.mysql.binlog.event;

import static java.util.stream.Collectors.joining;

import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.statement.Ddl;
import io.drainer.model.statement.Note;
import io.drainer.model.statement.TableClauses;
import io.drainer.model.statement.Token;
import io.drainer.model.table.Engine;
import io.drainer.mysql.ddl.Cursor;
import io.drainer.mysql.ddl.DdlReader;
import io.drainer.mysql.ddl.StatementSettings;
import io.drainer.mysql.ddl.Statements;
import io.drainer.mysql.ddl.TimeSettings;
import io.drainer.mysql.server.Trait;
import io.drainer.mysql.server.catalog.TableFacts;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Stops where a wrong guess about a statement of MySQL 5.7 or MariaDB would go unnoticed. Those binlogs do not show whether a
 * table's engine heeded its foreign keys, whether a renamed table was temporary, or the modes that a SET STATEMENT replaced.
 */
record UnloggedDoubts(Predicate<TableName> wanted, UpstreamLookups upstream) {
    /** A statement can run into the next second, and the clock of a file system can be a little behind. */
    private static final int SLACK_SECONDS = 1;

    /** Throws, or leaves a note where only the downstream's tables can tell whether harm is done. */
    Entry.Sql raised(Entry.Sql sql) {
        Ddl ddl = DdlReader.read(sql);
        if (ddl instanceof Ddl.OfTable table && wanted.test(table.table().value())) {
            requireOneReading(sql);
        }
        if (ddl instanceof Ddl.CreateTable create) {
            requireKnownEngine(sql, create);
        } else if (ddl instanceof Ddl.Rename rename) {
            if (Statements.writer(sql).has(Trait.MARIADB_GRAMMAR)) {
                requireNoTemporary(sql, rename.renames());
            }
            return noted(sql, rename.renames(), this::hasPlainEngine);
        } else if (ddl instanceof Ddl.ChangeTable change && !change.clauses().dropsForeignKey()) {
            TableName name = change.table().value();
            Map<TableName, TableName> origins =
                    Map.of(change.newName() == null ? name : change.newName().value(), name);
            Ddl.Option engine = change.clauses().engine();
            if (engine != null && !Engine.isPlain(engine.value())) {
                return noted(sql, origins, this::lacksForeignKeys);
            }
            return change.newName() == null ? sql : noted(sql, origins, this::hasPlainEngine);
        }
        return sql;
    }

    /** Under other modes, these would be read as something else without an error. */
    private static void requireOneReading(Entry.Sql sql) {
        if (Note.MODES_ASSUMED.of(sql).isEmpty()) {
            return;
        }
        for (Cursor in = new Cursor(sql); !in.atEnd(); in.next()) {
            Token token = in.peek(0);
            if (in.sees("|", "|")
                    || (token.type() == Token.Type.STRING && token.text().contains("\\"))) {
                throw new DrainerException(
                        ErrorCode.UNSUPPORTED_CHANGE,
                        "the statement %s has a backslash or ||, and after SET STATEMENT sql_mode the binlog does not say how the session read those"
                                .formatted(Statements.excerpt(sql)),
                        "make the change on the downstream by hand, and pass over it with `drainer skip`");
            }
        }
    }

    /** The table was given its present engine, against the upstream's default. That holds only if it has not been altered. */
    private void requireKnownEngine(Entry.Sql sql, Ddl.CreateTable create) {
        TableName table = create.table().value();
        if (Note.IMPLIED_ENGINE.of(sql).isPresent()
                && !Engine.isPlain(upstream.globals().getOrDefault(StatementSettings.DEFAULT_ENGINE, "InnoDB"))
                && create.clauses().foreignKeys().stream().anyMatch(TableClauses.Reference::acts)
                && upstream.createdAt(table)
                        .filter(time -> time > start(sql) + SLACK_SECONDS)
                        .isPresent()) {
            throw new DrainerException(
                    ErrorCode.UNSUPPORTED_CHANGE,
                    "%s was created without an engine and has been rebuilt since, so it is unknown whether its cascading foreign key acted"
                            .formatted(table),
                    "pass over the statement with `drainer skip`, and run `drainer recopy %s`".formatted(table));
        }
    }

    /** A real table cannot have been renamed if it has had its name since before the statement. */
    private void requireNoTemporary(Entry.Sql sql, Map<TableName, TableName> origins) {
        origins.forEach((name, origin) -> {
            if (wanted.test(origin)
                    && !origins.containsKey(origin)
                    && engineOf(origin).filter("InnoDB"::equals).isPresent()
                    && engineOf(name).isEmpty()
                    && upstream.createdAt(origin)
                            .filter(time -> time < start(sql) - SLACK_SECONDS)
                            .isPresent()) {
                throw new DrainerException(
                        ErrorCode.UNSUPPORTED_CHANGE,
                        "the statement %s must have renamed a temporary table, since the upstream's real %s has kept its name"
                                .formatted(Statements.excerpt(sql), origin),
                        "make any moves of real tables on the downstream by hand, and pass over it with `drainer skip`");
            }
        });
    }

    private Entry.Sql noted(Entry.Sql sql, Map<TableName, TableName> origins, Predicate<TableName> withoutKeys) {
        String tables = origins.entrySet().stream()
                .filter(move -> wanted.test(move.getKey()) && withoutKeys.test(move.getKey()))
                .map(move -> move.getValue().toString())
                .collect(joining("\0"));
        return tables.isEmpty() ? sql : Note.WITHOUT_KEYS.on(sql, tables);
    }

    private boolean hasPlainEngine(TableName table) {
        return engineOf(table).filter(Engine::isPlain).isPresent();
    }

    private boolean lacksForeignKeys(TableName table) {
        return upstream.definition(table)
                .filter(printed -> !printed.contains(TableEngines.FOREIGN_KEY))
                .isPresent();
    }

    private Optional<String> engineOf(TableName table) {
        return upstream.table(table).map(TableFacts.Storage::engine);
    }

    private static double start(Entry.Sql sql) {
        return Math.floor(Double.parseDouble(sql.session().getOrDefault(TimeSettings.CLOCK, "0")));
    }
}
