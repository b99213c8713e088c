package io.drainer.app;

import static java.util.Objects.requireNonNull;

import io.drainer.checkpoint.DomainGtids;
import io.drainer.checkpoint.GtidSet;
import io.drainer.checkpoint.Position;
import io.drainer.state.ResumeState;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "skip", description = "Passes over one transaction at the next run, and records that it did.")
final class SkipCommand extends Subcommand {
    @Parameters(
            paramLabel = "POSITION",
            description = "The transaction, as the error names it: a GTID, file:offset, or a commit ts.")
    private @Nullable Position position;

    @Override
    public Integer call() {
        Position transaction = requireNonNull(position);
        if ((transaction instanceof GtidSet gtids && gtids.onlyMember().isEmpty())
                || (transaction instanceof DomainGtids domains
                        && domains.onlyMember().isEmpty())) {
            throw badUsage("'%s' is not one transaction. Give a single GTID, as the error in 'drainer status' does."
                    .formatted(transaction));
        }
        try (Wiring wiring = wireWithoutUpstream()) {
            ResumeState old = wiring.editor().skip(transaction);
            out().println("position: " + old.progress().position());
            out().println("to skip:  " + transaction);
            ResumeState.DdlIntent intent = old.intent();
            if (intent != null && intent.transaction().equals(transaction)) {
                CheckpointCommand.warnOfSteps(intent, out());
            }
            return ExitStatus.DONE;
        }
    }
}
