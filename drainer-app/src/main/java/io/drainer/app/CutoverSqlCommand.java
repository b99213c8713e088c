package io.drainer.app;

import io.drainer.spi.Cutover;
import io.drainer.spi.TableSink;
import picocli.CommandLine.Command;

@Command(
        name = "cutover-sql",
        description =
                "Prints, as a script for the mysql client, what replication leaves out: AUTO_INCREMENT counters, triggers, and the enabling of events.")
final class CutoverSqlCommand extends Subcommand {
    @Override
    public Integer call() {
        try (Wiring wiring = wire()) {
            wiring.requireMySqlDownstream("cutover-sql");
            Cutover.Handover script = wiring.requireOfUpstream(
                            "cutover-sql", wiring.upstream().cutover())
                    .script((TableSink) wiring.node().sink());
            System.out.writeBytes(script.text().bytes());
            if (System.out.checkError()) {
                err().println("The script could not be written to stdout.");
                return ExitStatus.STOPPED;
            }
            script.omissions().forEach(err()::println);
            return script.omissions().isEmpty() ? ExitStatus.DONE : ExitStatus.STOPPED;
        }
    }
}
