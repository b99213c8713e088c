package io.drainer.mysql.adapt;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Splitter;
import com.google.common.io.Resources;
import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.TableName;
import io.drainer.it.fixture.Comparison;
import io.drainer.it.fixture.MySqlServer;
import io.drainer.it.fixture.ServerKind;
import io.drainer.it.fixture.SharedServers;
import io.drainer.model.Entry;
import io.drainer.model.statement.Ddl;
import io.drainer.model.table.CaseRule;
import io.drainer.mysql.ddl.Statements;
import io.drainer.mysql.ddl.UpstreamMeaning;
import io.drainer.mysql.server.Purpose;
import io.drainer.mysql.server.ServerError;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.SqlFailure;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.server.catalog.SchemaObject;
import io.drainer.mysql.server.catalog.SchemaObjects;
import io.drainer.mysql.sink.schema.SchemaPlanner;
import io.drainer.spi.SchemaChange;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs migrations on a real upstream, has them restated for each other kind of server, and compares the two. The tables are
 * then made once more from what the upstream prints, as a copy does it.
 *
 * <p>A file under {@code adapt} has the migrations of one kind of upstream, with a statement on each line. Rows are written
 * on both sides alike, so that they show the defaults. Both must refuse a line that starts with REFUSED. The node must
 * stop at one that starts with STOPS, and ask for a new copy at one that starts with RECOPIES.
 */
class DdlAdapterIT {
    private static final String ROW_SETTINGS = "SET NAMES utf8mb4, time_zone = '+00:00', foreign_key_checks = 0,"
            + " sql_mode = 'STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO'";
    private static final Map<String, String> SETTINGS = Map.of(
            "sql_mode", "'STRICT_TRANS_TABLES'",
            "time_zone", "'+09:00'",
            "timestamp", "1700000000",
            "explicit_defaults_for_timestamp", "1",
            "foreign_key_checks", "1");
    /** What {@link Comparison} leaves out. */
    private static final String NAMES = """
            SELECT CONCAT_WS(' ', table_name, index_name, seq_in_index, column_name, sub_part)
            FROM information_schema.statistics WHERE table_schema = DATABASE()
            UNION SELECT constraint_name FROM information_schema.referential_constraints WHERE constraint_schema = DATABASE()""";

    private final String database = SharedServers.uniqueName("adapt");

    static Stream<Arguments> migrations() throws IOException {
        List<Arguments> migrations = new ArrayList<>();
        for (ServerKind from : ServerKind.values()) {
            String file = Resources.toString(Resources.getResource("adapt/" + from.name() + ".sql"), UTF_8);
            for (String migration : Splitter.on("\n\n").split(file.strip())) {
                List<String> lines = migration.lines().toList();
                String title = lines.get(0);
                for (ServerKind to : ServerKind.values()) {
                    if (to != from && (!title.contains(", to ") || title.endsWith(", to " + to.name()))) {
                        migrations.add(Arguments.of(from, to, title, lines.subList(1, lines.size())));
                    }
                }
            }
        }
        return migrations.stream();
    }

    @ParameterizedTest(name = "{0} to {1} {2}")
    @MethodSource("migrations")
    void aMigrationKeepsItsMeaningOrStops(ServerKind from, ServerKind to, String title, List<String> lines) {
        MySqlServer upstream = SharedServers.upstream(from);
        MySqlServer downstream = SharedServers.downstream(to);
        try (Session writer = open(upstream);
                Session application = open(downstream);
                Session node = Session.open("downstream", downstream.endpoint(), Purpose.BYTES)) {
            node.execute(ROW_SETTINGS);
            Pair pair =
                    new Pair(writer, application, new SchemaPlanner(node, CaseRule.SENSITIVE, ROW_SETTINGS, Map.of()));
            lines.forEach(pair::run);
            if (!title.startsWith("-- stops")) {
                assertAlike(upstream, downstream, pair);
                pair.copyDefinitions();
                assertAlike(upstream, downstream, pair);
            }
        }
    }

    private Session open(MySqlServer server) {
        Session session = Session.open("test", server.endpoint());
        session.execute("CREATE DATABASE " + database + " CHARACTER SET utf8mb4 COLLATE utf8mb4_general_ci");
        session.execute("USE " + database);
        SETTINGS.forEach((name, value) -> session.execute("SET " + name + " = " + value));
        return session;
    }

    private void assertAlike(MySqlServer upstream, MySqlServer downstream, Pair pair) {
        assertThat(Comparison.differences(upstream, downstream, database)).isEmpty();
        assertThat(pair.application.texts(NAMES)).containsExactlyInAnyOrderElementsOf(pair.writer.texts(NAMES));
    }

    /** The two servers, and a node that has every table to itself. */
    private final class Pair implements SchemaChange.Context {
        private final NodeId node = new NodeId(database);
        private final Session writer;
        private final Session application;
        private final SchemaPlanner planner;

        Pair(Session writer, Session application, SchemaPlanner planner) {
            this.writer = writer;
            this.application = application;
            this.planner = planner;
        }

        void run(String line) {
            if (line.startsWith("REFUSED ")) {
                for (Session side : List.of(writer, application)) {
                    assertThat(side.attempt(line.substring("REFUSED ".length())).map(SqlFailure::error))
                            .as(line)
                            .contains(ServerError.CHECK_VIOLATED);
                }
            } else if (line.startsWith("STOPS ")) {
                List<String> parts = Splitter.on(" | ").splitToList(line.substring("STOPS ".length()));
                writer.execute(parts.get(1));
                SchemaChange change = plan(logged(parts.get(1)));
                String before = change.evidence();
                assertThatThrownBy(change::run).as(line).hasMessageContaining(parts.get(0));
                assertThat(change.hasRunSince(before)).isFalse();
            } else if (line.startsWith("RECOPIES ")) {
                String statement = line.substring("RECOPIES ".length());
                assertThat(plan(logged(statement)).whyUnrepeatable()).as(line).isPresent();
            } else {
                writer.execute(line);
                if (line.matches("(INSERT|DELETE|CALL) .*")) {
                    application.execute(line);
                } else {
                    applyWithRestart(logged(line));
                }
            }
        }

        /** The node dies once the statement has run, and its successor plans it again. */
        private void applyWithRestart(Entry.Sql sql) {
            SchemaChange change = plan(sql);
            if (!change.steps().isEmpty()) {
                change.steps().forEach(step -> applyWithRestart(new Entry.Sql(step, sql.database(), sql.session())));
                return;
            }
            assertThat(change.whyUnrepeatable()).as(Statements.text(sql)).isEmpty();
            String before = change.evidence();
            change.run();
            SchemaChange again = plan(sql);
            assertThat(again.evidence()).as(Statements.text(sql)).isEqualTo(change.evidence());
            if (!again.hasRunSince(before)) {
                again.run();
            }
        }

        void copyDefinitions() {
            List.of(writer, application)
                    .forEach(side -> side.execute("SET foreign_key_checks = 0, time_zone = '+00:00'"));
            for (SchemaObject object : new SchemaObjects(writer).tables(database)) {
                if (object.type() == Ddl.ObjectType.TABLE) {
                    writer.execute("TRUNCATE " + SqlText.quote(object.name()));
                    application.execute("DROP TABLE " + SqlText.quote(object.name()));
                }
                String printed =
                        writer.one("SHOW CREATE TABLE " + SqlText.quote(object.name()), row -> row.getString(2));
                if (object.type() == Ddl.ObjectType.VIEW) {
                    application.execute("DROP VIEW " + SqlText.quote(object.name()));
                }
                plan(logged(printed).withSetting("foreign_key_checks", "0").withSetting("time_zone", "'+00:00'"))
                        .run();
            }
        }

        private Entry.Sql logged(String text) {
            Entry.Sql sql = Statements.printed(text, database, "");
            for (Map.Entry<String, String> setting : SETTINGS.entrySet()) {
                sql = sql.withSetting(setting.getKey(), setting.getValue());
            }
            return UpstreamMeaning.explicit(sql.withSetting("collation_connection", "45"), writer.flavour());
        }

        private SchemaChange plan(Entry.Sql sql) {
            return planner.plan(sql, this);
        }

        @Override
        public NodeId node() {
            return node;
        }

        @Override
        public Map<TableName, NodeId> claims() {
            return Map.of();
        }

        @Override
        public boolean tryClaim(TableName name) {
            return true;
        }

        @Override
        public Map<String, String> databaseDefaults() {
            return Map.of();
        }
    }
}
