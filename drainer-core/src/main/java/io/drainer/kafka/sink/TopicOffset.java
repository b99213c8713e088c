package io.drainer.kafka.sink;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The end of the output, as the checkpoint keeps it.
 *
 * @param offset after the last committed message; Kafka's own commit marker may stand there
 */
record TopicOffset(String topicId, long offset, long lastCommitTs) {
    private static final Pattern TEXT = Pattern.compile("topic (\\S+) offset ([0-9]{1,18}) ts ([0-9]{1,19})");

    /** Empty for the offset of another kind of output. */
    static Optional<TopicOffset> parse(String text) {
        Matcher fields = TEXT.matcher(text);
        return fields.matches()
                ? Optional.of(new TopicOffset(
                        fields.group(1), Long.parseLong(fields.group(2)), Long.parseLong(fields.group(3))))
                : Optional.empty();
    }

    @Override
    public String toString() {
        return "topic " + topicId + " offset " + offset + " ts " + lastCommitTs;
    }
}
