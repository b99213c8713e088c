package io.drainer.mysql.ddl;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.drainer.checkpoint.TableName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BodyWritesTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            UPDATE LOW_PRIORITY a SET n = (SELECT MAX(n) FROM b), m = 1 ORDER BY n, m   | d.a
            UPDATE totals t JOIN o.a AS s ON t.id = s.id SET t.n = s.n, t.m = f(s.m, 1) | d.totals
            UPDATE totals, `a` x SET x.n = 1                                            | d.a
            UPDATE totals JOIN a USING (id) SET n = 1                                   | d.a d.totals
            DELETE QUICK FROM o.a WHERE id IN (SELECT id FROM b)                        | o.a
            DELETE x FROM a x JOIN b ON x.id = b.id                                     | d.a
            DELETE FROM x.*, b USING a AS x, b, c                                       | d.a d.b
            INSERT IGNORE INTO a (n) SELECT REPLACE(s, 'a', 'b') FROM b ON DUPLICATE KEY UPDATE n = 1 | d.a
            BEGIN SELECT TRUNCATE(n, 1) FROM c FOR UPDATE; TRUNCATE a; REPLACE b SET n = 1; END       | d.a d.b
            BEGIN ALTER TABLE a DROP PARTITION p; DROP TABLE IF EXISTS b, c; RENAME TABLE e TO f; END | d.a d.b d.c d.e d.f
            SELECT 'UPDATE a SET n = 1' /* DELETE FROM b */                             | ~~
            """)
    void findsTheTablesThatAreWrittenAndNotThoseThatAreRead(String body, String tables) {
        assertThat(BodyWrites.of(body, "d", "").tables().stream()
                        .sorted()
                        .map(String::valueOf)
                        .collect(joining(" ")))
                .isEqualTo(tables);
    }

    @Test
    void findsWhatHasToBeFollowed() {
        BodyWrites writes = BodyWrites.of("BEGIN CALL \"o\".p; DO f(1); PREPARE s FROM @text; END", "d", "ANSI_QUOTES");

        assertThat(writes.procedures()).containsExactly(new TableName("o", "p"));
        assertThat(writes.functions()).containsExactly(new TableName("d", "f"));
        assertThat(writes.dynamic()).isTrue();
    }
}
