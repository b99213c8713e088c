package io.drainer.mysql.checks.binlog;

import com.google.common.collect.ImmutableList;
import io.drainer.mysql.checks.Wording;
import io.drainer.mysql.checks.facts.CheckedServer;
import io.drainer.spi.Check;
import io.drainer.spi.Verdict;
import java.util.ArrayList;
import java.util.List;

/**
 * Whether rows are logged whole.
 *
 * @param needsWholeRows false for a downstream that holds the rest of each row itself
 */
public record RowImageCheck(CheckedServer upstream, boolean needsWholeRows) implements Check {
    /** The statements that make the upstream log whole rows. */
    public static final ImmutableList<String> FIX =
            ImmutableList.of("SET PERSIST binlog_row_image = FULL", "SET PERSIST binlog_row_value_options = ''");

    /** The settings under which it does not. */
    public static List<String> partialSettings(CheckedServer upstream) {
        List<String> settings = new ArrayList<>();
        if (!upstream.variable("binlog_row_image").equals("FULL")) {
            settings.add("binlog_row_image is " + upstream.variable("binlog_row_image"));
        }
        if (!upstream.variable("binlog_row_value_options").isEmpty()) {
            settings.add("binlog_row_value_options is " + upstream.variable("binlog_row_value_options"));
        }
        return settings;
    }

    @Override
    public Verdict judge() {
        String partial = String.join(" and ", partialSettings(upstream));
        if (partial.isEmpty()) {
            return Verdict.pass("rows are logged whole");
        }
        String fix = Wording.sql(FIX, "on the upstream; then reconnect its clients");
        return needsWholeRows
                ? Verdict.fail(partial + ", and this downstream needs whole rows", fix)
                : Verdict.warn(
                        partial
                                + "; partial rows are applied, but one that is in doubt after a crash cannot be replayed",
                        fix);
    }
}
