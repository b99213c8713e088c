package io.drainer.it.bench;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.drainer.it.fixture.ClassCache;
import io.drainer.it.fixture.Drainer;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;

/** The whole process of {@code drainer run --until-caught-up}, from its launch to its exit. */
record DrainerRun(String name, Arena arena, String javaOptions, Duration roundTrip, Path classCache)
        implements Contender {
    static final String NAME = "drainer";

    /** The launcher takes an empty name for no archive. */
    private static final Path NO_CLASS_CACHE = Path.of("");

    DrainerRun(Arena arena, String javaOptions) {
        this(NAME, arena, javaOptions, Duration.ZERO, arena.classCache("mysql"));
    }

    DrainerRun over(String name, Duration roundTrip) {
        return new DrainerRun(name, arena, javaOptions, roundTrip, classCache);
    }

    DrainerRun withoutClassArchive(String name) {
        return new DrainerRun(name, arena, javaOptions, roundTrip, NO_CLASS_CACHE);
    }

    /** An installation for another kind of upstream has other classes in its archive. */
    DrainerRun installedFor(String upstream) {
        return new DrainerRun(name, arena, javaOptions, roundTrip, arena.classCache(upstream));
    }

    @Override
    public void prepare(Workload workload) throws IOException, InterruptedException {
        archiveClasses(workload, node());
    }

    /** Takes the launcher through its first two starts, after which it has its archive of classes. */
    void archiveClasses(Workload workload, Drainer node) throws IOException, InterruptedException {
        if (classCache.equals(NO_CLASS_CACHE) || ClassCache.hasArchive(classCache)) {
            return;
        }
        arena.reset(workload);
        catchUp(node);
        try (Launched process = launch(node, "status")) {
            var unused = process.awaitSuccess();
        }
        ClassCache.awaitArchive(classCache);
    }

    Launched launch(Drainer node, String... arguments) throws IOException {
        return new Launched(node, javaOptions, classCache, arguments);
    }

    /** A node with nothing set but the two servers and the start. */
    Drainer node() {
        return Drainer.of(arena.scratch(), "bench", arena.upstream(), arena.downstream())
                .startAt("earliest");
    }

    @Override
    public Timing catchUp() throws IOException, InterruptedException {
        if (roundTrip.isZero()) {
            return catchUp(node());
        }
        try (DistantLink link = new DistantLink(arena.downstream().port(), roundTrip)) {
            return catchUp(node().set("syncer.to.port", link.port()));
        }
    }

    @CanIgnoreReturnValue
    Timing catchUp(Drainer node) throws IOException, InterruptedException {
        try (Launched process = launch(node, "run", "--until-caught-up")) {
            return process.awaitSuccess();
        }
    }
}
