package io.drainer.mapping;

import io.drainer.checkpoint.TableName;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.table.Unreplicable;
import io.drainer.state.CopyState;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import java.util.stream.Collectors;

/**
 * Which definition the target of a copy ends with. The copy acts by these rules, and the checks foresee it by them.
 *
 * @param partialColumns whether a downstream table may have other columns than its source
 */
public record CopyRules(Filter filter, boolean partialColumns) {
    /**
     * Whether a copy fills the table that it finds downstream as it is, in place of creating it anew.
     *
     * @param target by the name that it is claimed under
     */
    public boolean keeps(TableName source, TableName target, CopyState state) {
        return partialColumns
                || !filter.rulesFor(source).takesCreation(false)
                || state.kept().contains(target);
    }

    /** Refuses a copy of any of these upstream tables that the filter takes, and names them all. */
    public void requireReplicable(Map<TableName, Unreplicable> tables) {
        List<Map.Entry<TableName, Unreplicable>> taken = new TreeMap<>(tables)
                .entrySet().stream()
                        .filter(table -> filter.includes(table.getKey()))
                        .toList();
        if (!taken.isEmpty()) {
            throw new DrainerException(
                    ErrorCode.UNSUPPORTED_CHANGE,
                    taken.stream()
                            .map(table -> table.getKey() + " " + table.getValue().problem)
                            .collect(Collectors.joining("; ")),
                    taken.stream()
                            .map(table -> table.getValue().remedy)
                            .distinct()
                            .collect(Collectors.joining(". Also ")));
        }
    }

    /** Whether the user manages all definitions downstream, so that a copy drops no table. */
    public boolean keepsAll() {
        return partialColumns || !filter.settings().syncDdl();
    }

    /**
     * The source that a merged table is made like: one that takes the rows of all, such as the one whose ENUM has the most
     * members. There may be none, so the caller has to hold each source against the result.
     *
     * @param fits whether the rows of the first go into a table like the second
     */
    public static <T> T model(Collection<T> sources, BiPredicate<T, T> fits) {
        return sources.stream()
                .reduce((model, source) -> !fits.test(source, model) && fits.test(model, source) ? source : model)
                .orElseThrow();
    }
}
