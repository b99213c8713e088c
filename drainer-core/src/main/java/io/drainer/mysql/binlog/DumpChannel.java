package io.drainer.mysql.binlog;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.drainer.mysql.binlog.event.Event;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.sql.SQLException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The packets of a binlog dump, on a socket that is already logged in. */
final class DumpChannel {
    private static final int HEADER_LENGTH = 4;

    /** A packet of this length is continued by the next one. */
    private static final int FULL_PACKET = 0xFF_FFFF;

    private static final int EVENT = 0x00;
    private static final int END = 0xFE;
    private static final int ERROR = 0xFF;
    private static final int EVENT_LENGTH_AT = 9;

    private final Socket socket;
    private final InputStream input;

    /** Received and not yet consumed: from its position to its limit. */
    private final ByteBuffer buffer =
            ByteBuffer.allocate(1 << 18).order(ByteOrder.LITTLE_ENDIAN).limit(0);

    private int sequence;

    /** What has not been read of the last event, and of the packet that it has come to. */
    private long eventLeft;

    private int packetLeft;
    private boolean packetContinues;

    DumpChannel(Socket socket) throws IOException {
        this.socket = socket;
        this.input = socket.getInputStream();
    }

    void send(byte[] command) throws IOException {
        int sent = 0;
        int length;
        do {
            length = Math.min(FULL_PACKET, command.length - sent);
            ByteBuffer packet = ByteBuffer.allocate(HEADER_LENGTH + length).order(ByteOrder.LITTLE_ENDIAN);
            packet.putInt(sequence++ << 24 | length).put(command, sent, length);
            socket.getOutputStream().write(packet.array());
            sent += length;
        } while (length == FULL_PACKET);
    }

    void setTimeout(Duration silence) throws IOException {
        socket.setSoTimeout((int) silence.toMillis());
    }

    /**
     * Waits for the next event, and gives its {@linkplain Event#lengthOfHead head}. The rest must be {@linkplain
     * #readOn read} before the next.
     *
     * @return null at the end of the dump
     * @throws SQLException if the server sent an error
     */
    byte @Nullable [] read() throws IOException, SQLException {
        beginPacket();
        require(1);
        int marker = buffer.get() & 0xFF;
        if (marker == END) {
            return null;
        }
        if (packetLeft-- == 0 || (marker != EVENT && marker != ERROR)) {
            throw new IOException("the server sent a packet that is no part of a binlog dump");
        }
        eventLeft = packetContinues ? peekEventLength() : packetLeft;
        byte[] content = new byte[Event.lengthOfHead(eventLeft)];
        readOn(content, 0, content.length);
        if (marker == ERROR) {
            throw error(content);
        }
        return content;
    }

    /** Reads so many further bytes of the last event. */
    void readOn(byte[] target, int start, int length) throws IOException {
        int done = 0;
        while (done < length) {
            if (packetLeft == 0 && !packetContinues) {
                throw new IOException("an event is shorter than its header says");
            } else if (packetLeft == 0) {
                beginPacket();
            } else {
                require(1);
                int step = Math.min(Math.min(length - done, packetLeft), buffer.remaining());
                buffer.get(target, start + done, step);
                packetLeft -= step;
                done += step;
            }
        }
        eventLeft -= length;
        // An event that fills its last packet is followed by an empty one.
        if (eventLeft == 0 && packetLeft == 0 && packetContinues) {
            beginPacket();
        }
        if (eventLeft == 0 && packetLeft > 0) {
            throw new IOException("an event is longer than its header says");
        }
    }

    /** Whether {@link #read} would return without waiting. */
    boolean hasArrived() throws IOException {
        while (!holdsPacket()) {
            if (buffer.remaining() == buffer.capacity() || !fillIfReady()) {
                return false;
            }
        }
        return true;
    }

    private boolean holdsPacket() {
        return buffer.remaining() >= HEADER_LENGTH
                && buffer.remaining() - HEADER_LENGTH >= (buffer.getInt(buffer.position()) & FULL_PACKET);
    }

    private boolean fillIfReady() throws IOException {
        if (input.available() > 0) {
            fill();
            return true;
        }
        if (!buffer.hasRemaining()) {
            return false;
        }
        // TLS does not count what it has yet to decrypt as available. Half a packet shows that more is on its way.
        int timeout = socket.getSoTimeout();
        socket.setSoTimeout(1);
        try {
            fill();
            return true;
        } catch (SocketTimeoutException notYet) {
            return false;
        } finally {
            socket.setSoTimeout(timeout);
        }
    }

    private void beginPacket() throws IOException {
        require(HEADER_LENGTH);
        int header = buffer.getInt();
        if (header >>> 24 != (sequence++ & 0xFF)) {
            throw new IOException("packets arrived out of order");
        }
        packetLeft = header & FULL_PACKET;
        packetContinues = packetLeft == FULL_PACKET;
    }

    private int peekEventLength() throws IOException {
        require(EVENT_LENGTH_AT + Integer.BYTES);
        return Math.max(0, buffer.getInt(buffer.position() + EVENT_LENGTH_AT));
    }

    private void require(int length) throws IOException {
        while (buffer.remaining() < length) {
            fill();
        }
    }

    private void fill() throws IOException {
        buffer.compact().flip();
        int read = input.read(buffer.array(), buffer.limit(), buffer.capacity() - buffer.limit());
        if (read < 0) {
            throw new EOFException("the server closed the connection");
        }
        buffer.limit(buffer.limit() + read);
    }

    /** Two bytes of code, a '#', five characters of SQL state, and the message. */
    private static SQLException error(byte[] packet) throws IOException {
        if (packet.length < 8) {
            throw new IOException("the server sent an error that is cut short");
        }
        return new SQLException(
                new String(packet, 8, packet.length - 8, UTF_8),
                new String(packet, 3, 5, US_ASCII),
                (packet[0] & 0xFF) | (packet[1] & 0xFF) << 8);
    }
}
