package io.drainer.mysql.binlog.event;

import static java.io.InputStream.nullInputStream;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.drainer.checkpoint.BinlogOffset;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.EntryOutput;
import io.drainer.model.Progress;
import io.drainer.model.TransactionId;
import io.drainer.model.error.DrainerException;
import io.drainer.model.table.Engine;
import io.drainer.mysql.server.catalog.Collation;
import io.drainer.mysql.server.catalog.TableFacts;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;

/** Feeds an assembler events that a test makes up, and keeps what it writes. Only table {@code d.w} is wanted. */
abstract class MadeUpBinlog implements EntryOutput, UpstreamLookups {
    static final int QUERY = 2;
    static final int ROTATE = 4;
    static final int FORMAT_DESCRIPTION = 15;
    static final int XID = 16;
    static final int TABLE_MAP = 19;
    static final int INCIDENT = 26;
    static final int HEARTBEAT = 27;
    static final int WRITE_ROWS = 30;
    static final int GTID = 33;
    static final int ANONYMOUS_GTID = 34;
    static final int VIEW_CHANGE = 37;
    static final int TINYINT = 1;
    static final int UNHEARD_OF = 99;

    final List<Entry> entries = new ArrayList<>();
    BinlogCursor cursor;
    Assembler assembler;
    long offset;

    void start(Position position, long at) {
        cursor = new BinlogCursor(position instanceof BinlogOffset);
        assembler =
                new Assembler(Progress.at("", position), table -> table.table().equals("w"), this);
        send(rotation("binlog.000007", at));
        offset = at;
    }

    void send(byte[] event) {
        offset += event.length;
        assembler.accept(cursor.next(stamp(event, offset), nullInputStream()), this);
    }

    static void assertUndecodable(Runnable action, String words) {
        assertThatThrownBy(action::run)
                .isInstanceOf(DrainerException.class)
                .hasMessageContainingAll("UNDECODABLE_EVENT", "binlog.00000", words);
    }

    static byte[] query(String sql, int error) {
        byte[] text = sql.getBytes(UTF_8);
        return event(
                QUERY,
                buffer(14 + text.length)
                        .putShort(9, (short) error)
                        .put(14, text)
                        .array());
    }

    static byte[] rotation(String file, long start) {
        return event(
                ROTATE,
                buffer(8 + file.length())
                        .putLong(start)
                        .put(file.getBytes(UTF_8))
                        .array());
    }

    /** Table 1 is {@code d.<name>}, with one signed column. */
    static byte[] table(char name, int columnType) {
        return event(
                TABLE_MAP,
                hex("010000000000 0000 016400 01%02x00 01%02x 00 00 010100".formatted((int) name, columnType)));
    }

    static byte[] insert(int value) {
        return event(WRITE_ROWS, hex("010000000000 0100 0200 01 01 00%02x".formatted(value)));
    }

    static byte[] event(int type, byte[] body) {
        int length = Event.HEADER_LENGTH + body.length;
        return buffer(length)
                .put(Event.TYPE_AT, (byte) type)
                .putInt(Event.LENGTH_AT, length)
                .put(Event.HEADER_LENGTH, body)
                .array();
    }

    static byte[] stamp(byte[] event, long endOffset) {
        return buffer(event.length)
                .put(event)
                .putInt(Event.END_OFFSET_AT, (int) endOffset)
                .array();
    }

    static ByteBuffer buffer(int length) {
        return ByteBuffer.allocate(length).order(ByteOrder.LITTLE_ENDIAN);
    }

    static byte[] hex(String digits) {
        return HexFormat.of().parseHex(digits.replace(" ", ""));
    }

    @Override
    public void write(Entry entry) {
        entries.add(entry);
    }

    @Override
    public long mark() {
        return entries.size();
    }

    @Override
    public void rewind(long mark) {
        entries.subList((int) mark, entries.size()).clear();
    }

    @Override
    public Map<String, String> globals() {
        return Map.of();
    }

    @Override
    public Optional<String> systemZoneName() {
        return Optional.empty();
    }

    @Override
    public Optional<TableFacts.Storage> table(TableName name) {
        return Optional.empty();
    }

    @Override
    public Optional<Long> createdAt(TableName name) {
        return Optional.empty();
    }

    @Override
    public Optional<String> definition(TableName name) {
        return Optional.empty();
    }

    @Override
    public Map<String, TransactionId> findPrepared(String xid, Position at) {
        return Map.of();
    }

    @Override
    public String systemZoneAt(long seconds) {
        throw new AssertionError("no statement here has a zone");
    }

    @Override
    public Optional<Collation> collation(int id) {
        return Optional.empty();
    }

    @Override
    public boolean hasEngine(Engine engine) {
        return true;
    }

    @Override
    public OptionalLong lengthAt(BinlogOffset start) {
        throw new AssertionError("every transaction here states its length");
    }

    @Override
    public void fetchAgain(TransactionId transaction, Consumer<Event> events) {
        throw new AssertionError("nothing here is prepared");
    }

    @Override
    public void fetchTogether(Collection<TransactionId> transactions, Keeper keeper) {
        throw new AssertionError("nothing here is prepared");
    }
}
