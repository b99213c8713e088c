package io.drainer.checkpoint;

/**
 * A checkpoint as one save has left it. The number tells apart saves at one position, such as those of a copy's progress.
 *
 * @param number one more with each {@link CheckpointWriter#revise}; 0 after a plain {@link CheckpointWriter#save}, and
 *     always in a store that does not order its saves
 */
public record Revision(long number, Checkpoint checkpoint) {
    public Revision next(Checkpoint next) {
        return new Revision(number + 1, next);
    }
}
