package io.drainer.mapping.ddl;

import static com.google.common.collect.ImmutableSet.toImmutableSet;
import static io.drainer.mapping.rules.FilterEvent.DELETE;
import static io.drainer.mapping.rules.FilterEvent.UPDATE;

import com.google.common.base.Splitter;
import com.google.common.collect.Maps;
import io.drainer.checkpoint.TableName;
import io.drainer.mapping.rules.FilterEvent;
import io.drainer.mapping.rules.Rules;
import io.drainer.mapping.rules.SourceRules;
import io.drainer.model.Entry;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.statement.Ddl;
import io.drainer.model.statement.Note;
import io.drainer.model.statement.TableClauses;
import io.drainer.model.table.ForeignKey;
import io.drainer.model.table.ForeignKey.Action;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * Judges foreign keys whose effects the upstream does not log. The downstream's key repeats them, so a child is changed
 * there exactly when the change of its parent passes the filter, whatever the rules say about the child itself. An
 * instance stops at a statement after which the rules would split such a key.
 */
public record CascadeGuard(Rules rules, Entry.Sql sql, DownstreamState now, boolean enabled) {
    /** No name can hold it. */
    private static final String SEPARATOR = "\0";

    /** Whether the child would miss changes that the rules give it, or get changes that they keep from it. */
    public static boolean splits(SourceRules child, SourceRules parent, Action onDelete, Action onUpdate) {
        FilterEvent afterDelete = onDelete == Action.CASCADE ? DELETE : UPDATE;
        return child.takesRows()
                && ((onDelete != Action.NONE && parent.takes(DELETE) != child.takes(afterDelete))
                        || (onUpdate != Action.NONE && parent.takes(UPDATE) != child.takes(UPDATE)));
    }

    /** The stop for a split key. {@code cause} is the subject and verb of its message. */
    public static DrainerException refusal(String cause, TableName child, TableName parent) {
        return new DrainerException(
                ErrorCode.UNSUPPORTED_CHANGE,
                "%s %s with a foreign key that cascades from %s, whose changes the filter treats otherwise; cascades are not logged, so the child would come to differ"
                        .formatted(cause, child, parent),
                "replicate both tables, with the same event filters, and start again; or accept that with ignore-checks = [\"foreign-keys\"]");
    }

    /**
     * For the keys that a statement adds.
     *
     * @param child the table's name after the statement
     */
    void requireSoundKeys(Ddl.OfTable ddl, TableName child) {
        if (!enabled) {
            return;
        }
        for (TableClauses.Reference key : ddl.clauses().foreignKeys()) {
            TableName parent = key.parent().value();
            if (!key.inline()
                    && !parent.equals(ddl.table().value())
                    && splits(rules.of(child), rules.of(parent), key.onDelete(), key.onUpdate())) {
                throw refusal(child, parent);
            }
        }
    }

    /** For the keys that follow their parent through a rename, given each table's new name and its old one. */
    void requireSameAfter(Map<TableName, TableName> origins) {
        if (!enabled || now.begun()) {
            return;
        }
        Map<TableName, TableName> parting = Maps.filterEntries(
                origins, move -> actsOtherwise(move.getValue(), move.getKey(), Action.CASCADE, Action.CASCADE));
        Set<TableName> goAlong = parting.values().stream().map(this::target).collect(toImmutableSet());
        parting.forEach((name, origin) -> {
            // In a later copy of the table, its children refer to the new name.
            for (ForeignKey key : now.keysTo(target(now.copied().test(target(origin)) ? name : origin))) {
                if (!goAlong.contains(key.child()) && actsOtherwise(origin, name, key.onDelete(), key.onUpdate())) {
                    throw refusal(key.child(), name);
                }
            }
        });
    }

    /** For a table that is converted or renamed: a key that its first engine ignored upstream has been acting downstream alone. */
    void requireNoKeyOfItsOwn(TableName origin, TableName name) {
        List<String> noted =
                Splitter.on(SEPARATOR).splitToList(Note.WITHOUT_KEYS.of(sql).orElse(""));
        if (!enabled
                || now.begun()
                || !noted.contains(origin.toString())
                || now.copied().test(target(name))) {
            return;
        }
        for (ForeignKey key : now.tables().foreignKeys()) {
            if (key.acts() && key.child().equals(target(origin))) {
                throw new DrainerException(
                        ErrorCode.UNSUPPORTED_CHANGE,
                        "the upstream's %s lacks the cascading foreign key %s, and may have been created with an engine that ignored it, so its rows may differ"
                                .formatted(name, key.describe()),
                        "run `drainer recopy %s`; or accept that with ignore-checks = [\"foreign-keys\"]"
                                .formatted(name));
            }
        }
    }

    /** Whether a key would act otherwise downstream once its parent has the new name. */
    private boolean actsOtherwise(TableName from, TableName to, Action onDelete, Action onUpdate) {
        return (onDelete != Action.NONE && passesOtherwise(DELETE, from, to))
                || (onUpdate != Action.NONE && passesOtherwise(UPDATE, from, to));
    }

    /** Whether this node, or a publisher before it, lets the event pass under only one of a table's two names. */
    private boolean passesOtherwise(FilterEvent event, TableName from, TableName to) {
        boolean before = rules.of(from).takes(event);
        List<String> noted =
                Splitter.on(SEPARATOR).splitToList(Note.REFILTERED.of(sql).orElse(""));
        return before != rules.of(to).takes(event) || (before && noted.contains(noteOf(event, from)));
    }

    /**
     * A publisher cannot know which keys led to a table when it was renamed, so it leaves {@link #requireSameAfter} to
     * its readers, whose downstreams have those keys.
     *
     * @param published the statement as the filter has left it
     */
    Entry.Sql noteRenames(Ddl ddl, Entry.Sql published) {
        Map<TableName, TableName> origins = Map.of();
        if (ddl instanceof Ddl.Rename rename) {
            origins = rename.renames();
        } else if (ddl instanceof Ddl.ChangeTable change && change.newName() != null) {
            origins = Map.of(change.newName().value(), change.table().value());
        }
        Set<String> notes = new TreeSet<>();
        origins.forEach((name, origin) -> Stream.of(DELETE, UPDATE)
                .filter(event -> passesOtherwise(event, origin, name))
                .forEach(event -> notes.add(noteOf(event, rules.routes().route(origin)))));
        return enabled && !notes.isEmpty() ? Note.REFILTERED.on(published, String.join(SEPARATOR, notes)) : published;
    }

    private static String noteOf(FilterEvent event, TableName table) {
        return event.name() + " " + table.schema() + "." + table.table();
    }

    private DrainerException refusal(TableName child, TableName parent) {
        return refusal("the statement %s leaves".formatted(rules.dialect().excerpt(sql)), child, parent);
    }

    private TableName target(TableName table) {
        return now.claimName().apply(rules.routes().route(table));
    }
}
