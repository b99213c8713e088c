package io.drainer.mysql.binlog.event;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import com.google.common.io.ByteArrayDataInput;
import com.google.common.io.ByteArrayDataOutput;
import com.google.common.io.ByteStreams;
import io.drainer.model.TransactionId;
import io.drainer.mysql.server.Flavour;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the events of transactions in a temporary file until they are asked for, in any order. It only spares fetching them,
 * so a file that is full or fails stops nothing. The file exists while it holds anything. Only its owner can read it, and
 * on Unix it loses its name as it is opened, so that not even a crash leaves it behind.
 */
final class Spool implements UpstreamLookups.Keeper {
    private static final Logger LOG = LoggerFactory.getLogger(Spool.class);

    private final Path folder;
    private final long maxBytes;
    private final Map<TransactionId, Kept> kept = new HashMap<>();
    private @Nullable SeekableByteChannel file;
    private long size;
    private boolean closed;

    /** Where one transaction lies, and what its events have in common. */
    private record Kept(long start, int length, int events, String binlog, Flavour writer) {}

    Spool(Path folder, long maxBytes) {
        this.folder = folder;
        this.maxBytes = maxBytes;
    }

    @Override
    public synchronized boolean hasRoom() {
        return !closed && size < maxBytes;
    }

    @Override
    public int maxBytesEach() {
        return XaTransactions.MAX_BYTES_EACH;
    }

    @Override
    public synchronized void keep(TransactionId id, List<Event> events) {
        if (!hasRoom()) {
            return;
        }
        ByteArrayDataOutput output = ByteStreams.newDataOutput();
        events.forEach(event -> event.writeTo(output));
        byte[] bytes = output.toByteArray();
        try {
            if (file == null) {
                file = Files.newByteChannel(
                        Files.createTempFile(folder, "drainer-xa-", ""), READ, WRITE, DELETE_ON_CLOSE);
            }
            file.position(size);
            for (ByteBuffer rest = ByteBuffer.wrap(bytes); rest.hasRemaining(); ) {
                file.write(rest);
            }
        } catch (IOException e) {
            giveUp(e);
            return;
        }
        Event first = events.get(0);
        kept.put(id, new Kept(size, bytes.length, events.size(), first.file(), first.writer()));
        size += bytes.length;
    }

    /** Gives a transaction's events back, if they are here, and forgets them. */
    synchronized Optional<List<Event>> take(TransactionId id) {
        Kept place = kept.get(id);
        if (place == null) {
            return Optional.empty();
        }
        byte[] bytes = new byte[place.length()];
        try {
            ByteStreams.readFully(Channels.newInputStream(requireNonNull(file).position(place.start())), bytes);
        } catch (IOException e) {
            giveUp(e);
            return Optional.empty();
        }
        forget(id);
        ByteArrayDataInput input = ByteStreams.newDataInput(bytes);
        List<Event> events = new ArrayList<>();
        while (events.size() < place.events()) {
            events.add(Event.readFrom(input, place.binlog(), place.writer()));
        }
        return Optional.of(events);
    }

    synchronized void forget(TransactionId id) {
        if (kept.remove(id) != null && kept.isEmpty()) {
            removeFile();
        }
    }

    /** May be called from any thread. */
    synchronized void close() {
        closed = true;
        kept.clear();
        removeFile();
    }

    private void giveUp(IOException failure) {
        LOG.warn(
                "Prepared XA transactions are fetched one by one, because they cannot be kept in {}: {}",
                folder,
                failure.toString());
        close();
    }

    private void removeFile() {
        try {
            if (file != null) {
                file.close();
            }
        } catch (IOException e) {
            LOG.debug("Closing the file of prepared XA transactions failed", e);
        }
        file = null;
        size = 0;
    }
}
