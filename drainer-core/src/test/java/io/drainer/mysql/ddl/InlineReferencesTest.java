package io.drainer.mysql.ddl;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.drainer.model.Entry;
import io.drainer.model.Value;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class InlineReferencesTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ADD a INT REFERENCES d.p (id, b(3)) MATCH FULL ON DELETE SET NULL FIRST | ADD a INT FIRST
            ADD (a INT REFERENCES p, b DECIMAL(3, 1) REFERENCES p (id)), FORCE      | ADD (a INT , b DECIMAL(3, 1) ), FORCE
            ADD a INT, ADD CONSTRAINT c FOREIGN KEY (a, b) REFERENCES p (x, y)      | ADD a INT, ADD CONSTRAINT c FOREIGN KEY (a, b) REFERENCES p (x, y)
            ADD FOREIGN KEY (a) REFERENCES p (x), ADD b INT REFERENCES p (x)        | ADD FOREIGN KEY (a) REFERENCES p (x), ADD b INT
            """)
    void whatMySql8IgnoresIsLeftOut(String logged, String meant) {
        Entry.Sql sql = new Entry.Sql(new Value.Bytes(("ALTER TABLE t " + logged).getBytes(UTF_8)), "d", Map.of());

        assertThat(Statements.text(InlineReferences.resolved(sql, false)))
                .isEqualToNormalizingWhitespace("ALTER TABLE t " + meant);
    }
}
