package io.drainer.mysql.sink.schema;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Ascii;
import io.drainer.mapping.Filter;
import io.drainer.mapping.rules.FilterSettings;
import io.drainer.model.Entry;
import io.drainer.model.EntryOutput;
import io.drainer.model.error.OutageException;
import io.drainer.model.statement.Note;
import io.drainer.mysql.ddl.MySqlDialect;
import io.drainer.mysql.server.SqlText;
import io.drainer.spi.SchemaChange;
import java.nio.charset.Charset;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LoggedSettingsIT extends PlannerFixture {
    @Test
    void theConnectionCarriesEveryByte() throws SQLException {
        byte[] all = new byte[256];
        IntStream.range(0, all.length).forEach(value -> all[value] = (byte) value);
        SqlText query = SqlText.of("SELECT HEX(_binary").appendQuoted(all).append("), '😀表'");
        assertThat(node.connection().list(query, row -> row.getString(1) + row.getString(2)))
                .containsExactly(HexFormat.of().withUpperCase().formatHex(all) + "😀表");
    }

    @Test
    void sendsTheOriginalBytesUnderTheirCharacterSet() {
        String text = "CREATE TABLE `表` (s VARCHAR(9) DEFAULT '中昞') COMMENT '{call x} ?'";
        node.apply(node.sql(
                text.getBytes(Charset.forName("GBK")),
                Map.of("character_set_client", "28", "collation_connection", "28")));
        execute("INSERT INTO `表` VALUES ()");
        assertThat(column("SELECT s FROM $db.`表`")).containsExactly("中昞");
        assertThat(node.plan("ALTER TABLE `表` FORCE").evidence())
                .isNotEqualTo(node.plan("ALTER TABLE absent FORCE").evidence());
    }

    @Test
    void runsUnderTheLoggedSettingsAndRestoresOurs() throws SQLException {
        Map<String, String> logged = Map.of(
                "sql_mode", Integer.toString(1 << 2 | 1 << 20),
                "timestamp", "1234567890.654321",
                "time_zone", "'-03:00'",
                "lc_time_names", "4",
                "auto_increment_increment", "5",
                "character_set_client", "8",
                "a_variable_of_the_future", "1");
        node.apply("CREATE TABLE t (id INT)");
        execute("INSERT INTO t VALUES (1)");
        List<String> before = settings();
        String text = "ALTER TABLE \"t\" ADD d DATETIME(6) DEFAULT NOW(6), ADD p CHAR(3) DEFAULT 'c:\\'";
        Entry.Sql alter = node.sql(text.getBytes(UTF_8), logged);

        node.apply(alter);
        assertThat(column("SELECT CONCAT(d, ' ', p) FROM $db.t")).containsExactly("2009-02-13 20:31:30.654321 c:\\");
        assertThat(settings()).isEqualTo(before);

        assertThatThrownBy(() -> node.apply(alter))
                .hasMessageContainingAll("SERVER_REJECTED", "error 1060", "ALTER TABLE \"t\" ADD d");
        assertThat(settings()).isEqualTo(before);
    }

    @Test
    void createsTheTableOfACreateSelectWithNoKeyOfItsOwn() throws SQLException {
        node.connection().execute("SET sql_generate_invisible_primary_key = ON");
        node.apply("CREATE TABLE `t` (\n  `a` int\n) START TRANSACTION\n/*!50100 PARTITION BY HASH (`a`) */");
        assertThat(column("SHOW COLUMNS FROM $db.t")).containsExactly("a");
    }

    @Test
    void doesNotNeedTheDefaultDatabase() {
        Entry.Sql create = node.sql("CREATE TABLE $db.t (a INT)");
        node.apply(new Entry.Sql(create.text(), "not_replicated", create.session()));
        assertThat(column("SHOW TABLES FROM $db")).containsExactly("t");
    }

    @Test
    void runsWhatTheFiltersRouted() {
        FilterSettings.MigrateRule route = new FilterSettings.MigrateRule(
                new FilterSettings.TablePattern("up", "t"), new FilterSettings.TablePattern(database, "u"), List.of());
        FilterSettings.MigrateRule rest = new FilterSettings.MigrateRule(
                new FilterSettings.TablePattern("up", ""), new FilterSettings.TablePattern(database, ""), List.of());
        EntryOutput stage = new Filter(
                        new FilterSettings(
                                List.of(), List.of(), List.of(), List.of(), List.of(route, rest), false, true),
                        new MySqlDialect())
                .wrap(new EntryOutput() {
                    @Override
                    public void write(Entry entry) {
                        node.apply((Entry.Sql) entry);
                    }

                    @Override
                    public long mark() {
                        throw new UnsupportedOperationException();
                    }

                    @Override
                    public void rewind(long mark) {
                        throw new UnsupportedOperationException();
                    }
                });
        Stream.of(
                        "CREATE TABLE t (a INT, b INT)",
                        "CREATE VIEW up.v AS SELECT up.t.a + t.b AS total FROM up.t",
                        "CREATE EVENT e ON SCHEDULE EVERY 1 DAY DO DELETE FROM up.other",
                        "ALTER EVENT e RENAME TO up.f ENABLE")
                .map(node::sql)
                .forEach(sql -> stage.write(new Entry.Sql(sql.text(), "up", sql.session())));

        execute("INSERT INTO u VALUES (1, 2)");
        assertThat(column("SELECT total FROM $db.v")).containsExactly("3");
        assertThat(column(
                        "SELECT CONCAT(EVENT_NAME, STATUS) FROM information_schema.EVENTS WHERE EVENT_SCHEMA = '$db'"))
                .containsExactly("fDISABLED");
    }

    @Test
    void findsNamesThatTidbSpeltInAnotherCase() {
        node.apply("CREATE TABLE Ports (id INT)", "CREATE TABLE Gone (id INT)");
        for (String text : List.of("ALTER TABLE PORTS ADD b INT", "DROP TABLE gone", "RENAME TABLE ports TO PORTS")) {
            node.apply(new Entry.Sql(node.sql(text).text(), Ascii.toUpperCase(database), Map.of()));
        }
        assertThat(column("SHOW TABLES FROM $db")).containsExactly("PORTS");
        assertThat(column("SHOW COLUMNS FROM $db.PORTS")).containsExactly("id", "b");
    }

    @Test
    void innoDbStandsInForADisabledEngineOnlyWithoutForeignKeys() {
        node.apply(Note.IMPLIED_ENGINE.on(node.sql("CREATE TABLE p (id INT PRIMARY KEY) ENGINE=FEDERATED"), ""));
        assertThat(column("SHOW TABLES FROM $db")).containsExactly("p");

        String child = "CREATE TABLE c (p INT, FOREIGN KEY (p) REFERENCES p (id)) ENGINE=FEDERATED";
        assertThatThrownBy(() -> node.apply(node.sql(child.getBytes(UTF_8), Map.of("sql_mode", "0"))))
                .hasMessageContaining("storage engine");
    }

    @Test
    void aLostConnectionIsAnOutage() {
        SchemaChange change = node.plan("CREATE TABLE t (a INT)");
        node.close();
        assertThatThrownBy(change::run).isInstanceOf(OutageException.class);
    }

    @Test
    void aStatementBehindALockSaysSoAndHasNotRun() throws SQLException {
        node.apply("CREATE TABLE t (a INT)");
        node.connection().execute("SET lock_wait_timeout = 1");
        SchemaChange change = node.plan("ALTER TABLE t ADD b INT");
        try (Connection reader = server.connect();
                Statement statement = reader.createStatement()) {
            statement.execute("BEGIN");
            statement.execute("SELECT * FROM " + database + ".t");
            assertThatThrownBy(change::run)
                    .isInstanceOf(OutageException.class)
                    .hasMessageContainingAll("ALTER TABLE t ADD b", "waits for a lock");
        }
        assertThat(change.wasTurnedAway()).isTrue();
    }

    @Test
    void aStatementTooLongForTheDownstreamIsNoOutage() throws SQLException {
        server.execute("SET GLOBAL max_allowed_packet = 1 << 20");
        try {
            PlanningNode narrow = newNode(server.endpoint());
            assertThatThrownBy(() -> narrow.apply("CREATE TABLE t (a INT /* " + "x".repeat(1 << 20) + " */)"))
                    .hasMessageContainingAll("SERVER_REJECTED", "max_allowed_packet");
        } finally {
            server.execute("SET GLOBAL max_allowed_packet = DEFAULT");
        }
    }

    @Test
    void anOrdinaryAccountNeedsNoSettingThatCannotMatter() throws SQLException {
        server.execute("SET GLOBAL sql_generate_invisible_primary_key = ON");
        try {
            PlanningNode limited = limitedNode();
            node.apply("CREATE TABLE keyless (a INT)");
            limited.apply(
                    "CREATE TABLE a (id INT KEY)",
                    "CREATE TABLE b (id INT, CONSTRAINT c PRIMARY KEY USING BTREE (id))",
                    "CREATE TABLE m (id INT) ENGINE=MyISAM",
                    "CREATE TABLE depot (id INT PRIMARY KEY, region INT, KEY (region))",
                    "CREATE TABLE loose (id INT PRIMARY KEY, FOREIGN KEY (id) REFERENCES depot (region))",
                    "CREATE TABLE twin LIKE keyless",
                    "ALTER TABLE twin ADD b INT");
            assertThat(column("SHOW COLUMNS FROM $db.twin")).containsExactly("a", "b");

            String keyless = "CREATE TABLE u (id INT NOT NULL UNIQUE KEY, KEY (id))";
            assertThatThrownBy(() -> limited.apply(keyless)).hasMessageContaining("SESSION_VARIABLES_ADMIN");
            assertThatThrownBy(() -> limited.apply("ALTER TABLE a DROP PRIMARY KEY"))
                    .hasMessageContaining("SESSION_VARIABLES_ADMIN");
            server.execute("GRANT SESSION_VARIABLES_ADMIN ON *.* TO " + database);
            limited.apply(keyless, "ALTER TABLE a DROP PRIMARY KEY");
            assertThat(column("SHOW COLUMNS FROM $db.u")).containsExactly("id");
        } finally {
            server.execute("SET GLOBAL sql_generate_invisible_primary_key = DEFAULT");
        }
    }

    @Test
    void aDatabaseIsEncryptedAsUpstreamWithoutTheSetting() throws SQLException {
        PlanningNode limited = limitedNode();
        execute("DROP DATABASE " + database);
        limited.apply(limited.sql(
                ("CREATE DATABASE " + database).getBytes(UTF_8),
                Map.of("default_table_encryption", "1", "sql_require_primary_key", "1")));
        assertThat(column("SELECT default_encryption FROM information_schema.schemata WHERE schema_name = '$db'"))
                .containsExactly("YES");
    }

    private List<String> settings() throws SQLException {
        return node.connection()
                .list(
                        SqlText.of("SELECT CONCAT_WS(' ', @@sql_mode, @@time_zone, @@lc_time_names, YEAR(NOW()),"
                                + " @@auto_increment_increment, @@character_set_client, @@collation_connection,"
                                + " @@collation_server, @@foreign_key_checks)"),
                        row -> row.getString(1));
    }
}
