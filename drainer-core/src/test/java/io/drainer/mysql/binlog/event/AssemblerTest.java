package io.drainer.mysql.binlog.event;

import static java.io.InputStream.nullInputStream;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.drainer.checkpoint.BinlogOffset;
import io.drainer.checkpoint.GtidSet;
import io.drainer.model.Entry;
import io.drainer.model.Row;
import io.drainer.model.RowChange;
import io.drainer.model.TransactionId;
import io.drainer.model.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Binlogs that a healthy server does not write, or that are too large to make it write. */
final class AssemblerTest extends MadeUpBinlog {
    private static final int GTID_EVENT_LENGTH = Event.HEADER_LENGTH + 52;

    @BeforeEach
    void startByOffset() {
        start(new BinlogOffset("binlog.000007", 4), 4);
    }

    @Test
    void offsetsGoOnPastFourGibibytes() {
        long start = (1L << 32) - 80;
        start(new BinlogOffset("binlog.000007", start), start);

        transaction(query("BEGIN", 0), event(XID, new byte[8]));

        assertThat(offset).isGreaterThan(1L << 32);
        assertThat(entries)
                .containsExactly(
                        new Entry.Begin(
                                new TransactionId(new BinlogOffset("binlog.000007", offset), 42, offset - start)),
                        new Entry.Commit());
    }

    @Test
    void aHalfWrittenTransactionIsNeverPassed() {
        send(gtid(200));
        send(query("BEGIN", 0));

        assertUndecodable(() -> send(rotation("binlog.000008", 4)), "lacks its start or its end");
        assertThat(entries).noneMatch(Entry::endsUnit);
    }

    @Test
    void aTransactionThatEndsEarlyIsNotCommitted() {
        send(gtid(200));
        send(query("BEGIN", 0));

        assertUndecodable(() -> send(event(XID, new byte[8])), "does not end where");
        assertThat(entries).noneMatch(Entry::endsUnit);
    }

    @Test
    void aStartInsideATransactionStops() {
        assertUndecodable(() -> send(query("BEGIN", 0)), "lacks its start or its end");
    }

    @Test
    void anIncidentStops() {
        assertUndecodable(() -> send(event(INCIDENT, new byte[3])), "incident");
    }

    @Test
    void anUnknownEventIsPassedOverOnlyIfTheServerAllowsIt() {
        byte[] ignorable = event(UNHEARD_OF, new byte[1]);
        ignorable[Event.FLAGS_AT] = (byte) 0x80;
        send(ignorable);

        assertThat(entries).containsExactly(new Entry.Advance(new BinlogOffset("binlog.000007", 24)));
        assertUndecodable(() -> send(event(UNHEARD_OF, new byte[1])), "unknown type 99");
    }

    @Test
    void anUnknownColumnTypeMattersOnlyInAWantedTable() {
        transaction(query("BEGIN", 0), table('u', UNHEARD_OF), insert(1), event(XID, new byte[8]));

        assertThat(entries).hasSize(2).endsWith(new Entry.Commit());
        assertUndecodable(
                () -> transaction(query("BEGIN", 0), table('w', UNHEARD_OF)),
                "in table d.w, a column has the unknown type 99");
    }

    @Test
    void rowsBehindASavepointThatIsRolledBackToAreTakenBack() {
        transaction(
                query("BEGIN", 0),
                query("SAVEPOINT `a``é`", 0),
                table('w', TINYINT),
                insert(1),
                query("SAVEPOINT `a``é`", 0),
                table('w', TINYINT),
                insert(2),
                query("ROLLBACK TO \"A`E\"", 0),
                event(XID, new byte[8]));

        assertThat(entries).hasSize(3);
        assertThat(((Entry.Rows) entries.get(1)).changes())
                .containsExactly(new RowChange.Insert(new Row(new Value.Signed(1))));
        assertUndecodable(() -> transaction(query("BEGIN", 0), query("ROLLBACK TO `a``é`", 0)), "savepoint");
    }

    @Test
    void aTransactionThatEndsInARollbackIsEmpty() {
        transaction(query("BEGIN", 0), table('w', TINYINT), insert(1), query("ROLLBACK", 0));

        assertThat(entries).hasSize(2).endsWith(new Entry.Commit());
    }

    @Test
    void aStatementThatFailedUpstreamStops() {
        assertThatThrownBy(() -> transaction(query("DROP TABLE a, b", 1051)))
                .hasMessageContainingAll("UNSUPPORTED_CHANGE", "error 1051", "binlog.000007");
    }

    @Test
    void anAnonymousTransactionStopsAStreamByGtid() {
        start(GtidSet.EMPTY, 4);

        assertThatThrownBy(() -> transaction(query("DROP TABLE a", 0)))
                .hasMessageContainingAll("has no GTID", "drainer checkpoint set binlog.000007:4");
    }

    @Test
    void aWrongChecksumStops() {
        assertUndecodable(() -> send(event(FORMAT_DESCRIPTION, hex("0400" + "01" + "00000000"))), "checksum");
    }

    @Test
    void heartbeatsOfAServerThatIsStillSkippingDoNotSayIdle() {
        start(GtidSet.EMPTY, 4);
        List<Boolean> idle = new ArrayList<>();

        for (int reached : List.of(5000, 9000, 9000)) {
            cursor.next(stamp(event(HEARTBEAT, new byte[1]), reached), nullInputStream());
            idle.add(cursor.isIdle());
        }

        assertThat(idle).containsExactly(false, false, true);
    }

    /** MySQL logs these up to 8.2, each member of a group by its own clock. */
    @Test
    void aViewChangeIsNoFingerprintButExtendsTheOneBeforeIt() {
        String group = "00000000-0000-0000-0000-000000000000:";
        start(GtidSet.EMPTY, 4);

        numbered(1, query("BEGIN", 0), event(VIEW_CHANGE, new byte[1]), query("COMMIT", 0));
        numbered(2, query("BEGIN", 0), event(XID, new byte[8]));
        numbered(3, query("BEGIN", 0), event(VIEW_CHANGE, new byte[1]), query("COMMIT", 0));

        assertThat(entries)
                .containsExactly(
                        new Entry.Advance(GtidSet.parse(group + "1")),
                        new Entry.Begin(new TransactionId(GtidSet.parse(group + "2"), 2, 0)),
                        new Entry.Commit(),
                        new Entry.Begin(new TransactionId(GtidSet.parse(group + "2-3"), 2, 0)),
                        new Entry.Commit());
    }

    /** A transaction with a GTID, whose number is also its commit time. */
    private void numbered(int number, byte[]... events) {
        byte[] start = gtid(GTID_EVENT_LENGTH
                + Stream.of(events).mapToInt(event -> event.length).sum());
        start[Event.TYPE_AT] = GTID;
        start[Event.HEADER_LENGTH + 17] = (byte) number;
        start[Event.HEADER_LENGTH + 42] = (byte) number;
        send(start);
        Stream.of(events).forEach(this::send);
    }

    private void transaction(byte[]... events) {
        send(gtid(GTID_EVENT_LENGTH
                + Stream.of(events).mapToInt(event -> event.length).sum()));
        Stream.of(events).forEach(this::send);
    }

    private static byte[] gtid(int transactionLength) {
        return event(
                ANONYMOUS_GTID,
                buffer(52)
                        .put(42, (byte) 42)
                        .put(49, (byte) 252)
                        .putShort(50, (short) transactionLength)
                        .array());
    }
}
