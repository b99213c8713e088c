package io.drainer.mysql.ddl;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.drainer.model.Entry;
import io.drainer.model.Value;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SecondRunTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "RENAME TABLE a TO tmp, b TO a, tmp TO b",
                "ALTER TABLE a RENAME TO b",
                "ALTER TABLE p EXCHANGE PARTITION p0 WITH TABLE t",
                "ALTER TABLE t RENAME COLUMN a TO b, RENAME COLUMN b TO a",
                "ALTER TABLE t ADD /* no name */ INDEX (a)",
                "ALTER TABLE t COMMENT 'x', ADD CONSTRAINT UNIQUE KEY USING BTREE (a)",
                "ALTER TABLE t ADD FOREIGN KEY only_the_index (a) REFERENCES p (id)",
                "ALTER TABLE t ADD CHECK (a > 0)",
                "ALTER TABLE t MODIFY a DECIMAL(5, 2) UNIQUE",
                "ALTER TABLE t ADD PARTITION PARTITIONS 2",
                "ALTER TABLE t COALESCE PARTITION 2"
            })
    void namesTheHarm(String text) {
        assertThat(harm(text)).isPresent();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "CREATE TABLE t (a INT, INDEX (a))",
                "DROP TABLE t",
                "TRUNCATE t",
                "CREATE INDEX i ON t (a)",
                "ALTER TABLE t ADD COLUMN c INT UNIQUE COMMENT 'ADD INDEX (a)'",
                "ALTER TABLE t ADD (c INT), ADD PRIMARY KEY (a)",
                "ALTER TABLE t MODIFY a BIGINT, ADD UNIQUE KEY u (a)",
                "ALTER TABLE t ADD CONSTRAINT f FOREIGN KEY (a) REFERENCES p (id)",
                "ALTER TABLE t ADD PARTITION (PARTITION p9 VALUES LESS THAN (9))"
            })
    void letsThroughWhatFailsOrChangesNothing(String text) {
        assertThat(harm(text)).isEmpty();
    }

    private static Optional<String> harm(String text) {
        return DdlReader.read(new Entry.Sql(new Value.Bytes(text.getBytes(UTF_8)), "shop", Map.of()))
                .harmOfSecondRun();
    }
}
