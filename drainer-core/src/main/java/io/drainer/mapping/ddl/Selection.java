package io.drainer.mapping.ddl;

import com.google.common.collect.ImmutableSet;
import io.drainer.checkpoint.TableName;
import io.drainer.mapping.rules.FilterEvent;
import io.drainer.mapping.rules.Rules;
import io.drainer.mapping.rules.SourceRules;
import io.drainer.model.Entry;
import io.drainer.model.statement.Name;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Whether one statement is wanted for an object: the name filters, the event filters and {@code sync-ddl} together. */
record Selection(Rules rules, Entry.Sql sql) {
    private static final Logger LOG = LoggerFactory.getLogger(Selection.class);

    boolean takesDatabase(String database, FilterEvent kind) {
        return rules.names().includesDatabase(database) && !ignores(whole(database), kind);
    }

    /** A statement of unknown kind names nothing, so it is tested against its default database. */
    boolean ignoresUnknown() {
        return rules.of(whole(sql.database())).ignoresText(sql);
    }

    /** A trigger or a view can carry any write into the filter, so only the user can say that this one is harmless. */
    boolean ignoresWrite(TableName table) {
        SourceRules source = rules.of(table);
        boolean matched = source.ignoresText(sql) || ignoresUnknown();
        boolean ignoresRows = source.ignored().containsAll(FilterEvent.ROWS);
        return source.isIncluded() ? matched && ignoresRows : matched || ignoresRows;
    }

    boolean takes(TableName table, FilterEvent... kinds) {
        return rules.names().includes(table) && !ignores(table, kinds);
    }

    boolean takesProgram(Name name) {
        String database = name.value().schema();
        return rules.names().takesDatabaseWhole(database) && !ignores(whole(database), FilterEvent.OTHER_DDL);
    }

    /** Whether the settings turn down this statement for an object that is ours. That is always logged. */
    boolean ignores(TableName name, FilterEvent... kinds) {
        boolean syncDdl = rules.settings().syncDdl();
        SourceRules source = rules.of(name);
        boolean ignored = !syncDdl || source.ignoresAny(ImmutableSet.copyOf(kinds)) || source.ignoresText(sql);
        if (ignored) {
            LOG.info(
                    "Skipping {} for {}: {}",
                    rules.dialect().excerpt(sql),
                    name.table().isEmpty() ? name.schema() : name,
                    syncDdl ? "an event filter ignores it" : "sync-ddl is false");
        }
        return ignored;
    }

    private static TableName whole(String database) {
        return new TableName(database, "");
    }
}
