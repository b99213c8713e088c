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
 * @param listsTables false if its tables show only in its stream
 * @param further the product's own checks, which are made if the upstream can be reached
 */
public record SourceChecks(
        Source source, Optional<Position> namedStart, boolean listsTables, Map<CheckName, Check> further)
        implements UpstreamChecks {
    @Override
    public Optional<CheckedUpstream> check(CheckRound round, Startup startup, RowFormat needed) {
        Optional<List<TableName>> tables = round.obtain(CheckName.UPSTREAM, source::tables);
        if (tables.isEmpty()) {
            return Optional.empty();
        }
        round.judge(CheckName.UPSTREAM, () -> Verdict.pass("connected to " + source.location()));
        further.forEach(round::judge);
        return listsTables ? Optional.of(tables::orElseThrow) : Optional.empty();
    }

    /** None of these checks has to be repeated. */
    @Override
    public void recheck(CheckRound round, boolean reconnected) {}

    @Override
    public ShapeWitness witness(UnaryOperator<TableName> claimName) {
        return ShapeWitness.absent("this source has no definitions to ask for");
    }
}
