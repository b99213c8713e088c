package io.drainer.mysql.checks.definition;

import com.google.common.base.Strings;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.error.DrainerException;
import io.drainer.mysql.checks.facts.CheckedServer;
import io.drainer.mysql.checks.facts.Creations;
import io.drainer.mysql.checks.facts.Creations.Creation;
import io.drainer.mysql.ddl.Statements;
import io.drainer.mysql.ddl.UpstreamMeaning;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.SqlText;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** The upstream's definitions as statements that say what they mean there. */
record PrintedDefinitions(CheckedServer upstream) {
    /** Empty if it has just been dropped, or if the account may not see it, which the check of privileges reports. */
    Optional<Entry.Sql> of(Creation creation) {
        TableName source = creation.source();
        Creations.Kind kind = creation.kind();
        String object = kind.name().replace('_', ' ') + " " + SqlText.quote(source);
        return switch (kind) {
            case DATABASE -> show("DATABASE " + SqlText.quote(source.schema()), source, 2, false);
            case TABLE -> show(object, source, 2, false);
            case VIEW -> view(source);
            case EVENT -> show(object, source, 4, true);
            default -> show(object, source, 3, true);
        };
    }

    /** The triggers of some tables, by their names. The account sees those of a table on which it has TRIGGER. */
    Map<TableName, Entry.Sql> triggers(Predicate<TableName> ofTable) {
        Map<TableName, Entry.Sql> triggers = new LinkedHashMap<>();
        for (Map.Entry<TableName, String> trigger : upstream.listOrNone(
                "SELECT event_object_schema, event_object_table, trigger_name FROM information_schema.triggers ORDER BY 1, 3",
                row -> Map.entry(new TableName(row.getString(1), row.getString(2)), row.getString(3)))) {
            TableName name = new TableName(trigger.getKey().schema(), trigger.getValue());
            if (ofTable.test(trigger.getKey())) {
                show("TRIGGER " + SqlText.quote(name), name, 3, true).ifPresent(sql -> triggers.put(name, sql));
            }
        }
        return triggers;
    }

    private Optional<Entry.Sql> show(String object, TableName name, int field, boolean hasOwnMode) {
        // A byte of a binary default that is no text must stay one byte, or the default would outgrow its column.
        // In a stored program such a byte may be part of a name, which a question mark would end.
        char unreadable = hasOwnMode ? '\uFFFD' : '?';
        Session.RowReader<Entry.Sql> reader = row -> Statements.printed(
                Strings.nullToEmpty(row.getString(field)).replace('\uFFFD', unreadable),
                name.schema(),
                hasOwnMode ? row.getString("sql_mode") : "");
        return upstream.listOrNone("SHOW CREATE " + object, reader).stream()
                .filter(printed -> printed.text().bytes().length > 0)
                .findAny()
                .map(this::explicit);
    }

    private Optional<Entry.Sql> view(TableName view) {
        try {
            String text = Statements.text(upstream.catalog().showCreateView(view));
            return Optional.of(explicit(Statements.printed(text, view.schema(), "")));
        } catch (DrainerException refused) {
            return Optional.empty();
        }
    }

    /** A server prints every TIMESTAMP with all that it has. */
    private Entry.Sql explicit(Entry.Sql printed) {
        return UpstreamMeaning.explicit(
                printed.withSetting("explicit_defaults_for_timestamp", "1"),
                upstream.session().flavour());
    }
}
