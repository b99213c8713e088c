package io.drainer.relay;

import static io.drainer.relay.RelayFolder.after;
import static io.drainer.relay.RelayFolder.begin;
import static io.drainer.relay.RelayFolder.receive;
import static io.drainer.relay.RelayFolder.rows;
import static io.drainer.relay.RelayFolder.transactions;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.drainer.model.Entry;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Reading a transaction that is still being appended. */
class OpenUnitTest {
    private static final Entry COMMIT = new Entry.Commit();

    private final RelayFolder folder = new RelayFolder();
    private final RelayLog log = folder.open(0);
    private final RelayReader reader = log.read(after(0));

    @AfterEach
    void discardDisk() throws IOException {
        folder.close();
    }

    private OpenUnit enter() {
        OpenUnit unit = reader.openUnit().orElseThrow();
        reader.enter(unit);
        return unit;
    }

    @Test
    void itIsOfferedAfterTheWholeUnitsAndReadOnIntoTheNext() {
        receive(log, transactions(1, 1));
        RelayAppender appender = receive(log, List.of(begin(2), rows(1)));
        assertThat(reader.openUnit()).isEmpty();
        transactions(1, 1).forEach(entry -> assertThat(reader.next()).isEqualTo(entry));
        assertThat(reader.next()).isNull();

        OpenUnit unit = enter();
        long before = reader.bytesRead();
        assertThat(reader.next()).isEqualTo(begin(2));
        assertThat(reader.next()).isEqualTo(rows(1));
        assertThat(reader.next()).isNull();
        assertThat(unit.rows()).isEqualTo(1);
        assertThat(unit.bytes()).isEqualTo(reader.bytesRead() - before);
        assertThat(log.end()).isEqualTo(after(1));

        List.of(COMMIT, begin(3), rows(1)).forEach(appender::write);
        assertThat(unit.isWhole()).isFalse();
        appender.flush();
        log.close();

        assertThat(unit.isWhole()).isTrue();
        assertThat(reader.next()).isEqualTo(COMMIT);
        assertThat(reader.next()).isNull();
    }

    @Test
    void aCommitThatTakesThePlaceOfRewoundRowsIsNotRead() {
        // The first row is too large for the reader to have read ahead of it.
        RelayAppender appender = receive(log, List.of(begin(1), rows(1 << 19)));
        long mark = appender.mark();
        appender.write(rows(10));
        appender.flush();
        enter();
        assertThat(reader.next()).isEqualTo(begin(1));
        assertThat(reader.next()).isEqualTo(rows(1 << 19));

        appender.rewind(mark);
        appender.write(COMMIT);
        transactions(2, 4).forEach(appender::write);
        appender.flush();

        assertThatThrownBy(reader::next).hasMessageContaining("withdrawn");
    }

    @Test
    void oneThatIsLargerThanTheCapIsReceivedToItsEnd() {
        try (RelayLog small = new RelayLog(folder.path.resolveSibling("small"), RelayFolder.RULES, 1000, after(0));
                RelayReader early = small.read(after(0))) {
            RelayAppender appender = receive(small, List.of(begin(1), rows(2000)));
            OpenUnit unit = early.openUnit().orElseThrow();
            early.enter(unit);
            assertThat(early.next()).isEqualTo(begin(1));
            assertThat(early.next()).isEqualTo(rows(2000));
            assertThat(small.hasRoom()).isTrue();

            appender.write(COMMIT);

            assertThat(unit.isWhole()).isTrue();
            assertThat(early.next()).isEqualTo(COMMIT);
        }
    }
}
