package io.drainer.app.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.drainer.app.toml.ConfigurationException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LanesReaderTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            safe-mode = false                                 | 16 |
            worker-count = ''                                 | 16 |
            worker-count = 1                                  | 1  |
            worker-count = '64'                               | 64 |
            worker-count = 0                                  | 1  | is taken as 1
            worker-count = 512                                | 64 | is taken as 64
            worker-count = 4294967297                         | 64 | is taken as 64
            enable-dispatch = false                           | 1  |
            worker-count = 8; enable-dispatch = true          | 8  |
            worker-count = 8; enable-dispatch = false         | 1  | because enable-dispatch = false
            worker-count = 8; disable-dispatch = true         | 1  | because disable-dispatch = true
            enable-dispatch = false; disable-dispatch = false | 16 |
            enable-dispatch = true; disable-dispatch = true   | 1  |
            db-type = 'tidb'                                  | 1  |
            db-type = 'tidb'; worker-count = 8                | 1  | because a TiDB downstream
            db-type = 'file'; worker-count = 512              | 1  |
            """)
    void takesWhatTheGoDrainersFilesHold(String keys, int lanes, @Nullable String notice) throws IOException {
        Configuration read = read(keys, Map.of());

        assertThat(read.lanes()).isEqualTo(lanes);
        assertThat(read.findings().notices())
                .filteredOn(text -> text.contains("worker-count") || text.contains("dispatch"))
                .zipSatisfy(
                        Stream.ofNullable(notice).toList(),
                        (text, part) -> assertThat(text).contains(part));
    }

    @ParameterizedTest
    @CsvSource({"triggers, '', 1", "triggers, worker-count = 8, 8", "keys, '', 16"})
    void triggersThatAreMeantToFireGetOneLaneUnlessMoreAreAskedFor(String waived, String keys, int lanes)
            throws IOException {
        assertThat(read("ignore-checks = ['" + waived + "']\n", keys, Map.of()).lanes())
                .isEqualTo(lanes);
    }

    @Test
    void theFlagsOverrideTheFile() throws IOException {
        assertThat(read("worker-count = 8", Map.of("BINLOG_SERVER_C", "4")).lanes())
                .isEqualTo(4);
        assertThat(read("worker-count = 8", Map.of("BINLOG_SERVER_ENABLE_DISPATCH", "0"))
                        .lanes())
                .isOne();
    }

    @ParameterizedTest
    @ValueSource(strings = {"-1", "1.5", "'many'", "true"})
    void refusesWhatIsNoCount(String value) {
        assertThatThrownBy(() -> read("worker-count = " + value, Map.of()))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContainingAll("syncer.worker-count", "is not a number of connections", "from 1 to 64");
    }

    private Configuration read(String keys, Map<String, String> variables) throws IOException {
        return read("", keys, variables);
    }

    private Configuration read(String top, String keys, Map<String, String> variables) throws IOException {
        String text = top + """
                node-id = "orders"
                source = { type = "mysql", host = "up.invalid", user = "reader", start = "latest" }
                [syncer]
                to = { host = "down.invalid", user = "writer" }
                """ + keys.replace("; ", "\n");
        return Configuration.read(Files.writeString(folder.resolve("drainer.toml"), text), variables);
    }
}
