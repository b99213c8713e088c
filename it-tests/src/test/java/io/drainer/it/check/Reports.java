package io.drainer.it.check;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Maps;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.drainer.engine.check.CheckReport;
import io.drainer.it.fixture.MySqlServer;
import io.drainer.it.fixture.SqlScript;
import io.drainer.spi.check.CheckName;
import io.drainer.spi.check.Verdict;

/** Assertions on a report of the prechecks. */
final class Reports {
    private Reports() {}

    @CanIgnoreReturnValue
    static Verdict assertVerdict(CheckReport report, CheckName name, Verdict.Level level, String... words) {
        assertThat(report.verdicts()).containsKey(name);
        Verdict verdict = report.verdicts().get(name);
        assertThat(verdict.level()).as("%s: %s", name, verdict).isEqualTo(level);
        assertThat(verdict.fix().isEmpty()).as("%s has no fix", name).isEqualTo(level == Verdict.Level.PASS);
        for (String word : words) {
            assertThat(verdict.message() + " " + verdict.fix()).contains(word);
        }
        return verdict;
    }

    static void assertOnlyFailures(CheckReport report, CheckName... names) {
        assertThat(Maps.filterValues(report.verdicts(), Verdict::failed).keySet())
                .as(report.toString())
                .containsExactly(names);
        assertThat(report.ok()).isEqualTo(names.length == 0);
    }

    /** But for the free space, which is the machine's affair. */
    static void assertAllPass(CheckReport report) {
        assertThat(Maps.filterEntries(
                        report.verdicts(),
                        each -> each.getValue().level() != Verdict.Level.PASS
                                && each.getKey() != CheckName.RELAY_SPACE))
                .isEmpty();
    }

    /** Runs a fix as a client does that it is pasted into. */
    static void paste(MySqlServer server, Verdict verdict) {
        SqlScript.of("fix", (verdict.fix() + "\n").getBytes(UTF_8)).run(server);
    }
}
