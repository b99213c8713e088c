package io.drainer.mysql.checks.binlog;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Strings;
import com.google.common.primitives.Ints;
import com.google.common.primitives.Longs;
import io.drainer.model.error.Phrases;
import io.drainer.mysql.checks.facts.CheckedServer;
import io.drainer.mysql.checks.facts.Fixes;
import io.drainer.mysql.server.Hosting;
import io.drainer.spi.check.Check;
import io.drainer.spi.check.Verdict;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;

/** A node that stays down for longer than the upstream keeps its binlogs needs its tables reloaded. */
public record RetentionCheck(CheckedServer upstream) implements Check {
    private static final Duration ENOUGH = Duration.ofDays(1);
    private static final Duration ADVISED = Duration.ofDays(7);
    private static final String RDS_SETTING = "binlog retention hours";
    private static final String RDS = "RDS's '" + RDS_SETTING + "'";

    @Override
    public Verdict judge() {
        // Amazon RDS and Aurora purge by a setting of their own, whatever the variables say.
        Optional<String> rdsHours = rdsHours("SELECT name, value FROM mysql.rds_configuration")
                .or(() -> rdsHours("CALL mysql.rds_show_configuration()"));
        if (rdsHours.isPresent()) {
            Integer hours = Ints.tryParse(rdsHours.get());
            String call = "CALL mysql.rds_set_configuration('%s', %d)".formatted(RDS_SETTING, ADVISED.toHours());
            return hours == null
                    ? warn(RDS + " is not set, so binlogs are purged within minutes", call)
                    : judge(Duration.ofHours(hours), RDS, call);
        }
        Hosting hosting = upstream.hosting();
        if (hosting == Hosting.RDS || hosting == Hosting.AURORA) {
            return warn(
                    "the account may not read %s, without which binlogs are purged within minutes".formatted(RDS),
                    upstream.grants().granting("SELECT", "mysql.rds_configuration"));
        }
        long seconds = number("binlog_expire_logs_seconds");
        Duration kept = seconds > 0 ? Duration.ofSeconds(seconds) : Duration.ofDays(number("expire_logs_days"));
        String raise = upstream.variable("binlog_expire_logs_seconds").isEmpty()
                ? "SET PERSIST expire_logs_days = " + ADVISED.toDays()
                : "SET PERSIST binlog_expire_logs_seconds = " + ADVISED.toSeconds();
        if (kept.isZero() && hosting == Hosting.AZURE) {
            return warn("no time is set to keep binlogs for, so Azure purges one as soon as it is done with it", raise);
        }
        if (kept.isZero() || upstream.variable("binlog_expire_logs_auto_purge").equals("OFF")) {
            return Verdict.pass(
                    hosting == Hosting.CLOUD_SQL
                            ? "binlogs are kept for the days of Cloud SQL's point-in-time recovery, which SQL does not show"
                            : "binlogs do not expire" + sizeLimit());
        }
        return judge(kept, seconds > 0 ? "binlog_expire_logs_seconds" : "expire_logs_days", raise);
    }

    private Optional<String> rdsHours(String sql) {
        return upstream
                .listOrNone(sql, row -> Map.entry(row.getString(1), Strings.nullToEmpty(row.getString(2))))
                .stream()
                .filter(setting -> setting.getKey().equals(RDS_SETTING))
                .map(Map.Entry::getValue)
                .findFirst();
    }

    /** How long that lasts depends on the writes, so it is not judged. */
    private String sizeLimit() {
        long bytes = number("max_binlog_total_size");
        return bytes == 0 ? "" : ", but max_binlog_total_size purges all beyond %d bytes".formatted(bytes);
    }

    private long number(String variable) {
        return requireNonNullElse(Longs.tryParse(upstream.variable(variable)), 0L);
    }

    private Verdict judge(Duration kept, String setting, String statement) {
        String time =
                kept.toHours() > 0 ? Phrases.count(kept.toHours(), "hour") : Phrases.count(kept.toSeconds(), "second");
        String message = "binlogs are kept for %s, by %s%s".formatted(time, setting, sizeLimit());
        return kept.compareTo(ENOUGH) >= 0
                ? Verdict.pass(message)
                : warn(message + "; after a longer stop the tables have to be reloaded", statement);
    }

    private Verdict warn(String message, String statement) {
        return Verdict.warn(message, Fixes.on(upstream, statement));
    }
}
