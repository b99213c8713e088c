package io.drainer.kafka.sink;

import io.drainer.model.Entry;
import io.drainer.model.Progress;
import io.drainer.relay.MessageWriter;
import java.util.function.Consumer;

/** {@code kafka-format = "relay"}: every entry, as the relay log holds it. */
final class RelayMessages implements Messages {
    /** Well under the megabyte that a broker takes by default. */
    private static final int PAYLOAD_BYTES = 1 << 19;

    private final MessageWriter writer;

    /** Sends a message at once, so that readers know where the stream stands even while nothing happens. */
    RelayMessages(Progress start, int maxMessageBytes, Consumer<byte[]> output) {
        writer = new MessageWriter(start, Math.min(PAYLOAD_BYTES, maxMessageBytes / 2), output);
        writer.endRun();
    }

    @Override
    public void write(Entry entry) {
        writer.write(entry);
    }

    @Override
    public void flush() {
        writer.flush();
    }
}
