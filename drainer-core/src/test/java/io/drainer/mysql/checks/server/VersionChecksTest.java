package io.drainer.mysql.checks.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainer.mysql.server.Flavour;
import io.drainer.spi.check.Verdict;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class VersionChecksTest {
    @ParameterizedTest
    @CsvSource({
        "8.0.33,              PASS, PASS, MySQL",
        "9.6.0-commercial,    PASS, PASS, MySQL",
        "5.7.44-log,          PASS, PASS, MySQL",
        "5.6.51,              FAIL, FAIL, MySQL",
        "10.11.6-MariaDB-log, PASS, PASS, MariaDB",
        "10.5.27-MariaDB,     FAIL, FAIL, is MariaDB",
        "5.7.25-TiDB-v6.5.0,  FAIL, FAIL, TiDB",
        "5.7.25-TiDB-v7.1.0,  FAIL, PASS, TiDB"
    })
    void namesWhatItFinds(String text, Verdict.Level asUpstream, Verdict.Level asDownstream, String product) {
        Flavour flavour = Flavour.of(text);
        Verdict upstream = ServerChecks.version("it", flavour, flavour.asUpstream());
        Verdict downstream = ServerChecks.version("it", flavour, flavour.asDownstream());

        assertThat(upstream.level()).isEqualTo(asUpstream);
        assertThat(downstream.level()).isEqualTo(asDownstream);
        assertThat(List.of(upstream.message(), downstream.message()))
                .allSatisfy(message -> assertThat(message).contains(product, text));
    }
}
