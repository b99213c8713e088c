package io.drainer.it.check;

import static io.drainer.it.check.Reports.assertOnlyFailures;
import static io.drainer.it.check.Reports.assertVerdict;
import static io.drainer.it.check.Reports.paste;
import static io.drainer.spi.check.CheckName.BINLOG_ROW_METADATA;
import static io.drainer.spi.check.CheckName.DOWNSTREAM_PRIVILEGES;
import static io.drainer.spi.check.CheckName.GTID_MODE;
import static io.drainer.spi.check.CheckName.UPSTREAM_PRIVILEGES;
import static io.drainer.spi.check.Verdict.Level.FAIL;
import static io.drainer.spi.check.Verdict.Level.WARN;
import static org.assertj.core.api.Assertions.assertThat;

import io.drainer.app.WiredNode;
import io.drainer.engine.check.CheckReport;
import io.drainer.it.fixture.ServerKind;
import java.io.IOException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class MySql57ChecksIT extends FlavourChecks {
    MySql57ChecksIT() {
        super(ServerKind.MYSQL_5_7);
    }

    @Override
    String upstreamGrants() {
        return "On the upstream";
    }

    @Test
    void filesAreRefusedWithARemedyThatNeedsNoSetting() {
        CheckReport report = checkForFiles();

        assertOnlyFailures(report, BINLOG_ROW_METADATA);
        assertThat(assertVerdict(report, BINLOG_ROW_METADATA, FAIL, "cannot log the column names", "MySQL 8")
                        .fix())
                .doesNotContain("SET ");
    }

    @Test
    void whatACopyCannotCreateWithTheseRightsIsForeseen() throws IOException {
        write(
                "SET explicit_defaults_for_timestamp = ON, NAMES utf8mb4",
                "CREATE TABLE t (id INT PRIMARY KEY, at TIMESTAMP NOT NULL, mood ENUM('ok', '\uD83D\uDE00')) CHARSET utf8mb4");
        grant(upstream, upstreamGrants());
        grant(upstream, "On a MySQL 5.7 or MariaDB upstream, for a first copy");
        upstream.execute("REVOKE CREATE TEMPORARY TABLES ON %s.* FROM %s".formatted(database, user));
        grant(downstream, "On the downstream");

        CheckReport report = WiredNode.check(asUser().startAt("snapshot"));

        assertVerdict(report, UPSTREAM_PRIVILEGES, FAIL, "mood", "CREATE TEMPORARY TABLES");
        paste(downstream, assertVerdict(report, DOWNSTREAM_PRIVILEGES, FAIL, "explicit_defaults_for_timestamp is OFF"));
        upstream.execute("GRANT CREATE TEMPORARY TABLES ON %s.* TO %s".formatted(database, user));
        WiredNode.catchUp(drainer);
        assertEqualSides();
    }

    @Test
    @Tag("long")
    void gtidsAreSwitchedOnStepByStep() {
        upstream.execute(
                "SET GLOBAL gtid_mode = ON_PERMISSIVE",
                "SET GLOBAL gtid_mode = OFF_PERMISSIVE",
                "SET GLOBAL gtid_mode = OFF");
        try {
            CheckReport report = WiredNode.check(drainer.startAt("latest"));

            assertOnlyFailures(report);
            assertThat(report.verdicts().toString()).doesNotContain("PERSIST");
            paste(upstream, assertVerdict(report, GTID_MODE, WARN, "refuses CREATE TABLE ... SELECT"));
            assertThat(upstream.value("SELECT @@gtid_mode")).isEqualTo("ON_PERMISSIVE");
        } finally {
            upstream.execute(
                    "SET GLOBAL gtid_mode = OFF_PERMISSIVE",
                    "SET GLOBAL gtid_mode = ON_PERMISSIVE",
                    "SET GLOBAL gtid_mode = ON");
        }
    }
}
