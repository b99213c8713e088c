package io.drainer.mysql.verify;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableSet;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.table.Engine;
import io.drainer.mysql.ddl.Statements;
import io.drainer.mysql.server.ServerError;
import io.drainer.mysql.server.Trait;
import io.drainer.spi.verify.DefinitionText;
import io.drainer.spi.verify.Formula;
import io.drainer.spi.verify.Pairing;
import io.drainer.spi.verify.Side;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * A table between servers that are not both MySQL 8 or later, in words that are the same for all of them. The upstream's
 * is first restated as the node restates it, so what the node adapts on purpose is no difference.
 */
final class PortableTable {
    /** The next number depends on rolled-back inserts, and where the files lie is each server's own business. */
    private static final Set<String> OWN_OPTIONS = Set.of("auto_increment", "tablespace", "directory", "charset");

    /** Some servers print these, and others take them for granted. */
    private static final Set<String> IDLE_OPTIONS =
            Set.of("encryption='N'", "compression='None'", "compression='none'", "encrypted=default");

    private final Side side;
    private final TableName table;
    private final Pairing pairing;
    private final ServerPair servers;

    private final List<String> columns = new ArrayList<>();
    private final Set<String> rest = new LinkedHashSet<>();
    private final Map<String, String> details = new LinkedHashMap<>();
    private final Map<String, Formula> formulas = new LinkedHashMap<>();
    private final Set<String> leftOut = new TreeSet<>();

    private final List<Formula> checks = new ArrayList<>();
    private final Set<String> foreignColumns = new HashSet<>();
    private boolean holdsRows = true;

    private PortableTable(Side side, TableName table, Pairing pairing) {
        this.side = side;
        this.table = table;
        this.pairing = pairing;
        this.servers = ServerPair.of(pairing);
    }

    static DefinitionText read(ExplicitTable source, Side side, Pairing pairing) {
        return ServerError.unless(ServerError.BROKEN_MERGE_TABLE, source::read)
                .map(new PortableTable(side, source.table(), pairing)::read)
                .orElse(TableText.BROKEN_MERGE_TABLE);
    }

    private DefinitionText read(Entry.Sql printed) {
        for (ShownForeignKey key : ShownForeignKey.in(new String(printed.text().bytes(), ISO_8859_1), table.schema())) {
            foreignColumns.add(key.columns());
            rest.add(key.line(key.parent()));
        }
        Pairing.Restated restated =
                side == Side.UPSTREAM ? pairing.restate().apply(printed) : new Pairing.Restated(printed, List.of());
        List<Phrase> create = Phrase.read(Statements.tokens(restated.statement()));
        int body = Phrase.find(create, "(");
        Phrase.split(create.get(body).parts()).forEach(this::addItem);
        addChecks();
        int partitioning = Phrase.find(create, "partition");
        addOptions(create.subList(body + 1, partitioning < 0 ? create.size() : partitioning));
        if (partitioning >= 0) {
            formulas.putAll(PortablePartitions.read(create.subList(partitioning, create.size()), this::formula));
        }
        return new DefinitionText(false, holdsRows, columns, rest, details, formulas, leftOut, restated.obstacles());
    }

    private void addItem(List<Phrase> item) {
        int check = Phrase.find(item, "check");
        if (item.get(0).isName()) {
            addColumn(new PortableColumn(item));
        } else if (check >= 0) {
            // The node cannot enforce the check of a JSON column that MariaDB has filled with empty texts.
            boolean makesJson = !servers.areOfOneFamily()
                    && Phrase.at(item.get(check + 1).parts(), 0).is("json_valid");
            checks.add(formula(item.subList(check + 1, makesJson ? check + 2 : item.size())));
        } else if (Phrase.find(item, "foreign") < 0) {
            addKey(item);
        }
    }

    private void addColumn(PortableColumn column) {
        String type = column.typeName;
        if (type.equals("json")) {
            leaveOutJsonTypes();
        }
        if (type.equals("json") && !servers.bothHave(Trait.JSON_TYPE)) {
            // This is what MariaDB makes of the word.
            type = "longtext";
            column.collation = "utf8mb4_bin";
            checks.add(formula(List.of(Phrase.of("json_valid"), Phrase.group(List.of(column.name)))));
        }
        columns.add(column.line(type));
        if (!column.collation.isEmpty()) {
            addCollation("the collation of " + column.name, column.collation);
        }
        if (!column.defaultValue.isEmpty() && !(gainsJsonDefaults() && column.defaultsToJsonNull())) {
            formulas.put("the default of " + column.name, column.portableDefault(formula(column.defaultValue)));
        }
        if (!column.expression.isEmpty()) {
            formulas.put("the expression of " + column.name, formula(column.expression));
        }
        if (!column.check.isEmpty()) {
            checks.add(formula(column.check));
        }
        if (column.hasDoubtfulMembers() && (!servers.knowsMembers() || column.collation.equals("binary"))) {
            leftOut.add("which characters a ? stands for in a member of an ENUM or SET");
        }
        if (type.matches("float|double") && !servers.keepsSignOfZero()) {
            leftOut.add("the sign of a zero in FLOAT and DOUBLE");
        }
    }

    /** The node adds a JSON column that is NOT NULL with that default, to give the rows what MySQL gives them. */
    private boolean gainsJsonDefaults() {
        return servers.upstream().has(Trait.JSON_TYPE) && !servers.downstream().has(Trait.JSON_TYPE);
    }

    private void leaveOutJsonTypes() {
        if (servers.upstream().has(Trait.JSON_INNER_TYPES)) {
            leftOut.add("the SQL types of values inside JSON");
        }
    }

    private void addCollation(String subject, String collation) {
        if (pairing.collations().contains(collation)) {
            details.put(subject, collation);
        } else {
            leftOut.add("collations that the downstream lacks");
        }
    }

    static String characterSet(String collation) {
        return collation.replaceFirst("_.*", "");
    }

    /** Without their names, which each server makes up in its own way. MySQL 5.7 has none at all. */
    private void addChecks() {
        if (!servers.downstream().has(Trait.ENFORCED_CHECKS)) {
            return;
        }
        List<Formula> sorted = checks.stream()
                .distinct()
                .sorted(Comparator.comparing(Formula::text))
                .toList();
        if (!sorted.isEmpty()) {
            ImmutableSet.Builder<String> terms = ImmutableSet.<String>builder().add(sorted.size() + " checks");
            sorted.forEach(check -> terms.addAll(check.terms()));
            formulas.put(
                    "what CHECK demands",
                    new Formula(
                            sorted.stream().map(Formula::text).collect(joining("; ")),
                            terms.build(),
                            sorted.stream().map(Formula::outline).sorted().collect(joining("; "))));
        }
    }

    /**
     * Without the index of a foreign key, which servers name by different rules. And without USING, which InnoDB ignores and
     * only some servers print.
     */
    private void addKey(List<Phrase> item) {
        List<Phrase> words = new ArrayList<>();
        for (int place = 0; place < item.size(); place++) {
            Phrase word = item.get(place);
            if (word.is("using")) {
                place++;
            } else if (word.isGroup()) {
                words.add(Phrase.group(word.parts().stream()
                        .filter(part -> !part.is("desc") || servers.downstream().has(Trait.DESCENDING_INDEXES))
                        .map(part -> part.isName() ? Phrase.of(ShownColumn.reference(part.unquoted())) : part)
                        .toList()));
            } else {
                words.add(word.is("ignored") ? Phrase.of("invisible") : word);
            }
        }
        if (!(words.size() == 3
                && words.get(0).is("key")
                && foreignColumns.contains(words.get(2).toString()))) {
            rest.add(Phrase.text(words));
        }
    }

    private void addOptions(List<Phrase> options) {
        for (int place = 0; place < options.size(); place++) {
            Phrase name = options.get(place);
            if (name.is("default", "data", "index", ",")) {
                continue;
            }
            boolean hasValue = Phrase.at(options, place + 1).is("=") || name.is("tablespace");
            place += Phrase.at(options, place + 1).is("=") ? 2 : hasValue ? 1 : 0;
            Phrase value = Phrase.at(options, place);
            String option = hasValue ? Ascii.toLowerCase(name.unquoted()) + "=" + value : name.toString();
            if (name.is("collate")) {
                rest.add("default character set " + characterSet(value.unquoted()));
                addCollation("the default collation", value.unquoted());
            } else if (!OWN_OPTIONS.contains(name.word()) && !IDLE_OPTIONS.contains(option)) {
                rest.add(option);
            }
            holdsRows &= !name.is("engine") || Engine.named(value.word()).holdsRows();
        }
    }

    private Formula formula(List<Phrase> expression) {
        Formula formula = PortableExpression.inTable(expression);
        return servers.areOfOneSeries() ? Formula.exactly(formula.text()) : formula;
    }
}
