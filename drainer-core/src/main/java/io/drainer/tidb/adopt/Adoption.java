package io.drainer.tidb.adopt;

import io.drainer.checkpoint.Checkpoint;
import io.drainer.state.ResumeState;
import java.util.Optional;

/**
 * What {@code checkpoint adopt} did.
 *
 * @param source the older tool's checkpoint, in words
 * @param note a sentence that the user has to read
 */
public record Adoption(String source, Optional<Checkpoint> old, ResumeState adopted, Optional<String> note) {}
