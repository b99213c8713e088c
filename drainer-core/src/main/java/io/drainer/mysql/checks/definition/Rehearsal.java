package io.drainer.mysql.checks.definition;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.error.DrainerException;
import io.drainer.model.statement.Ddl;
import io.drainer.model.statement.Name;
import io.drainer.model.statement.Token;
import io.drainer.mysql.checks.facts.CheckedServer;
import io.drainer.mysql.ddl.Cursor;
import io.drainer.mysql.ddl.DdlReader;
import io.drainer.mysql.ddl.KeyDefinition;
import io.drainer.mysql.ddl.KeyDefinition.Sort;
import io.drainer.mysql.ddl.SqlEditor;
import io.drainer.mysql.ddl.SqlMode;
import io.drainer.mysql.ddl.Statements;
import io.drainer.mysql.ddl.TableClause;
import io.drainer.mysql.server.ServerError;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.SqlFailure;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.server.Trait;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Asks a downstream of another flavour what it makes of a restated definition. The server parses each, and creates a
 * table as a temporary one if the account may.
 */
final class Rehearsal {
    private static final Set<ServerError> NOT_UNDERSTOOD =
            Set.of(ServerError.SYNTAX_ERROR, ServerError.NO_SUCH_VARIABLE, ServerError.NO_SUCH_TYPE);
    /** {@link TableRules} judges these by the settings that the node's DDL has. */
    private static final Set<ServerError> OF_SETTINGS = Set.of(
            ServerError.ROW_TOO_LARGE,
            ServerError.PRIMARY_KEY_REQUIRED,
            ServerError.GENERATED_KEY_CONFLICT,
            ServerError.INDEXED_COLUMN_TOO_LONG,
            ServerError.UNSUPPORTED_TABLE_OPTION);
    /** Losing these changes nothing that a routine does: they concern accounts, or stand for modes that are kept. */
    private static final Set<String> IDLE_MODES =
            Set.of("NO_AUTO_CREATE_USER", "ANSI", "TRADITIONAL", "ONLY_FULL_GROUP_BY", "TIME_ROUND_FRACTIONAL");

    private static final String TABLE = "drainer_rehearsal";

    private final CheckedServer downstream;
    private final Session session;
    private final BuiltInFunctions functions;
    private final String server;

    Rehearsal(CheckedServer upstream, CheckedServer downstream) {
        this.downstream = downstream;
        this.session = downstream.session();
        this.functions = new BuiltInFunctions(upstream.session(), session);
        this.server = "the downstream's %s %s"
                .formatted(
                        session.flavour().product(), session.flavour().version().replaceFirst("-(MariaDB|log).*", ""));
    }

    /** @param creates false if the table is known to be refused, so that creating it would tell nothing new */
    List<Obstacle> against(Entry.Sql sql, boolean creates) {
        Set<String> modes;
        try {
            modes = SqlMode.on(sql, session.flavour());
        } catch (DrainerException refusal) {
            return List.of(Obstacle.of(
                    refusal.problem().replace("the statement " + Statements.excerpt(sql) + " ", ""),
                    "create such an object again upstream under another sql_mode"));
        }
        String ownMode = session.text("SELECT @@SESSION.sql_mode");
        // The parser wants a default database. This one is always there, and nothing can be created in it.
        session.attempt("USE information_schema");
        try {
            List<Obstacle> obstacles = new ArrayList<>(parse(sql, modes));
            if (obstacles.isEmpty() && downstream.has(Trait.MYSQL_PARSER)) {
                obstacles.addAll(functions.against(sql));
                if (creates && obstacles.isEmpty() && DdlReader.read(sql) instanceof Ddl.CreateTable create) {
                    create(sql, create).ifPresent(obstacles::add);
                }
            }
            Set<String> lost = Sets.difference(ImmutableSet.copyOf(SqlMode.of(sql)), Sets.union(modes, IDLE_MODES));
            if (!lost.isEmpty()) {
                obstacles.add(Obstacle.changed(
                        "loses the sql_mode %s, which %s lacks".formatted(String.join(",", lost), server)));
            }
            return obstacles;
        } finally {
            session.attempt("SET SESSION sql_mode = '" + ownMode + "'");
        }
    }

    private List<Obstacle> parse(Entry.Sql sql, Set<String> modes) {
        session.attempt("SET @definition = ?", Statements.text(qualified(sql)));
        // A table's definition is printed with whatever dates it has.
        session.attempt("SET SESSION sql_mode = " + SqlMode.literal(Sets.union(modes, Set.of("ALLOW_INVALID_DATES"))));
        String advice =
                "give such an object a definition upstream that both servers take, or leave it out of the filter; a table can also be created downstream by hand";
        return session
                .attempt("PREPARE parsed FROM @definition")
                .filter(refusal -> NOT_UNDERSTOOD.contains(refusal.error()))
                .map(refusal -> refusal.message().replaceFirst(".*? near ", "near "))
                .map(place -> Obstacle.of("is not valid in %s, %s".formatted(server, place), advice))
                .stream()
                .toList();
    }

    /** A server stops parsing at the first name that it takes to be in information_schema. */
    private static Entry.Sql qualified(Entry.Sql sql) {
        Ddl ddl = DdlReader.read(sql);
        List<Name> names = new ArrayList<>(ddl.changed());
        if (ddl instanceof Ddl.CreateTrigger trigger) {
            names.addAll(List.of(trigger.name(), trigger.table()));
        } else if (ddl instanceof Ddl.OfTable table) {
            names.addAll(table.parents());
        }
        SqlEditor editor = new SqlEditor(sql);
        names.forEach(name -> editor.rename(name, name.value()));
        return editor.result();
    }

    private Optional<Obstacle> create(Entry.Sql sql, Ddl.CreateTable create) {
        TableName name = place(create.table().value().schema()).orElse(null);
        Ddl.Option engine = create.clauses().engine();
        if (name == null
                || downstream.isOn("innodb_read_only")
                || engine == null
                || !Set.of("innodb", "myisam").contains(engine.value())) {
            return Optional.empty();
        }
        Optional<SqlFailure> failure = session.attempt(Statements.text(temporary(sql, create, name)));
        if (failure.isEmpty()) {
            session.execute("DROP TEMPORARY TABLE " + SqlText.quote(name));
        }
        return failure.filter(refusal -> !refusal.isDenied() && !OF_SETTINGS.contains(refusal.error()))
                .map(refusal -> Obstacle.needsAnotherDefinition("is refused by %s, with %s"
                        .formatted(server, refusal.describe().replaceFirst("\\.$", ""))));
    }

    /** Only MySQL 8 wants the database of a temporary table to exist. */
    private Optional<TableName> place(String database) {
        return (downstream.has(Trait.DATA_DICTIONARY) ? downstream.databases().stream() : Stream.of(database))
                .filter(each -> !each.endsWith("_schema") || each.equals(database))
                .map(each -> new TableName(each, TABLE))
                .filter(name -> downstream.grants().has("CREATE TEMPORARY TABLES", name))
                .findFirst();
    }

    /** A temporary table can have neither foreign keys, full-text indexes and partitions, nor most options. */
    private static Entry.Sql temporary(Entry.Sql sql, Ddl.CreateTable create, TableName name) {
        SqlEditor editor = new SqlEditor(sql).replace(List.of(create.keyword()), "TEMPORARY TABLE");
        editor.rename(create.table(), name);
        List<Token> tokens = Statements.tokens(sql);
        for (TableClause clause : TableClause.of(sql)) {
            List<Token> own = clause.tokens();
            if (clause.kind() == TableClause.Kind.OPTIONS) {
                Set<Token> kept = new HashSet<>();
                for (Cursor in = clause.words(); !in.atEnd(); ) {
                    if (in.peek(0).isAny("ENGINE", "CHARSET", "COLLATE")) {
                        kept.add(in.next());
                        kept.addAll(in.sees("=") ? List.of(in.next(), in.next()) : List.of(in.next()));
                    } else {
                        in.term();
                    }
                }
                editor.replace(
                        own.stream().filter(token -> !kept.contains(token)).toList(), "");
            } else if (clause.kind() == TableClause.Kind.ADD_KEY
                    && Set.of(Sort.FOREIGN, Sort.FULLTEXT, Sort.VECTOR)
                            .contains(KeyDefinition.of(clause).sort())) {
                int start = tokens.indexOf(own.get(0));
                editor.replace(tokens.subList(start - 1, start + own.size()), "");
            }
        }
        return editor.result();
    }
}
