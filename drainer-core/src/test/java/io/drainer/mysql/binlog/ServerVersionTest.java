package io.drainer.mysql.binlog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.drainer.model.error.DrainerException;
import io.drainer.mysql.server.ServerVersion;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class ServerVersionTest {
    @ParameterizedTest
    @CsvSource({
        "10.11.6-MariaDB-log, is MariaDB",
        "8.0.11-TiDB-v7.5.1, is TiDB",
        "5.7.44-log, older than 8.0",
        "unheard of, older than 8.0"
    })
    void anUnsupportedServerIsNamed(String version, String words) {
        assertThatThrownBy(() -> new ServerVersion(version).requireSupported("the upstream"))
                .isInstanceOf(DrainerException.class)
                .hasMessageContainingAll(words, version);
    }

    @ParameterizedTest
    @CsvSource({"8.0.33-25, false", "8.2.0, true", "8.10.0, true", "9.0.1-commercial, true"})
    void versionsCompareByNumber(String version, boolean atLeast82) {
        new ServerVersion(version).requireSupported("the upstream");

        assertThat(new ServerVersion(version).isAtLeast(8, 2)).isEqualTo(atLeast82);
    }
}
