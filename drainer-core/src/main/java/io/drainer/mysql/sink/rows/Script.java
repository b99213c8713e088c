package io.drainer.mysql.sink.rows;

import static com.google.common.base.Preconditions.checkState;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.drainer.model.Row;
import io.drainer.model.Value;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.mysql.server.Hosting;
import io.drainer.mysql.server.ServerError;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.SqlFailure;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.server.Trait;
import io.drainer.mysql.sink.plan.Plan;
import io.drainer.mysql.sink.plan.WriteStep;
import io.drainer.mysql.sink.rows.Packet.Exchange;
import io.drainer.spi.Lane;
import io.drainer.spi.PiecewiseWrite;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The statements of one write, in packets of several, each with the number of rows that it must match. */
public final class Script {
    static final int ANY_COUNT = -1;

    private static final int PACKET_BYTES = 1 << 20;

    /** The outages that the server reports in place of writing a row: a full table, a lock, or read_only. */
    private static final Set<ServerError> REFUSED_FOR_NOW = Set.of(
            ServerError.TABLE_FULL,
            ServerError.LOCK_WAIT_TIMEOUT,
            ServerError.DEADLOCK,
            ServerError.PREVENTED_BY_OPTION);

    /** What it means if a statement counts other rows than it should. */
    enum Failure {
        /** Rows are missing, or in the way. */
        COUNT,
        /** Rows hold other values than were logged. */
        ALTERED,
        /** A partial image fits several rows. */
        AMBIGUOUS,
        /** The server would take an update for no change. See {@link UnnoticedChanges}. */
        UNNOTICED
    }

    private final List<Packet> packets = new ArrayList<>();
    /** For changes that are sent one by one: how many packets there are up to the end of each. */
    private final List<Integer> changeEnds = new ArrayList<>();

    /** What it was written from, which tells a later batch whether it depends on this one. */
    final List<Plan<Target>> plans = new ArrayList<>();
    /** The index of the first packet that must wait for earlier batches, if any must. */
    private int firstInTurn = Integer.MAX_VALUE;

    private int steps;
    private int stepsAhead;
    /** The one that statements are being added to. */
    private Piece piece = new Piece();

    private Consumer<ScriptRun> driver = run -> {};
    private int packetsDone;
    /** Whether the packet after those may have changed a row. */
    private boolean inDoubt;

    final RowDialect dialect;
    final boolean oneByOne;
    private boolean foreignKeysOn;
    private boolean checksOn = true;
    private boolean usualSettingsOn;

    Script(RowDialect dialect, boolean oneByOne) {
        this.dialect = dialect;
        this.oneByOne = oneByOne;
    }

    /** A size that statements of several rows aim to stay under. */
    int statementBytes() {
        return Math.min(PACKET_BYTES, dialect.maxPacket() / 2) / 4;
    }

    /** Escaping can double a value, and a keyless update holds it up to four times. */
    boolean isOversized(Row row) {
        long bytes = 0;
        for (int place = 0; place < row.size(); place++) {
            Value value = row.get(place);
            bytes += value instanceof Value.Json json
                    ? json.document().bytes().length
                    : value instanceof Value.Bytes data ? data.bytes().length : 0;
        }
        return bytes > statementBytes();
    }

    /**
     * Adds a statement that changes the session only. TiDB plans the statements of a packet before it runs the first, and
     * gives a plan its cascades by the value that foreign_key_checks has then. So there this one is a packet of its own.
     */
    void add(SqlText statement) {
        Exchange alone =
                dialect.has(Trait.PLANS_IN_TURN) ? null : session -> OptionalLong.of(session.execute(statement)[0]);
        add(statement, Expectation.NONE, alone);
    }

    /** Adds work that changes the session only, by the answer to this query. */
    void add(SqlText query, Consumer<Session> work) {
        add(query, Expectation.NONE, session -> {
            work.accept(session);
            return OptionalLong.of(0);
        });
    }

    void switchForeignKeys(boolean on) {
        if (on != foreignKeysOn) {
            add(SqlText.of(on ? "SET foreign_key_checks=1" : "SET foreign_key_checks=0"));
            foreignKeysOn = on;
        }
    }

    /** Only MariaDB can switch them off. */
    void switchChecks(boolean on) {
        if (on != checksOn) {
            add(SqlText.of(on ? "SET check_constraint_checks=1" : "SET check_constraint_checks=0"));
            checksOn = on;
        }
    }

    /** Gives the session the upstream's usual settings for expressions, unless this script has done so. */
    void useUsualSettings(Target table) {
        if (!usualSettingsOn) {
            add(SqlText.of(table.settings.setUsual()));
            usualSettingsOn = true;
        }
    }

    /** Adds a statement on rows, of which {@code first} is one. */
    void add(SqlText statement, int count, Target table, Row first) {
        add(statement, count, table, first, Failure.COUNT);
    }

    void add(SqlText statement, int count, Target table, Row first, Failure failure) {
        add(statement, new Expectation(count, table, oneByOne ? first : null, failure), null);
    }

    /** Adds a statement on these rows, each of which must count so many times. */
    void add(SqlText statement, int countPerRow, Target table, List<WriteStep> steps) {
        int count = countPerRow == ANY_COUNT ? ANY_COUNT : countPerRow * steps.size();
        add(statement, count, table, steps.get(0).before());
    }

    /** Adds a write of this one row. */
    void add(ProvedWrite write, int count, Row row) {
        add(write.statements.plain(), new Expectation(count, write.table, row, Failure.COUNT), session -> {
            try {
                return write.run(session, dialect);
            } catch (RuntimeException e) {
                inDoubt = write.leftTrace();
                throw e;
            }
        });
    }

    /** Adds a query that must give this number. */
    void expect(SqlText query, int count, Target table, Row first, Failure failure) {
        Expectation expected = new Expectation(count, table, oneByOne ? first : null, failure);
        add(query, expected, session -> OptionalLong.of(count(session, query)));
    }

    static long count(Session session, SqlText query) {
        return session.list(query, row -> row.getLong(1)).get(0);
    }

    /** Notes that the statements of this group come next. */
    void begin(Plan.StepGroup<Target> group) {
        if (group.inTurn() && firstInTurn > packets.size()) {
            // What runs ahead may be rolled back and run again, so it leaves the switches as it found them.
            boolean checks = checksOn;
            switchForeignKeys(false);
            switchChecks(true);
            firstInTurn = packets.size();
            piece = new Piece();
            switchChecks(checks);
        }
        piece = piece.hasRoomFor(group) ? piece : new Piece();
        piece.add(group);
        steps += group.steps().size();
        stepsAhead += firstInTurn > packets.size() ? group.steps().size() : 0;
    }

    /** See {@link io.drainer.spi.LaneWrite#shareAhead}. */
    public double shareAhead() {
        return steps == 0 ? 1 : (double) stepsAhead / steps;
    }

    /** Notes that all statements of one more change have been added. */
    void endChange() {
        changeEnds.add(packets.size());
    }

    /** See {@link io.drainer.spi.TableConnection.Write#changesDone}. */
    public OptionalInt changesDone() {
        return inDoubt
                ? OptionalInt.empty()
                : OptionalInt.of((int)
                        changeEnds.stream().takeWhile(end -> end <= packetsDone).count());
    }

    private void add(SqlText statement, Expectation expectation, @Nullable Exchange exchange) {
        if (statement.length() >= dialect.maxPacket() - 16) {
            throw tooLarge(statement.length(), expectation.table());
        }
        Packet packet = new Packet(statement, Lists.newArrayList(expectation), exchange, piece);
        Packet last = Iterables.getLast(packets, null);
        if (last != null && last.piece().equals(piece) && last.takes(packet, packetBytes())) {
            last.append(packet);
        } else {
            packets.add(packet);
        }
    }

    /** The size up to which statements share a packet. */
    private int packetBytes() {
        return oneByOne ? 0 : 4 * statementBytes();
    }

    DrainerException tooLarge(long bytes, @Nullable Target table) {
        return new DrainerException(
                ErrorCode.UNSUPPORTED_CHANGE,
                "a row%s needs %d bytes at once, and the downstream's max_allowed_packet is %d"
                        .formatted(table == null ? "" : " of " + table.name, bytes, dialect.maxPacket()),
                Hosting.toSet("max_allowed_packet = 1073741824") + ", and start again");
    }

    /** Sends the statements inside the open transaction, and stops at the first count that is wrong. */
    public void run(Session session) {
        run(session, packets);
    }

    /** As {@link #run}, for those that depend on no earlier batch. */
    public void runAhead(Session session) {
        run(session, ahead());
    }

    /** The same for the others. */
    public void runInTurn(Session session) {
        run(session, inTurn());
    }

    private List<Packet> ahead() {
        return packets.subList(0, Math.min(firstInTurn, packets.size()));
    }

    private List<Packet> inTurn() {
        return packets.subList(ahead().size(), packets.size());
    }

    /** See {@link io.drainer.spi.LaneWrite#driveBy}. */
    public void driveBy(PiecewiseWrite.Driver driver, Function<Lane, Session> sessions) {
        this.driver = run -> driver.drive(run.withReads(sessions));
    }

    private void run(Session session, List<Packet> some) {
        ScriptRun run = new ScriptRun(some, packetBytes(), packet -> run(session, packet));
        driver.accept(run);
        run.sendUpTo(Integer.MAX_VALUE);
    }

    private void run(Session session, Packet packet) {
        long[] counts;
        try {
            counts = send(session, packet);
        } catch (RuntimeException e) {
            SqlFailure failure = SqlFailure.orThrow(e);
            inDoubt |= failure.isOutage() && !REFUSED_FOR_NOW.contains(failure.error());
            Expectation expected = packet.expectations().get(0);
            boolean namesRow = oneByOne && expected.row() != null && !failure.isOutage() && !failure.isDenied();
            throw namesRow ? expected.rejected(session.name(), failure) : e;
        }
        checkState(
                counts.length == packet.expectations().size(),
                "%s answered %s of %s statements",
                session.name(),
                counts.length,
                packet.expectations().size());
        for (int index = 0; index < counts.length; index++) {
            require(packet.expectations().get(index), counts[index]);
        }
        packetsDone++;
    }

    private long[] send(Session session, Packet packet) {
        if (packet.exchange() == null) {
            return session.execute(packet.sql());
        }
        OptionalLong count = packet.exchange().through(session);
        if (count.isEmpty()) {
            inDoubt = true;
            throw packet.expectations().get(0).altered();
        }
        return new long[] {count.getAsLong()};
    }

    private void require(Expectation expected, long count) {
        if (expected.count() == ANY_COUNT || expected.count() == count) {
            return;
        }
        inDoubt = expected.failure() == Failure.ALTERED || (expected.failure() == Failure.COUNT && count > 0);
        throw expected.unmetBy(count);
    }

    /** One line for each packet, and one before those that wait for their turn. */
    @Override
    public String toString() {
        return lines(ahead()) + (inTurn().isEmpty() ? "" : "\n-- in turn\n" + lines(inTurn()));
    }

    private static String lines(List<Packet> some) {
        return some.stream().map(packet -> packet.sql().toString()).collect(joining("\n"));
    }
}
