package io.drainer.app;

import io.drainer.mapping.Filter;
import io.drainer.mysql.binlog.MySqlSourceSettings;
import io.drainer.mysql.cutover.CutoverScript;
import io.drainer.mysql.ddl.MySqlDialect;
import java.util.Optional;
import picocli.CommandLine.Command;

@Command(
        name = "cutover-sql",
        description =
                "Prints, as a script for the mysql client, what replication leaves out: AUTO_INCREMENT counters, triggers, and the enabling of events.")
final class CutoverSqlCommand extends Subcommand {
    @Override
    public Integer call() {
        try (Wiring wiring = wire()) {
            Optional<MySqlSourceSettings> upstream = MySqlSides.of(wiring.configuration, "cutover-sql", err());
            if (upstream.isEmpty()) {
                return ExitStatus.BAD_USAGE;
            }
            CutoverScript script = CutoverScript.read(
                    upstream.get().endpoint(), new Filter(wiring.configuration.filter(), new MySqlDialect()));
            // As bytes, because each trigger is in the character set that it was written in.
            System.out.writeBytes(script.bytes());
            if (System.out.checkError()) {
                err().println("The script could not be written to stdout.");
                return ExitStatus.STOPPED;
            }
            script.omissions().forEach(err()::println);
            return script.omissions().isEmpty() ? ExitStatus.DONE : ExitStatus.STOPPED;
        }
    }
}
