package io.drainer.mysql.json;

import static io.drainer.mysql.codec.MalformedBytesException.require;

import com.google.common.collect.Lists;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.drainer.model.Value;
import io.drainer.model.Value.JsonPatch.Action;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.mysql.server.Flavour;
import io.drainer.mysql.server.SqlText;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Writes the edits of a partial JSON update as calls of the server's JSON functions. */
final class PatchSql {
    /** Well within the parser's stack, even around a value that is nested as deep as JSON allows. */
    private static final int MOST_NESTED_CALLS = 64;
    /** The default of cte_max_recursion_depth. */
    private static final int MOST_ROUNDS = 1000;

    static final String MISFIT = "the JSON document is not the one that the upstream edited";

    private final SqlText sql;
    private final String column;
    private final List<Edit> edits;
    private final Flavour flavour;
    private final JsonDialect dialect;
    private int temporaryTables;

    private record Edit(Action action, JsonPath path, Value.@Nullable Json value) {
        static Edit of(Value.JsonPatch.Edit edit) {
            require(
                    (edit.action() == Action.REMOVE) == (edit.value() == null),
                    "an edit's value does not fit its action");
            return new Edit(edit.action(), JsonPath.parse(edit.path()), edit.value());
        }

        String function() {
            return switch (action) {
                case REPLACE -> "JSON_REPLACE";
                case REMOVE -> "JSON_REMOVE";
                // JSON_INSERT would leave a cell that exists alone, where the edit moves it up.
                case INSERT -> path.endsInArray() ? "JSON_ARRAY_INSERT" : "JSON_INSERT";
            };
        }
    }

    /** One call takes any number of edits, and applies them from left to right. */
    private record Call(String function, List<Edit> edits) {}

    private PatchSql(SqlText sql, String column, List<Edit> edits, Flavour flavour) {
        this.sql = sql;
        this.column = column;
        this.edits = edits;
        this.flavour = flavour;
        this.dialect = JsonDialect.of(flavour);
    }

    /** Returns how many temporary tables the expression needs. */
    static int append(SqlText sql, String column, Value.JsonPatch patch, Flavour flavour) {
        List<Edit> edits = patch.edits().stream().map(Edit::of).toList();
        if (JsonDialect.of(flavour) != JsonDialect.MYSQL_5_7 || edits.isEmpty()) {
            return new PatchSql(sql, column, edits, flavour).appendGuarded();
        }
        // An UPDATE makes its assignments from left to right, so each edit sees the document that the last one left.
        sql.appendEach(
                edits, "," + column + "=", edit -> new PatchSql(sql, column, List.of(edit), flavour).appendGuarded());
        return 0;
    }

    @CanIgnoreReturnValue
    private int appendGuarded() {
        JsonSql.appendGuarded(sql, dialect, this::appendPreconditions, MISFIT, this::appendEdits);
        return temporaryTables;
    }

    private void appendPath(JsonPath path) {
        if (dialect == JsonDialect.MYSQL_5_7) {
            path.appendCounted(sql, column);
        } else {
            path.appendTo(sql);
        }
    }

    /**
     * The functions pass over a path that is missing, where a replica stops. So each edit's place is looked up first,
     * unless an earlier edit may have changed what is there.
     */
    private void appendPreconditions() {
        sql.append(column).append(" IS NOT NULL");
        Set<JsonPath> changed = new HashSet<>();
        for (Edit edit : edits) {
            JsonPath path = edit.path();
            if (IntStream.rangeClosed(0, path.legs().size())
                    .mapToObj(path::prefix)
                    .noneMatch(changed::contains)) {
                appendPrecondition(edit.action(), path);
            }
            changed.add(path.reach());
        }
    }

    private void appendPrecondition(Action action, JsonPath path) {
        if (action != Action.INSERT) {
            appendContains(" AND ", path);
            return;
        }
        sql.append(" AND JSON_TYPE(JSON_EXTRACT(").append(column).append(',');
        appendPath(path.parent());
        if (path.endsInArray()) {
            sql.append("))='ARRAY'");
        } else {
            appendContains("))='OBJECT' AND NOT ", path);
        }
    }

    private void appendContains(String lead, JsonPath path) {
        sql.append(lead).append("JSON_CONTAINS_PATH(").append(column).append(",'one',");
        appendPath(path);
        sql.append(')');
    }

    private void appendEdits() {
        List<Call> calls = calls();
        // TiDB's parser has no such limit.
        if (calls.size() <= MOST_NESTED_CALLS || dialect == JsonDialect.TIDB) {
            appendNested(column, calls);
        } else {
            appendInRounds(Lists.partition(calls, MOST_NESTED_CALLS));
        }
    }

    private List<Call> calls() {
        List<Call> calls = new ArrayList<>();
        for (Edit edit : edits) {
            if (calls.isEmpty() || !calls.get(calls.size() - 1).function().equals(edit.function())) {
                calls.add(new Call(edit.function(), new ArrayList<>()));
            }
            calls.get(calls.size() - 1).edits().add(edit);
        }
        return calls;
    }

    private void appendNested(String document, List<Call> calls) {
        Lists.reverse(calls).forEach(call -> sql.append(call.function()).append('('));
        sql.append(document);
        for (Call call : calls) {
            for (Edit edit : call.edits()) {
                sql.append(',');
                appendPath(edit.path());
                if (edit.value() != null) {
                    temporaryTables += JsonSql.append(sql.append(','), edit.value(), flavour);
                }
            }
            sql.append(')');
        }
    }

    /** A recursive query hands the document from one round of calls to the next, with no nesting between them. */
    private void appendInRounds(List<List<Call>> rounds) {
        if (rounds.size() >= MOST_ROUNDS) {
            throw new DrainerException(
                    ErrorCode.UNSUPPORTED_CHANGE,
                    "a partial JSON update makes %d edits to one document, which is more than one statement can repeat"
                            .formatted(edits.size()),
                    "skip the transaction and apply its changes by hand; upstream, make such updates with binlog_row_value_options = ''");
        }
        temporaryTables++;
        sql.append("(WITH RECURSIVE rounds(done,document) AS (SELECT 0,").append(column);
        sql.append(" UNION ALL SELECT done+1,CASE done");
        for (int round = 0; round < rounds.size(); round++) {
            sql.append(" WHEN " + round + " THEN ");
            appendNested("document", rounds.get(round));
        }
        sql.append(" END FROM rounds WHERE done<" + rounds.size() + ")");
        sql.append(" SELECT document FROM rounds WHERE done=" + rounds.size() + ")");
    }
}
