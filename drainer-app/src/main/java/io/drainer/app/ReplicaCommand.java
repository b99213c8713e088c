package io.drainer.app;

import io.drainer.app.config.Configuration;
import io.drainer.spi.Replica;

/** A command that needs a downstream which is a {@link Replica}, and more of the upstream than its changes. */
abstract class ReplicaCommand extends Subcommand {
    /** Says which side lacks what the command needs, and returns the exit status. */
    final int refuseSides(Wiring wiring, String command) {
        Configuration configuration = wiring.configuration;
        if (wiring.downstream().replica().isEmpty()) {
            err().printf(
                            "%s: syncer.db-type: '%s' needs a MySQL downstream, and this one is \"%s\". Remedy: use it on a node with db-type = \"mysql\".%n",
                            configuration.file(),
                            command,
                            configuration.downstream().type());
        } else {
            err().printf(
                            "%s: source: '%s' needs a MySQL upstream, and this node has none. Remedy: use it on a node with type = \"mysql\" under [source].%n",
                            configuration.file(), command);
        }
        return ExitStatus.BAD_USAGE;
    }
}
