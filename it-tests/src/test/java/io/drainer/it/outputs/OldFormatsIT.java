package io.drainer.it.outputs;

import static io.drainer.it.tidb.FakeTransaction.row;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.drainer.app.WiredNode;
import io.drainer.it.fixture.Drainer;
import io.drainer.it.fixture.DrainerProcess;
import io.drainer.it.fixture.MySqlServer;
import io.drainer.it.fixture.SharedServers;
import io.drainer.it.fixture.Transfers;
import io.drainer.it.outputs.OldFormats.Transaction;
import io.drainer.it.tidb.FakeCluster;
import io.drainer.it.tidb.FakeTidbTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The jar writes TiDB Binlog's formats, from either upstream, and a reader that knows only their fields reads them. */
class OldFormatsIT {
    /** A column, a value for it, and how each format must describe and encode the two. */
    private record Case(String type, String literal, String fileType, String inFile, String kafkaType, String inKafka) {
        Case(String type, String literal, String fileType, String kafkaType, String inBoth) {
            this(type, literal, fileType, inBoth, kafkaType, inBoth);
        }
    }

    private static final String JSON = "{\"a\": [1, 2.5, \"é\\n\", null], \"d\": 1.50, \"t\": \"2024-02-29\"}";

    private static final ImmutableList<Case> CASES = ImmutableList.of(
            new Case("TINYINT", "-128", "tinyint 1", "tinyint(4,0)", "-128"),
            new Case("SMALLINT UNSIGNED", "65535", "smallint 2", "smallint(5,0)", "65535u"),
            new Case("MEDIUMINT", "NULL", "mediumint 9", "mediumint(9,0)", "null"),
            new Case("BIGINT UNSIGNED", "~0", "bigint 8", "bigint(20,0)", "18446744073709551615u"),
            new Case("FLOAT", "0.1", "float 4", "float(12,-1)", "0.10000000149011612"),
            new Case("DOUBLE", "-2.5", "double 5", "double(22,-1)", "-2.5"),
            new Case("DECIMAL(10,2)", "-0.5", "decimal 246", "decimal(10,2)", "'-0.50'"),
            new Case("BIT(10)", "513", "bit 16", "513u", "bit(10,0)", "x'0201'"),
            new Case("YEAR", "2155", "year 13", "2155", "year(4,0)", "'2155'"),
            new Case("DATE", "'0000-00-00'", "date 10", "date(10,0)", "'0000-00-00'"),
            new Case("TIME(2)", "'-838:59:58.99'", "time 11", "time(13,2)", "'-838:59:58.99'"),
            new Case("DATETIME", "'2024-03-10 02:30:00'", "datetime 12", "datetime(19,0)", "'2024-03-10 02:30:00'"),
            // Written in UTC, and read by a node in New York.
            new Case(
                    "TIMESTAMP(1)",
                    "'2024-07-01 12:00:00.5'",
                    "timestamp 7",
                    "timestamp(21,1)",
                    "'2024-07-01 08:00:00.5'"),
            new Case("ENUM('x','y')", "'y'", "enum 247", "enum(-1,0)", "2u"),
            new Case("SET('x','y','z')", "'x,z'", "set 248", "set(-1,0)", "5u"),
            new Case("CHAR(3) CHARSET latin1", "'€é'", "char 254", "char(3,0)", "'€é'"),
            new Case("VARCHAR(9)", "'🙂'", "varchar 15", "varchar(9,0)", "'🙂'"),
            new Case("VARCHAR(4) CHARSET gbk", "'中'", "varchar 15", "varchar(4,0)", "'中'"),
            new Case("TINYTEXT CHARSET utf16", "'🙂'", "tinytext 249", "tinytext(255,0)", "'🙂'"),
            new Case(
                    "LONGTEXT CHARSET utf32",
                    "_utf32 x'0000feff00000041'",
                    "longtext 251",
                    "longtext(-1,0)",
                    "'\uFEFFA'"),
            new Case("BINARY(3)", "x'ff'", "binary 254", "binary(3,0)", "x'ff0000'"),
            new Case("VARBINARY(3)", "''", "varbinary 15", "varbinary(3,0)", "x''"),
            new Case("MEDIUMBLOB", "'a'", "mediumblob 250", "mediumblob(16777215,0)", "x'61'"),
            new Case(
                    "POINT",
                    "POINT(0, 0)",
                    "geometry 255",
                    "geometry(-1,0)",
                    "x'000000000101000000" + "00".repeat(16) + "'"),
            new Case(
                    "JSON",
                    "JSON_OBJECT('a', JSON_ARRAY(1, 2.5e0, 'é\\n', NULL), 'd', 1.50, 't', DATE'2024-02-29')",
                    "json 245",
                    "'" + JSON + "'",
                    "json(-1,0)",
                    OldFormats.hex(JSON.getBytes(UTF_8))));

    private final KafkaBroker broker = SharedBroker.get();
    private final String database = SharedServers.uniqueName("old");
    private final String topic = SharedServers.uniqueName("old");

    @TempDir
    Path folder;

    @BeforeEach
    void logColumnNames() {
        SharedServers.upstream().execute("SET GLOBAL binlog_row_metadata = FULL");
    }

    @AfterEach
    void logNoColumnNames() {
        SharedServers.upstream().execute("SET GLOBAL binlog_row_metadata = MINIMAL");
    }

    @Test
    void everyTypeAndStatementFromMySql() throws IOException {
        MySqlServer upstream = SharedServers.upstream();
        try (Drainer files = Nodes.toFiles(reading(), output());
                Drainer kafka = toTopic(reading())) {
            String create = "CREATE TABLE t (id INT PRIMARY KEY, %s, KEY ((id + 1)))"
                    .formatted(String.join(", ", each((index, each) -> "c" + index + " " + each.type())));
            upstream.execute(
                    "CREATE DATABASE " + database,
                    "USE " + database,
                    "SET time_zone = '+00:00', sql_mode = ''",
                    create,
                    "BEGIN",
                    "INSERT INTO t VALUES (1, %s)".formatted(String.join(", ", Lists.transform(CASES, Case::literal))),
                    "UPDATE t SET id = 2",
                    "COMMIT",
                    "CREATE TABLE copy SELECT id FROM t",
                    "DELETE FROM copy",
                    "SET binlog_row_image = MINIMAL",
                    "UPDATE t SET c0 = 0");

            // Each stops at the partial row, with all before it written.
            for (DrainerProcess process : List.of(files.start("run"), kafka.start("run"))) {
                assertThat(process.awaitExit().expectExit(1).stderr())
                        .contains("UNSUPPORTED_CHANGE", "partial row image", "binlog_row_image=FULL");
            }

            List<Transaction> records = OldFormats.readFiles(output());
            assertChanges(records, Case::inFile);
            assertThat(OldFormats.lines(records))
                    .startsWith("CREATE DATABASE " + database + ";", "use `" + database + "`; " + create + ";");
            assertThat(records.get(2).columns().get(database + ".t"))
                    .isEqualTo(Lists.asList(
                            "id int 3",
                            each((index, each) -> "c" + index + " " + each.fileType())
                                    .toArray()));

            List<Transaction> messages = OldFormats.readMessages(broker.committedMessages(topic));
            assertChanges(messages, Case::inKafka);
            assertThat(OldFormats.lines(messages))
                    .startsWith(database + ".: CREATE DATABASE " + database, database + ".t: " + create);
            assertThat(messages.get(2).columns().get(database + ".t"))
                    .containsExactlyElementsOf(Iterables.concat(
                            List.of("id int(11,0) primary"),
                            each((index, each) -> "c" + index + " " + each.kafkaType()),
                            List.of("PRIMARY[id]")));

            assertDump(files);
        }
    }

    @Test
    void thePrechecksRefuseWhatTheFormatsCannotCarry() {
        MySqlServer upstream = SharedServers.upstream();
        upstream.execute(
                "CREATE DATABASE " + database,
                "USE " + database,
                "CREATE TABLE parent (id INT PRIMARY KEY)",
                "CREATE TABLE child (id INT, CONSTRAINT owner FOREIGN KEY (id) REFERENCES parent (id) ON DELETE CASCADE)",
                "SET GLOBAL binlog_row_metadata = MINIMAL");
        try (Drainer files = Nodes.toFiles(reading(), output())) {
            assertThat(files.run("run").expectExit(3).stderr())
                    .contains("binlog_row_metadata = FULL", "owner from " + database + ".child");
            assertThat(output()).doesNotExist();
        }
    }

    private static List<String> each(BiFunction<Long, Case, String> text) {
        return Streams.mapWithIndex(CASES.stream(), (each, index) -> text.apply(index, each))
                .toList();
    }

    private void assertChanges(List<Transaction> written, Function<Case, String> encoded) {
        String values = String.join(", ", CASES.stream().map(encoded).toList());
        assertThat(written).hasSize(6);
        assertThat(written.get(2).lines())
                .containsExactly(
                        "insert %s.t [1, %s]".formatted(database, values),
                        "update %1$s.t [1, %2$s] to [2, %2$s]".formatted(database, values));
        assertThat(written.get(3).lines().get(0))
                .contains("CREATE TABLE `copy`")
                .doesNotContain("TRANSACTION");
        assertThat(OldFormats.lines(written))
                .endsWith("insert " + database + ".copy [2]", "delete " + database + ".copy [2]");
        assertRising(written);
        assertThat(Instant.ofEpochMilli(written.get(0).commitTs() >> 18))
                .isBetween(Instant.now().minus(Duration.ofHours(1)), Instant.now());
    }

    private static void assertRising(List<Transaction> written) {
        assertThat(Lists.transform(written, Transaction::commitTs)).isSorted().doesNotHaveDuplicates();
    }

    private void assertDump(Drainer files) throws IOException {
        Path text = Files.writeString(folder.resolve("notes.txt"), "These are not the files.");
        Drainer.Result result = files.runWithoutConfig("dump", output().toString(), text.toString());

        assertThat(result.expectExit(1).stderr()).contains("notes.txt", "at byte 0", "magic number");
        List<String> lines = result.stdout().lines().toList();
        assertThat(lines).hasSize(6);
        JsonNode inserted = new ObjectMapper().readTree(lines.get(2)).at("/events/0/after");
        assertThat(inserted.toString())
                .contains("\"c3\":18446744073709551615,\"c4\":0.1,", "\"c15\":\"€é\"", "\"c20\":{\"base64\":\"/wAA\"}");
        assertThat(inserted.get("c24").asText()).isEqualTo(JSON);
    }

    @Test
    void keylessRowsStandThereOnceAfterKillsAndLostCheckpoints() throws IOException {
        MySqlServer upstream = SharedServers.upstream();
        try (Drainer files = Nodes.toFiles(reading(), output()).set("syncer.to.max-file-size", "16KiB");
                Drainer kafka = toTopic(reading())) {
            upstream.execute("CREATE DATABASE " + database);
            Transfers.createTables(upstream, database, false);
            List<Drainer> nodes = List.of(files, kafka);
            try (Transfers transfers = new Transfers(upstream, database, 9)) {
                for (DrainerProcess process :
                        nodes.stream().map(node -> node.start("run")).toList()) {
                    process.await(
                            "transfers", () -> process.stderr().contains("Receiving") && transfers.committed() > 200);
                    process.await(
                            "files",
                            () -> Files.exists(output()) && output().toFile().list().length > 4);
                    process.kill();
                }
            }
            // Both outputs go on beyond the checkpoints that come back below, as after a crash before a save.
            for (Drainer node : nodes) {
                copy(node.defaultDataDir(), node.folder().resolve("saved"));
            }
            upstream.execute("INSERT INTO " + database + ".journal VALUES (1, 1, 0)");
            catchUpInThisProcess(nodes);
            for (Drainer node : nodes) {
                MoreFiles.deleteRecursively(node.defaultDataDir(), RecursiveDeleteOption.ALLOW_INSECURE);
                Files.move(node.folder().resolve("saved"), node.defaultDataDir());
            }
            upstream.execute("INSERT INTO " + database + ".journal VALUES (2, 2, 0)");
            catchUpInThisProcess(nodes);

            // A machine that replaces a lost one has no checkpoint at all, and "latest" would leave a gap.
            MoreFiles.deleteRecursively(kafka.defaultDataDir(), RecursiveDeleteOption.ALLOW_INSECURE);
            upstream.execute("INSERT INTO " + database + ".journal VALUES (3, 3, 0)");
            catchUpInThisProcess(List.of(files, kafka.startAt("latest")));
        }

        List<String> journal = upstream.rows("SELECT * FROM " + database + ".journal").stream()
                .map(row -> "insert " + database + ".journal " + row)
                .toList();
        for (List<Transaction> written :
                List.of(OldFormats.readFiles(output()), OldFormats.readMessages(broker.committedMessages(topic)))) {
            assertThat(OldFormats.lines(written))
                    .filteredOn(line -> line.startsWith("insert " + database + ".journal"))
                    .isEqualTo(journal);
            assertRising(written);
        }
    }

    @Test
    void bothOutputsFromTidb() throws IOException {
        try (FakeCluster cluster = FakeCluster.builder().start();
                Drainer files = Nodes.toFiles(
                        cluster.drainer(folder.resolve("files"), "files", SharedServers.upstream()), output());
                Drainer kafka = Nodes.toKafka(
                        cluster.drainer(folder.resolve("kafka"), topic, SharedServers.upstream()), broker)) {
            long created = cluster.ddl().createDatabase("d");
            FakeTidbTable table = cluster.ddl()
                    .createTable("d", "t", "id int", "name varchar(9)", "note mediumtext", "primary key (id)");
            long committed = cluster.begin()
                    .insert(table, row(1, "é", null))
                    .update(table, row(1, "é", null), row(1, "é", "x"))
                    .commit();
            catchUp(List.of(files, kafka));

            List<Transaction> records = OldFormats.readFiles(output());
            List<Transaction> messages =
                    OldFormats.readMessages(broker.committedMessages(cluster.clusterId() + "_obinlog"));
            for (List<Transaction> written : List.of(records, messages)) {
                assertThat(written).hasSize(3);
                assertThat(written.get(0).commitTs()).isEqualTo(created);
                assertThat(written.get(2).commitTs()).isEqualTo(committed);
                assertThat(written.get(2).lines())
                        .containsExactly("insert d.t [1, 'é', null]", "update d.t [1, 'é', null] to [1, 'é', 'x']");
            }
            assertThat(records.get(2).columns().get("d.t"))
                    .containsExactly("id int 3", "name varchar 15", "note mediumtext 250");
            assertThat(messages.get(2).columns().get("d.t"))
                    .containsExactly(
                            "id int(11,0) primary", "name varchar(9,0)", "note mediumtext(16777215,0)", "PRIMARY[id]");
        }
    }

    private Drainer reading() {
        return Nodes.reading(folder, SharedServers.upstream()).replicate(database);
    }

    private Path output() {
        return folder.resolve("output");
    }

    private Drainer toTopic(Drainer node) {
        return Nodes.toKafka(node, broker).set("syncer.to.topic-name", topic);
    }

    private static void catchUp(List<Drainer> nodes) {
        nodes.stream()
                .map(node -> node.start("run", "--until-caught-up"))
                .toList()
                .forEach(process -> process.awaitExit().expectExit(0));
    }

    /** Side by side, because a node whose folder was put back waits for its old lease to run out. */
    private static void catchUpInThisProcess(List<Drainer> nodes) {
        nodes.stream()
                .map(node ->
                        CompletableFuture.runAsync(() -> WiredNode.catchUp(node), task -> new Thread(task).start()))
                .toList()
                .forEach(CompletableFuture::join);
    }

    private static void copy(Path from, Path to) throws IOException {
        try (Stream<Path> files = Files.walk(from)) {
            for (Path file : files.toList()) {
                Files.copy(file, to.resolve(from.relativize(file)));
            }
        }
    }
}
