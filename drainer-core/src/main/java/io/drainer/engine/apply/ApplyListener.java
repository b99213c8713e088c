package io.drainer.engine.apply;

import io.drainer.model.Entry;
import io.drainer.model.Progress;
import java.util.List;

/** Told of the applier's progress, on either of its threads. It need only hear what interests it. */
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
}
