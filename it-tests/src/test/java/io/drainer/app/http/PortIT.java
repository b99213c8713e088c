package io.drainer.app.http;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.net.HostAndPort;
import io.drainer.app.config.ListenSettings;
import io.drainer.app.http.HttpExchange.Reply;
import io.drainer.it.fixture.Ports;
import io.drainer.it.fixture.TestCertificates;
import io.drainer.it.fixture.TestCertificates.Identity;
import io.drainer.it.fixture.TestCertificates.KeyForm;
import io.drainer.it.ops.PortClient;
import io.drainer.it.ops.PortClient.Answer;
import io.drainer.mysql.server.Tls;
import io.drainer.mysql.server.TlsSettings;
import io.drainer.tidb.wire.Binlogs;
import io.drainer.tidb.wire.CisternGrpc;
import io.grpc.ManagedChannel;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The port by itself, with routes that tell what they were given. */
class PortIT {
    @TempDir
    Path folder;

    private final int number = Ports.reserve();

    private Port open(TlsSettings tls, Set<String> allowedNames, @Nullable GrpcBridge grpc) throws IOException {
        HostAndPort address = HostAndPort.fromParts("127.0.0.1", number);
        Port port = new Port(
                new ListenSettings(address, address, tls, allowedNames, false),
                request -> Reply.text(200, request.path() + " " + request.certified()),
                grpc);
        port.listen();
        return port;
    }

    @Test
    void certifiesOnlyTheClientsOfItsOwnCa() throws IOException {
        TestCertificates ours = new TestCertificates(Files.createDirectory(folder.resolve("ours")));
        Identity server = ours.issue("server", KeyForm.EC_PKCS8, "127.0.0.1");
        PortClient admin = client(ours, ours.issue("admin", KeyForm.EC_PKCS8, "127.0.0.1"));
        PortClient guest = client(ours, ours.issue("guest", KeyForm.EC_PKCS8, "127.0.0.1"));
        PortClient stranger = client(ours, new TestCertificates(folder).issue("admin", KeyForm.EC_PKCS8, "127.0.0.1"));
        PortClient anonymous = client(ours, new Identity(null, null));
        TlsSettings verifying = new TlsSettings(ours.ca(), server.certificate(), server.key());

        try (Port unused = open(verifying, Set.of(), null)) {
            assertThat(guest.get("/a%20b").body()).isEqualTo("/a b true\n");
            assertThat(anonymous.get("/").body()).isEqualTo("/ false\n");
            assertThat(stranger.get("/").body()).isNotEqualTo("/ true\n");
            assertThat(new PortClient(number, null).get("/").status()).isZero();
        }
        try (Port unused = open(verifying, Set.of("admin"), null)) {
            assertThat(Stream.of(admin, guest, stranger, anonymous).map(client -> client.get("/")))
                    .extracting(Answer::status)
                    .containsExactly(200, 0, 0, 0);
        }
        try (Port unused = open(new TlsSettings(null, server.certificate(), server.key()), Set.of(), null)) {
            assertThat(stranger.get("/").body()).isEqualTo("/ false\n");
        }
    }

    private PortClient client(TestCertificates trusted, Identity own) {
        return new PortClient(number, Tls.context(new TlsSettings(trusted.ca(), own.certificate(), own.key())));
    }

    @Test
    void servesGrpcBesideHttp() throws IOException {

        var service = new CisternGrpc.CisternImplBase() {
            @Override
            public void notify(Binlogs.Empty request, StreamObserver<Binlogs.Empty> reply) {
                reply.onNext(request);
                reply.onCompleted();
            }
        };
        ManagedChannel channel = NettyChannelBuilder.forAddress("127.0.0.1", number)
                .usePlaintext()
                .build();
        try (GrpcBridge grpc = new GrpcBridge(service.bindService());
                Port unused = open(TlsSettings.NONE, Set.of(), grpc)) {
            var pump = CisternGrpc.newBlockingStub(channel).withDeadlineAfter(1, TimeUnit.MINUTES);
            Binlogs.Empty empty = Binlogs.Empty.getDefaultInstance();
            assertThat(pump.notify(empty)).isEqualTo(empty);
            assertThat(new PortClient(number, null).get("/status?x=1").body()).isEqualTo("/status false\n");

        } finally {
            channel.shutdownNow();
        }
    }
}
