package io.drainer.mysql.sink.rows;

import io.drainer.model.ColumnType;
import io.drainer.model.Value;
import io.drainer.model.table.ColumnDefinition;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The limits of a FLOAT(M,D) or a DOUBLE(M,D).
 *
 * @param range the largest value
 * @param stepsPerUnit ten to the power of D, or 0 for a column without such limits
 * @param single whether the column is a FLOAT
 */
record DeclaredDigits(double range, double stepsPerUnit, boolean single) {
    private static final Pattern DECLARATION = Pattern.compile("(?:float|double)\\((\\d+),(\\d+)\\)");
    private static final DeclaredDigits NONE = new DeclaredDigits(Double.POSITIVE_INFINITY, 0, false);

    static DeclaredDigits of(ColumnDefinition column) {
        Matcher digits = DECLARATION.matcher(column.declaration());
        if (!digits.lookingAt()) {
            return NONE;
        }
        int scale = Integer.parseInt(digits.group(2));
        return new DeclaredDigits(
                Math.pow(10, Integer.parseInt(digits.group(1)) - scale) - Math.pow(10, -scale),
                Math.pow(10, scale),
                column.type() == ColumnType.FLOAT);
    }

    /** A FLOAT(10,2) holds its largest value as 1E8, and the optimizer takes it that no row can. */
    boolean isPastRange(Value value) {
        return value instanceof Value.Real real && Math.abs(real.value()) > range;
    }

    /** Servers differ in the last bits of what they round, and those do not count. */
    boolean wouldRound(double number) {
        if (stepsPerUnit == 0) {
            return false;
        }
        double noise = 4 * Math.ulp(Math.abs(number) + 1) + (single ? Math.ulp((float) number) : 0);
        return Math.abs(Math.rint(number * stepsPerUnit) / stepsPerUnit - number) > noise;
    }
}
