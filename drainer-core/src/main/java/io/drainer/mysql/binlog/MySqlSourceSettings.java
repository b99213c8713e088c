package io.drainer.mysql.binlog;

import io.drainer.checkpoint.Position;
import io.drainer.mysql.server.Endpoint;

/** The {@code [source]} table of the configuration. */
public record MySqlSourceSettings(Endpoint endpoint, Start start) {
    /** Where a node with no checkpoint begins. */
    public sealed interface Start {
        /** As {@link Latest}, with a copy of the existing rows. */
        record FirstCopy() implements Start {}

        /** After everything that is committed now. */
        record Latest() implements Start {}

        /** At the oldest binlog that the server still has. */
        record Earliest() implements Start {}

        /** After some GTIDs, or at a file and offset. */
        record At(Position position) implements Start {}
    }
}
