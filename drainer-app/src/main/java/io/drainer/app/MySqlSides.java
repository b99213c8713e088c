package io.drainer.app;

import io.drainer.app.config.Configuration;
import io.drainer.app.product.MySqlUpstreamFactory;
import io.drainer.mysql.binlog.MySqlSourceSettings;
import java.io.PrintWriter;
import java.util.Optional;

/** The condition of the commands that work from one MySQL server to another. */
final class MySqlSides {
    private MySqlSides() {}

    /** The upstream; or empty, once the reason is printed, if either side is something else. */
    static Optional<MySqlSourceSettings> of(Configuration configuration, String command, PrintWriter err) {
        if (!configuration.downstream().type().equals("mysql")) {
            err.printf(
                    "%s: syncer.db-type: '%s' needs a MySQL downstream, and this one is \"%s\". Remedy: use it on a node with db-type = \"mysql\".%n",
                    configuration.file(), command, configuration.downstream().type());
            return Optional.empty();
        }
        if (configuration.upstream().orElseThrow() instanceof MySqlUpstreamFactory upstream) {
            return Optional.of(upstream.settings());
        }
        err.printf(
                "%s: source: '%s' needs a MySQL upstream, and this node has none. Remedy: use it on a node with type = \"mysql\" under [source].%n",
                configuration.file(), command);
        return Optional.empty();
    }
}
