package io.drainer.app;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.drainer.mysql.server.Endpoint;
import io.drainer.tidb.adopt.Adoption;
import io.drainer.tidb.adopt.DmCheckpoint;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "adopt", description = "Takes over the position of a stopped Go drainer or DM task.")
final class AdoptCommand extends Subcommand {
    @Option(
            names = "--cluster-id",
            paramLabel = "N",
            converter = ClusterId.class,
            description = "The Go drainer's cluster, as in the clusterID column of its table.")
    private @Nullable String clusterId;

    @Option(names = "--dm-task", paramLabel = "TASK", description = "The name of the DM task.")
    private @Nullable String task;

    @Option(names = "--dm-source", paramLabel = "SOURCE", description = "Its source-id for this upstream.")
    private @Nullable String source;

    @Option(
            names = "--by",
            paramLabel = "gtid|offset",
            description = "Which of DM's positions to go on from. Default: the GTID set, if there is one.")
    private DmCheckpoint.@Nullable By by;

    @Option(
            names = "--schema",
            paramLabel = "NAME",
            description = "The schema of the old checkpoint. Default: as configured, or dm_meta for DM.")
    private @Nullable String schema;

    @Option(names = "--table", paramLabel = "NAME", description = "The Go drainer's table. Default: as configured.")
    private @Nullable String table;

    @Override
    public Integer call() {
        boolean fromGo = clusterId != null && task == null && source == null && by == null;
        boolean fromDm = clusterId == null && task != null && source != null && table == null;
        if (!fromGo && !fromDm) {
            throw badUsage(
                    "Give either --cluster-id N [--table NAME], or --dm-task TASK --dm-source SOURCE [--by gtid|offset].");
        }
        try (Wiring wiring = wireWithoutUpstream()) {
            Adoption.Editor editor = wiring.editor()::replace;
            Adoption adoption = clusterId != null
                    ? wiring.goDrainer.adopt(wiring.id, editor, clusterId, schema, table)
                    : fromDm(wiring, editor);
            wiring.rememberDefaultId();
            out().println("adopted:      " + adoption.source());
            out().println("old position: " + CheckpointCommand.describe(adoption.old()));
            out().println("new position: " + adoption.adopted().progress().position());
            out().println("in doubt:     "
                    + CheckpointCommand.describe(adoption.adopted().replay()));
            adoption.note().ifPresent(err()::println);
            return ExitStatus.DONE;
        }
    }

    private Adoption fromDm(Wiring wiring, Adoption.Editor editor) {
        Optional<Endpoint> downstream = wiring.configuration.downstream().server();
        if (downstream.isEmpty()) {
            throw badUsage(
                    "DM keeps its checkpoint in a SQL downstream, and this node has none. Use 'drainer checkpoint set'.");
        }
        String metaSchema = requireNonNullElse(schema, DmCheckpoint.DEFAULT_SCHEMA);
        return DmCheckpoint.read(downstream.get(), metaSchema, requireNonNull(task), requireNonNull(source))
                .adopt(wiring.id, editor, by);
    }

    static final class ClusterId implements CommandLine.ITypeConverter<String> {
        @Override
        public String convert(String text) {
            try {
                return Long.toUnsignedString(Long.parseUnsignedLong(text));
            } catch (NumberFormatException e) {
                throw new CommandLine.TypeConversionException("a cluster id is a decimal number of at most 64 bits");
            }
        }
    }
}
