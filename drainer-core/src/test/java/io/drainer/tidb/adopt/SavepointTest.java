package io.drainer.tidb.adopt;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.drainer.checkpoint.CommitTimestamp;
import io.drainer.checkpoint.NodeId;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SavepointTest {
    private static final NodeId NODE = new NodeId("örder \"1\" #2");
    private static final CommitTimestamp TS = new CommitTimestamp(413989456971300865L);

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"commitTS":413989456971300865,"positions":{"pump":{"suffix":1,"offset":7}}}               | false
            {"commitTS":413989456971300865,"ts-map":{"master-ts":1,"slave-ts":2}}                      | false
            {"status":1,"commitTS":413989456971300865,"ts-map":{}}                                     | false
            {"status":0,"commitTS":413989456971300865,"ts-map":{}}                                     | true
            {"consistent":false,"commitTS":413989456971300865,"ts-map":null}                           | false
            {"consistent":true,"commitTS":413989456971300865,"ts-map":{"primary-ts":1},"schema-version":5} | true
            """)
    void readsEveryRow(String row, boolean consistent) {
        Savepoint read = Savepoint.ofRow(row);

        assertThat(read.position()).isEqualTo(TS);
        assertThat(read.isConsistent()).isEqualTo(consistent);
        assertThat(Savepoint.ofRow(read.at(TS, !consistent).text()).isConsistent())
                .isEqualTo(!consistent);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            commitTS = 413989456971300865;;[positions];  [positions.a];    commitTS = 7                                  | false
            commitTS = 413989456971300865;2020-01-17 07:33:04.5 +0000 UTC;2020-01-17 15:33:04.5 +0800 CST                | false
            status = 0;commitTS=413989456971300865 # by hand                                                             | true
            consistent = true;commitTS = 413989456971300865;schema-version = 51                                          | true
            """)
    void readsEveryFile(String lines, boolean consistent) {
        Savepoint read = Savepoint.ofFile(lines.replace(';', '\n'));

        assertThat(read.position()).isEqualTo(TS);
        assertThat(read.isConsistent()).isEqualTo(consistent);
        assertThat(Savepoint.ofFile(read.adoptedBy(NODE).toFile()).isKeptBy(NODE))
                .isTrue();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "[]",
                "{}",
                "{\"commitTS\":4.1e17}",
                "{\"commitTS\":-1}",
                "{\"commitTS\":9223372036854775808}",
                "{\"commitTS\":4"
            })
    void refusesDamage(String row) {
        assertThatThrownBy(() -> Savepoint.ofRow(row)).isInstanceOf(IllegalArgumentException.class);
    }

    @Test
    void keepsOtherKeysAndBothSpellingsOfTheTsMap() {
        String row = Savepoint.ofRow(
                        "{\"commitTS\":5,\"ts-map\":{\"master-ts\":1,\"slave-ts\":2},\"schema-version\":9}")
                .adoptedBy(NODE)
                .at(TS, false)
                .withTsMap(3, 4)
                .text();

        assertThat(row)
                .startsWith("{\"commitTS\":413989456971300865,")
                .contains(
                        "{\"master-ts\":3,\"slave-ts\":4,\"primary-ts\":3,\"secondary-ts\":4}",
                        "\"schema-version\":9",
                        "\"adopted-at\":5")
                .contains(Savepoint.signature(NODE))
                .matches("\\p{ASCII}*");
    }
}
