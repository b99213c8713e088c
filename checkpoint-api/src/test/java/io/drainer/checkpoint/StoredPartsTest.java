package io.drainer.checkpoint;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.drainer.checkpoint.Checkpoint.Part;
import io.drainer.checkpoint.backend.StoredParts;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class StoredPartsTest {
    /** A store outside the downstream gets such a window with every commit, and loses it again. */
    @Test
    void aPartWithOnePositionStaysInTheHeadHoweverLongTheGtidSet() {
        String gtids = IntStream.range(0, 100)
                .mapToObj(server -> new UUID(1, server) + ":1-5000")
                .collect(joining(","));
        Checkpoint whole = new Checkpoint(
                "up",
                Position.parse(gtids),
                Map.of("replay-window", new Part(1, "commit " + gtids), "copy", new Part(1, gtids.repeat(2))));

        Checkpoint head = StoredParts.head(new Revision(7, whole), "key");

        assertThat(StoredParts.large(whole)).containsOnlyKeys("copy");
        assertThat(head.parts()).containsOnlyKeys("replay-window", "large-parts", "revision");
        assertThat(StoredParts.whole(head, StoredParts.large(whole))).isEqualTo(new Revision(7, whole));
    }
}
