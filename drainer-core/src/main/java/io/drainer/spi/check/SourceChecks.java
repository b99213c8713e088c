package io.drainer.spi.check;

import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import io.drainer.spi.ShapeWitness;
import io.drainer.spi.Source;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * The checks of an upstream that can be asked nothing but what its {@link Source} tells.
 *
 * @param further the product's own checks, which are made if the upstream can be reached
 */
public record SourceChecks(Source source, Optional<Position> namedStart, Map<CheckName, Check> further)
        implements UpstreamChecks {
    @Override
    public Optional<CheckedUpstream> check(CheckRound round, Startup startup, RowFormat needed) {
        Optional<Optional<List<TableName>>> answer = round.obtain(CheckName.UPSTREAM, source::tables);
        if (answer.isEmpty()) {
            return Optional.empty();
        }
        round.judge(CheckName.UPSTREAM, () -> Verdict.pass("connected to " + source.location()));
        further.forEach(round::judge);
        return answer.get().map(tables -> () -> tables);
    }

    /** None of these checks has to be repeated. */
    @Override
    public void recheck(CheckRound round, boolean reconnected) {}

    @Override
    public ShapeWitness witness(UnaryOperator<TableName> claimName) {
        return ShapeWitness.absent("this source has no definitions to ask for");
    }
}
