package io.drainer.mysql.verify;

import static com.google.common.collect.ImmutableSet.toImmutableSet;

import com.google.common.collect.Lists;
import io.drainer.checkpoint.GtidSet;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import io.drainer.model.table.CaseRule;
import io.drainer.model.table.Engine;
import io.drainer.model.table.TableDefinition;
import io.drainer.mysql.adapt.Adaptation;
import io.drainer.mysql.adapt.DdlAdapter;
import io.drainer.mysql.adapt.Loss;
import io.drainer.mysql.server.Endpoint;
import io.drainer.mysql.server.Purpose;
import io.drainer.mysql.server.ServerError;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.Trait;
import io.drainer.mysql.server.catalog.Catalog;
import io.drainer.spi.verify.ComparedColumn;
import io.drainer.spi.verify.DefinitionText;
import io.drainer.spi.verify.Pairing;
import io.drainer.spi.verify.Renaming;
import io.drainer.spi.verify.RowScanner;
import io.drainer.spi.verify.Side;
import io.drainer.spi.verify.VerifySession;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;

/** A session that only reads one side, set up so that equal values read the same on both. */
public final class MySqlVerifySession extends Catalog implements VerifySession {

    /** A FEDERATED table prints the password with which it logs in. */
    private static final Pattern PASSWORD = Pattern.compile("(?i)(?<=CONNECTION='mysql://)([^:@']*):[^']*@");

    private final Session session;
    private final Side side;

    private final Map<String, String> mappedCollations;

    private MySqlVerifySession(Side side, Session session, Map<String, String> mappedCollations) {
        super(session);
        this.side = side;
        this.mappedCollations = mappedCollations;
        this.session = session;
    }

    public static VerifySession open(Side side, Endpoint endpoint) {
        return open(side, endpoint, Map.of());
    }

    /** For a downstream, with the user's {@code [syncer.collations]}. */
    public static VerifySession downstream(Endpoint endpoint, Map<String, String> mappedCollations) {
        return open(Side.DOWNSTREAM, endpoint, mappedCollations);
    }

    private static VerifySession open(Side side, Endpoint endpoint, Map<String, String> mappedCollations) {
        Session session = Session.open(side.pick("upstream", "downstream"), endpoint, Purpose.VERIFY);
        try {
            // The scan of a keyless table is silent until it ends, so no timeout can tell a dead link.
            session.watch(null);
            if (session.has(Trait.READ_ONLY_TRANSACTIONS)) {
                session.execute("SET SESSION TRANSACTION READ ONLY");
            }
            if (session.has(Trait.CLUSTER)) {
                // The rows are to be TiKV's and not those of a TiFlash replica, and TiDB itself is to evaluate the
                // fields.
                session.execute("SET tidb_isolation_read_engines = 'tikv,tidb', tidb_opt_projection_push_down = 'OFF'");
            }
        } catch (RuntimeException e) {
            session.abort();
            throw e;
        }
        return new MySqlVerifySession(side, session, mappedCollations);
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
    public String version() {
        return session.flavour().version();
    }

    @Override
    public Pairing asDownstreamOf(String upstreamVersion) {
        DdlAdapter adapter = new DdlAdapter(session, mappedCollations);
        return new Pairing(
                upstreamVersion,
                version(),
                collations().stream()
                        .map(collation -> CommonDefinition.collationName(collation.name()))
                        .collect(toImmutableSet()),
                sql -> restatement(adapter.adapt(sql)));
    }

    private static Pairing.Restated restatement(Adaptation adapted) {
        return new Pairing.Restated(
                adapted.statement(),
                adapted.losses().stream().filter(Loss::stops).map(Loss::problem).toList());
    }

    /** Keys are read in ranges only if both sides declare them alike, and a display width must not stand in the way. */
    @Override
    public Optional<TableDefinition> comparedTable(TableName name, Pairing pairing) {
        ServerPair servers = ServerPair.of(pairing);
        return table(name)
                .map(table -> servers.areMySql8() || servers.endsInTidb()
                        ? withExactMembers(table)
                        : new PortableMembers(session, name, servers).in(table))
                .map(table -> table.withColumns(Lists.transform(
                        table.columns(),
                        column -> column.withDeclaration(ShownColumn.plainType(column.declaration())))));
    }

    @Override
    public Optional<DefinitionText> definition(TableName name, Renaming names, boolean alike, Pairing pairing) {
        ServerPair servers = ServerPair.of(pairing);
        if (servers.endsInTidb()) {
            return ServerError.unless(
                    ServerError.MISSING_TABLE,
                    () -> CommonDefinition.read(session, side, name, names, pairing.collations()));
        }
        boolean isView = facts(name).isView();
        return ServerError.unless(ServerError.MISSING_TABLE, () -> {
            if (isView) {
                String query = ViewQuery.read(this, name, names, alike);
                return servers.areMySql8() || servers.areOfOneSeries()
                        ? new DefinitionText(true, false, List.of(), Set.of(query))
                        : PortableView.of(query);
            }
            return servers.areMySql8()
                    ? new TableText(session, name, names, alike).read()
                    : PortableTable.read(new ExplicitTable(session, this, name, names, servers), side, pairing);
        });
    }

    @Override
    public String withoutPasswords(String text) {
        return PASSWORD.matcher(text).replaceAll("$1:***@");
    }

    @Override
    public RowScanner scanner(
            TableDefinition table, List<ComparedColumn> columns, List<ComparedColumn> key, Pairing pairing) {
        return new MySqlRowScanner(session, side, ServerPair.of(pairing), table, columns, key);
    }

    @Override
    public void beginSnapshot() {
        session.execute("START TRANSACTION WITH CONSISTENT SNAPSHOT");
    }

    @Override
    public void endSnapshot() {
        session.execute("ROLLBACK");
    }

    /**
     * What is written through a MERGE table is logged under its name, and not under its member's. Listing its members
     * takes opening it, so every MERGE table counts for every MyISAM table.
     */
    @Override
    public Set<TableName> tablesThatWriteInto(List<TableName> tables) {
        if (tables.stream()
                .flatMap(name -> table(name).stream())
                .noneMatch(table -> table.engine().equals("MyISAM"))) {
            return Set.of();
        }
        return listTables(false).stream()
                .filter(table -> table.storage() == Engine.MERGE)
                .map(table -> caseRule().fold(table.name()))
                .collect(toImmutableSet());
    }

    @Override
    public void awaitLoggedCommits(Position like, BooleanSupplier tryAgain) {
        if (!(like instanceof GtidSet)) {
            PendingCommits.await(() -> PendingCommits.read(session), tryAgain);
        }
    }

    @Override
    public void close() {
        session.close();
    }
}
