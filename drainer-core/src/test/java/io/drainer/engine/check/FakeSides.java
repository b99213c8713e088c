package io.drainer.engine.check;

import com.google.common.reflect.Reflection;
import io.drainer.checkpoint.CheckpointStore;
import io.drainer.checkpoint.GtidSet;
import io.drainer.checkpoint.InMemoryCheckpointStore;
import io.drainer.checkpoint.NodeId;
import io.drainer.checkpoint.Position;
import io.drainer.checkpoint.TableName;
import io.drainer.mapping.Filter;
import io.drainer.mapping.rules.FilterSettings;
import io.drainer.model.Progress;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.OutageException;
import io.drainer.model.table.CaseRule;
import io.drainer.mysql.ddl.MySqlDialect;
import io.drainer.spi.Source;
import io.drainer.spi.SourceStream;
import io.drainer.spi.TableSink;
import io.drainer.spi.Upstream;
import io.drainer.spi.check.Check;
import io.drainer.spi.check.CheckName;
import io.drainer.spi.check.CheckRound;
import io.drainer.spi.check.CheckedUpstream;
import io.drainer.spi.check.DownstreamChecks;
import io.drainer.spi.check.RowFormat;
import io.drainer.spi.check.SourceChecks;
import io.drainer.spi.check.Startup;
import io.drainer.spi.check.UpstreamChecks;
import io.drainer.spi.check.Verdict;
import io.drainer.spi.check.Watch;
import io.drainer.state.ResumeState;
import io.drainer.state.StartPoint;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** An upstream and a downstream whose checks are whatever a test puts in, with the node between them. */
final class FakeSides implements StartSteps {
    static final NodeId NODE = new NodeId("orders");
    static final String UPSTREAM_ID = "3e11fa47-71ca-11e1-9e33-c80aa9429562";

    final CheckpointStore store = new InMemoryCheckpointStore(InstantSource.fixed(Instant.EPOCH));
    final List<TableName> tables = new ArrayList<>(List.of(new TableName("shop", "orders")));
    final Map<CheckName, Check> ofUpstream = new LinkedHashMap<>();
    final Map<CheckName, Check> ofDownstream = new LinkedHashMap<>();
    final Set<CheckName> waived = EnumSet.noneOf(CheckName.class);

    FilterSettings filter = FilterSettings.EVERYTHING;
    StartPoint start = startAt(StartPoint.Origin.CHECKPOINT, "1-5");
    Optional<Position> namedStart = Optional.empty();
    boolean copiesAtFirstStart;
    Path dataDirectory;
    long relayMaxBytes = 1;

    /** What the upstream answers to everything, if it is down. */
    OutageException outage;

    DrainerException positionFault;
    int openConnections;
    Consumer<Verdict> onLoop;

    FakeSides(Path dataDirectory) {
        this.dataDirectory = dataDirectory;
    }

    static Position position(String transactions) {
        return GtidSet.parse(UPSTREAM_ID + ":" + transactions);
    }

    static StartPoint startAt(StartPoint.Origin origin, String transactions) {
        Progress progress = Progress.at(UPSTREAM_ID, position(transactions));
        return new StartPoint(origin, ResumeState.at(progress), progress);
    }

    Checklist checklist() {
        Source source = new FakeSource();
        Upstream upstream = Reflection.newProxy(Upstream.class, (self, method, arguments) -> switch (method.getName()) {
            case "changes" -> source;
            case "checks" -> new SourceChecks(source, namedStart, ofUpstream);
            default -> throw new AssertionError("the checks have called " + method);
        });
        TableSink downstream =
                Reflection.newProxy(TableSink.class, (self, method, arguments) -> switch (method.getName()) {
                    case "claimName" -> CaseRule.IGNORED.fold((TableName) arguments[0]);
                    case "checks" -> new FakeDownstreamChecks();
                    default -> throw new AssertionError("the checks have called " + method);
                });
        CheckSettings settings = new CheckSettings(
                waived, copiesAtFirstStart, dataDirectory, relayMaxBytes, () -> false, Optional.empty());
        return new Checklist(NODE, store, upstream, new Filter(filter, new MySqlDialect()), downstream, settings);
    }

    @Override
    public StartPoint findStart() {
        return start;
    }

    @Override
    public void requireRoomForCopy(StartPoint point) {}

    private final class FakeSource implements Source {
        @Override
        public String location() {
            return "the fake upstream";
        }

        @Override
        public Optional<List<TableName>> tables() {
            requireUp();
            return Optional.of(tables);
        }

        @Override
        public Optional<String> id() {
            return Optional.empty();
        }

        @Override
        public void requireContinues(Progress from) {
            requireUp();
            if (positionFault != null) {
                throw positionFault;
            }
        }

        private void requireUp() {
            if (outage != null) {
                throw outage;
            }
        }

        @Override
        public Progress configuredStart() {
            throw new AssertionError("the checks get the start from the node");
        }

        @Override
        public Position head(Position like) {
            throw new AssertionError("the engine's checks do not read the log");
        }

        @Override
        public SourceStream open(Progress from, Predicate<TableName> wanted) {
            throw new AssertionError("the engine's checks do not read the log");
        }
    }

    private final class FakeDownstreamChecks implements DownstreamChecks {
        @Override
        public RowFormat rowFormat() {
            return RowFormat.FOR_TABLES;
        }

        @Override
        public Optional<String> check(CheckRound round, Startup startup, Optional<CheckedUpstream> upstream) {
            openConnections++;
            round.closeAtEnd(() -> openConnections--);
            ofDownstream.forEach(round::judge);
            return Optional.of("downstream-id");
        }

        @Override
        public Watch watchForLoops(UpstreamChecks upstream, Consumer<Verdict> listener) {
            onLoop = listener;
            return Watch.NONE;
        }
    }
}
