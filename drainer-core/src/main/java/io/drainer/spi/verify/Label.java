package io.drainer.spi.verify;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Lists;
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
        StringBuilder text = new StringBuilder(column).append("='");
        for (char each : Lists.charactersOf(value)) {
            if (Character.isISOControl(each)) {
                // It would act on the terminal.
                text.append("\\x%02x".formatted((int) each));
            } else {
                text.append(each == '\'' || each == '\\' ? "\\" : "").append(each);
            }
        }
        return text.append('\'').toString();
    }
}
