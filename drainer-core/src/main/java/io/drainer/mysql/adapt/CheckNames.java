package io.drainer.mysql.adapt;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Suppliers;
import io.drainer.checkpoint.TableName;
import io.drainer.mysql.ddl.KeyDefinition.Sort;
import io.drainer.mysql.server.Trait;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The downstream's names for the checks of a table. A later statement drops a check by its upstream name, and nothing is
 * stored, so each name can be told from the upstream's alone.
 *
 * <ul>
 *   <li>A check without a name gets the one that the upstream gave it: {@code t_chk_1} or {@code CONSTRAINT_1}.
 *   <li>MariaDB keeps a column's check with the column, and MySQL gets that of {@code price} as {@code price$column}.
 *   <li>MySQL allows a name once in a database, and MariaDB not beside a unique key of that name. Where {@code positive} is
 *       taken, the check is {@code positive$2}.
 * </ul>
 */
final class CheckNames {
    /** These leave room for the endings within the 64 characters of a name. */
    private static final int STEM = 58;

    private static final int COLUMN_STEM = 50;
    private static final Pattern NUMBERED_BY_MYSQL = Pattern.compile(".*_chk_(\\d{1,9})");

    private final Draft draft;
    private final TableName table;
    /** The upstream's names of the checks that the table will have, as far as they are known. */
    private final Set<String> own = new HashSet<>();

    private final Supplier<Set<String>> taken;
    private int lastNumber;

    /** @param dropped the downstream's names of the checks that the statement drops */
    CheckNames(Draft draft, TableName table, Set<String> dropped, List<CheckClause> added) {
        this.draft = draft;
        this.table = table;
        this.taken = Suppliers.memoize(() -> readTaken(dropped));
        added.stream().map(CheckClause::name).filter(Objects::nonNull).forEach(name -> own.add(Words.fold(name)));
        for (CheckClause check : draft.table().checks()) {
            if (!dropped.contains(check.printedName())) {
                own.add(Words.fold(withoutNumber(check.printedName())));
                lastNumber = Math.max(lastNumber, number(check.printedName()));
            }
        }
    }

    /** The table's check that has this name upstream. */
    static Optional<CheckClause> find(Draft draft, String name) {
        List<CheckClause> checks = draft.table().checks();
        // MySQL renames the checks that it has numbered along with their table, and MariaDB does not.
        boolean numbered = draft.entersMariaDb() && number(name) > 0;
        return Stream.<Predicate<String>>of(
                        name::equalsIgnoreCase,
                        theirs -> withoutNumber(theirs).equalsIgnoreCase(cut(name, STEM)),
                        theirs -> numbered && number(theirs) == number(name))
                .flatMap(test -> checks.stream().filter(check -> test.test(check.printedName())))
                .findFirst();
    }

    /** Whether it is the check that MariaDB keeps with this column. CREATE TABLE ... LIKE gives a check another name. */
    static boolean belongsTo(CheckClause check, String column) {
        String name = check.printedName();
        return withoutNumber(name).equalsIgnoreCase(ofColumn(column))
                || (number(name) > 0 && check.validatesJsonIn(column));
    }

    static String ofColumn(String column) {
        return cut(column, COLUMN_STEM) + "$column";
    }

    /** The name that the upstream gave to the statement's next check without one. */
    String madeUp() {
        if (!draft.writer().has(Trait.MARIADB_GRAMMAR)) {
            return cut(table.table(), COLUMN_STEM) + "_chk_" + ++lastNumber;
        }
        int number = 1;
        while (!own.add("constraint_" + number)) {
            number++;
        }
        return "CONSTRAINT_" + number;
    }

    /** A name that is free downstream, for a new check that has this one upstream. */
    String free(String wanted) {
        String name = wanted;
        for (int number = 2; !taken.get().add(Words.fold(name)); number++) {
            name = cut(wanted, STEM) + "$" + number;
        }
        return name;
    }

    private Set<String> readTaken(Set<String> dropped) {
        Set<String> names = new HashSet<>();
        if (draft.entersMariaDb()) {
            draft.keys()
                    .filter(key -> key.sort() == Sort.UNIQUE || key.sort() == Sort.FOREIGN)
                    .forEach(key -> names.add(Words.fold(requireNonNullElse(key.name(), ""))));
        } else {
            String query = """
                    SELECT constraint_name FROM information_schema.table_constraints
                    WHERE table_schema = ? AND table_name <> ? AND constraint_type = 'CHECK'""";
            draft.downstream().texts(query, table.schema(), table.table()).forEach(name -> names.add(Words.fold(name)));
        }
        draft.table().checks().stream()
                .map(CheckClause::printedName)
                .filter(name -> !dropped.contains(name))
                .forEach(name -> names.add(Words.fold(name)));
        return names;
    }

    private static String withoutNumber(String name) {
        return name.replaceFirst("\\$\\d+$", "");
    }

    /** 0 for a name that MySQL did not make up. */
    private static int number(String name) {
        Matcher numbered = NUMBERED_BY_MYSQL.matcher(name);
        return numbered.matches() ? Integer.parseInt(numbered.group(1)) : 0;
    }

    private static String cut(String name, int length) {
        return name.substring(0, Math.min(name.length(), length));
    }
}
