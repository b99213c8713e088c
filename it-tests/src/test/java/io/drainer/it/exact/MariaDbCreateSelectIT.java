package io.drainer.it.exact;

import io.drainer.it.fixture.ServerKind;
import io.drainer.model.error.ErrorCode;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** MariaDB logs what a CREATE TABLE ... SELECT writes to other MyISAM tables in its transaction, before the statement. */
@Tag("long")
final class MariaDbCreateSelectIT {
    @Test
    void rowsBeforeTheStatementArriveIfOneBatchHoldsThem() {
        try (PairRun run = new PairRun(ServerKind.MARIADB, ServerKind.MARIADB)) {
            run.write(
                    "CREATE TABLE notes (id INT) ENGINE = MyISAM",
                    "CREATE FUNCTION noted(n INT) RETURNS INT DETERMINISTIC BEGIN INSERT INTO notes VALUES (n); RETURN n; END",
                    "CREATE TABLE t SELECT noted(seq) AS id FROM seq_1_to_3");
            run.catchUp();
            run.assertSameAnswer("SELECT * FROM %s.notes");
            run.assertSameAnswer("SELECT * FROM %s.t");

            run.node.batchRows(2);
            run.write("CREATE TABLE sliced SELECT noted(seq) AS id FROM seq_1_to_3");
            run.assertStops(ErrorCode.UNSUPPORTED_CHANGE, "than one batch holds", "drainer skip 0-");
        }
    }
}
