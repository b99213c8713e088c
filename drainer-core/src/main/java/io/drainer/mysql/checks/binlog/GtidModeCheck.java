package io.drainer.mysql.checks.binlog;

import com.google.common.collect.ImmutableList;
import io.drainer.checkpoint.BinlogOffset;
import io.drainer.checkpoint.GtidSet;
import io.drainer.checkpoint.Position;
import io.drainer.mysql.checks.facts.CheckedServer;
import io.drainer.mysql.checks.facts.Fixes;
import io.drainer.spi.check.Check;
import io.drainer.spi.check.Verdict;
import io.drainer.state.StartPoint;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** In the permissive modes a transaction may have no GTID, so only ON can be followed by one. */
public record GtidModeCheck(
        CheckedServer upstream, @Nullable StartPoint start) implements Check {
    /** The mode moves one step at a time. */
    private static final ImmutableList<String> MODES = ImmutableList.of("OFF", "OFF_PERMISSIVE", "ON_PERMISSIVE", "ON");

    private static final String ORDER = "each step on the upstream and all of its replicas before the next";

    @Override
    public Verdict judge() {
        String mode = upstream.variable("gtid_mode");
        Position position = start == null ? null : start.receiveFrom().position();
        if (mode.equals("ON")) {
            return Verdict.pass("gtid_mode is ON"
                    + (position instanceof BinlogOffset
                            ? ", but this node follows a file and offset, which a failover makes void"
                            : ""));
        }
        if (position instanceof GtidSet) {
            return Verdict.fail(
                    "gtid_mode is %s, and this node follows a GTID set, which needs ON".formatted(mode),
                    Fixes.sql(steps(mode, "ON"), ORDER));
        }
        // Under ON the server no longer sends what it logged without GTIDs, so the last step must wait for the node.
        String lastStep = "let 'drainer run --until-caught-up' finish, and only then run SET PERSIST gtid_mode = ON";
        return Verdict.warn(
                "gtid_mode is %s, so the node follows a file and offset, and cannot move to a promoted replica"
                        .formatted(mode),
                mode.equals("ON_PERMISSIVE")
                        ? lastStep + " on the upstream"
                        : Fixes.sql(steps(mode, "ON_PERMISSIVE"), ORDER + "; then " + lastStep));
    }

    private static List<String> steps(String from, String to) {
        List<String> steps = new ArrayList<>(List.of("SET PERSIST enforce_gtid_consistency = ON"));
        MODES.subList(MODES.indexOf(from) + 1, MODES.indexOf(to) + 1)
                .forEach(step -> steps.add("SET PERSIST gtid_mode = " + step));
        return steps;
    }
}
