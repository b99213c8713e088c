package io.drainer.it;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.net.InetAddresses;
import com.google.common.primitives.Bytes;
import io.drainer.it.fixture.MySqlServer;
import io.drainer.mysql.server.Endpoint;
import io.drainer.mysql.server.Secret;
import io.drainer.mysql.server.TlsSettings;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Arrays;
import java.util.HexFormat;

/** Greets a client as a real server does, answers its TLS hello with given bytes, and closes the link. */
final class BrokenHandshakes implements Closeable {
    private final ServerSocket listener = new ServerSocket(0, 8, InetAddresses.forString(MySqlServer.HOST));
    private volatile byte[] greeting;

    /** The answers are in hex, one for each connection. */
    BrokenHandshakes(MySqlServer model, String... answers) throws IOException {
        try (Socket real = new Socket(model.host(), model.port())) {
            greeting = packet(real.getInputStream());
        }
        Thread thread = new Thread(() -> serve(answers), "broken-handshakes");
        thread.setDaemon(true);
        thread.start();
    }

    /** Names another version from now on. It follows the packet's header and the number of the protocol. */
    BrokenHandshakes greetingAs(String version) {
        byte[] real = greeting;
        String rest = new String(real, 5, real.length - 5, ISO_8859_1);
        byte[] changed =
                Bytes.concat(Arrays.copyOf(real, 5), (version + rest.substring(rest.indexOf(0))).getBytes(ISO_8859_1));
        changed[0] = (byte) (changed.length - 4);
        greeting = changed;
        return this;
    }

    Endpoint endpoint(TlsSettings tls) {
        return new Endpoint(MySqlServer.HOST, listener.getLocalPort(), MySqlServer.USER, new Secret(""), tls);
    }

    private void serve(String[] answers) {
        for (String answer : answers) {
            try (Socket client = listener.accept()) {
                DataInputStream in = new DataInputStream(client.getInputStream());
                client.getOutputStream().write(greeting);
                packet(in);
                // The hello is read whole, or the close would reset the link before the answer arrives.
                in.skipNBytes(3);
                in.skipNBytes(in.readUnsignedShort());
                client.getOutputStream().write(HexFormat.of().parseHex(answer));
            } catch (IOException closed) {
                return;
            }
        }
    }

    /** One MySQL packet of less than 256 bytes, with its header. */
    private static byte[] packet(InputStream in) throws IOException {
        int length = in.read();
        byte[] packet = new byte[4 + length];
        packet[0] = (byte) length;
        new DataInputStream(in).readFully(packet, 1, packet.length - 1);
        return packet;
    }

    @Override
    public void close() throws IOException {
        listener.close();
    }
}
