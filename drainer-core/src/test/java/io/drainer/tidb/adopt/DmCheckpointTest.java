package io.drainer.tidb.adopt;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.drainer.checkpoint.Position;
import io.drainer.model.Progress;
import io.drainer.state.ResumeState;
import io.drainer.state.ResumeState.ReplayWindow;
import io.drainer.tidb.adopt.DmCheckpoint.By;
import io.drainer.tidb.adopt.DmCheckpoint.Location;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class DmCheckpointTest {
    private static final String SERVER = "3e11fa47-71ca-11e1-9e33-c80aa9429562:";
    private static final Location NONE = new Location("", 0, "");
    private static final Location AT_FIVE = new Location("bin|000002.000007", 500, SERVER + "1-5");

    @Test
    void prefersTheGtidSetAndDropsTheRelaySuffix() {
        DmCheckpoint row = row(AT_FIVE, new Location("bin|000002.000008", 90, SERVER + "1-9"));

        assertThat(row.toState(null))
                .isEqualTo(state(SERVER + "1-5", new ReplayWindow(Position.parse(SERVER + "1-9"))));
        assertThat(row.toState(By.OFFSET))
                .isEqualTo(state("bin.000007:500", new ReplayWindow(Position.parse("bin.000008:90"))));
    }

    @Test
    void leavesNothingInDoubtAfterACleanStop() {
        assertThat(row(AT_FIVE, AT_FIVE).toState(null).replay()).isNull();
    }

    @Test
    void trustsNoExitSafePositionThatIsAbsentStaleOrOfAnotherServer() {
        for (Location exitSafe :
                List.of(NONE, new Location("bin|000002.000006", 900, ""), new Location("bin|000003.000009", 4, ""))) {
            assertThat(row(AT_FIVE, exitSafe).toState(By.OFFSET).replay()).isEqualTo(new ReplayWindow(null));
        }
    }

    @Test
    void takesTheZeroGtidForNone() {
        Location location = new Location("bin.000001", 4, "00000000-0000-0000-0000-000000000000:0");

        assertThat(row(location, location).toState(null)).isEqualTo(state("bin.000001:4", null));
    }

    @Test
    void refusesWhatIsNotEvident() {
        DmCheckpoint partial = row(new Location("bin.000001", 900, SERVER + "40-45"), NONE);

        assertThatThrownBy(() -> partial.toState(null)).hasMessageContaining("--by offset");
        assertThat(partial.toState(By.GTID).progress().position()).hasToString(SERVER + "40-45");
        assertThatThrownBy(() -> row(new Location("", 4, ""), NONE).toState(null))
                .hasMessageContaining("no binlog file");
        assertThatThrownBy(() -> row(new Location("bin.000001", 4, "0-1"), NONE).toState(null))
                .hasMessageContaining("no position of a MySQL server");
    }

    @Test
    void takesTheHighestGtidOfEachMariaDbDomainOnceItIsToldTo() {
        DmCheckpoint row = row(new Location("bin.000001", 900, "0-1-100,0-2-50,5-1-3"), NONE);

        assertThatThrownBy(() -> row.toState(null)).hasMessageContaining("--by gtid");
        assertThat(row.toState(By.GTID).progress().position()).hasToString("0-1-100,5-1-3");
    }

    private static DmCheckpoint row(Location applied, Location exitSafe) {
        return new DmCheckpoint("the row", applied, exitSafe);
    }

    private static ResumeState state(String position, @Nullable ReplayWindow window) {
        return ResumeState.at(Progress.at("", Position.parse(position))).withReplay(window);
    }
}
