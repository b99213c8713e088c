package io.drainer.app.product;

import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import io.drainer.model.Progress;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.spi.Source;
import io.drainer.spi.SourceStream;
import io.drainer.spi.TableReader;
import io.drainer.spi.Upstream;
import io.drainer.spi.check.SourceChecks;
import io.drainer.spi.check.UpstreamChecks;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * The upstream of the commands that promise never to contact it. To the engine it is one that stays down: all that needs no
 * upstream works as it does during an outage, and the rest gives up at once, as when {@code recover} meets an open replay window.
 */
final class NoUpstream implements Upstream {
    private final Source source = new Unreachable();

    @Override
    public Source changes() {
        return source;
    }

    @Override
    public Optional<TableReader> tables() {
        return Optional.empty();
    }

    @Override
    public UpstreamChecks checks() {
        return new SourceChecks(source, Optional.empty(), Map.of());
    }

    @Override
    public boolean logsCascades() {
        return false;
    }

    private static final class Unreachable implements Source {
        @Override
        public String location() {
            return "no upstream";
        }

        @Override
        public Progress configuredStart() {
            throw refusal();
        }

        @Override
        public Position head(Position like) {
            throw refusal();
        }

        @Override
        public Optional<List<TableName>> tables() {
            throw refusal();
        }

        @Override
        public Optional<String> id() {
            return Optional.empty();
        }

        @Override
        public void requireContinues(Progress from) {
            throw refusal();
        }

        @Override
        public SourceStream open(Progress from, Predicate<TableName> wanted) {
            throw refusal();
        }
    }

    private static DrainerException refusal() {
        return new DrainerException(
                ErrorCode.GAVE_UP,
                "going on needs the upstream, which this command never contacts",
                "use 'drainer run'");
    }
}
