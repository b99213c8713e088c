package io.drainer.mysql.server;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Named.named;

import io.drainer.it.fixture.TestCertificates;
import io.drainer.it.fixture.TestCertificates.Identity;
import io.drainer.it.fixture.TestCertificates.KeyForm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** PEM files as people save them. */
class PemFilesIT {
    @TempDir
    static Path folder;

    private static Identity identity;
    private static X509Certificate certificate;

    @BeforeAll
    static void issue() {
        identity = new TestCertificates(folder).issue("client", KeyForm.RSA_PKCS1);
        certificate = PemFiles.certificates(identity.certificate()).get(0);
    }

    static Stream<Named<UnaryOperator<String>>> edits() {
        return Stream.of(
                named("byte order mark", text -> Character.toString(0xFEFF) + text),
                named("Windows line ends", text -> text.replace("\n", "\r\n")),
                named("indented", text -> text.indent(4)),
                named("no-break spaces", text -> text.indent(2).replace("  ", Character.toString(0xA0))),
                named("one line", text -> text.replace("\n", " ")),
                named("no last line end", String::strip),
                named(
                        "among other blocks",
                        text -> "Bag Attributes\n-----BEGIN DH PARAMETERS-----\nMAA=\n-----END DH PARAMETERS-----\n"
                                + text));
    }

    @ParameterizedTest
    @MethodSource("edits")
    void readsAnEditedCertificateAndKeyFromOneFile(UnaryOperator<String> edit) throws IOException {
        Path both = write(
                edit.apply(Files.readString(identity.certificate())) + edit.apply(Files.readString(identity.key())));
        assertThat(PemFiles.certificates(both)).containsExactly(certificate);
        assertThat(PemFiles.privateKey(both, certificate)).isEqualTo(PemFiles.privateKey(identity.key(), certificate));
    }

    @Test
    void readsWhatPowerShellRedirects() throws IOException {
        Path file = Files.writeString(folder.resolve("wide.pem"), Files.readString(identity.certificate()), UTF_16);
        assertThat(PemFiles.certificates(file)).containsExactly(certificate);
    }

    @Test
    void namesAnEncryptedKey() throws IOException {
        String key = Files.readString(identity.key());
        for (String text : List.of(
                key.replace("RSA PRIVATE KEY", "ENCRYPTED PRIVATE KEY"),
                key.replaceFirst("\n", "\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,00\n\n"))) {
            Path file = write(text);
            assertThatThrownBy(() -> PemFiles.privateKey(file, certificate))
                    .hasMessageContainingAll("holds an encrypted key", "openssl pkey");
        }
    }

    @Test
    void namesAFileThatWasCutShort() throws IOException {
        Path file = write(Files.readString(identity.certificate()).substring(0, 200));
        assertThatThrownBy(() -> PemFiles.certificates(file)).hasMessageContaining("holds a damaged certificate");
    }

    private static Path write(String text) throws IOException {
        return Files.writeString(Files.createTempFile(folder, "", ".pem"), text);
    }
}
