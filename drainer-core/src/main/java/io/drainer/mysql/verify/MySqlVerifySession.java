package io.drainer.mysql.verify;

import static com.google.common.collect.ImmutableMap.toImmutableMap;

import com.google.common.collect.Maps;
import io.drainer.checkpoint.TableName;
import io.drainer.model.table.CaseRule;
import io.drainer.model.table.ListedTable;
import io.drainer.model.table.TableDefinition;
import io.drainer.mysql.server.Endpoint;
import io.drainer.mysql.server.Purpose;
import io.drainer.mysql.server.ServerError;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.SqlFailure;
import io.drainer.mysql.server.catalog.Catalog;
import io.drainer.spi.verify.ComparedColumn;
import io.drainer.spi.verify.DefinitionText;
import io.drainer.spi.verify.Redefined;
import io.drainer.spi.verify.Renaming;
import io.drainer.spi.verify.RowScanner;
import io.drainer.spi.verify.Side;
import io.drainer.spi.verify.Unsettled;
import io.drainer.spi.verify.UpstreamVerifySession;
import io.drainer.spi.verify.VerifySession;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** A read-only session on one side, set up so that equal values read the same on both. */
public sealed class MySqlVerifySession implements VerifySession permits MySqlUpstreamVerifySession {
    /** What DDL does to a query under way, even if it leaves the definition as it was. */
    private static final Set<ServerError> LOST_TO_DDL = Set.of(
            ServerError.NO_SUCH_DATABASE,
            ServerError.NO_SUCH_TABLE,
            ServerError.NO_SUCH_COLUMN,
            ServerError.TABLE_DEFINITION_CHANGED);

    /** A FEDERATED table prints the password with which it logs in. */
    private static final Pattern PASSWORD = Pattern.compile("(?<=CONNECTION='mysql://)([^:@']*):[^']*@");

    final Session session;
    final Catalog catalog;
    private final Side side;

    MySqlVerifySession(Side side, Endpoint endpoint) {
        this.side = side;
        session = Session.open(side.pick("upstream", "downstream"), endpoint, Purpose.VERIFY);
        catalog = new Catalog(session);
        try {
            // The scan of a keyless table is silent until it ends, so no timeout can tell a dead link.
            session.watch(null);
        } catch (RuntimeException e) {
            session.abort();
            throw e;
        }
    }

    public static VerifySession onDownstream(Endpoint endpoint) {
        return new MySqlVerifySession(Side.DOWNSTREAM, endpoint);
    }

    public static UpstreamVerifySession onUpstream(Endpoint endpoint) {
        return new MySqlUpstreamVerifySession(endpoint);
    }

    @Override
    public CaseRule caseRule() {
        return session.caseRule();
    }

    @Override
    public String series() {
        return session.flavour().series();
    }

    @Override
    public Map<TableName, Long> tables() {
        return side == Side.UPSTREAM
                ? catalog.listTables(true).stream().collect(toImmutableMap(ListedTable::name, ListedTable::rows))
                : Maps.toMap(catalog.tableNames(), name -> 0L);
    }

    @Override
    public Optional<DefinitionText> definition(TableName name, Renaming names, boolean alike) {
        boolean isView = catalog.facts(name).isView();
        return unlessRedefined(() -> ServerError.unless(
                ServerError.MISSING_TABLE,
                () -> isView
                        ? ViewText.read(catalog, name, names, alike)
                        : TableText.read(session, name, names, alike)));
    }

    @Override
    public String withoutPasswords(String text) {
        return PASSWORD.matcher(text).replaceAll("$1:***@");
    }

    @Override
    public TableDefinition table(TableName name) {
        return unlessRedefined(
                () -> catalog.withExactMembers(catalog.table(name).orElseThrow(Redefined::new)));
    }

    @Override
    public boolean hasRows(TableName table) {
        return unlessRedefined(() -> catalog.hasRows(table));
    }

    @Override
    public RowScanner scanner(TableName table, List<ComparedColumn> columns, List<ComparedColumn> key) {
        return new MySqlRowScanner(this, side, table, columns, key);
    }

    @Override
    public void beginSnapshot() {
        session.execute("START TRANSACTION WITH CONSISTENT SNAPSHOT");
    }

    @Override
    public void endSnapshot() {
        session.execute("ROLLBACK");
    }

    /** Streams the rows of a query on a table. */
    void stream(String sql, Session.RowConsumer consumer) {
        // An expression that outgrows a packet becomes NULL, and would be equal to any other that did.
        for (SqlFailure warning : unlessRedefined(() -> session.stream(sql, consumer))) {
            if (warning.error() == ServerError.RESULT_TRUNCATED) {
                throw new Unsettled("%s cannot read a value whole: %s".formatted(session.name(), warning.message()));
            }
        }
    }

    private static <T> T unlessRedefined(Supplier<T> work) {
        return ServerError.unless(LOST_TO_DDL, work).orElseThrow(Redefined::new);
    }

    @Override
    public void close() {
        session.close();
    }
}
