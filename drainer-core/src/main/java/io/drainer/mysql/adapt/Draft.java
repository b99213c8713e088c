package io.drainer.mysql.adapt;

import com.google.common.base.Suppliers;
import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import io.drainer.model.Entry;
import io.drainer.model.statement.Ddl;
import io.drainer.model.statement.Token;
import io.drainer.mysql.ddl.DdlReader;
import io.drainer.mysql.ddl.KeyDefinition;
import io.drainer.mysql.ddl.SqlEditor;
import io.drainer.mysql.ddl.SqlMode;
import io.drainer.mysql.ddl.Statements;
import io.drainer.mysql.ddl.TableClause;
import io.drainer.mysql.ddl.TableClause.Kind;
import io.drainer.mysql.server.Flavour;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.Trait;
import io.drainer.mysql.server.catalog.SessionZone;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** One step's work on a statement: what the step needs to know, the edits that it makes, and the losses that it finds. */
final class Draft {
    static final String LEAVE_OUT = "leave the table out with [[syncer.ignore-table]]";

    private final Entry.Sql sql;
    private final Ddl ddl;
    private final Flavour writer;
    private final Session downstream;
    private final ExistingTable table;
    private final Supplier<List<Token>> tokens;
    private final Supplier<List<TableClause>> clauses;
    /** A token that is removed has the empty string. */
    private final Map<Token, String> replaced = new LinkedHashMap<>();

    private final ListMultimap<Token, String> inserted = LinkedListMultimap.create();
    private final List<String> alterations = new ArrayList<>();
    private final List<Loss> losses = new ArrayList<>();
    private boolean cancelled;
    private boolean inUtc;

    Draft(Entry.Sql sql, Session downstream, ExistingTable table) {
        this.sql = sql;
        this.ddl = DdlReader.read(sql);
        this.writer = Statements.writer(sql);
        this.downstream = downstream;
        this.table = table;
        this.tokens = Suppliers.memoize(() -> Words.upToForeignCode(sql));
        this.clauses = Suppliers.memoize(() -> TableClause.of(sql));
    }

    Entry.Sql sql() {
        return sql;
    }

    Ddl ddl() {
        return ddl;
    }

    Flavour writer() {
        return writer;
    }

    Session downstream() {
        return downstream;
    }

    /** The table that the statement changes, as the downstream has it now. */
    ExistingTable table() {
        return table;
    }

    List<Token> tokens() {
        return tokens.get();
    }

    List<TableClause> clauses() {
        return clauses.get();
    }

    List<TableClause> clauses(Kind kind) {
        return clauses().stream().filter(clause -> clause.kind() == kind).toList();
    }

    /** The columns that the statement adds or redefines. */
    List<ColumnSpec> columns() {
        return ColumnSpec.among(clauses());
    }

    /** The indexes and constraints that the statement adds, and those that the table has. */
    Stream<KeyDefinition> keys() {
        return Stream.concat(clauses(Kind.ADD_KEY).stream().map(KeyDefinition::of), table.keys().stream());
    }

    /** The engine that the table will have, in lower case; empty if nothing says. */
    String engine() {
        Ddl.Option stated = ddl instanceof Ddl.OfTable of ? of.clauses().engine() : null;
        return stated == null ? table.engine() : stated.value();
    }

    /** Whether the writer has it, and the downstream does not. */
    boolean loses(Trait trait) {
        return writer.has(trait) && !downstream.has(trait);
    }

    /** Whether the downstream has it, and the writer does not. */
    boolean gains(Trait trait) {
        return !writer.has(trait) && downstream.has(trait);
    }

    boolean leavesMariaDb() {
        return loses(Trait.MARIADB_GRAMMAR);
    }

    boolean entersMariaDb() {
        return gains(Trait.MARIADB_GRAMMAR);
    }

    boolean changesFamily() {
        return leavesMariaDb() || entersMariaDb();
    }

    /** Puts the text in place of the tokens. */
    void replace(List<Token> old, String text) {
        for (int at = 0; at < old.size(); at++) {
            replaced.put(old.get(at), at == 0 ? text : "");
        }
    }

    void replace(Token old, String text) {
        replaced.put(old, text);
    }

    void remove(List<Token> old) {
        replace(old, "");
    }

    void replace(TableClause clause, String text) {
        replace(Words.of(clause), text);
    }

    /** Its comma goes with it. */
    void remove(TableClause clause) {
        replace(clause, "");
    }

    void insertAfter(Token token, String text) {
        inserted.put(token, text);
    }

    /** Adds an index or a constraint, which this clause calls for, to the statement. */
    void addKey(TableClause cause, String definition) {
        if (ddl instanceof Ddl.CreateTable) {
            insertAfter(Words.last(Words.of(cause)), ", " + definition);
        } else {
            alter("ADD " + definition);
        }
    }

    /** Adds a clause to an ALTER TABLE. */
    void alter(String clause) {
        alterations.add(clause);
    }

    void runInUtc() {
        inUtc = true;
    }

    /** The statement has nothing to do downstream. */
    void cancel() {
        cancelled = true;
    }

    /** The text of some of the statement's own tokens, for use in another place. */
    String moved(List<Token> own) {
        if (own.stream().anyMatch(Token::garbled)) {
            stopUntilByHand(
                    "has bytes that are no text in a clause that must be restated", "in the downstream's words");
        }
        return Words.text(own);
    }

    /** The text of some tokens that the downstream has printed, for use in the statement. */
    String borrowed(List<Token> printed) {
        boolean escapes = !SqlMode.of(sql).contains("NO_BACKSLASH_ESCAPES");
        if (printed.stream()
                .anyMatch(token -> token.type() == Token.Type.STRING
                        && !escapes
                        && token.text().contains("\\"))) {
            stopUntilByHand(
                    "ran under NO_BACKSLASH_ESCAPES, and must repeat a definition that has a backslash",
                    "in the downstream's words");
        }
        return Words.text(printed);
    }

    /** Such as "the downstream's MySQL 8.4.2". */
    String server() {
        Flavour flavour = downstream.flavour();
        return "the downstream's %s %s"
                .formatted(flavour.product(), flavour.version().replaceFirst("-(MariaDB|log).*", ""));
    }

    void stop(String problem, String remedy) {
        losses.add(Loss.stop(problem, remedy));
    }

    /** For a part that the table can do without, if the user says so by leaving it out. */
    void stopUntilByHand(String problem, String how) {
        stop(problem, "create or change the table downstream by hand, " + how);
    }

    void warn(String problem) {
        losses.add(Loss.warning(problem, "see that the application can do without that before it uses the downstream"));
    }

    Adaptation result() {
        if (cancelled) {
            return new Adaptation(Adaptation.nothing(sql).statement(), List.copyOf(losses));
        }
        if (ddl instanceof Ddl.OfTable of && (replaced.containsValue("") || !alterations.isEmpty())) {
            mendLists(of.table().last());
        }
        SqlEditor editor = new SqlEditor(sql);
        replaced.forEach((token, text) -> editor.replace(List.of(token), text));
        inserted.forEach(editor::insertAfter);
        Entry.Sql edited = editor.result();
        if (inUtc) {
            edited = new Entry.Sql(
                            edited.text(),
                            edited.database(),
                            Maps.filterKeys(edited.session(), name -> !name.equals(SessionZone.VARIABLE)))
                    .withSetting("time_zone", "'+00:00'");
        }
        return new Adaptation(edited, List.copyOf(losses));
    }

    /** Removes the commas that no longer stand between two things, and puts new clauses first, where no option follows. */
    private void mendLists(Token name) {
        List<Token> left = tokens().stream()
                .filter(token -> token.start() >= name.end() && !token.is(";") && !"".equals(replaced.get(token)))
                .map(token ->
                        replaced.containsKey(token) ? new Token(Token.Type.WORD, token.start(), token.end()) : token)
                .toList();
        boolean afterItem = false;
        for (int at = 0; at < left.size(); at++) {
            Token token = left.get(at);
            boolean beforeItem = at + 1 < left.size() && !left.get(at + 1).isAny(",", ")");
            if (token.is(",")) {
                if (!(afterItem && beforeItem)) {
                    replace(token, "");
                }
            } else {
                afterItem =
                        !token.is("(") && !(ddl instanceof Ddl.CreateTable create && token.equals(create.columnsEnd()));
            }
        }
        if (!alterations.isEmpty()) {
            insertAfter(name, String.join(", ", alterations) + (afterItem ? "," : ""));
        }
    }
}
