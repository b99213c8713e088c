package io.drainer.kafka.sink;

import io.drainer.model.Entry;
import io.drainer.model.Progress;
import io.drainer.relay.MessageWriter;
import java.util.List;
import java.util.function.Consumer;

/** Turns a change stream into the messages of one format. */
interface Messages {
    void write(List<Entry> entries);

    /** Sends what is held back, and returns the last message's commit ts. The stream stands between two units. */
    long flush();

    /** {@code kafka-format = "relay"}: every entry, as the relay log holds it. Its messages have no commit ts. */
    record Relay(MessageWriter writer) implements Messages {
        /** Well under the megabyte that a broker takes by default. */
        private static final int PAYLOAD_BYTES = 1 << 19;

        /** Sends a message at once, so that readers know where the stream stands even while nothing happens. */
        Relay(Progress start, int maxMessageBytes, Consumer<byte[]> output) {
            this(new MessageWriter(start, Math.min(PAYLOAD_BYTES, maxMessageBytes / 2), output));
            writer.endRun();
        }

        @Override
        public void write(List<Entry> entries) {
            entries.forEach(writer::write);
        }

        @Override
        public long flush() {
            writer.flush();
            return 0;
        }
    }
}
