package io.drainer.app;

import com.google.common.collect.ImmutableSet;
import io.drainer.engine.progress.ProgressBar;
import io.drainer.engine.verify.NodeVerdict;
import io.drainer.engine.verify.TableReport;
import io.drainer.engine.verify.Verification;
import io.drainer.engine.verify.Verifier;
import io.drainer.engine.verify.lag.NodeWatch;
import io.drainer.model.error.Faults;
import io.drainer.spi.Replica;
import io.drainer.spi.TableReader;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "verify",
        description =
                "Compares the definitions and rows of the two sides, with the node running or stopped. Writes nothing.",
        exitCodeOnExecutionException = ExitStatus.REFUSED,
        exitCodeListHeading = "%nExit status:%n",
        exitCodeList = {
            "0:equal",
            "1:a difference was found",
            "2:bad flags or configuration",
            "3:no verdict: refused, or something could not be settled"
        })
final class VerifyCommand extends Subcommand {
    private static final int MOST_THREADS = 64;
    private static final int CHUNK_ROWS = 10_000;

    @Parameters(
            paramLabel = "TABLE",
            description = "Compare only these, each written as database.table. Default: all of the node's.")
    private List<String> tables = new ArrayList<>();

    @Option(names = "--json", description = "Print JSON, on one line.")
    private boolean json;

    @Option(names = "--threads", paramLabel = "N", description = "How many tables to compare at once. Default: 4.")
    private int threads = 4;

    @Option(
            names = "--wait",
            paramLabel = "SECONDS",
            description = "How long to wait, for each table, for a running node to resolve a doubt. Default: 60.")
    private Duration patience = Duration.ofSeconds(60);

    @Override
    public Integer call() {
        if (threads < 1 || threads > MOST_THREADS) {
            throw badUsage("--threads must be from 1 to " + MOST_THREADS);
        }

        try (Wiring wiring = wire()) {
            return verify(wiring);
        }
    }

    private int verify(Wiring wiring) {
        Replica downstream = wiring.requireReplica("verify");
        TableReader upstream =
                wiring.requireOfUpstream("verify", wiring.upstream().tables());

        Verification job = new Verification(
                new NodeWatch(wiring.id, wiring.store, wiring.upstream().changes()),
                wiring.filter,
                upstream::verifySession,
                downstream::verifySession,
                wiring.configuration.partialColumns(),
                ImmutableSet.copyOf(tables),
                threads,
                patience,
                CHUNK_ROWS,
                Runtime.getRuntime().maxMemory() / 2);
        List<TableReport> reports;
        try (ProgressBar progress = ProgressBar.start("Verifying", err()::println)) {
            reports = Verifier.run(job, progress);
        } catch (RuntimeException | OutOfMemoryError e) {
            // Not left to Main, whose status for an outage is the one that here means a difference.
            String error = wiring.mask.apply(String.valueOf(Faults.explain(e).getMessage()));
            err().println(error);
            if (json) {
                out().println(VerifyJson.refusal(wiring.id, error));
            }
            return ExitStatus.REFUSED;
        }
        out().println(json ? VerifyJson.of(wiring.id, reports, wiring.mask) : VerifyText.of(reports, wiring.mask));
        return switch (NodeVerdict.of(reports)) {
            case EQUAL -> ExitStatus.DONE;
            case DIFFERS -> ExitStatus.STOPPED;
            case UNSETTLED -> ExitStatus.REFUSED;
        };
    }
}
