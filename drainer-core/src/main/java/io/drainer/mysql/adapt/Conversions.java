package io.drainer.mysql.adapt;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.drainer.model.error.DrainerException;
import io.drainer.model.statement.Ddl;
import io.drainer.mysql.json.ParsedJson;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.server.Trait;
import io.drainer.mysql.server.catalog.TableFacts;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Pattern;

/** Changes that both servers make without an error, and that leave the table with other rows on each. */
record Conversions(Draft draft, TableFacts table) {
    /** MySQL's parser of JSON may miss the last digit of a number that has an exponent, or a fraction and 16 digits. */
    private static final Pattern INEXACT_NUMBER =
            Pattern.compile("(?<![^:,\\[\\s])-?(?:(?=\\d+\\.)[\\d.]{17,}|[\\d.]+[eE][-+]?\\d+)(?![^,}\\]\\s])");

    /**
     * What the statement does to the rows that are there, as a predicate; empty if both servers do the same.
     *
     * @param draft in the upstream's words
     */
    static Optional<String> unlike(Draft draft) {
        if (!(draft.ddl() instanceof Ddl.ChangeTable change)
                || !(draft.changesFamily()
                        || draft.loses(Trait.LAST_JSON_KEY_WINS)
                        || draft.gains(Trait.LAST_JSON_KEY_WINS))) {
            return Optional.empty();
        }
        Conversions conversions = new Conversions(
                draft, new TableFacts(draft.downstream(), change.table().value()));
        if (conversions.deletesByCheck()) {
            return Optional.of("deletes the rows that break a CHECK, which the downstream does not enforce");
        }
        return draft.columns().stream()
                .flatMap(column -> Optional.ofNullable(column.clause().formerly())
                        .flatMap(draft.table()::column)
                        .flatMap(old -> conversions.unlike(old, column))
                        .stream())
                .findFirst();
    }

    /** A downstream that enforces checks refuses the statement instead, since it gets it without IGNORE. */
    private boolean deletesByCheck() {
        return draft.loses(Trait.ENFORCED_CHECKS)
                && !Words.find(draft.tokens(), "IGNORE", "TABLE").isEmpty()
                && draft.tokens().stream().anyMatch(word -> word.isAny("CHECK", "JSON"))
                && draft.table().exists()
                && table.hasRow("LIMIT 1");
    }

    private Optional<String> unlike(ColumnSpec old, ColumnSpec column) {
        String name = SqlText.quote(old.name());
        boolean wasJson = old.typeName().equals("JSON")
                || old.checks().stream().map(CheckClause::of).anyMatch(check -> check.validatesJsonIn(old.name()));
        boolean isJson = column.typeName().equals("JSON") && draft.writer().has(Trait.JSON_TYPE);
        if (wasJson && !isJson && table.hasRow("WHERE " + name + " IS NOT NULL LIMIT 1")) {
            return Optional.of("converts the JSON in %s, which each server spells in its own way".formatted(name));
        }
        if (!wasJson && isJson && old.isText() && changesWhenParsed(name)) {
            return Optional.of(("makes JSON of the text in %s, where a document has a key twice or a number that is"
                            + " rounded, which each server treats in its own way")
                    .formatted(name));
        }
        if (draft.changesFamily()
                && old.isString()
                && column.typeName().matches("(TINY|SMALL|MEDIUM|BIG)?INT(EGER|\\d)?|BOOL(EAN)?")
                && table.hasRow(
                        "WHERE %s LIKE '%%.%%' OR %1$s LIKE '%%e%%' OR %1$s LIKE '%%E%%' LIMIT 1".formatted(name))) {
            return Optional.of(
                    "makes integers of the fractions in %s, which MySQL rounds and MariaDB cuts off".formatted(name));
        }
        return Optional.empty();
    }

    /** No server has a function that finds a key which is there twice, so every text is read. */
    private boolean changesWhenParsed(String column) {
        AtomicBoolean found = new AtomicBoolean();
        String query = "SELECT CONVERT(%s USING utf8mb4) FROM %s WHERE %1$s IS NOT NULL";
        draft.downstream().stream(query.formatted(column, SqlText.quote(table.table())), row -> {
            if (!found.get()) {
                found.set(changesWhenParsed(row.getBytes(1)));
            }
        });
        return found.get();
    }

    private boolean changesWhenParsed(byte[] text) {
        try {
            var unused = ParsedJson.of(text);
        } catch (DrainerException changed) {
            return true;
        }
        return draft.entersMariaDb()
                && INEXACT_NUMBER.matcher(new String(text, ISO_8859_1)).find();
    }
}
