package io.drainer.mysql.checks.binlog;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Strings;
import com.google.common.primitives.Ints;
import com.google.common.primitives.Longs;
import io.drainer.model.error.Phrases;
import io.drainer.mysql.checks.facts.CheckedServer;
import io.drainer.mysql.checks.facts.Fixes;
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
        if (upstream.variable("basedir").startsWith("/rdsdbbin/")) {
            return warn(
                    "the account may not read %s, without which binlogs are purged within minutes".formatted(RDS),
                    upstream.grants().granting("SELECT", "mysql.rds_configuration"));
        }
        long seconds = number("binlog_expire_logs_seconds");
        Duration kept = seconds > 0 ? Duration.ofSeconds(seconds) : Duration.ofDays(number("expire_logs_days"));
        if (kept.isZero() || upstream.variable("binlog_expire_logs_auto_purge").equals("OFF")) {
            return Verdict.pass("binlogs do not expire");
        }
        String setting = seconds > 0 ? "binlog_expire_logs_seconds" : "expire_logs_days";
        return judge(kept, setting, "SET PERSIST binlog_expire_logs_seconds = " + ADVISED.toSeconds());
    }

    private Optional<String> rdsHours(String sql) {
        return upstream
                .listOrNone(sql, row -> Map.entry(row.getString(1), Strings.nullToEmpty(row.getString(2))))
                .stream()
                .filter(setting -> setting.getKey().equals(RDS_SETTING))
                .map(Map.Entry::getValue)
                .findFirst();
    }

    private long number(String variable) {
        return requireNonNullElse(Longs.tryParse(upstream.variable(variable)), 0L);
    }

    private static Verdict judge(Duration kept, String setting, String statement) {
        String time =
                kept.toHours() > 0 ? Phrases.count(kept.toHours(), "hour") : Phrases.count(kept.toSeconds(), "second");
        String message = "binlogs are kept for %s, by %s".formatted(time, setting);
        return kept.compareTo(ENOUGH) >= 0
                ? Verdict.pass(message)
                : warn(message + "; after a longer stop the tables have to be reloaded", statement);
    }

    private static Verdict warn(String message, String statement) {
        return Verdict.warn(message, Fixes.sql(statement, "on the upstream"));
    }
}
