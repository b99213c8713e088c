package io.drainer.relay;

import io.drainer.model.Progress;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;

/** Finds where to take a relay log up when the checkpoint cannot be read. */
public final class RelayOrigin {
    private RelayOrigin() {}

    /**
     * The boundary from which the most of the folder can be kept. Changes nothing.
     *
     * @param applied an earlier checkpoint. The log may have been trimmed past it since.
     */
    public static Progress find(Path folder, String rules, Progress applied) {
        return firstStart(folder, rules)
                // A log that ends before that checkpoint is left over from a time before the node ran elsewhere.
                .filter(first ->
                        RelayScan.of(folder, rules, first).end().position().covers(applied.position()))
                .orElse(applied);
    }

    private static Optional<Progress> firstStart(Path folder, String rules) {
        try {
            for (long number : SegmentFormat.list(folder)) {
                Optional<Progress> start = SegmentFormat.startOf(folder, number, rules);
                if (start.isPresent()) {
                    return start;
                }
            }
            return Optional.empty();
        } catch (IOException e) {
            throw SegmentReader.unreadable(folder, e);
        }
    }
}
