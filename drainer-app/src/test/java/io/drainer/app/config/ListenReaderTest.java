package io.drainer.app.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ListenReaderTest {
    private static final String MYSQL = "source = {host = 'up.invalid', start = 'latest'}\n";

    @TempDir
    Path folder;

    private Configuration read(String lines) throws IOException {
        Path file = Files.writeString(
                folder.resolve("drainer.toml"), "node-id = 'n'\nsyncer.to.host = 'down.invalid'\n" + lines);
        assertThat(Configuration.readWithoutUpstream(file, Map.of()).listen()).isEmpty();
        return Configuration.read(file, Map.of());
    }

    @Test
    void onlyATidbUpstreamHasAPortByDefault() throws IOException {
        assertThat(read(MYSQL).listen()).isEmpty();
        ListenSettings settings = read("").listen().orElseThrow();
        assertThat(settings.address().getPort()).isEqualTo(8249);
        assertThat(settings.advertised()).isEqualTo(settings.address());
        assertThat(settings.remoteControl()).isFalse();
    }

    @Test
    void neverAdvertisesAWildcard() throws IOException {
        ListenSettings any = read("addr = ':9000'").listen().orElseThrow();
        assertThat(any.address()).hasToString("0.0.0.0:9000");
        assertThat(any.advertised().toString()).endsWith(":9000").doesNotStartWith("0.0.0.0");

        ListenSettings named = read("addr = '[::]:9000'\nadvertise-addr = 'a.invalid:1'\nallow-remote-control = true")
                .listen()
                .orElseThrow();
        assertThat(named.advertised()).hasToString("a.invalid:1");
        assertThat(named.remoteControl()).isTrue();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            addr = '8249'                                       | addr
            addr = 'h:0'                                        | addr
            addr = 'h:65536'                                    | addr
            addr = 'http://h:8249'                              | addr
            security.ssl-ca = 'ca.pem'                          | security.ssl-ca
            addr = 'h:1'; security.cert-allowed-cn = ['admin']  | security.ssl-ca
            """)
    void refusesByName(String lines, String place) {
        assertThatThrownBy(() -> read(MYSQL + lines.replace(';', '\n'))).hasMessageContaining(place + ": ");
    }

    @ParameterizedTest
    @ValueSource(strings = {"mysql", "tidb"})
    void theShippedExamplesAreSound(String name) {
        Configuration example = Configuration.read(
                Path.of("src/dist/conf", name + ".toml"), Map.of("SOURCE_PASSWORD", "one", "TARGET_PASSWORD", "two"));
        assertThat(example.listen()).isPresent();
        assertThat(example.findings().notices()).isEmpty();
    }
}
