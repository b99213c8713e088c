package io.drainer.it.bench;

import com.google.common.collect.ImmutableMap;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.drainer.it.bench.DistantLink.Quality;
import io.drainer.it.fixture.ClassCache;
import io.drainer.it.fixture.Drainer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The whole process of {@code drainer run --until-caught-up}, from its launch to its exit.
 *
 * @param settings keys of {@code [syncer]}
 * @param link null for a direct connection to the downstream
 * @param archive names the archive of classes among those of the installation; null to do without one
 */
record DrainerRun(
        String name,
        Arena arena,
        Installation installation,
        String javaOptions,
        Map<String, Object> settings,
        @Nullable Quality link,
        @Nullable String archive)
        implements Contender {
    static final String NAME = "drainer";
    private static final String HEAP = "-Xmx256m";

    DrainerRun(Arena arena, String javaOptions, Map<String, Object> settings) {
        this(NAME, arena, Installation.own(), HEAP + " " + javaOptions, settings, null, "mysql");
    }

    DrainerRun named(String name) {
        return new DrainerRun(name, arena, installation, javaOptions, settings, link, archive);
    }

    DrainerRun from(Installation installation) {
        return new DrainerRun(name, arena, installation, javaOptions, settings, link, archive);
    }

    DrainerRun over(Quality link) {
        return new DrainerRun(name, arena, installation, javaOptions, settings, link, archive);
    }

    DrainerRun withWorkers(int count) {
        Map<String, Object> more = ImmutableMap.<String, Object>builder()
                .putAll(settings)
                .put("worker-count", count)
                .buildKeepingLast();
        return new DrainerRun("worker-count = " + count, arena, installation, javaOptions, more, link, archive);
    }

    DrainerRun withoutClassArchive() {
        return new DrainerRun(name, arena, installation, javaOptions, settings, link, null);
    }

    /** An installation for another kind of upstream has other classes in its archive. */
    DrainerRun installedFor(String upstream) {
        return new DrainerRun(name, arena, installation, javaOptions, settings, link, upstream);
    }

    @Override
    public void prepare(Workload workload) throws IOException, InterruptedException {
        archiveClasses(workload, node());
    }

    /** Takes the launcher through its first two starts, after which it has its archive of classes. */
    void archiveClasses(Workload workload, Drainer node) throws IOException, InterruptedException {
        Path cache = classCache();
        Path madeFor = cache.resolve("made-for");
        if (archive == null
                || (Files.exists(madeFor)
                        && Files.readString(madeFor).equals(installation.build())
                        && ClassCache.hasArchive(cache))) {
            return;
        }
        DataFolder.delete(cache);
        arena.reset(workload);
        catchUp(node);
        try (Launched process = launch(node, "status")) {
            var unused = process.awaitSuccess();
        }
        ClassCache.awaitArchive(cache);
        Files.writeString(madeFor, installation.build());
    }

    /** The launcher takes an empty name for no archive. */
    private Path classCache() {
        return archive == null ? Path.of("") : arena.classCache(archive + "-" + installation.key());
    }

    Launched launch(Drainer node, String... arguments) throws IOException {
        settings.forEach((key, value) -> node.set("syncer." + key, value));
        return new Launched(installation, node, javaOptions, classCache(), arguments);
    }

    /** A node with nothing set but the two servers and the start. */
    Drainer node() {
        return Drainer.of(arena.scratch(), "bench", arena.upstream(), arena.downstream())
                .startAt("earliest");
    }

    @Override
    public Timing catchUp() throws Exception {
        if (link == null) {
            return arena.timed(() -> catchUp(node()));
        }
        try (DistantLink proxy = new DistantLink(arena.downstream().port(), link)) {
            return arena.timed(() -> catchUp(node().set("syncer.to.port", proxy.port())));
        }
    }

    @CanIgnoreReturnValue
    Timing catchUp(Drainer node) throws IOException, InterruptedException {
        try (Launched process = launch(node, "run", "--until-caught-up")) {
            return process.awaitSuccess();
        }
    }
}
