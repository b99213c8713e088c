package io.drainer.mysql.binlog.event;

import static java.io.InputStream.nullInputStream;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.drainer.checkpoint.BinlogOffset;
import io.drainer.checkpoint.DomainGtids;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.Row;
import io.drainer.model.RowChange;
import io.drainer.model.TransactionId;
import io.drainer.model.Value;
import io.drainer.model.error.OutageException;
import io.drainer.mysql.server.catalog.TableFacts;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Binlogs of MySQL 5.7 and MariaDB that the servers of the other tests do not write. */
final class OlderAssemblerTest extends MadeUpBinlog {
    private static final String MARIADB = "11.8.3-MariaDB-log";
    private static final int ANNOTATE_ROWS = 160;
    private static final int MARIADB_GTID = 162;
    private static final int GTID_LIST = 163;
    private static final int START_ENCRYPTION = 164;
    private static final int FLAGS_AT = 12;
    private static final byte TRANSACTIONAL = 4;
    private static final BinlogOffset FIRST = new BinlogOffset("binlog.000007", 4);

    private final List<BinlogOffset> measured = new ArrayList<>();
    private OptionalLong measuredLength = OptionalLong.empty();
    private @Nullable String engine = "InnoDB";

    @Test
    void endOffsetsOfZeroAreMadeUpFor() {
        start(FIRST, 4);
        send(description(MARIADB));
        long begin = offset;
        send(gtid(1, 0));
        Stream.of(table('w', TINYINT), insert(1)).forEach(event -> {
            offset += event.length;
            assembler.accept(cursor.next(event, nullInputStream()), this);
        });
        send(event(XID, new byte[8]));

        assertThat(entries).hasSize(3).startsWith(begin(begin));
    }

    @Test
    void aDumpFromInsideAnEncryptedFileRepeatsTwoEvents() {
        start(new BinlogOffset(FIRST.file(), 500), 500);
        for (byte[] repeated : List.of(description(MARIADB), event(START_ENCRYPTION, new byte[17]))) {
            assembler.accept(cursor.next(repeated, nullInputStream()), this);
        }
        send(gtid(1, 0), event(XID, new byte[8]));

        assertThat(entries).containsExactly(begin(500), new Entry.Commit());
    }

    /** A dump from a sequence number that was never used finds its start only at the next GTID event. */
    @Test
    void aMadeUpListMayFollowTheFirstGtidEvent() {
        start(DomainGtids.parse("0-0-7"), 4);
        byte[] list = event(GTID_LIST, new byte[4]);
        list[Event.FLAGS_AT] = 0x20;

        send(description(MARIADB), gtid(8, 0), list, table('w', TINYINT), insert(1), event(XID, new byte[8]));

        assertThat(entries).hasSize(3).endsWith(new Entry.Commit());
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 5})
    void byOffsetWhatACrashCutShortLeavesNoTrace(int largeEvents) {
        start(FIRST, 4);
        send(description(MARIADB), gtid(8, 0), table('w', TINYINT), insert(1));
        Stream.generate(OlderAssemblerTest::largeAnnotation).limit(largeEvents).forEach(this::send);

        restartAfterCrash(7);

        assertThat(entries).containsExactly(new Entry.Advance(new BinlogOffset("binlog.000008", offset)));
        assertThat(measured).hasSize(largeEvents == 0 ? 0 : 1);
    }

    @Test
    void byGtidWhatACrashCutShortEndsTheConnection() {
        start(DomainGtids.EMPTY, 4);
        send(description(MARIADB), gtid(8, 0), table('w', TINYINT), insert(1));

        assertThatThrownBy(() -> restartAfterCrash(7))
                .isInstanceOf(OutageException.class)
                .hasMessageContaining("0-0-8");
        assertThat(entries).noneMatch(Entry::endsUnit);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aCutTransactionThatTheNextFileCountsAsCommittedStops(boolean byGtid) {
        start(byGtid ? DomainGtids.EMPTY : FIRST, 4);
        send(description(MARIADB), gtid(8, 0), table('w', TINYINT), insert(1));

        assertUndecodable(() -> restartAfterCrash(8), "although the upstream committed it");
        assertThat(entries).noneMatch(Entry::endsUnit);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aCutWriteToATableThatCannotRollBackStops(boolean byGtid) {
        start(byGtid ? DomainGtids.EMPTY : FIRST, 4);
        byte[] gtid = gtid(8, 0);
        gtid[Event.HEADER_LENGTH + FLAGS_AT] = 0;
        send(description(MARIADB), gtid, table('w', TINYINT), insert(1));

        assertUndecodable(() -> restartAfterCrash(7), "cannot roll back");
        assertThat(entries).noneMatch(Entry::endsUnit);
    }

    @Test
    void aReplicasRollbackOverRowsOfATableThatIsNotShownStops() {
        start(DomainGtids.EMPTY, 4);
        engine = null;
        send(description(MARIADB), gtid(1, 5), table('w', TINYINT), insert(1));

        assertThatThrownBy(() -> send(query("ROLLBACK", 0))).hasMessageContaining("d.w, whose engine");
    }

    @Test
    void aLongTransactionMustEndWhereItWasMeasuredTo() {
        start(FIRST, 4);
        send(description(MARIADB));
        long begin = offset;
        measuredLength = OptionalLong.of(6 << 20);
        send(gtid(1, 0));
        Stream.generate(OlderAssemblerTest::largeAnnotation).limit(5).forEach(this::send);

        assertUndecodable(() -> send(event(XID, new byte[8])), "does not end where");
        assertThat(measured).containsExactly(new BinlogOffset(FIRST.file(), begin));
        assertThat(entries).noneMatch(Entry::endsUnit);
    }

    @Test
    void onlyAReplicasRollbackCanCoverRowsThatStay() {
        start(DomainGtids.EMPTY, 4);
        send(description(MARIADB));
        send(gtid(1, 5), table('w', TINYINT), insert(1), query("ROLLBACK", 0));
        engine = "MyISAM";
        send(gtid(2, 0), table('w', TINYINT), insert(2), query("ROLLBACK", 0));
        send(gtid(3, 5), table('w', TINYINT), insert(3), query("SAVEPOINT a", 0), query("ROLLBACK TO a", 0));

        assertThat(entries).filteredOn(Entry.Rows.class::isInstance).hasSize(1);
        assertThatThrownBy(() -> send(query("ROLLBACK", 0)))
                .hasMessageContainingAll("UNSUPPORTED_CHANGE", "MyISAM table d.w", "drainer skip 0-5-3");
    }

    @Test
    void theTimeFormatsOfMySql55AreRead() {
        start(FIRST, 4);
        send(description("5.7.44-log"), event(ANONYMOUS_GTID, new byte[42]), query("BEGIN", 0));
        // A TIMESTAMP, a TIME and a DATETIME, in the bytes that MySQL 5.7.20 logged for such a table.
        send(event(TABLE_MAP, hex("010000000000 0000 016400 017700 03 070b0c 00 07")));
        send(event(WRITE_ROWS, hex("010000000000 0100 0200 03 07 f8 ffffff7f 590a80 7787d105f15a0000")));
        send(event(XID, new byte[8]));

        assertThat(entries)
                .filteredOn(Entry.Rows.class::isInstance)
                .flatMap(rows -> ((Entry.Rows) rows).changes())
                .containsExactly(new RowChange.Insert(new Row(
                        new Value.Temporal("2038-01-19 03:14:07"),
                        new Value.Temporal("-838:59:59"),
                        new Value.Temporal("9999-12-31 23:59:59"))));
    }

    @Test
    void mySql8NeverHasBareRowsOrMariaDbsEvents() {
        start(FIRST, 4);
        send(description("8.4.2"));
        assertUndecodable(() -> send(gtid(1, 0)), "MariaDB's events");
        assertUndecodable(() -> send(event(ANONYMOUS_GTID, new byte[42])), "cut short");
    }

    private Entry begin(long start) {
        return new Entry.Begin(new TransactionId(new BinlogOffset(FIRST.file(), offset), 0, offset - start));
    }

    /** The file ends without a rotation, and the next one lists this sequence number as the last. */
    private void restartAfterCrash(long committed) {
        byte[] rotation = rotation("binlog.000008", 4);
        rotation[Event.FLAGS_AT] = 0x20;
        send(rotation);
        offset = 4;
        send(
                description(MARIADB),
                event(GTID_LIST, buffer(20).putInt(1).putLong(12, committed).array()));
    }

    private void send(byte[] first, byte[] second, byte[]... more) {
        Stream.concat(Stream.of(first, second), Stream.of(more)).forEach(this::send);
    }

    /** Of a file without checksums, by server 0. */
    private static byte[] description(String version) {
        return event(
                FORMAT_DESCRIPTION, buffer(62).put(2, version.getBytes(UTF_8)).array());
    }

    private static byte[] gtid(long sequence, int server) {
        byte[] event = event(
                MARIADB_GTID,
                buffer(19).putLong(sequence).put(FLAGS_AT, TRANSACTIONAL).array());
        event[Event.SERVER_ID_AT] = (byte) server;
        return event;
    }

    private static byte[] largeAnnotation() {
        return event(ANNOTATE_ROWS, new byte[1_000_000]);
    }

    @Override
    public OptionalLong lengthAt(BinlogOffset start) {
        measured.add(start);
        return measuredLength;
    }

    @Override
    public Optional<TableFacts.Storage> table(TableName name) {
        return Optional.ofNullable(engine).map(known -> new TableFacts.Storage(known, "latin1_bin", "latin1_bin"));
    }
}
