package io.drainer.engine.check;

import static io.drainer.spi.check.CheckName.ACCOUNT_LIMITS;
import static io.drainer.spi.check.CheckName.BINLOG;
import static io.drainer.spi.check.CheckName.BINLOG_FILTER;
import static io.drainer.spi.check.CheckName.BINLOG_FORMAT;
import static io.drainer.spi.check.CheckName.CHECKPOINT_STORE;
import static io.drainer.spi.check.CheckName.CLAIMS;
import static io.drainer.spi.check.CheckName.CONFIGURED_START;
import static io.drainer.spi.check.CheckName.DOWNSTREAM;
import static io.drainer.spi.check.CheckName.FILTER;
import static io.drainer.spi.check.CheckName.FOREIGN_KEYS;
import static io.drainer.spi.check.CheckName.IDENTITY;
import static io.drainer.spi.check.CheckName.KEYS;
import static io.drainer.spi.check.CheckName.LOOP;
import static io.drainer.spi.check.CheckName.POSITION;
import static io.drainer.spi.check.CheckName.RELAY_SPACE;
import static io.drainer.spi.check.CheckName.TABLES;
import static io.drainer.spi.check.CheckName.TRIGGERS;
import static io.drainer.spi.check.CheckName.UPSTREAM;
import static io.drainer.spi.check.CheckName.UPSTREAM_PRIVILEGES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.google.common.collect.Maps;
import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.TableName;
import io.drainer.mapping.rules.FilterSettings;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.error.OutageException;
import io.drainer.spi.check.Check;
import io.drainer.spi.check.CheckName;
import io.drainer.spi.check.Verdict;
import io.drainer.state.StartPoint;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ChecklistTest {
    private static final Check DOWN = () -> {
        throw new OutageException("the downstream is unavailable", null);
    };

    private final FakeSides sides;

    ChecklistTest(@TempDir Path folder) {
        sides = new FakeSides(folder);
    }

    private CheckReport report() {
        return sides.checklist().report(sides);
    }

    private Verdict verdict(CheckName name) {
        return report().verdicts().get(name);
    }

    private DrainerException refusal() {
        return catchThrowableOfType(
                DrainerException.class, () -> sides.checklist().require(sides.start));
    }

    private static Check failing(String message) {
        return () -> Verdict.fail(message, "mend " + message);
    }

    private void takeDatabases(String... rules) {
        sides.filter = new FilterSettings(List.of(rules), List.of(), List.of(), List.of(), List.of(), false, true);
    }

    @Test
    void aReportIsInTheOrderOfTheNamesWhoeverMadeTheChecks() {
        sides.ofDownstream.put(TRIGGERS, () -> Verdict.pass("none"));
        sides.ofDownstream.put(DOWNSTREAM, () -> Verdict.pass("connected"));
        sides.ofUpstream.put(FOREIGN_KEYS, () -> Verdict.pass("none"));

        CheckReport report = report();

        assertThat(report.verdicts().keySet())
                .containsExactly(
                        UPSTREAM,
                        DOWNSTREAM,
                        CHECKPOINT_STORE,
                        POSITION,
                        IDENTITY,
                        CONFIGURED_START,
                        CLAIMS,
                        FILTER,
                        TRIGGERS,
                        FOREIGN_KEYS,
                        RELAY_SPACE);
        assertThat(report.ok()).isTrue();
        assertThat(report.start()).isEqualTo(sides.start);
    }

    @Test
    void theGraverVerdictStandsWhereBothSidesGiveOne() {
        sides.ofUpstream.put(ACCOUNT_LIMITS, failing("too few upstream"));
        sides.ofDownstream.put(ACCOUNT_LIMITS, () -> Verdict.warn("hourly downstream", "lift it"));
        assertThat(verdict(ACCOUNT_LIMITS).message()).isEqualTo("too few upstream");

        sides.ofUpstream.put(ACCOUNT_LIMITS, () -> Verdict.pass("ample"));
        assertThat(verdict(ACCOUNT_LIMITS).message()).isEqualTo("hourly downstream");
    }

    @Test
    void aWaiverMakesAVerdictOneLevelMilder() {
        sides.ofDownstream.put(TRIGGERS, failing("a trigger"));
        sides.ofDownstream.put(KEYS, () -> Verdict.warn("no key", "add one"));
        sides.waived.addAll(Set.of(TRIGGERS, KEYS));

        assertThat(verdict(TRIGGERS)).isEqualTo(Verdict.warn("waived by ignore-checks: a trigger", "mend a trigger"));
        assertThat(verdict(KEYS)).isEqualTo(Verdict.pass("waived by ignore-checks: no key"));
        assertThat(refusal()).isNull();
    }

    @Test
    void anotherNodesClaimCannotBeWaivedOrEscapedByLetterCase() {
        sides.store.claim(
                sides.store.acquire(new NodeId("other"), 0, "elsewhere"), Set.of(new TableName("shop", "items")));
        sides.tables.add(new TableName("shop", "Items"));
        sides.waived.add(CLAIMS);

        assertThat(refusal().code()).isEqualTo(ErrorCode.TABLE_CLAIMED);
        assertThat(verdict(CLAIMS).message()).contains("shop.items is claimed by node other");
    }

    @Test
    void anOutageFailsOnlyItsOwnChecksInAReport() {
        sides.outage = new OutageException("the upstream is unavailable", null);
        sides.ofUpstream.put(BINLOG, failing("no binlog"));
        sides.ofDownstream.put(TRIGGERS, failing("a trigger"));

        Map<CheckName, Verdict> verdicts = report().verdicts();

        assertThat(Maps.filterValues(verdicts, Verdict::failed).keySet()).containsExactly(UPSTREAM, POSITION, TRIGGERS);
        assertThat(verdicts.get(UPSTREAM).code()).isEqualTo(ErrorCode.GAVE_UP);
        assertThat(verdicts).doesNotContainKeys(BINLOG, IDENTITY, CLAIMS, FILTER);
    }

    @Test
    void aRunWaitsOutAnOutageAndKeepsNoConnection() {
        sides.ofDownstream.put(TABLES, DOWN);
        sides.waived.add(TABLES);

        assertThatThrownBy(() -> sides.checklist().require(sides.start)).isInstanceOf(OutageException.class);
        assertThat(sides.openConnections).isZero();
    }

    @Test
    void withoutTheUpstreamARunStillChecksTheDownstream() {
        sides.outage = new OutageException("the upstream is unavailable", null);
        sides.ofDownstream.put(TRIGGERS, failing("a trigger"));

        assertThatThrownBy(() -> sides.checklist().requireWithoutUpstream(sides.start))
                .hasMessageContaining("the check triggers failed: a trigger");
    }

    @Test
    void aSingleFailureRefusesUnderItsOwnCode() {
        sides.ofUpstream.put(UPSTREAM_PRIVILEGES, () -> {
            throw new DrainerException(ErrorCode.ACCESS_DENIED, "no rights", "grant them");
        });

        assertThat(refusal().code()).isEqualTo(ErrorCode.ACCESS_DENIED);
        assertThat(refusal().remedy()).isEqualTo("grant them");
    }

    @Test
    void aRefusalListsEveryCauseOnce() {
        sides.ofDownstream.put(TRIGGERS, failing("a trigger"));
        sides.ofUpstream.put(BINLOG_FORMAT, failing("MIXED"));
        sides.ofUpstream.put(BINLOG_FILTER, failing("MIXED"));

        assertThat(refusal().problem().lines())
                .containsExactly(
                        "these checks failed:",
                        "  binlog-format: MIXED",
                        "    fix: mend MIXED",
                        "  triggers: a trigger",
                        "    fix: mend a trigger",
                        "That is 2 in all");
    }

    @Test
    void aRefusalOfTheStartGainsTheOtherFailuresButNoOutage() {
        DrainerException purged = new DrainerException(ErrorCode.POSITION_PURGED, "it is purged", "reload");
        sides.positionFault = purged;
        sides.ofDownstream.put(DOWNSTREAM, DOWN);
        assertThat(sides.checklist().withOthers(sides, purged)).isSameAs(purged);

        sides.ofUpstream.put(BINLOG_FORMAT, failing("MIXED"));
        DrainerException all = sides.checklist().withOthers(sides, purged);

        assertThat(all.code()).isEqualTo(ErrorCode.POSITION_PURGED);
        assertThat(all.problem())
                .containsOnlyOnce("it is purged")
                .contains("MIXED")
                .doesNotContain("unavailable");
    }

    @ParameterizedTest
    @CsvSource({
        "1-5, PASS, is unused",
        "1-3, PASS, outdated and unused",
        "1-9, WARN, ahead of",
        "7-9, WARN, unrelated to"
    })
    void theCheckpointWinsOverTheConfiguredStart(String configured, Verdict.Level level, String words) {
        sides.namedStart = Optional.of(FakeSides.position(configured));

        assertThat(verdict(CONFIGURED_START).level()).isEqualTo(level);
        assertThat(verdict(CONFIGURED_START).message()).contains(words);
    }

    @Test
    void aRuleThatNamesNothingFailsOnlyAFirstCopy() {
        takeDatabases("shop", "shpo");
        sides.copiesAtFirstStart = true;
        assertThat(verdict(FILTER).level()).isEqualTo(Verdict.Level.WARN);

        sides.start = FakeSides.startAt(StartPoint.Origin.CONFIG, "1-5");
        assertThat(refusal().problem()).contains("nothing to copy", "shpo");

        takeDatabases("shop", "~^later_");
        assertThat(verdict(FILTER).level()).isEqualTo(Verdict.Level.WARN);
    }

    @Test
    void theRelayLogNeedsAFolderAndRoom() throws IOException {
        sides.relayMaxBytes = 1L << 60;
        assertThat(verdict(RELAY_SPACE).level()).isEqualTo(Verdict.Level.WARN);
        assertThat(verdict(RELAY_SPACE).fix()).contains("max-size = ");

        Path file = Files.createFile(sides.dataDirectory.resolve("file"));
        sides.dataDirectory = file.resolve("data");
        assertThat(refusal().problem()).contains(file + " is no folder");
    }

    @Test
    void aLoopStopsTheNodeUnlessItIsWaived() {
        List<DrainerException> stops = new ArrayList<>();
        Checklist checklist = sides.checklist();
        checklist.assumeDownstreamId("remembered");
        assertThat(checklist.downstreamId()).contains("remembered");
        checklist.require(sides.start);
        assertThat(checklist.downstreamId()).contains("downstream-id");
        var unused = checklist.watch(stops::add);
        sides.onLoop.accept(Verdict.fail("a loop", "break it"));

        sides.waived.add(LOOP);
        sides.onLoop.accept(Verdict.fail("another loop", "break it"));

        assertThat(stops).extracting(DrainerException::problem).containsExactly("the check loop failed: a loop");
        assertThat(checklist.downstreamId()).isEmpty();
    }
}
