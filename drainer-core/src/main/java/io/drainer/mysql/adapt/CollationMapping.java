package io.drainer.mysql.adapt;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Maps;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.drainer.model.Entry;
import io.drainer.model.statement.Ddl;
import io.drainer.model.statement.Note;
import io.drainer.model.statement.Token;
import io.drainer.mysql.adapt.ComparedText.Choice;
import io.drainer.mysql.ddl.DdlReader;
import io.drainer.mysql.ddl.DefaultCollations;
import io.drainer.mysql.ddl.SessionCollations;
import io.drainer.mysql.ddl.SqlEditor;
import io.drainer.mysql.ddl.Statements;
import io.drainer.mysql.server.Flavour;
import io.drainer.mysql.server.ServerError;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.Trait;
import io.drainer.mysql.server.catalog.Catalog;
import io.drainer.mysql.server.catalog.Collation;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Puts {@linkplain StandIns stand-ins} in place of the collations that the downstream lacks. Two texts that differ upstream
 * may be equal in a stand-in, so a column that is {@linkplain ComparedText compared} gets one only by the user's choice.
 */
final class CollationMapping {
    private static final String SERVER = "collation_server";
    private static final List<String> SESSION = List.of(SERVER, "collation_connection", "collation_database");

    private final Session downstream;
    private final Catalog catalog;
    private final StandIns standIns;

    /** @param configured the user's {@code [syncer.collations]} */
    CollationMapping(Session downstream, Catalog catalog, Map<String, String> configured) {
        this.downstream = downstream;
        this.catalog = catalog;
        this.standIns = new StandIns(name -> catalog.collation(name).isPresent(), configured);
    }

    /** The statement is in the downstream's grammar already. TiDB has a translation of its own. */
    Adaptation restate(Entry.Sql written) {
        if (!downstream.has(Trait.COLLATION_NUMBERS)) {
            return Adaptation.of(written);
        }
        Entry.Sql sql = downstream.has(Trait.UTF8MB4_DEFAULT_SETTING) ? written : DefaultCollations.spelledOut(written);
        Ddl ddl = DdlReader.read(sql);
        // One loss is told for each collation, and a key's says the most.
        Map<String, Loss> losses = new LinkedHashMap<>();
        if (ddl instanceof Ddl.OfTable table && mayHaveStandIns(Statements.writer(sql))) {
            judgeKeys(sql, table, losses);
        }
        if (ddl instanceof Ddl.Database database
                && database.verb() == Ddl.Verb.CREATE
                && database.characterSet() == null
                && database.collation() == null) {
            SessionCollations.name(sql, SERVER).ifPresent(name -> choose(StandIns.spelling(name), losses));
        }
        return new Adaptation(withSession(withText(sql, losses), losses), List.copyOf(losses.values()));
    }

    private boolean mayHaveStandIns(Flavour writer) {
        return (writer.has(Trait.UCA_900) && !downstream.has(Trait.UCA_900))
                || (writer.has(Trait.MARIADB_GRAMMAR)
                        && !writer.series().equals(downstream.flavour().series()));
    }

    private Entry.Sql withText(Entry.Sql sql, Map<String, Loss> losses) {
        SqlEditor editor = new SqlEditor(sql);
        List<Token> words = Statements.tokens(sql);
        for (int at = 0; at < words.size(); at++) {
            if (words.get(at).is("COLLATE")) {
                ComparedText.nameAfter(words, at).ifPresent(token -> {
                    String name = ComparedText.fullName(token);
                    String chosen = choose(name, losses);
                    if (!chosen.equals(name)) {
                        editor.replace(List.of(token), chosen);
                    }
                });
            }
        }
        return editor.result();
    }

    /** The session's collations are those of literals and defaults. Any of the same character set keeps their bytes. */
    private Entry.Sql withSession(Entry.Sql sql, Map<String, Loss> losses) {
        Entry.Sql result = sql;
        for (String variable : SESSION) {
            Optional<String> chosen = SessionCollations.name(sql, variable)
                    .map(StandIns::spelling)
                    .filter(name -> !standIns.available().test(name))
                    .flatMap(name -> standIns.of(name)
                            .filter(standIns.available())
                            .or(() -> catalog.primaryCollation(StandIns.characterSetOf(name))
                                    .map(Collation::name)));
            if (chosen.isPresent()) {
                result = result.withSetting(variable, "'" + chosen.get() + "'");
            }
        }
        Optional<String> inherited = Note.INHERITED_COLLATION.of(sql);
        return inherited.isEmpty()
                ? result
                : Note.INHERITED_COLLATION.on(result, choose(StandIns.spelling(inherited.get()), losses));
    }

    @CanIgnoreReturnValue
    private String choose(String name, Map<String, Loss> losses) {
        Optional<String> chosen = standIns.of(name);
        if (chosen.isEmpty()) {
            losses.putIfAbsent(
                    name,
                    Loss.stop("has the collation %s, which the downstream lacks".formatted(name), toChoose(name)));
        } else if (!standIns.available().test(chosen.get())) {
            losses.put(
                    name,
                    Loss.stop(
                            "has the collation %s, and the downstream lacks %s too".formatted(name, chosen.get()),
                            "under [syncer.collations], name one that SHOW COLLATION lists there"));
        } else if (standIns.settled(name).isEmpty()) {
            losses.putIfAbsent(
                    name,
                    Loss.warning(
                            "gets %s for %s, which the downstream lacks, so a few texts sort otherwise"
                                    .formatted(chosen.get(), name),
                            toChoose(name)));
        }
        return chosen.orElse(name);
    }

    private String toChoose(String name) {
        String example = standIns.of(name)
                .orElse(StandIns.characterSetOf(name) + (name.endsWith("_ci") ? "_unicode_520_ci" : "_bin"));
        return "choose its stand-in under [syncer.collations], as in %s = \"%s\""
                .formatted(name, standIns.available().test(example) ? example : StandIns.characterSetOf(name) + "_bin");
    }

    /** Judges the columns that the statement brings into a key, or gives another collation there. */
    private void judgeKeys(Entry.Sql sql, Ddl.OfTable ddl, Map<String, Loss> losses) {
        ComparedText table =
                new ComparedText(ddl instanceof Ddl.CreateTable ? ofDatabase(sql, ddl) : new Choice("", false));
        if (ddl instanceof Ddl.ChangeTable) {
            ServerError.unless(
                            ServerError.MISSING_TABLE,
                            () -> catalog.showCreateTable(ddl.table().value()))
                    .map(bytes -> Statements.printed(
                            new String(bytes, UTF_8), ddl.table().value().schema(), ""))
                    .map(printed -> Note.WRITER.on(printed, downstream.flavour().version()))
                    .filter(printed -> DdlReader.read(printed) instanceof Ddl.CreateTable)
                    .ifPresent(printed -> table.fold(printed, false));
        }
        Map<String, Choice> before = table.columns();
        table.fold(sql, true);
        Map<String, List<String>> unsettled = new LinkedHashMap<>();
        Maps.filterEntries(table.columns(), column -> !column.getValue().equals(before.get(column.getKey())))
                .forEach((column, choice) -> lacking(choice, Statements.writer(sql))
                        .ifPresent(name -> unsettled
                                .computeIfAbsent(name, unused -> new ArrayList<>())
                                .add(column)));
        unsettled.forEach((name, columns) -> losses.put(
                name,
                Loss.stop(
                        "has %s in a unique key, a foreign key or its partitioning, in the collation %s; the downstream lacks that, and another may take two of its texts for one"
                                .formatted(String.join(", ", columns), name),
                        toChoose(name) + ", and the node stops if two keys collide")));
    }

    private Optional<String> lacking(Choice choice, Flavour writer) {
        if (choice.collation().isEmpty()) {
            return Optional.empty();
        }
        return choice.upstreams()
                ? Optional.of(choice.collation())
                        .filter(name -> standIns.settled(name).isEmpty())
                : standIns.originalOf(choice.collation(), writer);
    }

    private Choice ofDatabase(Entry.Sql sql, Ddl.OfTable create) {
        String database =
                Note.DEFAULTS_FROM.of(sql).orElse(create.table().value().schema());
        return Note.INHERITED_COLLATION
                .of(sql)
                .map(name -> new Choice(StandIns.spelling(name), true))
                .or(() -> downstream
                        .findText(
                                "SELECT default_collation_name FROM information_schema.schemata WHERE schema_name = ?",
                                database)
                        .map(name -> new Choice(StandIns.spelling(name), false)))
                .orElseGet(() -> new Choice(
                        SessionCollations.name(sql, SERVER)
                                .map(StandIns::spelling)
                                .orElse(""),
                        true));
    }
}
