package io.drainer.spi.verify;

import static java.util.Objects.requireNonNullElse;

import org.jspecify.annotations.Nullable;

/**
 * One of the values by which a person finds a row. It is only shown: nothing is compared by it.
 *
 * @param value cut short if it is long; null for NULL
 */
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
