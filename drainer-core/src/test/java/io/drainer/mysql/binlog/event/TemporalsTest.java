package io.drainer.mysql.binlog.event;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainer.model.ColumnType;
import java.time.Instant;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

/** The formats of tables that were made before MySQL 5.6.4. */
final class TemporalsTest {
    @Property(tries = 200, seed = "1")
    void aTimeIsTheSignedNumberThatItsDigitsSpell(
            @ForAll boolean negative,
            @ForAll @IntRange(max = 838) int hours,
            @ForAll @IntRange(max = 59) int minutes,
            @ForAll @IntRange(min = 1, max = 59) int seconds) {
        String time = "%s%02d:%02d:%02d".formatted(negative ? "-" : "", hours, minutes, seconds);

        assertThat(Temporals.inOldFormat(ColumnType.TIME, Long.parseLong(time.replace(":", "")) & 0xFF_FFFF))
                .isEqualTo(time);
    }

    @Property(tries = 200, seed = "1")
    void aDateTimeIsTheNumberThatItsDigitsSpell(
            @ForAll @IntRange(max = 9999) int year,
            @ForAll @IntRange(max = 12) int month,
            @ForAll @IntRange(max = 31) int day,
            @ForAll @IntRange(max = 86_399) int second) {
        String time = "%04d-%02d-%02d %02d:%02d:%02d"
                .formatted(year, month, day, second / 3600, second / 60 % 60, second % 60);

        assertThat(Temporals.inOldFormat(ColumnType.DATETIME, Long.parseLong(time.replaceAll("[-: ]", ""))))
                .isEqualTo(time);
    }

    @Property(tries = 200, seed = "1")
    void aTimestampIsItsSeconds(@ForAll @IntRange(min = 0) int seconds) {
        String utc = Instant.ofEpochSecond(seconds).toString().replace('T', ' ').replace("Z", "");

        assertThat(Temporals.inOldFormat(ColumnType.TIMESTAMP, seconds))
                .isEqualTo(seconds == 0 ? "0000-00-00 00:00:00" : utc);
    }
}
