package io.drainer.app;

import io.drainer.app.config.Configuration;
import io.drainer.app.config.SinkConfig;
import io.drainer.app.config.SourceConfig;
import io.drainer.checkpoint.CommitTimestamp;
import io.drainer.checkpoint.Position;
import io.drainer.engine.check.CheckSettings;
import io.drainer.engine.check.CheckSettings.DownstreamKind;
import io.drainer.engine.check.CheckSettings.UpstreamKind;
import io.drainer.engine.check.Checklist;
import io.drainer.file.FolderCheck;
import io.drainer.kafka.sink.BrokersCheck;
import io.drainer.kafka.sink.KafkaSinkSettings;
import io.drainer.kafka.source.KafkaSourceSettings;
import io.drainer.mysql.binlog.MySqlSourceSettings;
import io.drainer.mysql.server.Endpoint;
import io.drainer.spi.CheckName;
import io.drainer.tidb.ClusterBinlogCheck;
import io.drainer.tidb.TidbSourceSettings;
import io.drainer.tidb.adopt.GoDrainerSettings;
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
        if (configuration.upstream().orElse(null) instanceof SourceConfig.Tidb tidb) {
            return new UpstreamKind.Other(true, Map.of(CheckName.BINLOG, new ClusterBinlogCheck(tidb.settings())));
        }
        return configuration.upstream().orElse(null) instanceof SourceConfig.MySql mysql
                ? new UpstreamKind.MySql(mysql.settings().endpoint())
                : new UpstreamKind.Other(
                        !(configuration.upstream().orElse(null) instanceof SourceConfig.Kafka), Map.of());
    }

    private static DownstreamKind downstream(Configuration configuration) {
        if (configuration.destination() instanceof SinkConfig.Folder files) {
            return new DownstreamKind.Messages(
                    true,
                    Map.of(
                            CheckName.DOWNSTREAM,
                            new FolderCheck(files.settings().folder())));
        }
        if (configuration.destination() instanceof SinkConfig.Kafka kafka) {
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
        SourceConfig upstream = configuration.upstream().orElse(null);
        if (upstream instanceof SourceConfig.MySql mysql
                && mysql.settings().start() instanceof MySqlSourceSettings.Start.At at) {
            return Optional.of(at.position());
        }
        if (upstream instanceof SourceConfig.Tidb tidb
                && tidb.settings().initialCommitTs() > TidbSourceSettings.OLDEST) {
            return Optional.of(new CommitTimestamp(tidb.settings().initialCommitTs()));
        }
        if (upstream instanceof SourceConfig.Kafka kafka
                && kafka.settings().start() instanceof KafkaSourceSettings.Start.At at) {
            return Optional.of(at.position());
        }
        return Optional.empty();
    }
}
