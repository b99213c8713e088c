package io.drainer.mysql.sink.rows;

import static com.google.common.base.Preconditions.checkState;
import static java.util.stream.Collectors.joining;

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
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Consumer;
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

    /** What it was written from, which tells a later batch whether it depends on this one. */
    final List<Plan<Target>> plans = new ArrayList<>();

    private final ScriptPart ahead = new ScriptPart();
    /** From the first statement that must wait for earlier batches, if any must. */
    private final ScriptPart inTurn = new ScriptPart();
    /** The one that statements are being added to. */
    private ScriptPart current = ahead;
    /** For changes that are sent one by one: how many statements there are up to the end of each. */
    private final List<Integer> changeEnds = new ArrayList<>();

    /** Null if each part is sent in as few requests as can be. */
    private final @Nullable PieceSender pieceSender;

    private int statementsDone;
    /** Whether the statement after those may have changed a row. */
    private boolean inDoubt;

    final RowDialect dialect;
    final boolean oneByOne;
    private boolean foreignKeysOn;
    private boolean checksOn = true;
    private boolean usualSettingsOn;

    Script(RowDialect dialect, boolean oneByOne, @Nullable PieceSender pieceSender) {
        this.dialect = dialect;
        this.oneByOne = oneByOne;
        this.pieceSender = pieceSender;
    }

    boolean isSentInPieces() {
        return pieceSender != null;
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
        if (group.inTurn() && current == ahead) {
            // What runs ahead may be rolled back and run again, so it leaves the switches as it found them.
            boolean checks = checksOn;
            switchForeignKeys(false);
            switchChecks(true);
            current = inTurn;
            switchChecks(checks);
        }
        current.begin(group);
    }

    /** See {@link io.drainer.spi.LaneWrite#shareAhead}. */
    public double shareAhead() {
        return inTurn.rows() == 0 ? 1 : (double) ahead.rows() / (ahead.rows() + inTurn.rows());
    }

    /** Notes that all statements of one more change have been added. */
    void endChange() {
        changeEnds.add(ahead.statements.size() + inTurn.statements.size());
    }

    /** See {@link io.drainer.spi.TableConnection.Write#changesDone}. */
    public OptionalInt changesDone() {
        return inDoubt
                ? OptionalInt.empty()
                : OptionalInt.of((int) changeEnds.stream()
                        .takeWhile(end -> end <= statementsDone)
                        .count());
    }

    private void add(SqlText statement, Expectation expectation, @Nullable Exchange exchange) {
        if (statement.length() >= dialect.maxPacket() - 16) {
            throw tooLarge(statement.length(), expectation.table());
        }
        current.statements.add(new Packet.Statement(statement, expectation, exchange));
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
        runAhead(session);
        runInTurn(session);
    }

    /** As {@link #run}, for those that depend on no earlier batch. */
    public void runAhead(Session session) {
        run(session, ahead);
    }

    /** The same for the others. */
    public void runInTurn(Session session) {
        run(session, inTurn);
    }

    private void run(Session session, ScriptPart part) {
        Consumer<List<Packet.Statement>> server =
                statements -> pack(statements).forEach(packet -> run(session, packet));
        if (pieceSender == null || part.rows() == 0) {
            server.accept(part.statements);
        } else {
            pieceSender.send(part, server);
        }
    }

    private List<Packet> pack(List<Packet.Statement> statements) {
        return Packet.pack(statements, oneByOne ? 0 : 4 * statementBytes());
    }

    private void run(Session session, Packet packet) {
        long[] counts;
        try {
            counts = send(session, packet);
        } catch (RuntimeException e) {
            SqlFailure failure = SqlFailure.orThrow(e);
            inDoubt |= failure.isOutage() && !REFUSED_FOR_NOW.contains(failure.error());
            Expectation expected = packet.first().expectation();
            boolean namesRow = oneByOne && expected.row() != null && !failure.isOutage() && !failure.isDenied();
            throw namesRow ? expected.rejected(session.name(), failure) : e;
        }
        List<Packet.Statement> sent = packet.statements();
        checkState(
                counts.length == sent.size(),
                "%s answered %s of %s statements",
                session.name(),
                counts.length,
                sent.size());
        for (int index = 0; index < counts.length; index++) {
            require(sent.get(index).expectation(), counts[index]);
        }
        statementsDone += sent.size();
    }

    private long[] send(Session session, Packet packet) {
        Exchange exchange = packet.first().exchange();
        if (exchange == null) {
            return session.execute(packet.sql());
        }
        OptionalLong count = exchange.through(session);
        if (count.isEmpty()) {
            inDoubt = true;
            throw packet.first().expectation().altered();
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
        return lines(ahead) + (inTurn.statements.isEmpty() ? "" : "\n-- in turn\n" + lines(inTurn));
    }

    private String lines(ScriptPart part) {
        return pack(part.statements).stream()
                .map(packet -> packet.sql().toString())
                .collect(joining("\n"));
    }
}
