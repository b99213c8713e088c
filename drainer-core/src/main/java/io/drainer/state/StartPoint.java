package io.drainer.state;

import io.drainer.model.Progress;
import java.util.Locale;

/**
 * Where a node resumes, and why there.
 *
 * @param state what the downstream holds: the checkpoint, or the one to be stored at a first start
 * @param receiveFrom where the upstream has to go on from
 */
public record StartPoint(Origin origin, ResumeState state, Progress receiveFrom) {
    /** In order of precedence. Stored progress always wins. */
    public enum Origin {
        RELAY,
        CHECKPOINT,
        /** The copy of the checkpoint that the downstream itself has committed. */
        OUTPUT,
        /** The Go drainer's checkpoint, about to be adopted. */
        LEGACY,
        CONFIG;

        @Override
        public String toString() {
            return (this == OUTPUT ? CHECKPOINT : this).name().toLowerCase(Locale.ROOT);
        }

        /** As a sentence names it. */
        public String phrase() {
            return switch (this) {
                case RELAY -> "the relay log";
                case CHECKPOINT, OUTPUT -> "the checkpoint";
                case LEGACY -> "the legacy checkpoint";
                case CONFIG -> "the configuration";
            };
        }
    }
}
