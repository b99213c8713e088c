package io.drainer.app;

import io.drainer.adopt.GoDrainerSettings;
import io.drainer.app.config.Configuration;
import io.drainer.app.config.Downstream;
import io.drainer.app.config.Upstream;
import io.drainer.check.CheckName;
import io.drainer.check.CheckSettings;
import io.drainer.check.CheckSettings.DownstreamKind;
import io.drainer.check.CheckSettings.UpstreamKind;
import io.drainer.check.binlog.ClusterBinlogCheck;
import io.drainer.check.output.BrokersCheck;
import io.drainer.check.output.FolderCheck;
import io.drainer.check.round.Checklist;
import io.drainer.checkpoint.CommitTimestamp;
import io.drainer.checkpoint.Position;
import io.drainer.sink.kafka.KafkaSinkSettings;
import io.drainer.source.kafka.KafkaSourceSettings;
import io.drainer.source.mysql.MySqlSourceSettings;
import io.drainer.source.tidb.TidbSourceSettings;
import io.drainer.sql.Endpoint;
import java.util.Map;
import java.util.Optional;

/** Chooses the prechecks for a configuration. */
final class Checklists {
    private Checklists() {}

    static Checklist of(Configuration configuration) {
        return new Checklist(new CheckSettings(
                upstream(configuration),
                downstream(configuration),
                configuredStart(configuration),
                configuration.filter(),
                configuration.dataDirectory(),
                storeApart(configuration),
                configuration.ignoredChecks()));
    }

    private static UpstreamKind upstream(Configuration configuration) {
        if (configuration.upstream().orElse(null) instanceof Upstream.Tidb tidb) {
            return new UpstreamKind.Other(true, Map.of(CheckName.BINLOG, new ClusterBinlogCheck(tidb.settings())));
        }
        return configuration.upstream().orElse(null) instanceof Upstream.MySql mysql
                ? new UpstreamKind.MySql(mysql.settings().endpoint())
                : new UpstreamKind.Other(!(configuration.upstream().orElse(null) instanceof Upstream.Kafka), Map.of());
    }

    private static DownstreamKind downstream(Configuration configuration) {
        if (configuration.destination() instanceof Downstream.Folder files) {
            return new DownstreamKind.Messages(
                    true,
                    Map.of(
                            CheckName.DOWNSTREAM,
                            new FolderCheck(files.settings().folder())));
        }
        if (configuration.destination() instanceof Downstream.Kafka kafka) {
            return new DownstreamKind.Messages(
                    kafka.settings().format() == KafkaSinkSettings.Format.BINLOG,
                    Map.of(
                            CheckName.DOWNSTREAM,
                            new BrokersCheck(kafka.settings().cluster())));
        }
        return new DownstreamKind.Sql(
                configuration.downstream(), configuration.partialColumns(), configuration.sessionVariables());
    }

    private static Optional<Endpoint> storeApart(Configuration configuration) {
        GoDrainerSettings servers = configuration.checkpoint().goDrainer();
        return servers.checkpointServer()
                .filter(server -> configuration.checkpoint().type().equals("mysql")
                        && !servers.downstream().equals(Optional.of(server)));
    }

    private static Optional<Position> configuredStart(Configuration configuration) {
        Upstream upstream = configuration.upstream().orElse(null);
        if (upstream instanceof Upstream.MySql mysql
                && mysql.settings().start() instanceof MySqlSourceSettings.Start.At at) {
            return Optional.of(at.position());
        }
        if (upstream instanceof Upstream.Tidb tidb && tidb.settings().initialCommitTs() > TidbSourceSettings.OLDEST) {
            return Optional.of(new CommitTimestamp(tidb.settings().initialCommitTs()));
        }
        if (upstream instanceof Upstream.Kafka kafka
                && kafka.settings().start() instanceof KafkaSourceSettings.Start.At at) {
            return Optional.of(at.position());
        }
        return Optional.empty();
    }
}
