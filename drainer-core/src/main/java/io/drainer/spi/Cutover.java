package io.drainer.spi;

import io.drainer.model.Value;
import java.util.List;

/** What the downstream needs before it can take the upstream's place, and no stream of changes brings. */
public interface Cutover {
    /**
     * Statements for an operator to run on the downstream.
     *
     * @param text bytes, because each statement is in the character set that it was written in
     * @param omissions a sentence for each object that the script lacks
     */
    record Handover(Value.Bytes text, List<String> omissions) {}

    /** Reads the upstream as it is now, and asks the downstream only which kind of server it is and what it has. */
    Handover script(TableSink downstream);
}
