package io.drainer.tidb.schema;

import io.drainer.mysql.ddl.SqlEditor;
import io.drainer.mysql.ddl.TableClause;
import io.drainer.mysql.server.catalog.SessionZone;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Finds the time zone and the time of the session that defined or altered a table.
 *
 * <p>A job that converts rows records its zone. Any other shows it only in its effects: the statement has a TIMESTAMP
 * default in the session's zone, and the job has it in UTC.
 */
final class SessionClock {
    private static final long MOST_OFFSET_MINUTES = 14 * 60;
    private static final DateTimeFormatter SECONDS = DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss", Locale.ROOT);

    /** A fixed TIMESTAMP default. {@code fraction} is empty, or begins with its point. */
    private record Fixed(TableClause.Default written, LocalDateTime utc, String fraction) {
        Optional<ZoneOffset> offset() {
            return TableClause.time(written.text()).flatMap(local -> between(utc, local));
        }
    }

    private final List<Fixed> defaults = new ArrayList<>();

    /** The new columns that fill the existing rows with the current time, the most precise first. */
    private final List<ColumnInfo> filledWithNow;

    /** Whether a column turns into a TIMESTAMP, or out of one. */
    private boolean converts;

    SessionClock(List<TableClause> clauses, @Nullable TableInfo before, TableInfo after) {
        for (TableClause clause : clauses) {
            after.column(clause.column()).ifPresent(column -> read(clause, column, before));
        }
        filledWithNow = after.columns().stream()
                .filter(column -> before != null && before.column(column.id()).isEmpty())
                .filter(column -> column.defaultsToNow() && fill(column).isPresent())
                .sorted(Comparator.comparingInt(ColumnInfo::scale).reversed())
                .toList();
    }

    private void read(TableClause clause, ColumnInfo column, @Nullable TableInfo before) {
        String stored = column.defaultValue();
        if (column.isTimestamp() && stored != null) {
            String fraction = stored.contains(".") ? stored.substring(stored.indexOf('.')) : "";
            clause.defaultValue()
                    .flatMap(written -> TableClause.time(stored).map(utc -> new Fixed(written, utc, fraction)))
                    .ifPresent(defaults::add);
        }
        if (before != null
                && before.column(clause.formerly())
                        .filter(old -> old.isTimestamp() != column.isTimestamp())
                        .isPresent()) {
            converts = true;
        }
    }

    /** Returns the session variables, and rewrites any default that would be read otherwise under them. */
    Map<String, String> restate(@Nullable ZoneId recorded, SqlEditor editor) {
        ZoneId zone = converts && recorded != null ? recorded : offset();
        for (Fixed fixed : defaults) {
            // Two defaults may lie in different seasons, and one may be written in a form that we do not read.
            ZoneOffset wanted = zone.getRules().getOffset(fixed.utc().toInstant(ZoneOffset.UTC));
            if (!fixed.offset().equals(Optional.of(wanted))) {
                String local = SECONDS.format(fixed.utc().plusSeconds(wanted.getTotalSeconds()));
                editor.replace(fixed.written().tokens(), "'" + local + fixed.fraction() + "'");
            }
        }
        Map<String, String> session = new HashMap<>();
        for (ColumnInfo column : filledWithNow) {
            Instant now = fill(column)
                    .orElseThrow()
                    .atZone(column.isTimestamp() ? ZoneOffset.UTC : zone)
                    .toInstant();
            session.putIfAbsent(
                    "timestamp",
                    BigDecimal.valueOf(ChronoUnit.MICROS.between(Instant.EPOCH, now), 6)
                            .toPlainString());
        }
        if (!session.isEmpty() || !defaults.isEmpty() || !zone.equals(ZoneOffset.UTC)) {
            session.put("time_zone", "'" + (zone.equals(ZoneOffset.UTC) ? "+00:00" : zone) + "'");
        }
        if (converts && recorded == null) {
            // A sink that would convert rows by it refuses. A filter may yet leave the statement out.
            session.put(SessionZone.VARIABLE, "'a time zone that TiDB has not recorded'");
        }
        return session;
    }

    /** The present offset matters most, because only the session can give it. A literal can be rewritten. */
    private ZoneOffset offset() {
        return firstFill(true)
                .flatMap(utc -> firstFill(false).flatMap(local -> between(utc, local)))
                .or(() -> defaults.stream()
                        .flatMap(fixed -> fixed.offset().stream())
                        .findFirst())
                .orElse(ZoneOffset.UTC);
    }

    private Optional<LocalDateTime> firstFill(boolean timestamp) {
        return filledWithNow.stream()
                .filter(column -> column.isTimestamp() == timestamp)
                .findFirst()
                .flatMap(SessionClock::fill);
    }

    /** In UTC for a TIMESTAMP, and in the session's zone for a DATETIME. */
    private static Optional<LocalDateTime> fill(ColumnInfo column) {
        return Optional.ofNullable(column.originDefault())
                .filter(text -> text.contains(":") && TableClause.time(text).isPresent())
                .map(text -> LocalDateTime.parse(text.replace(' ', 'T')));
    }

    private static Optional<ZoneOffset> between(LocalDateTime utc, LocalDateTime local) {
        // The stored time may have been rounded up to the next second.
        long minutes = Math.round(Duration.between(utc, local).toSeconds() / 60.0);
        return Math.abs(minutes) > MOST_OFFSET_MINUTES
                ? Optional.empty()
                : Optional.of(ZoneOffset.ofTotalSeconds((int) minutes * 60));
    }
}
