package io.drainer.mysql.adapt;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import io.drainer.model.Entry;
import io.drainer.model.Value;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.mysql.ddl.Statements;
import java.util.List;
import java.util.function.Function;

/**
 * A statement in the downstream's words, and what it could not keep.
 *
 * @param statement must not be run if a loss {@linkplain Loss#stops stops}
 */
public record Adaptation(Entry.Sql statement, List<Loss> losses) {
    private static final Value.Bytes NOTHING = new Value.Bytes("DO 0".getBytes(UTF_8));

    static Adaptation of(Entry.Sql statement) {
        return new Adaptation(statement, List.of());
    }

    /** For a statement whose condition does not hold downstream, or which only says what the downstream has no word for. */
    static Adaptation nothing(Entry.Sql statement) {
        return of(new Entry.Sql(NOTHING, statement.database(), statement.session()));
    }

    public boolean doesNothing() {
        return statement.text().equals(NOTHING);
    }

    /** Has one more step restate the statement, and keeps the losses of both. */
    Adaptation then(Function<Entry.Sql, Adaptation> step) {
        if (doesNothing()) {
            return this;
        }
        Adaptation next = step.apply(statement);
        return new Adaptation(
                next.statement(),
                ImmutableSet.copyOf(Iterables.concat(losses, next.losses())).asList());
    }

    public boolean stops() {
        return losses.stream().anyMatch(Loss::stops);
    }

    /** Stops the node if the statement, which the upstream wrote like this, must not run. */
    public void requireKept(Entry.Sql written) {
        List<Loss> grave = losses.stream().filter(Loss::stops).toList();
        if (!grave.isEmpty()) {
            throw new DrainerException(
                    ErrorCode.UNSUPPORTED_CHANGE,
                    "the statement %s %s"
                            .formatted(
                                    Statements.excerpt(written),
                                    grave.stream().map(Loss::problem).collect(joining("; and "))),
                    grave.stream().map(Loss::remedy).distinct().collect(joining("; "))
                            + "; then start again. A statement of the stream that is dealt with by hand is passed over with `drainer skip`");
        }
    }
}
