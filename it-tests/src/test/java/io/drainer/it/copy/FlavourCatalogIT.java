package io.drainer.it.copy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.drainer.checkpoint.TableName;
import io.drainer.it.fixture.MySqlServer;
import io.drainer.it.fixture.ServerKind;
import io.drainer.it.fixture.SharedServers;
import io.drainer.model.ColumnType;
import io.drainer.model.table.ColumnDefinition;
import io.drainer.model.table.ColumnForm;
import io.drainer.model.table.Engine;
import io.drainer.model.table.ForeignKey;
import io.drainer.model.table.ListedTable;
import io.drainer.model.table.TableDefinition;
import io.drainer.model.table.TableKind;
import io.drainer.model.table.UniqueKey;
import io.drainer.mysql.server.Endpoint;
import io.drainer.mysql.server.Secret;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.catalog.Catalog;
import io.drainer.mysql.server.catalog.SchemaObjects;
import io.drainer.mysql.server.catalog.Twin;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** What the catalogs of MySQL 5.7 and MariaDB tell an account that may only read, table by table. */
class FlavourCatalogIT {
    private final String database = SharedServers.uniqueName("catalog");

    private TableName name(String table) {
        return new TableName(database, table);
    }

    private Session reader(MySqlServer server, String... tables) {
        server.execute("CREATE USER " + database);
        for (String table : tables) {
            server.execute("GRANT SELECT ON %s TO %s".formatted(name(table), database));
        }
        Endpoint root = server.endpoint();
        return Session.open("upstream", new Endpoint(root.host(), root.port(), database, new Secret(""), root.tls()));
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL_5_7", "MARIADB"})
    void tellsKeysCollationsAndNamesThatDifferInLetterCase(ServerKind kind) {
        MySqlServer server = SharedServers.upstream(kind);
        String upper = database.toUpperCase(Locale.ROOT);
        server.execute(
                "CREATE DATABASE %s CHARSET ascii".formatted(upper),
                "CREATE PROCEDURE %s.p() SELECT 1".formatted(upper),
                "CREATE DATABASE %s COLLATE latin1_bin".formatted(database),
                "USE " + database,
                "CREATE TABLE broken (n INT) ENGINE = MERGE UNION = (gone)",
                "CREATE TABLE T (a INT, b INT, PRIMARY KEY (a, b))",
                """
                CREATE TABLE t (x INT, y INT, s CHAR(1) COLLATE utf8_bin, width INT AS (LENGTH(s)),
                  CONSTRAINT ` ON DELETE CASCADE` FOREIGN KEY (x, y) REFERENCES T (a, b) ON UPDATE SET NULL)""");

        try (Session session = reader(server, "t", "T")) {
            Catalog catalog = new Catalog(session);
            Map<TableName, TableDefinition> tables = catalog.tables(database, 100);
            assertThat(tables.get(name("T")).columns())
                    .extracting(ColumnDefinition::name)
                    .containsExactly("a", "b");
            assertThat(tables.get(name("t")).columns().get(2).collation()).isEqualTo("utf8mb3_bin");
            assertThat(catalog.expressions(tables.get(name("t"))).generated()).containsOnlyKeys("width");
            assertThat(catalog.collation("utf8_bin")).isPresent().isEqualTo(catalog.collation("utf8mb3_bin"));
            assertThat(catalog.charsets()).containsEntry(255, "utf8mb4").containsEntry(83, "utf8");
            assertThat(catalog.foreignKeys())
                    .containsExactly(new ForeignKey(
                            name("t"),
                            " ON DELETE CASCADE",
                            name("T"),
                            Map.of("x", "a", "y", "b"),
                            ForeignKey.Action.NONE,
                            ForeignKey.Action.SET_NULL));
        }
        try (Session root = Session.open("upstream", server.endpoint())) {
            assertThat(new Catalog(root)
                            .facts(name("t"))
                            .storage()
                            .orElseThrow()
                            .databaseCollation())
                    .isEqualTo("latin1_bin");
            assertThat(new Catalog(root).listTables(true))
                    .filteredOn(table -> table.name().equals(name("broken")))
                    .extracting(ListedTable::storage)
                    .containsExactly(Engine.MERGE);
            server.execute("DROP TABLE " + name("broken"));
            assertThat(new SchemaObjects(root).programs(List.of(database))).isEmpty();
        }
    }

    @ParameterizedTest
    @CsvSource({
        "SET GLOBAL read_only = ON, SET GLOBAL read_only = OFF",
        "CHANGE MASTER TO MASTER_HOST = '127.0.0.1', RESET SLAVE ALL"
    })
    void aTwinNeverGetsAGtidOnAReplica(String becomeReplica, String undo) {
        MySqlServer server = SharedServers.upstream(ServerKind.MYSQL_5_7);
        server.execute("CREATE DATABASE " + database);
        reader(server).close();
        server.execute(
                "GRANT CREATE TEMPORARY TABLES ON %1$s.* TO %1$s".formatted(database),
                "GRANT REPLICATION CLIENT ON *.* TO " + database);
        Endpoint root = server.endpoint();
        Endpoint plain = new Endpoint(root.host(), root.port(), database, new Secret(""), root.tls());
        String executed = server.gtidExecuted();
        server.execute(becomeReplica);
        try (Session withoutSuper = Session.open("upstream", plain);
                Session withSuper = Session.open("upstream", root)) {
            assertThatThrownBy(() -> Twin.ask(withoutSuper, database, "(n INT)", TableName::schema))
                    .hasMessageContaining("is a replica");
            assertThat(Twin.ask(withSuper, database, "(n INT)", TableName::schema))
                    .isEqualTo(database);
        } finally {
            server.execute(undo);
        }
        assertThat(server.gtidExecuted()).isEqualTo(executed);
    }

    @Test
    void tellsWhatOnlyMariaDbHas() {
        MySqlServer server = SharedServers.upstream(ServerKind.MARIADB);
        server.execute(
                "CREATE DATABASE " + database,
                "USE " + database,
                "CREATE SEQUENCE s",
                "CREATE TABLE heap (n INT NOT NULL, UNIQUE (n)) ENGINE = MEMORY",
                """
                CREATE TABLE t (u UUID, i INET4, `j``` JSON, other LONGTEXT CHECK (JSON_VALID(`j```)), packed TEXT COMPRESSED,
                  page TEXT NOT NULL, UNIQUE (page))""");

        try (Session session = reader(server, "s", "heap", "t")) {
            Catalog catalog = new Catalog(session);
            TableDefinition table = catalog.table(name("t")).orElseThrow();
            assertThat(table.columns())
                    .extracting(ColumnDefinition::type, ColumnDefinition::form, ColumnDefinition::compressed)
                    .containsExactly(
                            tuple(ColumnType.CHAR, ColumnForm.UUID, false),
                            tuple(ColumnType.CHAR, ColumnForm.INET4, false),
                            tuple(ColumnType.BLOB, ColumnForm.JSON_TEXT, false),
                            tuple(ColumnType.BLOB, ColumnForm.PLAIN, false),
                            tuple(ColumnType.BLOB, ColumnForm.PLAIN, true),
                            tuple(ColumnType.BLOB, ColumnForm.PLAIN, false));
            assertThat(table.uniqueKeys()).singleElement().matches(UniqueKey::hashed);
            assertThat(table.hiddenColumns()).isOne();
            assertThat(table.identity()).isEmpty();
            assertThat(catalog.table(name("heap")).orElseThrow().identity()).isPresent();
            assertThat(catalog.table(name("s")).orElseThrow().kind()).isEqualTo(TableKind.SEQUENCE);
            assertThat(catalog.hasRows(name("s"))).isFalse();
            server.execute("DO NEXTVAL(%s)".formatted(name("s")));
            assertThat(catalog.hasRows(name("s"))).isTrue();
            assertThat(catalog.collation("utf8mb4_uca1400_ai_ci").orElseThrow().id())
                    .isEqualTo(2304);
        }
    }
}
