package io.drainer.mysql.copy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.drainer.checkpoint.TableName;
import io.drainer.model.error.DrainerException;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.server.catalog.Catalog;
import io.drainer.mysql.server.catalog.PrintedTable;
import io.drainer.mysql.server.catalog.Twin;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps implicit the indexes that the upstream made for foreign keys. Such an index gives way to a later one that starts
 * with its columns, but is printed like any other, and would then be in the way of the statement that adds the later one.
 *
 * <p>The downstream makes the index anew if the foreign key stands in its place. It takes the constraint's name, or where
 * the constraint has none, the name after FOREIGN KEY. Unnamed constraints are numbered in their order, so a number that
 * the upstream no longer uses is taken by a spare one, which is dropped afterwards.
 */
final class ImplicitIndexes {
    private static final Logger LOG = LoggerFactory.getLogger(ImplicitIndexes.class);

    /** No more spares than a table can have keys. A higher number is hardly the server's. */
    private static final int HIGHEST_NUMBER = 64;

    private static final String COLUMNS = "\\((?:" + PrintedTable.NAME + "|[, ])++\\)";
    private static final Pattern INDEX = Pattern.compile("KEY (" + PrintedTable.NAME + ") (" + COLUMNS + ")");
    private static final Pattern FOREIGN_KEY =
            Pattern.compile("CONSTRAINT (" + PrintedTable.NAME + ") FOREIGN KEY (" + COLUMNS + ")(.*)", Pattern.DOTALL);

    /** A foreign key as it is printed. {@code number} is that of a name which the server gave, or else 0. */
    private record Constraint(String item, String name, int number, String columns, String references) {
        String unnamed(String index) {
            return "FOREIGN KEY " + index + " " + columns + references;
        }
    }

    /** An index as it is printed, and the one foreign key that it serves. */
    private record Index(String name, String columns, Constraint key) {}

    /** A table to create, and the numbers of the spare foreign keys to drop from it. */
    record Rewritten(PrintedTable table, List<Integer> spares) {}

    private final TableName name;
    private final PrintedTable printed;
    private final List<Constraint> constraints = new ArrayList<>();

    ImplicitIndexes(TableName name, PrintedTable printed) {
        this.name = name;
        this.printed = printed;
        Pattern numbered = Pattern.compile(Pattern.quote(name.table()) + "_ibfk_([1-9]\\d?)");
        for (String item : printed.items()) {
            Matcher key = FOREIGN_KEY.matcher(item);
            if (key.matches()) {
                Matcher given = numbered.matcher(PrintedTable.unquote(key.group(1)));
                int number = given.matches() ? Integer.parseInt(given.group(1)) : 0;
                constraints.add(new Constraint(
                        item, key.group(1), number <= HIGHEST_NUMBER ? number : 0, key.group(2), key.group(3)));
            }
        }
    }

    /** {@code upstream} must be outside any transaction. */
    Rewritten rewrite(Session upstream) {
        Map<String, Index> implicit = candidates();
        if (!implicit.isEmpty()) {
            declared(upstream, implicit).forEach(implicit::remove);
        }
        return rewrite(implicit);
    }

    /** The indexes that look as the server would have made them, by their items. */
    private Map<String, Index> candidates() {
        Map<String, Index> candidates = new LinkedHashMap<>();
        for (String item : printed.items()) {
            Matcher index = INDEX.matcher(item);
            if (index.matches()) {
                List<Constraint> served = constraints.stream()
                        .filter(key -> key.columns().replace("`, `", "`,`").equals(index.group(2)))
                        .toList();
                if (served.size() == 1
                        && (served.get(0).number() > 0 || served.get(0).name().equals(index.group(1)))) {
                    candidates.put(item, new Index(index.group(1), index.group(2), served.get(0)));
                }
            }
        }
        return candidates;
    }

    /**
     * No catalog tells the two kinds apart, but a temporary twin does: it loses the implicit ones when it gets the same
     * indexes again. Without it all count as declared, which loses none.
     */
    private List<String> declared(Session upstream, Map<String, Index> indexes) {
        List<String> clauses = new ArrayList<>();
        indexes.values()
                .forEach(index -> clauses.add("ADD KEY `#again_%d` %s".formatted(clauses.size(), index.columns())));
        String again = new String(String.join(", ", clauses).getBytes(ISO_8859_1), UTF_8);
        try {
            return Twin.ask(upstream, name.schema(), "LIKE " + SqlText.quote(name), twin -> {
                upstream.execute("ALTER TABLE %s %s".formatted(SqlText.quote(twin), again));
                return new Catalog(upstream).printed(twin).items();
            });
        } catch (DrainerException refused) {
            LOG.debug("The indexes of {} count as declared: {}", name, refused.problem());
            return List.copyOf(indexes.keySet());
        }
    }

    private Rewritten rewrite(Map<String, Index> implicit) {
        Map<Constraint, String> indexNames = new HashMap<>();
        implicit.values().forEach(index -> indexNames.put(index.key(), index.name()));
        List<String> items = new ArrayList<>();
        List<Integer> spares = new ArrayList<>();
        Set<String> moved = new HashSet<>();
        int next = 1;
        for (String item : printed.items()) {
            Constraint key = implicit.containsKey(item) ? implicit.get(item).key() : null;
            if (key == null) {
                if (!moved.contains(item)) {
                    items.add(item);
                }
            } else if (key.number() == 0) {
                items.add(key.item());
                moved.add(key.item());
            } else {
                for (; next <= key.number(); next++) {
                    Constraint holder = numbered(next).orElse(key);
                    if (holder.number() != next) {
                        spares.add(next);
                    }
                    items.add(holder.unnamed(indexNames.getOrDefault(holder, "")));
                    moved.add(holder.item());
                }
            }
        }
        return new Rewritten(printed.withItems(items), spares);
    }

    private Optional<Constraint> numbered(int number) {
        return constraints.stream().filter(key -> key.number() == number).findFirst();
    }
}
