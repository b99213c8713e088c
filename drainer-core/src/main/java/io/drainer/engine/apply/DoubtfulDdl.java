package io.drainer.engine.apply;

import io.drainer.checkpoint.Position;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.statement.Ddl;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * DDL inside an adopted replay window. The older tool may have run it just before it ended, and left no intent to
 * decide by. Most statements then fail or change nothing, so they are tried. The others are left to a person.
 */
final class DoubtfulDdl {
    private static final Logger LOG = LoggerFactory.getLogger(DoubtfulDdl.class);

    private DoubtfulDdl() {}

    /** Calls {@code run} if that is safe whether or not the statement has run before. */
    static void attempt(Ddl statement, String excerpt, Position transaction, Runnable run) {
        String doubt = "the tool that this node took over from may have run %s already".formatted(excerpt);
        String remedy =
                "look at the downstream, run the statement there by hand if it has not run, and pass over it with 'drainer skip %s'"
                        .formatted(transaction);
        Optional<String> harm = statement.harmOfSecondRun();
        if (harm.isPresent()) {
            throw new DrainerException(
                    ErrorCode.REPLAY_UNSAFE,
                    "%s, and a second run could %s".formatted(doubt, harm.get()),
                    remedy + "; if it had run, check its tables with 'drainer verify' afterwards");
        }
        LOG.warn("At {}, {}. Trying it, since a second run would fail or do no harm.", transaction, doubt);
        try {
            run.run();
        } catch (DrainerException e) {
            if (e.code() != ErrorCode.SERVER_REJECTED) {
                throw e;
            }
            throw new DrainerException(ErrorCode.REPLAY_UNSAFE, doubt + ": " + e.problem(), remedy, e);
        }
    }
}
