package io.drainer.engine.check;

import io.drainer.state.StartPoint;

/** The steps that a run takes by itself before its checks. A report takes the very same, so the two cannot disagree. */
public interface StartSteps {
    StartPoint findStart();

    /** Refuses if the copy that is due would overwrite rows. */
    void requireRoomForCopy(StartPoint start);
}
