package io.drainer.it.verify;

import io.drainer.engine.verify.TableReport;
import io.drainer.it.fixture.Drainer;
import io.drainer.it.fixture.MySqlServer;
import io.drainer.it.fixture.SharedServers;
import io.drainer.it.fixture.SqlScript;
import io.drainer.mysql.server.SqlText;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Verify agrees with the hard inputs of the resource folder {@code cases}, as stored and as the binlog shows them. */
@Tag("long")
class VerifyCasesIT {
    private final MySqlServer upstream = SharedServers.upstream();

    @Test
    void theyAreEqualAndStaySoWhenTheUpstreamDeletesEveryRow(@TempDir Path folder) {
        List<SqlScript> cases = SqlScript.cases();
        try (Drainer node = Drainer.of(folder, SharedServers.uniqueName("case"), upstream, SharedServers.downstream())
                .replicate(cases.stream()
                        .flatMap(script -> script.databases().stream())
                        .toArray(String[]::new))
                .startAt("snapshot")) {
            cases.forEach(script -> script.run(upstream));
            node.catchUp();
            List<TableReport> reports = InProcess.verify(node, 500, 1 << 30);
            InProcess.assertAllEqual(reports);

            reports.stream()
                    .filter(report -> report.rows() > 0)
                    .forEach(report -> upstream.execute(
                            "SET foreign_key_checks = OFF", "DELETE FROM " + SqlText.quote(report.table())));
            InProcess.assertAllEqual(InProcess.verify(node, 500, 1 << 30));
        }
    }
}
