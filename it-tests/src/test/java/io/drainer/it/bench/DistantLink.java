package io.drainer.it.bench;

import com.google.common.net.InetAddresses;
import io.drainer.it.fixture.MySqlServer;
import java.io.Closeable;
import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;

/**
 * A proxy that makes a server seem far away, or the way to it narrow. As on a real link, many pieces are under way at once,
 * so the delay does not limit the bandwidth, as that of {@link TcpProxy} does.
 */
final class DistantLink implements Closeable {
    private final ServerSocket listener = new ServerSocket(0, 128, InetAddresses.forString(MySqlServer.HOST));
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Quality quality;

    /** The rate holds for each connection and direction by itself. */
    record Quality(Duration roundTrip, long bytesPerSecond) {
        static Quality far(Duration roundTrip) {
            return new Quality(roundTrip, Long.MAX_VALUE);
        }

        static Quality narrow(long bytesPerSecond) {
            return new Quality(Duration.ZERO, bytesPerSecond);
        }

        /** A piece arrives whole, so it holds no more than the link carries in 10 ms. */
        int pieceBytes() {
            return (int) Math.min(64 * 1024, bytesPerSecond / 100);
        }

        long nanosToSend(int bytes) {
            return bytes * 1_000_000_000L / bytesPerSecond;
        }
    }

    /** No bytes stand for the end of the stream. */
    @SuppressWarnings("ArrayRecordComponent")
    private record Piece(long due, byte[] bytes) {}

    private interface Task {
        void run() throws IOException, InterruptedException;
    }

    DistantLink(int serverPort, Quality quality) throws IOException {
        this.quality = quality;
        spawn(listener, () -> {
            while (!listener.isClosed()) {
                Socket client = listener.accept();
                Socket server = new Socket(listener.getInetAddress(), serverPort);
                forward(client, server);
                forward(server, client);
            }
        });
    }

    int port() {
        return listener.getLocalPort();
    }

    private void forward(Socket from, Socket to) throws IOException {
        to.setTcpNoDelay(true);
        BlockingQueue<Piece> underWay = new ArrayBlockingQueue<>(256);
        spawn(() -> {}, () -> {
            byte[] buffer = new byte[quality.pieceBytes()];
            long oneWayNanos = quality.roundTrip().toNanos() / 2;
            long sentAt = System.nanoTime();
            try {
                for (int length; (length = from.getInputStream().read(buffer)) > 0; ) {
                    sentAt += Math.max(0, System.nanoTime() - sentAt) + quality.nanosToSend(length);
                    underWay.put(new Piece(sentAt + oneWayNanos, Arrays.copyOf(buffer, length)));
                }
            } finally {
                underWay.put(new Piece(0, new byte[0]));
            }
        });
        spawn(to, () -> {
            for (Piece piece = underWay.take(); piece.bytes().length > 0; piece = underWay.take()) {
                // Not sleep, which rounds up to whole milliseconds.
                while (piece.due() - System.nanoTime() > 0) {
                    LockSupport.parkNanos(piece.due() - System.nanoTime());
                }
                to.getOutputStream().write(piece.bytes());
            }
        });
    }

    private void spawn(Closeable afterwards, Task task) {
        threads.execute(() -> {
            try (afterwards) {
                task.run();
            } catch (IOException | InterruptedException ended) {
                // One side has gone, and closing tells the other.
            }
        });
    }

    @Override
    public void close() throws IOException {
        listener.close();
        threads.shutdownNow();
    }
}
