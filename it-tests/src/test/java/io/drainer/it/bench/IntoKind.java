package io.drainer.it.bench;

import static com.google.common.base.Preconditions.checkState;

import io.drainer.it.fixture.Comparison;
import io.drainer.it.fixture.Drainer;
import io.drainer.it.fixture.MySqlServer;
import io.drainer.it.fixture.ServerKind;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** Drainer with a downstream of a given kind. None has TLS, which the older ones lack as they are installed. */
final class IntoKind implements Contender {
    private final ServerKind kind;
    private final DrainerRun drainer;
    private final Arena arena;
    private final Path image;
    private DataFolder data;

    IntoKind(ServerKind kind, DrainerRun drainer) {
        this.kind = kind;
        this.drainer = drainer;
        this.arena = drainer.arena();
        this.image = arena.scratch().resolveSibling("before-" + kind.name());
    }

    static String nameOf(ServerKind kind) {
        return "into " + kind.name();
    }

    @Override
    public String name() {
        return nameOf(kind);
    }

    /** The tables get here by a first copy from the arena's downstream, which has none of the backlog yet. */
    @Override
    public void prepare(Workload workload) throws IOException, InterruptedException {
        drainer.prepare(workload);
        arena.reset(workload);
        data = DataFolder.of(Arena.durable(kind).withoutTls().start());
        drainer.catchUp(Drainer.of(arena.scratch(), "load", arena.downstream(), data.server()));
        data.server().execute("DROP DATABASE tidb_binlog");
        DataFolder.delete(image);
        data.saveAs(image);
    }

    @Override
    public Timing catchUp() throws IOException, InterruptedException {
        data.restore(image);
        var unused = Arena.checksums(data.server());
        return drainer.catchUp(
                drainer.node().set("syncer.to.port", data.server().port()));
    }

    @Override
    public void requireEqualData(Arena unused) {
        MySqlServer server = data.server();
        List<String> differences = Comparison.differences(arena.upstream(), server, "bench");
        checkState(differences.isEmpty(), "After %s: %s", name(), differences);
        // Or else it would go on flushing while the next contender runs.
        server.kill();
    }

    @Override
    public void close() {
        data.server().close();
    }
}
