package io.drainer.mysql.server;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.drainer.checkpoint.TableName;
import io.drainer.model.error.DrainerException;
import io.drainer.model.table.CaseRule;
import java.io.IOException;
import java.net.Socket;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * A connection to a MySQL or TiDB server, which has set all that it relies on. It is for one thread,
 * although another may {@link #abort} it.
 *
 * <p>Every failure comes as an outage or a fault that names the server. A caller that expects a certain answer tells it
 * by {@link ServerError#of} or {@link ServerError#unless}.
 */
public final class Session implements AutoCloseable {

    /** Turns the current row into a value. */
    public interface RowReader<T> {
        T read(ResultSet row) throws SQLException;
    }

    public interface RowConsumer {
        void accept(ResultSet row) throws SQLException;
    }

    private interface Call<S extends Statement, T> {
        T through(S statement) throws SQLException;
    }

    private final String name;
    private final Endpoint endpoint;
    private final Purpose purpose;
    private final Connection connection;
    private final SessionVariables.ServerFacts facts;
    private volatile LinkWatchdog.@Nullable WatchedLink link;

    private Session(String name, Endpoint endpoint, Purpose purpose, Connection connection) throws SQLException {
        this.name = name;
        this.endpoint = endpoint;
        this.purpose = purpose;
        this.connection = connection;
        this.facts = SessionVariables.set(connection);
        if (!purpose.assignments.isEmpty()) {
            execute("SET " + purpose.assignments);
        }
    }

    /** A session for short queries. {@code role} is what messages call the server, such as "upstream". */
    public static Session open(String role, Endpoint endpoint) {
        return open(role, endpoint, Purpose.QUERIES);
    }

    public static Session open(String role, Endpoint endpoint, Purpose purpose) {
        String name = "the " + role + " " + endpoint.address();
        try {
            Connection connection = Connections.logIn(endpoint, purpose.driverProperties);
            try {
                return new Session(name, endpoint, purpose, connection);
            } catch (SQLException | RuntimeException e) {
                Connections.drop(connection);
                throw e;
            }
        } catch (SQLException e) {
            throw new SqlFailure(e).toException(name);
        }
    }

    /** Such as "the upstream 10.0.0.5:3306". */
    public String name() {
        return name;
    }

    public Endpoint endpoint() {
        return endpoint;
    }

    public Flavour flavour() {
        return facts.flavour();
    }

    /** The server that answered at the login. */
    public ServerIdentity server() {
        return facts.identity();
    }

    public boolean has(Trait trait) {
        return flavour().has(trait);
    }

    /** One spelling for all names that this server takes for the same table. Any thread may call it. */
    public TableName fold(TableName name) {
        return caseRule().fold(name);
    }

    public CaseRule caseRule() {
        return facts.caseRule();
    }

    /**
     * From now on, waits for as long as a statement takes, and leaves it to a {@link LinkWatchdog} to notice a dead link.
     *
     * @param lock a named lock that this session holds, if it has one
     */
    public void watch(@Nullable String lock) {
        link = new LinkWatchdog(endpoint, server()).watch(connection, id(), lock);
    }

    /** The same, by the watchdog of another session with the same server and account. */
    public void watchBeside(Session watched, String lock) {
        link = requireNonNull(watched.link).watchdog().watch(connection, id(), lock);
    }

    /** Asks for the number by which the server knows this connection. */
    public String id() {
        // ProxySQL answers the bare query itself, with the id of its own session.
        return text("SELECT CONNECTION_ID() AS id");
    }

    /** Runs a query, with a parameter for each question mark. */
    public <T> List<T> list(String sql, RowReader<T> reader, Object... parameters) {
        if (purpose.sendsBytes()) {
            return list(SqlText.bind(sql, parameters), reader);
        }
        return parameters.length == 0
                ? call(statement -> readAll(statement.executeQuery(sql), reader))
                : callPrepared(sql, parameters, statement -> readAll(statement.executeQuery(), reader));
    }

    /** Runs a query on a session that {@linkplain Purpose#BYTES sends bytes}. */
    public <T> List<T> list(SqlText sql, RowReader<T> reader) {
        return call(statement -> readAll(statement.executeQuery(bytesOf(sql)), reader));
    }

    /** Sends several statements as one request, and reads the rows of each that gives any. */
    public <T> List<List<T>> listEach(List<String> statements, RowReader<T> reader) {
        return call(statement -> {
            List<List<T>> results = new ArrayList<>();
            for (boolean hasRows = statement.execute(String.join(";", statements));
                    hasRows || statement.getUpdateCount() != -1;
                    hasRows = statement.getMoreResults()) {
                if (hasRows) {
                    results.add(readAll(statement.getResultSet(), reader));
                }
            }
            return results;
        });
    }

    /** The rows of a query that ends in a column's name, for which that column is one of the values. */
    public <T> List<T> listIn(String sql, Collection<String> values, RowReader<T> reader) {
        return values.isEmpty()
                ? List.of()
                : list(sql + " IN " + SqlText.placeholders(values.size()), reader, values.toArray());
    }

    /** Empty if the server is up and refuses the query, as for a missing table or privilege. */
    public <T> Optional<List<T>> tryList(String sql, RowReader<T> reader, Object... parameters) {
        try {
            return Optional.of(list(sql, reader, parameters));
        } catch (DrainerException refused) {
            return Optional.empty();
        }
    }

    /** The first row; empty if there is none, or the reader makes null of it. */
    public <T> Optional<T> first(String sql, RowReader<T> reader, Object... parameters) {
        List<T> rows = list(sql, reader, parameters);
        return rows.isEmpty() ? Optional.empty() : Optional.ofNullable(rows.get(0));
    }

    /** The row of a query that always has one. */
    public <T> T one(String sql, RowReader<T> reader, Object... parameters) {
        return list(sql, reader, parameters).get(0);
    }

    /** The first two columns of all rows, as a database and a name in it. */
    public List<TableName> names(String sql, Object... parameters) {
        return list(sql, row -> new TableName(row.getString(1), row.getString(2)), parameters);
    }

    /** The first column of all rows. */
    public List<String> texts(String sql, Object... parameters) {
        return list(sql, row -> row.getString(1), parameters);
    }

    /** The first column of the first row; empty for NULL or no row. */
    public Optional<String> findText(String sql, Object... parameters) {
        return first(sql, row -> row.getString(1), parameters);
    }

    /** The value of a query that always has one. */
    public String text(String sql, Object... parameters) {
        return findText(sql, parameters).orElseThrow();
    }

    /** Whether a query has any row. */
    public boolean exists(String sql, Object... parameters) {
        return !list(sql, row -> true, parameters).isEmpty();
    }

    /**
     * Hands over the rows of a query as they arrive, and returns its warnings. If the consumer throws, the session is
     * dropped, since it could only go on after reading all the remaining rows.
     */
    @CanIgnoreReturnValue
    public List<SqlFailure> stream(String sql, RowConsumer consumer) {
        return call(statement -> {
            statement.setFetchSize(Integer.MIN_VALUE); // the driver's sign to stream
            ResultSet row = statement.executeQuery(purpose.sendsBytes() ? bytesOf(SqlText.of(sql)) : sql);
            try {
                while (row.next()) {
                    consumer.accept(row);
                }
            } catch (RuntimeException | Error e) {
                abort();
                throw e;
            }
            row.close();
            List<SqlFailure> warnings = new ArrayList<>();
            for (SQLWarning warning = statement.getWarnings(); warning != null; warning = warning.getNextWarning()) {
                warnings.add(new SqlFailure(warning));
            }
            return warnings;
        });
    }

    /** Runs a statement, with a parameter for each question mark. Returns how many rows it matched. */
    @CanIgnoreReturnValue
    public long execute(String sql, Object... parameters) {
        if (purpose.sendsBytes()) {
            return execute(SqlText.bind(sql, parameters))[0];
        }
        return parameters.length == 0
                ? call(statement -> counts(statement, statement.execute(sql)))[0]
                : callPrepared(sql, parameters, statement -> counts(statement, statement.execute()))[0];
    }

    /**
     * Runs statements on a session that {@linkplain Purpose#BYTES sends bytes}. Returns how many rows each matched, or -1 for one that gave
     * a result set.
     */
    @CanIgnoreReturnValue
    public long[] execute(SqlText sql) {
        return call(statement -> counts(statement, statement.execute(bytesOf(sql))));
    }

    /** Runs a statement, and returns the error that the server refuses it with, if any. An outage is thrown. */
    @CanIgnoreReturnValue
    public Optional<SqlFailure> attempt(String sql, Object... parameters) {
        try {
            execute(sql, parameters);
            return Optional.empty();
        } catch (DrainerException refused) {
            return SqlFailure.of(refused);
        }
    }

    private String bytesOf(SqlText sql) {
        checkState(purpose.sendsBytes(), "this session would send the bytes as characters");
        return sql.asLatin1();
    }

    private static <T> List<T> readAll(ResultSet rows, RowReader<T> reader) throws SQLException {
        List<T> values = new ArrayList<>();
        while (rows.next()) {
            values.add(reader.read(rows));
        }
        return values;
    }

    private static long[] counts(Statement statement, boolean startsWithRows) throws SQLException {
        LongStream.Builder counts = LongStream.builder();
        boolean hasRows = startsWithRows;
        while (hasRows || statement.getLargeUpdateCount() != -1) {
            counts.add(statement.getLargeUpdateCount());
            hasRows = statement.getMoreResults();
        }
        return counts.build().toArray();
    }

    private <T> T call(Call<Statement, T> call) {
        return watched(() -> {
            try (Statement statement = connection.createStatement()) {
                statement.setEscapeProcessing(false);
                return call.through(statement);
            }
        });
    }

    private <T> T callPrepared(String sql, Object[] parameters, Call<PreparedStatement, T> call) {
        return watched(() -> {
            try (PreparedStatement statement = connection.prepareStatement(sql)) {
                for (int index = 0; index < parameters.length; index++) {
                    statement.setObject(index + 1, parameters[index]);
                }
                return call.through(statement);
            }
        });
    }

    private <T> T watched(LinkWatchdog.Exchange<T> exchange) {
        LinkWatchdog.WatchedLink watching = link;
        try {
            return watching == null ? exchange.run() : watching.await(exchange);
        } catch (SQLException e) {
            throw purpose.toException(new SqlFailure(e), name);
        }
    }

    /** The connection itself, for a checkpoint store. */
    public Connection jdbc() {
        return connection;
    }

    /** Whether the server answers a ping in time. From another thread, the driver lets it through between statements. */
    public boolean ping(int seconds) {
        try {
            return connection.isValid(seconds);
        } catch (SQLException e) {
            return false;
        }
    }

    /**
     * Asks a question of yes or no from another thread, between the statements of this session's own. That resets the
     * session's warnings and ROW_COUNT().
     */
    @CanIgnoreReturnValue
    public boolean interject(String sql) {
        try (Statement statement = connection.createStatement()) {
            return readAll(statement.executeQuery(sql), row -> row.getBoolean(1))
                    .get(0);
        } catch (SQLException e) {
            throw new SqlFailure(e).toException(name);
        }
    }

    public boolean isClosed() {
        try {
            return connection.isClosed();
        } catch (SQLException e) {
            return true;
        }
    }

    /**
     * The socket under this session, with its TLS. JDBC has no call for a binlog dump. Borrowing the driver's socket gives
     * a dump the same login and certificate checks as every other session, and the very server that was just examined,
     * whatever the address resolves to next.
     */
    public Socket socket() throws IOException {
        return Connections.socketOf(connection);
    }

    /** Drops the connection at once, from any thread. The server rolls back what is open. */
    public void abort() {
        Connections.drop(connection);
        stopWatching();
    }

    /** Says goodbye first, so that the server counts no aborted connection. */
    @Override
    public void close() {
        stopWatching();
        try {
            connection.close();
        } catch (SQLException e) {
            Connections.drop(connection);
        }
    }

    private void stopWatching() {
        LinkWatchdog.WatchedLink watching = link;
        if (watching != null) {
            watching.close();
        }
    }
}
