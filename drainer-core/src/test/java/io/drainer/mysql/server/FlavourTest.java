package io.drainer.mysql.server;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class FlavourTest {
    @ParameterizedTest
    @CsvSource({
        "10.5.29-MariaDB-log, too old",
        "5.5.5-10.5.29-MariaDB, too old",
        "8.0.11-TiDB-v7.5.1, is TiDB",
        "5.6.51-log, too old",
        "unheard of, too old"
    })
    void anUnsupportedUpstreamIsNamed(String version, String words) {
        assertThat(Flavour.of(version).asUpstream().orElseThrow().about("the upstream"))
                .hasMessageContainingAll(words, version);
    }

    @ParameterizedTest
    @CsvSource({
        "5.7.44-log, SHOW MASTER STATUS, 5",
        "5.5.5-10.6.4-MariaDB-log, SHOW MASTER STATUS, MariaDB 10.6",
        "11.8.2-MariaDB, SHOW MASTER STATUS, MariaDB 11.8",
        "8.0.33-25, SHOW MASTER STATUS, 8",
        "8.2.0, SHOW BINARY LOG STATUS, 8",
        "8.10.0, SHOW BINARY LOG STATUS, 8",
        "9.0.1-commercial, SHOW BINARY LOG STATUS, 9.0"
    })
    void releasesCompareByNumber(String version, String binlogStatusQuery, String series) {
        Flavour flavour = Flavour.of(version);
        assertThat(flavour.asUpstream()).isEmpty();
        assertThat(flavour.binlogStatusQuery()).isEqualTo(binlogStatusQuery);
        assertThat(flavour.series()).isEqualTo(series);
    }

    @ParameterizedTest
    @CsvSource({
        "5.7.44, false",
        "8.0.2, false",
        "8.0.18-log, false",
        "8.0.19, true",
        "8.1.0, true",
        "8.0.30-TiDB-v8.5.0, false"
    })
    void rowConstructorsCameWithMySql8019(String version, boolean expected) {
        assertThat(Flavour.of(version).has(Trait.ROW_CONSTRUCTORS)).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource({
        "8.0.22, false, 80023, false",
        "8.0.23, false, 80023, true",
        "8.4.2, true, 0, false",
        "8.4.2, false, 100100, false",
        "10.11.6-MariaDB, false, 50699, true",
        "10.11.6-MariaDB, false, 50700, false",
        "10.11.6-MariaDB, true, 50700, true",
        "10.11.6-MariaDB, false, 100100, true",
        "10.11.6-MariaDB, true, 110000, false"
    })
    void eachFamilyRunsItsOwnComments(String version, boolean marked, int since, boolean expected) {
        assertThat(Flavour.of(version).runsComment(marked, since)).isEqualTo(expected);
    }

    @Test
    void aBinlogNamesItsWriterByOneNumber() {
        assertThat(Flavour.ofLogged(80402)).isEqualTo(Flavour.of("8.4.2"));
        assertThat(Flavour.ofLogged(0).traits()).doesNotContain(Trait.ATOMIC_CREATE_SELECT);
        assertThat(Flavour.ofLogged(80020).traits()).doesNotContain(Trait.ATOMIC_CREATE_SELECT);
        assertThat(Flavour.ofLogged(80021).traits())
                .contains(Trait.ATOMIC_CREATE_SELECT)
                .doesNotContain(Trait.INLINE_REFERENCES);
        assertThat(Flavour.ofLogged(90000).traits()).contains(Trait.INLINE_REFERENCES);
    }
}
