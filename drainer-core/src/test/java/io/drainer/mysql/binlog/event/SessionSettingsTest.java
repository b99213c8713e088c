package io.drainer.mysql.binlog.event;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.drainer.checkpoint.BinlogOffset;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Entry;
import io.drainer.model.TransactionId;
import io.drainer.model.Value;
import io.drainer.model.statement.Note;
import io.drainer.model.table.Engine;
import io.drainer.mysql.codec.ByteReader;
import io.drainer.mysql.codec.MalformedBytesException;
import io.drainer.mysql.ddl.SqlMode;
import io.drainer.mysql.server.Flavour;
import io.drainer.mysql.server.catalog.Collation;
import io.drainer.mysql.server.catalog.TableFacts;
import java.util.Arrays;
import java.util.Collection;
import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Random;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class SessionSettingsTest implements UpstreamLookups {
    private static final Flavour MARIADB = Flavour.of("11.8.2-MariaDB-log");
    /** The options, the modes, the default collations, the character sets, the zone, microseconds, an XID and a phase. */
    private static final byte[] LOGGED = HexFormat.of()
            .parseHex("0000800011" + "010400000001000000" + "83012d000009" + "04000900090800" + "05062b30323a3030"
                    + "800c0000" + "810100000000000000" + "82040200000000000000" + "070400");

    @Test
    void readsAllThatMariaDbLogs() {
        Entry.Sql sql = read(LOGGED, MARIADB);

        assertThat(sql.session())
                .containsEntry("check_constraint_checks", "0")
                .containsEntry("explicit_defaults_for_timestamp", "1")
                .containsEntry("sql_if_exists", "1")
                .containsEntry("sql_mode", "'ANSI_QUOTES,EMPTY_STRING_IS_NULL'")
                .containsEntry("character_set_collations", "'utf8mb4=utf8mb4_uca1400_ai_ci'")
                .containsEntry("default_collation_for_utf8mb4", "'utf8mb4_uca1400_ai_ci'")
                .containsEntry("character_set_client", "45")
                .containsEntry("collation_connection", "'utf8mb4_uca1400_ai_ci'")
                .containsEntry("collation_server", "8")
                .containsEntry("time_zone", "'+02:00'")
                .containsEntry("timestamp", "7.000012")
                .containsEntry("lc_time_names", "4");
        assertThat(Note.NOT_ATOMIC.of(sql)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"5.7.20", "10.6.4-MariaDB"})
    void whatAServerDoesNotLogIsItsGlobal(String version) {
        assertThat(read(HexFormat.of().parseHex("0000000001"), Flavour.of(version))
                        .session())
                .containsEntry("explicit_defaults_for_timestamp", "0");
    }

    @Test
    void damagedSettingsAreReadOrRefusedAsMalformed() {
        Random random = new Random(15);
        int refused = 0;
        for (int round = 0; round < 5000; round++) {
            byte[] damaged = Arrays.copyOf(LOGGED, 1 + random.nextInt(LOGGED.length));
            damaged[random.nextInt(damaged.length)] = (byte) random.nextInt();
            try {
                assertThat(SqlMode.of(read(damaged, MARIADB))).doesNotContain("");
            } catch (MalformedBytesException expected) {
                refused++;
            }
        }
        assertThat(refused).isBetween(1, 4999);
    }

    private Entry.Sql read(byte[] logged, Flavour writer) {
        return new SessionSettings(new ByteReader(logged), 7, this, writer)
                .beside(new Value.Bytes("DROP TABLE t".getBytes(UTF_8)), "d");
    }

    @Override
    public Map<String, String> globals() {
        return Map.of("explicit_defaults_for_timestamp", "OFF");
    }

    @Override
    public Optional<Collation> collation(int id) {
        return Optional.ofNullable(Map.of(45, "utf8mb4_general_ci", 2304, "utf8mb4_uca1400_ai_ci")
                        .get(id))
                .map(name -> new Collation(id, name, "utf8mb4", false));
    }

    @Override
    public String systemZoneAt(long seconds) {
        return "+00:00";
    }

    @Override
    public Optional<String> systemZoneName() {
        return Optional.empty();
    }

    @Override
    public boolean hasEngine(Engine engine) {
        throw new AssertionError("not a matter of settings");
    }

    @Override
    public Optional<TableFacts.Storage> table(TableName name) {
        throw new AssertionError("not a matter of settings");
    }

    @Override
    public Optional<Long> createdAt(TableName name) {
        return Optional.empty();
    }

    @Override
    public Optional<String> definition(TableName name) {
        throw new AssertionError("not a matter of settings");
    }

    @Override
    public Map<String, TransactionId> findPrepared(String xid, Position at) {
        throw new AssertionError("not a matter of settings");
    }

    @Override
    public OptionalLong lengthAt(BinlogOffset start) {
        throw new AssertionError("not a matter of settings");
    }

    @Override
    public void fetchAgain(TransactionId transaction, Consumer<Event> events) {
        throw new AssertionError("not a matter of settings");
    }

    @Override
    public void fetchTogether(Collection<TransactionId> transactions, Keeper keeper) {
        throw new AssertionError("not a matter of settings");
    }
}
