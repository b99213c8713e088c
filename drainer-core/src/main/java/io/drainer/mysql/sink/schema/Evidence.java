package io.drainer.mysql.sink.schema;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.statement.Ddl.ObjectType;
import io.drainer.model.statement.Token;
import io.drainer.mysql.ddl.Statements;
import io.drainer.mysql.json.JsonDigest;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.server.Trait;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.regex.Pattern;

/** The parts of the downstream's state that a statement changes, chosen when it is planned and read on demand. */
final class Evidence {
    private static final Pattern SECONDARY_INDEX =
            Pattern.compile(",\n  (?:UNIQUE |FULLTEXT |SPATIAL )?KEY `[^\n]*?(?=,?\n)");
    private static final Set<String> INDEX_WORDS =
            Set.of("index", "key", "unique", "fulltext", "spatial", "constraint", "serial");

    /** The first release read all of a definition and only the text of JSON, and its intents may still be stored. */
    private enum Reading {
        PRESENT,
        FIRST_RELEASE
    }

    private final DdlSession downstream;
    private final List<Function<Reading, String>> probes = new ArrayList<>();

    /** With nothing added it never changes, which suits a statement that is safe to repeat from any point. */
    Evidence(DdlSession downstream) {
        this.downstream = downstream;
    }

    /** Indexes that the statement cannot touch are left out, so that one which is added by hand is not taken for its work. */
    void addDefinitions(Set<TableName> tables, Entry.Sql sql) {
        Set<String> words = Statements.tokens(sql).stream()
                .filter(word -> word.type() != Token.Type.STRING)
                .map(word -> word.unquoted().toLowerCase(Locale.ROOT))
                .collect(toImmutableSet());
        for (TableName table : new TreeSet<>(tables)) {
            probes.add(reading -> {
                String definition = downstream.table(table).fingerprint().orElse("");
                return reading == Reading.FIRST_RELEASE
                        ? definition
                        : SECONDARY_INDEX
                                .matcher(definition)
                                .replaceAll(index -> mayTouch(words, index.group()) ? "$0" : "");
            });
        }
    }

    private static boolean mayTouch(Set<String> words, String index) {
        String line = new String(index.getBytes(ISO_8859_1), UTF_8).toLowerCase(Locale.ROOT);
        return !Collections.disjoint(words, INDEX_WORDS)
                && words.stream().map(SqlText::quote).anyMatch(line::contains);
    }

    void addExistence(ObjectType type, TableName program) {
        probes.add(reading ->
                String.valueOf(downstream.objects().definer(type, program).isPresent()));
    }

    void addMarker(RenameMarker marker) {
        probes.add(reading -> marker.present().table());
    }

    /** If a statement leaves both definition and content as they were, a second run does so too. */
    void addContent(TableName table) {
        probes.add(reading -> downstream.table(table).exists() ? checksum(table, reading) : "");
    }

    String digest() {
        return digest(Reading.PRESENT);
    }

    boolean differsFrom(String earlier) {
        return !probes.isEmpty() && !earlier.equals(digest()) && !earlier.equals(digest(Reading.FIRST_RELEASE));
    }

    private String digest(Reading reading) {
        Hasher hasher = Hashing.sha256().newHasher();
        for (Function<Reading, String> probe : probes) {
            String part = probe.apply(reading);
            hasher.putInt(part.length()).putUnencodedChars(part);
        }
        return hasher.hash().toString();
    }

    /**
     * The count of the rows and the sum of their hashes. A sum, unlike XOR, does not cancel equal rows. CHECKSUM TABLE
     * would not do: it depends on how rows are stored, and for JSON on where they are in memory.
     */
    private String checksum(TableName table, Reading reading) {
        boolean jsonTypes = reading == Reading.PRESENT
                && downstream.session().has(Trait.JSON_INNER_TYPES)
                && downstream.session().has(Trait.JSON_TABLE);
        Session.RowReader<String> hash = row -> columnHash(row.getString("Field"), row.getString("Type"), jsonTypes);
        List<String> columns = downstream.session().list("SHOW COLUMNS FROM " + SqlText.quote(table), hash);
        String query = "SELECT COUNT(*), SUM(CAST(CONV(LEFT(SHA2(CONCAT(%s), 256), 16), 16, 10) AS UNSIGNED)) FROM %s"
                .formatted(String.join(", ", columns), SqlText.quote(table));
        return downstream.session().one(query, row -> row.getString(1) + " " + row.getString(2));
    }

    /** As text, a FLOAT loses digits, an ENUM's index 0 looks like an empty member, and a date in JSON like a string. */
    private static String columnHash(String name, String type, boolean jsonTypes) {
        String column = SqlText.quote(name);
        String exact = switch (type.replaceFirst("(?s)\\W.*", "")) {
            case "float", "double" -> column + " + 0e0";
            case "bit", "enum", "set" -> "CAST(" + column + " AS UNSIGNED)";
            case "json" -> jsonTypes ? JsonDigest.of(column) : column;
            default -> column;
        };
        return "IFNULL(SHA2(" + exact + ", 256), '-')";
    }
}
