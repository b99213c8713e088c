package io.drainer.mysql.adapt;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.drainer.model.Entry;
import io.drainer.model.statement.Ddl;
import io.drainer.model.statement.Note;
import io.drainer.model.statement.Token;
import io.drainer.mysql.adapt.ColumnCollations.Choice;
import io.drainer.mysql.ddl.DefaultCollations;
import io.drainer.mysql.ddl.SessionCollations;
import io.drainer.mysql.server.Flavour;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.Trait;
import io.drainer.mysql.server.catalog.Catalog;
import io.drainer.mysql.server.catalog.Collation;
import java.util.ArrayList;
import java.util.HashMap;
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
    Adaptation restate(Entry.Sql written, ExistingTable table) {
        if (!downstream.has(Trait.COLLATION_NUMBERS)) {
            return Adaptation.of(written);
        }
        Entry.Sql sql = downstream.has(Trait.UTF8MB4_DEFAULT_SETTING) ? written : DefaultCollations.spelledOut(written);
        Draft draft = new Draft(sql, downstream, table);
        Ddl ddl = draft.ddl();
        // One loss is told for each collation, and a key's says the most.
        Map<String, Loss> losses = new LinkedHashMap<>();
        if (ddl instanceof Ddl.OfTable && mayHaveStandIns(draft)) {
            judgeKeys(draft, losses);
        }
        if (ddl instanceof Ddl.Database database
                && database.verb() == Ddl.Verb.CREATE
                && database.characterSet() == null
                && database.collation() == null) {
            SessionCollations.name(sql, SERVER).ifPresent(name -> choose(StandIns.spelling(name), losses));
        }
        return new Adaptation(withSession(withText(draft, losses), losses), List.copyOf(losses.values()));
    }

    /** Whether the writer has collations for which this downstream gets a near one unasked. */
    static boolean mayHaveStandIns(Draft draft) {
        return draft.loses(Trait.UCA_900) || draft.loses(Trait.SHARED_COLLATIONS);
    }

    private Entry.Sql withText(Draft draft, Map<String, Loss> losses) {
        List<Token> words = draft.tokens();
        for (int at = 0; at < words.size(); at++) {
            Token token = Words.at(words, at + (Words.at(words, at + 1).is("=") ? 2 : 1));
            // A user variable may be called @collate.
            if (words.get(at).is("COLLATE") && !Words.at(words, at - 1).is("@") && !token.is("DEFAULT")) {
                String name = fullName(draft, token);
                String chosen = choose(name, losses);
                if (!chosen.equals(name)) {
                    draft.replace(token, chosen);
                }
            }
        }
        return draft.result().statement();
    }

    /** Outside a table's columns and options a short name is taken for one of utf8mb4, which does not fit other text. */
    private static String fullName(Draft draft, Token collation) {
        String name = StandIns.spelling(collation.unquoted());
        if (!StandIns.isShort(name)) {
            return name;
        }
        return draft.clauses().stream()
                        .filter(clause ->
                                Words.option(clause.tokens(), "COLLATE").contains(collation))
                        .map(clause -> new ColumnCollations(draft).of(clause).characterSet())
                        .findAny()
                        .orElse("utf8mb4")
                + "_" + name;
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
        return toChoose(name, standIns.available().test(example) ? example : StandIns.characterSetOf(name) + "_bin");
    }

    private static String toChoose(String name, String example) {
        return "choose its stand-in under [syncer.collations], as in %s = \"%s\"".formatted(name, example);
    }

    /** Judges the columns that the statement brings into a key, or gives another collation there. */
    private void judgeKeys(Draft draft, Map<String, Loss> losses) {
        Map<String, List<String>> unsettled = new LinkedHashMap<>();
        Map<String, String> remedies = new HashMap<>();
        ComparedText.changedBy(draft)
                .forEach((column, choice) -> lacking(choice, draft.writer()).ifPresent(name -> {
                    unsettled.computeIfAbsent(name, unused -> new ArrayList<>()).add(column);
                    // A line changes no column that is there, so for such a one it must name what the column has.
                    remedies.put(name, choice.upstreams() ? toChoose(name) : toChoose(name, choice.name()));
                }));
        unsettled.forEach((name, columns) -> losses.put(
                name,
                Loss.stop(
                        "has %s in a unique key, a foreign key or its partitioning, in the collation %s; the downstream lacks that, and another may take two of its texts for one"
                                .formatted(String.join(", ", columns), name),
                        remedies.get(name) + ", and the node stops if two keys collide")));
    }

    private Optional<String> lacking(Choice choice, Flavour writer) {
        if (!choice.upstreams()) {
            return standIns.originalOf(choice.name(), writer);
        }
        return Optional.of(choice.name())
                .filter(name -> !name.equals(choice.characterSet()))
                .filter(name -> standIns.settled(name).isEmpty());
    }
}
