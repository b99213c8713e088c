package io.drainer.app.config;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.primitives.Longs;
import io.drainer.app.product.DownstreamFactory;
import io.drainer.app.product.MySqlDownstreamFactory;
import io.drainer.app.toml.Section;
import io.drainer.engine.apply.ApplySettings;
import java.util.Optional;

/** Reads how many lanes a node may use, from the keys with which the Go drainer chose its number of workers. */
final class LanesReader {
    private static final String KEY = "worker-count";
    private static final int DEFAULT = 16;

    private LanesReader() {}

    /**
     * @param triggersMayFire makes one lane the default. A trigger on a lane that runs ahead misses the rows of earlier
     *     batches, and fires a second time if its batch gives way.
     */
    static int read(Section syncer, DownstreamFactory downstream, boolean triggersMayFire) {
        int usual = triggersMayFire ? 1 : DEFAULT;
        String remedy = "write a number from 1 to %d, or remove it to get %d".formatted(ApplySettings.MAX_LANES, usual);
        Optional<Long> written = syncer.parseIfSet(KEY, LanesReader::count, remedy);
        Optional<String> dispatchOff = dispatchOff(syncer);
        if (!(downstream instanceof MySqlDownstreamFactory server)) {
            // The Go drainer, too, wrote files and Kafka messages with one worker, so nobody is surprised.
            return 1;
        }
        Optional<String> whyOne = server.isMySql() ? dispatchOff : Optional.of("a TiDB downstream has one lane");
        if (whyOne.isPresent()) {
            if (written.orElse(1L) > 1) {
                syncer.notice(KEY, "is ignored, because " + whyOne.get());
            }
            return 1;
        }
        long asked = written.orElse((long) usual);
        int lanes = (int) Math.max(1, Math.min(asked, ApplySettings.MAX_LANES));
        if (lanes != asked) {
            syncer.notice(
                    KEY, "is taken as %d, because a node has 1 to %d lanes".formatted(lanes, ApplySettings.MAX_LANES));
        }
        return lanes;
    }

    private static long count(String text) {
        Long count = Longs.tryParse(text);
        checkArgument(count != null && count >= 0, "is not a number of connections");
        return count;
    }

    /** Names the setting that asks for one lane, if any. Of the two, the older one wins, as in the Go drainer. */
    private static Optional<String> dispatchOff(Section syncer) {
        Optional<Boolean> disabled =
                syncer.isSet("disable-dispatch") ? syncer.flag("disable-dispatch") : Optional.empty();
        Optional<Boolean> enabled = syncer.isSet("enable-dispatch") ? syncer.flag("enable-dispatch") : Optional.empty();
        if (disabled.isPresent()) {
            return disabled.get() ? Optional.of("disable-dispatch = true asks for one lane") : Optional.empty();
        }
        return enabled.orElse(true) ? Optional.empty() : Optional.of("enable-dispatch = false asks for one lane");
    }
}
