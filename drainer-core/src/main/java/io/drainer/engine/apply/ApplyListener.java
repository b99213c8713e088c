package io.drainer.engine.apply;

import io.drainer.model.Entry;
import io.drainer.model.Progress;
import java.util.List;

/** Told of the applier's progress, on any of its threads. It need only hear what interests it. */
public interface ApplyListener {
    /** What the downstream is asked to do. */
    enum Stage {
        DDL,
        WRITE,
        COMMIT;

        void time(ApplyListener listener, Runnable work) {
            long start = System.nanoTime();
            work.run();
            listener.finished(this, System.nanoTime() - start);
        }
    }

    /** The downstream has taken these rows, which may not be committed yet. */
    default void wrote(List<Entry.Rows> rows) {}

    /** The checkpoint stands here. */
    default void applied(Progress progress) {}

    /** A stage has succeeded, and took this long. */
    default void finished(Stage stage, long nanos) {}

    /** The applier now holds this many connections for applying: one when it is idle, and none without a session. */
    default void lanesInUse(int lanes) {}

    /** Work that ran ahead of its turn was rolled back, and will run again in order. */
    default void fellBack() {}
}
