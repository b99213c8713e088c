package io.drainer.engine.verify.rows;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A row that is not the same on the two sides.
 *
 * @param key its key; in a table with none, all of its values
 * @param columns those that differ in a changed row
 * @param count how many copies are missing or extra
 */
public record RowDifference(Kind kind, List<Label> key, List<String> columns, long count) {
    /** What is wrong downstream. */
    public enum Kind {
        MISSING,
        EXTRA,
        CHANGED
    }

    /** One column's value as text, which is cut short if it is long. Null is NULL. */
    public record Label(String column, @Nullable String value, boolean quoted) {
        @Override
        public String toString() {
            if (value == null || !quoted) {
                return column + "=" + requireNonNullElse(value, "NULL");
            }
            // Control characters would act on the terminal.
            StringBuilder text = new StringBuilder(column).append("='");
            value.codePoints()
                    .forEach(each -> text.append(
                            Character.isISOControl(each)
                                    ? "\\x%02x".formatted(each)
                                    : each == '\'' || each == '\\'
                                            ? "\\" + Character.toString(each)
                                            : Character.toString(each)));
            return text.append('\'').toString();
        }
    }
}
