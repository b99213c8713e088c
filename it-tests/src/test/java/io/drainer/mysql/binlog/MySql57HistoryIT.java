package io.drainer.mysql.binlog;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainer.checkpoint.BinlogOffset;
import io.drainer.it.fixture.ServerKind;
import io.drainer.model.Progress;
import io.drainer.model.error.ErrorCode;
import io.drainer.mysql.binlog.MySqlSourceSettings.Start;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

final class MySql57HistoryIT extends PrimaryAndReplicaTest {
    MySql57HistoryIT() {
        super(ServerKind.MYSQL_5_7);
    }

    @Override
    String byGtid() {
        return "MASTER_AUTO_POSITION = 1";
    }

    @Test
    void withoutGtidsItGoesByFileAndOffset() {
        Progress byGtid = now(primary);
        setGtidModes("ON_PERMISSIVE", "OFF_PERMISSIVE", "OFF");
        try {
            long first = write(primary);
            Progress from = now(primary);
            long second = write(primary);
            Progress held = Collected.read(primary, from).progress();
            long third = write(primary);

            assertThat(from.position()).isInstanceOf(BinlogOffset.class);
            assertThat(Collected.read(primary, held).ids()).containsExactly(third);
            assertThat(Collected.read(primary, start(primary, new Start.Earliest()))
                            .ids())
                    .containsExactly(first, second, third);
            assertRefused(primary, byGtid, ErrorCode.WRONG_UPSTREAM, "gtid_mode=OFF");
        } finally {
            setGtidModes("OFF_PERMISSIVE", "ON_PERMISSIVE", "ON");
        }
    }

    private void setGtidModes(String... steps) {
        Stream.of(steps).forEach(mode -> primary.execute("SET GLOBAL gtid_mode = " + mode));
    }

    @Test
    void anEmptyTransactionMayBeCommittedOnEachServerButReplacesNoOther() {
        String[] empty = {"SET gtid_next = '3e11fa47-71ca-11e1-9e33-c80aa9429562:1'", "BEGIN", "COMMIT"};
        Progress from = now(primary);
        write(primary);
        replicate(replica, primary);
        primary.execute(empty);
        replica.execute(empty);
        Progress shared = Collected.read(primary, from).progress();
        long own = write(replica);
        assertThat(Collected.read(replica, shared).ids()).containsExactly(own);

        write(primary);
        Progress held = Collected.read(primary, shared).progress();
        replica.execute("SET gtid_next = '" + held.last().position() + "'", "BEGIN", "COMMIT");
        assertRefused(replica, held, ErrorCode.WRONG_UPSTREAM, "another history");
    }
}
