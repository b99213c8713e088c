package io.drainer.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.google.common.util.concurrent.MoreExecutors;
import io.drainer.app.WiredNode;
import io.drainer.it.fixture.Drainer;
import io.drainer.it.fixture.MySqlServer;
import io.drainer.it.fixture.Queries;
import io.drainer.it.fixture.SharedServers;
import io.drainer.it.fixture.TcpProxy;
import io.drainer.it.fixture.TestCertificates;
import io.drainer.it.fixture.TestCertificates.Identity;
import io.drainer.it.fixture.TestCertificates.KeyForm;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.OutageException;
import io.drainer.mysql.server.Connections;
import io.drainer.mysql.server.Endpoint;
import io.drainer.mysql.server.Purpose;
import io.drainer.mysql.server.Secret;
import io.drainer.mysql.server.Session;
import io.drainer.mysql.server.SqlFailure;
import io.drainer.mysql.server.SqlText;
import io.drainer.mysql.server.SslMode;
import io.drainer.mysql.server.TlsSettings;
import io.drainer.spi.check.CheckName;
import io.drainer.spi.check.Verdict;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class TlsIT {
    @TempDir
    static Path folder;

    private static MySqlServer server;
    private static TestCertificates authority;

    @BeforeAll
    static void startServer() {
        server = MySqlServer.upstreamBuilder()
                .throwaway()
                .options(TestCertificates.SERVER_OPTION)
                .start();
        server.execute("CREATE USER certified REQUIRE X509", "CREATE USER 'jürgen' IDENTIFIED BY 'pä密码'");
        authority = new TestCertificates(folder);
    }

    @BeforeEach
    void installCertificate() {
        authority.install(server, server.host());
    }

    @AfterAll
    static void stopServer() {
        server.close();
    }

    @Test
    void encryptsWithTheRightCaAndWithNone() throws Exception {
        assertThat(cipher(endpoint("root", trusting(authority.ca())))).isNotEmpty();
        assertThat(cipher(endpoint("root", TlsSettings.NONE))).isNotEmpty();
    }

    @Test
    void acceptsAnyCaOfABundle() throws Exception {
        Path bundle = Files.writeString(
                folder.resolve("bundle.pem"),
                (Files.readString(server.caFile()) + "# ours\n" + Files.readString(authority.ca()))
                        .replace("\n", "\r\n"));
        assertThat(cipher(endpoint("root", trusting(bundle)))).isNotEmpty();
    }

    /** The timeout only ends a test that fails, in which the close would wait an hour for a byte. */
    @Test
    @Timeout(value = 2, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void aSilentLinkCanBeDropped() throws Exception {
        try (TcpProxy link = TcpProxy.to(server)) {
            Session session = Session.open("server", link.endpoint());
            session.jdbc().setNetworkTimeout(MoreExecutors.directExecutor(), 3_600_000);
            link.blackhole();

            session.abort();
            assertThat(session.isClosed()).isTrue();
        }
    }

    @Test
    void refusesAnotherCa() {
        assertDenied(endpoint("root", trusting(new TestCertificates(folder).ca())), "fails the check against ssl-ca");
    }

    @Test
    void refusesAnotherHostName() {
        authority.install(server, "other.invalid");
        assertDenied(endpoint("root", trusting(authority.ca())), server.host());
    }

    @Test
    void verifyCaTakesACertificateThatNamesNoHost() throws Exception {
        authority.install(server);

        assertThat(cipher(endpoint("root", new TlsSettings(SslMode.VERIFY_CA, authority.ca(), null, null))))
                .isNotEmpty();
        assertDenied(endpoint("root", trusting(authority.ca())), "set ssl-mode = \"verify-ca\"");
        assertDenied(
                endpoint("root", new TlsSettings(SslMode.VERIFY_CA, server.caFile(), null, null)),
                "give the CA that issued");
    }

    @Test
    void disabledLeavesAnOfferOfTlsAlone() throws Exception {
        assertThat(cipher(endpoint("root", inMode(SslMode.DISABLED)))).isEmpty();
        assertThat(cipher(endpoint("root", inMode(SslMode.REQUIRED)))).isNotEmpty();
        assertNonAsciiAccountWorks(inMode(SslMode.DISABLED));
    }

    @ParameterizedTest
    @EnumSource(names = {"PREFERRED", "REQUIRED"})
    void aFailedHandshakeIsNoOutage(SslMode mode) {
        // The certificate has an EC key, so no cipher is left.
        server.execute(
                "SET GLOBAL tls_version = 'TLSv1.2', ssl_cipher = 'ECDHE-RSA-AES128-GCM-SHA256'",
                "ALTER INSTANCE RELOAD TLS");
        try (Session admin = Session.open("server", endpoint("root", inMode(SslMode.DISABLED)))) {
            try {
                assertDenied(endpoint("root", inMode(mode)), "the TLS handshake failed");
            } finally {
                admin.execute("SET GLOBAL tls_version = DEFAULT, ssl_cipher = DEFAULT");
                admin.execute("ALTER INSTANCE RELOAD TLS");
            }
        }
    }

    /** Each is what the other end sends, in hex, before it closes the link. */
    @ParameterizedTest
    @CsvSource({
        "nothing, ''",
        "half a record, 16030300500200",
        "close_notify, 15030300020100",
        "internal_error, 15030300020250"
    })
    void aLinkThatBreaksInAHandshakeIsAnOutage(String name, String answer) throws Exception {
        try (BrokenHandshakes link = new BrokenHandshakes(server, answer, answer)) {
            assertThatThrownBy(() -> Session.open("server", link.endpoint(inMode(SslMode.REQUIRED))))
                    .as(name)
                    .isInstanceOf(OutageException.class);
        }
    }

    /** MySQL 5.7.20 with certificates does just this. ProxySQL greets as 5.5.30, whatever is behind it. */
    @ParameterizedTest
    @CsvSource({"5.7.20-log, true", "5.7.44, false", "5.5.30, false", "5.5.5-10.11.19-MariaDB, false"})
    void hangingUpIsARefusalOnlyFromAServerThatMayLackOurTls(String version, boolean refused) throws Exception {
        try (BrokenHandshakes link = new BrokenHandshakes(server, "", "")) {
            Endpoint endpoint = link.greetingAs(version).endpoint(inMode(SslMode.PREFERRED));

            assertThatThrownBy(() -> Session.open("server", endpoint))
                    .isInstanceOf(refused ? DrainerException.class : OutageException.class)
                    .hasMessageContaining(refused ? "only TLS 1.0 and 1.1" : "is unavailable");
        }
    }

    @Test
    void anAnswerThatIsNoTlsCountsOnlyTheSecondTime() throws Exception {
        String errorPacket = "0d000002ff1304233038533031426164";
        try (BrokenHandshakes once = new BrokenHandshakes(server, errorPacket, "")) {
            assertThatThrownBy(() -> Session.open("server", once.endpoint(inMode(SslMode.REQUIRED))))
                    .isInstanceOf(OutageException.class);
        }
        // On a busy machine an attempt can take so long that it counts as a stall.
        await().atMost(Duration.ofMinutes(1)).untilAsserted(() -> {
            try (BrokenHandshakes twice = new BrokenHandshakes(server, errorPacket, errorPacket)) {
                assertDenied(twice.endpoint(inMode(SslMode.REQUIRED)), "the TLS handshake failed");
            }
        });
    }

    /** The server gives up on each login after connect_timeout, and says so in clear text. */
    @Test
    void aLinkThatIsTooSlowForAHandshakeIsAnOutage() {
        try (Session admin = Session.open("server", server.endpoint());
                TcpProxy link = TcpProxy.to(server)) {
            admin.execute("SET GLOBAL connect_timeout = 2");
            link.delay(Duration.ofMillis(1200));
            try {
                assertThatThrownBy(() -> Session.open("server", link.endpoint()))
                        .isInstanceOf(OutageException.class);
            } finally {
                admin.execute("SET GLOBAL connect_timeout = DEFAULT");
            }
        }
    }

    /** The accounts refuse a connection without a certificate, so every one that the node makes must follow its keys. */
    @Test
    void aNodeCopiesAndFollowsWithAModeForEachServer() {
        authority.install(server);
        Identity client = authority.issue("client", KeyForm.EC_PKCS8);
        MySqlServer downstream = SharedServers.downstream();
        server.execute(
                "CREATE USER node REQUIRE X509",
                "GRANT ALL ON *.* TO node",
                "CREATE DATABASE modes",
                "CREATE TABLE modes.t (id INT PRIMARY KEY)",
                "INSERT INTO modes.t VALUES (1)");
        try (Drainer drainer = Drainer.of(folder.resolve("node"), "modes", server, downstream)) {
            drainer.replicate("modes")
                    .set("source.security.ssl-mode", "VERIFY_CA")
                    .set("syncer.to.security.ssl-mode", "required")
                    .set("syncer.to.checkpoint.host", server.host())
                    .set("syncer.to.checkpoint.port", server.port())
                    .set("syncer.to.checkpoint.security.ssl-mode", "verify-identity");
            for (String table : List.of("source", "syncer.to.checkpoint")) {
                drainer.set(table + ".user", "node")
                        .set(table + ".security.ssl-ca", authority.ca())
                        .set(table + ".security.ssl-cert", client.certificate())
                        .set(table + ".security.ssl-key", client.key());
            }
            Map<CheckName, Verdict> verdicts = WiredNode.check(drainer).verdicts();
            assertThat(verdicts.get(CheckName.UPSTREAM).message()).contains("not against the host name");
            assertThat(verdicts.get(CheckName.DOWNSTREAM).message())
                    .contains("offers no TLS, and ssl-mode is required");
            assertThat(verdicts.get(CheckName.POSITION).message()).contains("checkpoint store", "and the host name");

            // As in the mysql client, this mode verifies nothing, whatever the CA.
            drainer.set("syncer.to.security.ssl-mode", "disabled")
                    .set("syncer.to.checkpoint.security.ssl-mode", "required")
                    .set("syncer.to.checkpoint.security.ssl-ca", server.caFile());
            WiredNode.catchUp(drainer);
            server.execute("INSERT INTO modes.t VALUES (2)");
            WiredNode.catchUp(drainer);
            assertThat(downstream.column("SELECT id FROM modes.t")).containsExactly("1", "2");
        }
    }

    /** The server can say that the table is absent only to a connection that has shown the certificate. */
    @Test
    void adoptionFollowsTheDownstreamsKeys() {
        authority.install(server);
        Identity client = authority.issue("client", KeyForm.EC_PKCS8);
        server.execute("CREATE USER adopter REQUIRE X509", "GRANT ALL ON *.* TO adopter");
        try (Drainer drainer = Drainer.of(folder.resolve("adopter"), "adopter", SharedServers.upstream(), server)) {
            drainer.set("syncer.to.user", "adopter")
                    .set("syncer.to.security.ssl-mode", "verify-ca")
                    .set("syncer.to.security.ssl-ca", authority.ca())
                    .set("syncer.to.security.ssl-cert", client.certificate())
                    .set("syncer.to.security.ssl-key", client.key());

            assertThat(drainer.run("checkpoint", "adopt", "--dm-task", "absent", "--dm-source", "mysql-01")
                            .stderr())
                    .contains("no table dm_meta.absent_syncer_checkpoint");
        }
    }

    @Test
    void onlyPreferredGoesOnWithoutTls() throws Exception {
        server.execute("SET GLOBAL ssl_cert = 'absent.pem'", "ALTER INSTANCE RELOAD TLS NO ROLLBACK ON ERROR");
        assertDenied(endpoint("root", trusting(authority.ca())), "offers no TLS");
        assertDenied(endpoint("root", new TlsSettings(SslMode.VERIFY_CA, authority.ca(), null, null)), "offers no TLS");
        assertDenied(endpoint("root", inMode(SslMode.REQUIRED)), "offers no TLS");
        assertThat(cipher(endpoint("root", TlsSettings.NONE))).isEmpty();
        assertNonAsciiAccountWorks(TlsSettings.NONE);
    }

    @ParameterizedTest
    @EnumSource
    void showsItsOwnCertificate(KeyForm form) throws Exception {
        Identity client = authority.issue("client", form);
        assertThat(cipher(endpoint("certified", new TlsSettings(authority.ca(), client.certificate(), client.key()))))
                .isNotEmpty();
    }

    @Test
    void usesTheClientFilesThatTheServerMade() throws Exception {
        server.execute(
                "SET GLOBAL ssl_ca = 'ca.pem', ssl_cert = 'server-cert.pem', ssl_key = 'server-key.pem'",
                "ALTER INSTANCE RELOAD TLS");
        TlsSettings tls = new TlsSettings(null, server.dataFile("client-cert.pem"), server.dataFile("client-key.pem"));
        assertThat(cipher(endpoint("certified", tls))).isNotEmpty();
        assertNonAsciiAccountWorks(TlsSettings.NONE);
    }

    @Test
    void isDeniedWithoutARequiredCertificate() {
        assertDenied(endpoint("certified", trusting(authority.ca())), "1045");
    }

    /** Under TLS 1.3 the server says so only after our side of the handshake is over, while we already send the login. */
    @Test
    void aCertificateThatTheServerDistrustsIsNoOutage() {
        Identity stranger = new TestCertificates(folder).issue("client", KeyForm.EC_PKCS8);
        Endpoint endpoint = endpoint("root", new TlsSettings(null, stranger.certificate(), stranger.key()));
        assertDenied(endpoint, "the TLS handshake failed");
    }

    @Test
    void namesAnUnusableFile() {
        Path certificate = authority.issue("client", KeyForm.EC_SEC1).certificate();
        Path otherKey = authority.issue("other", KeyForm.EC_SEC1).key();
        assertDenied(endpoint("root", new TlsSettings(null, certificate, otherKey)), "does not match");
        assertDenied(endpoint("root", new TlsSettings(null, certificate, certificate)), "holds no private key");
        assertDenied(endpoint("root", trusting(folder.resolve("absent.pem"))), "absent.pem does not exist");
    }

    @Test
    void takesAnIpv6Literal() throws Exception {
        String mapped = "::ffff:" + server.host();
        assertThat(cipher(new Endpoint(mapped, server.port(), "root", new Secret(""), trusting(authority.ca()))))
                .isNotEmpty();
    }

    private static void assertNonAsciiAccountWorks(TlsSettings tls) throws SQLException {
        // Empties the server's password cache, so that the password itself is sent.
        server.execute("FLUSH PRIVILEGES");
        Endpoint endpoint = new Endpoint(server.host(), server.port(), "jürgen", new Secret("pä密码"), tls);
        try (Session raw = Session.open("server", endpoint, Purpose.BYTES);
                Connection plain = Connections.open(endpoint)) {
            assertThat(raw.list(SqlText.of("SELECT CURRENT_USER()"), row -> row.getString(1)))
                    .containsExactly("jürgen@%");
            assertThat(Queries.text(plain, "SELECT CURRENT_USER()")).contains("jürgen@%");
        }
    }

    private static void assertDenied(Endpoint endpoint, String reason) {
        assertThatThrownBy(() -> cipher(endpoint))
                .isInstanceOfSatisfying(
                        SQLException.class,
                        failure -> assertThat(new SqlFailure(failure).toException("it"))
                                .isInstanceOf(DrainerException.class)
                                .hasMessageContainingAll("ACCESS_DENIED", reason));
    }

    private static String cipher(Endpoint endpoint) throws SQLException {
        try (Connection connection = Connections.open(endpoint)) {
            return Queries.list(connection, "SHOW STATUS LIKE 'Ssl_cipher'", row -> row.getString(2))
                    .get(0);
        }
    }

    private static TlsSettings inMode(SslMode mode) {
        return new TlsSettings(mode, null, null, null);
    }

    private static TlsSettings trusting(Path ca) {
        return new TlsSettings(ca, null, null);
    }

    private static Endpoint endpoint(String user, TlsSettings tls) {
        return new Endpoint(server.host(), server.port(), user, new Secret(""), tls);
    }
}
