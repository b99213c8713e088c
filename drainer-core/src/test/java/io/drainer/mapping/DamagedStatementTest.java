package io.drainer.mapping;

import static io.drainer.mapping.Filters.filter;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import io.drainer.model.Entry;
import io.drainer.model.Value;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;

/** Feeds the lexer, the readers and the rewriting with what no server logs. */
class DamagedStatementTest {
    private static final List<String> SAMPLES = List.of(
            "CREATE TABLE /*!32312 IF NOT EXISTS*/ shop.`t``x` (a INT REFERENCES orders (a)) COMMENT 'it\\'s' # end",
            "CREATE TABLE `t` (\n  `a` int\n) START TRANSACTION",
            "ALTER TABLE orders CHANGE a b INT, DROP c, RENAME COLUMN d TO c, RENAME TO \"u\" /*T![x] y */",
            "ALTER TABLE t EXCHANGE PARTITION p WITH TABLE orders -- end",
            "RENAME TABLE t TO u, orders TO t, skipped TO x",
            "DROP VIEW IF EXISTS t, skipped, shop.orders",
            "ALTER DATABASE shop CHARSET = 'latin1' READ ONLY 1",
            "CREATE DEFINER=a@b SQL SECURITY DEFINER VIEW v AS WITH c AS (SELECT 1) SELECT shop.t.a FROM (orders, t x)",
            "CREATE FUNCTION shop.f(a INT) RETURNS CHAR(1) CHARSET gbk NO SQL RETURN (SELECT shop.g() FROM shop.t)",
            "ALTER EVENT e ON SCHEDULE AT (@a) RENAME TO shop.f ENABLE DO DELETE FROM shop.t",
            "CREATE DEFINER=`a`@`b` PROCEDURE `shop`.`p`() SQL SECURITY DEFINER CALL shop.q",
            "CREATE TRIGGER g BEFORE INSERT ON t FOR EACH ROW DO 1",
            "UPDATE mysql.t AS a SET b = 1");

    private static final Filter FILTER = filter().route("shop", "store")
            .route("shop.orders", "sales.o")
            .ignoreTable("shop.skipped")
            .build();

    @Property(tries = 3000)
    void truncatedOrMutated(
            @ForAll("samples") String sample,
            @ForAll @IntRange(max = 200) int length,
            @ForAll @Size(max = 3) Map<@IntRange(max = 120) Integer, Byte> damage,
            @ForAll("sessions") Map<String, String> session) {
        byte[] text = Arrays.copyOf(sample.getBytes(UTF_8), Math.min(length, sample.length()));
        damage.forEach((index, value) -> {
            if (index < text.length) {
                text[index] = value;
            }
        });
        givesAResultOrACleanError(text, session);
    }

    @Property(tries = 3000)
    void spliced(
            @ForAll("samples") String sample,
            @ForAll @IntRange(max = 100) int length,
            @ForAll("fragments") List<String> rest,
            @ForAll("sessions") Map<String, String> session) {
        String text = sample.substring(0, Math.min(length, sample.length())) + String.join(" ", rest);
        givesAResultOrACleanError(text.getBytes(UTF_8), session);
    }

    @Provide
    Arbitrary<String> samples() {
        return Arbitraries.of(SAMPLES);
    }

    @Provide
    Arbitrary<List<String>> fragments() {
        return Arbitraries.of(Splitter.onPattern("\\b| ").omitEmptyStrings().splitToList(String.join(" ", SAMPLES)))
                .list()
                .ofMaxSize(12);
    }

    @Provide
    Arbitrary<Map<String, String>> sessions() {
        return Arbitraries.of(
                Map.of(),
                Map.of("character_set_client", "255", "sql_mode", "1048580"),
                Map.of("character_set_client", "28"),
                Map.of("character_set_client", "13"),
                Map.of("character_set_client", "8"));
    }

    private static void givesAResultOrACleanError(byte[] text, Map<String, String> session) {
        try {
            assertThat(FILTER.apply(new Entry.Sql(new Value.Bytes(text), "shop", session)))
                    .hasSizeLessThanOrEqualTo(2);
        } catch (DrainerException e) {
            assertThat(e.code())
                    .isIn(ErrorCode.UNDECODABLE_EVENT, ErrorCode.UNSUPPORTED_CHANGE, ErrorCode.STATEMENT_FORMAT);
        }
    }
}
