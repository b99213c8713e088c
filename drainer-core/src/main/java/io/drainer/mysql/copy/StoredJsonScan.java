package io.drainer.mysql.copy;

import io.drainer.checkpoint.TableName;
import io.drainer.model.ColumnType;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.table.ColumnDefinition;
import io.drainer.model.table.TableDefinition;
import io.drainer.mysql.json.SelectedJson;
import io.drainer.mysql.server.ServerError;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.SqlText;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntPredicate;

/**
 * Reads a table with JSON from MySQL 5.7. With no JSON_TABLE, a query can ask for the type of each value in a document only
 * by its number in a list of them all. The server would build that list again for every value, unless it is stored in a
 * derived table. To keep that small, the table is read in ranges of its key's first column.
 */
record StoredJsonScan(Session upstream, TableName name, TableDefinition definition) {
    private static final int ROWS_PER_RANGE = 1000;
    /** The types whose every value can be written as a literal that equals it. */
    private static final Set<ColumnType> NUMBERS = EnumSet.of(
            ColumnType.TINYINT,
            ColumnType.SMALLINT,
            ColumnType.MEDIUMINT,
            ColumnType.INT,
            ColumnType.BIGINT,
            ColumnType.DECIMAL);

    private static final Set<ColumnType> STRINGS = EnumSet.of(ColumnType.CHAR, ColumnType.VARCHAR);

    /** Gives the consumer these expressions of the table {@code t}, each JSON one followed by its inner types. */
    void read(List<String> fields, IntPredicate isJson, Session.RowConsumer consumer) {
        List<String> inner = new ArrayList<>();
        List<String> outer = new ArrayList<>();
        for (int place = 0; place < fields.size(); place++) {
            String alias = "c" + place;
            inner.add(fields.get(place) + " AS " + alias);
            outer.add(alias);
            if (isJson.test(place)) {
                inner.add(SelectedJson.memberLists(fields.get(place), alias));
                outer.add(SelectedJson.innerTypesOfLists(alias));
            }
        }
        String head = "SELECT %s FROM (SELECT %s FROM %s t WHERE "
                .formatted(String.join(", ", outer), String.join(", ", inner), SqlText.quote(name));
        Optional<ColumnDefinition> key = rangeColumn();
        String rest = "TRUE";
        while (true) {
            String after = rest;
            Optional<String> beyond = key.flatMap(column -> beyondNextRange(column, after));
            // The LIMIT keeps the server from merging the derived table into the query.
            stream(
                    head + rest + beyond.map(" AND NOT (%s)"::formatted).orElse("")
                            + " LIMIT 18446744073709551615) stored_rows",
                    consumer);
            if (beyond.isEmpty()) {
                return;
            }
            rest = beyond.get();
        }
    }

    private Optional<ColumnDefinition> rangeColumn() {
        return definition
                .identity()
                .filter(key -> !key.prefixed())
                .map(key -> definition.columns().get(key.columns().get(0)))
                .filter(column -> NUMBERS.contains(column.type()) || STRINGS.contains(column.type()));
    }

    /** The condition for the rows after the next range; empty if that is the last. */
    private Optional<String> beyondNextRange(ColumnDefinition key, String rest) {
        String column = "t." + SqlText.quote(key.name());
        boolean number = NUMBERS.contains(key.type());
        String query = "SELECT %s FROM %s t WHERE %s ORDER BY %s LIMIT %d, 1"
                .formatted(number ? column : "HEX(" + column + ")", SqlText.quote(name), rest, column, ROWS_PER_RANGE);
        String introducer = key.charset() == null ? "_binary" : "_" + key.charset();
        return upstream.findText(query).map(last -> column + " > " + (number ? last : introducer + " x'" + last + "'"));
    }

    private void stream(String query, Session.RowConsumer consumer) {
        boolean whole = ServerError.unless(ServerError.RESULT_TRUNCATED, () -> upstream.stream(query, consumer))
                .filter(warnings ->
                        warnings.stream().noneMatch(warning -> warning.error() == ServerError.RESULT_TRUNCATED))
                .isPresent();
        if (!whole) {
            throw new DrainerException(
                    ErrorCode.UNSUPPORTED_CHANGE,
                    "a JSON value of %s cannot be read exactly: the list of its members exceeds the upstream's max_allowed_packet"
                            .formatted(name),
                    "run there: SET GLOBAL max_allowed_packet = 1073741824; and start again");
        }
    }
}
