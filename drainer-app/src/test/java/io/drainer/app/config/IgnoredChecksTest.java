package io.drainer.app.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.drainer.app.toml.ConfigurationException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class IgnoredChecksTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            trigers       | write "triggers"
            BINLOG_FORMAT | write "binlog-format"
            retention     | write "binlog-retention"
            all           | write any of: upstream, upstream-version,
            position      | cannot be waived
            identity      | cannot be waived
            claims        | cannot be waived
            """)
    void aNameThatWaivesNothingIsRefused(String name, String advice) throws IOException {
        Path file = Files.writeString(
                folder.resolve("drainer.toml"),
                "ignore-checks = [\"keys\", \"" + name + "\"]\n" + ConfigurationTest.MINIMAL);

        assertThatThrownBy(() -> Configuration.read(file, Map.of()))
                .isInstanceOfSatisfying(
                        ConfigurationException.class,
                        failure -> assertThat(ConfigurationTest.places(failure)).hasSize(1))
                .hasMessageContainingAll("ignore-checks", name, advice);
    }
}
