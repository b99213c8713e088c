package io.drainer.it.bench;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.base.Splitter;
import com.google.common.base.Stopwatch;
import io.drainer.it.fixture.Drainer;
import io.drainer.it.fixture.MySqlServer;
import io.drainer.it.fixture.TcpProxy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** One connection's limit: what Drainer sent in a recorded run, sent again with no work to do in between. */
final class SqlFile implements Contender {
    static final String NAME = "sql-file";

    private static final String SEPARATOR = ";\n-- next packet\n";
    private static final String COM_QUERY = "\3";
    /** What precedes the text if the client could send query attributes, and has none. */
    private static final String NO_ATTRIBUTES = "\0\1";

    private final DrainerRun drainer;
    private final Arena arena;
    private Path setup;
    private Path batches;

    SqlFile(DrainerRun drainer) {
        this.drainer = drainer.withWorkers(1);
        this.arena = drainer.arena();
    }

    @Override
    public String name() {
        return NAME;
    }

    /** Records a run, unless one of this very jar is there. */
    @Override
    public void prepare(Workload workload) throws IOException, InterruptedException {
        Path folder = arena.prepare(workload);
        setup = folder.resolve("setup.sql");
        batches = folder.resolve("batches.sql");
        var built = Files.getLastModifiedTime(Drainer.jar());
        if (Files.exists(batches) && Files.getLastModifiedTime(batches).toMillis() == built.toMillis()) {
            return;
        }
        System.err.printf("%s: recording Drainer's SQL in %s%n", workload.name(), batches);
        arena.reset(workload);
        Collection<List<String>> connections = recordQueries();
        // The checkpoint's tables, which the batches name too.
        write(
                setup,
                connections.stream()
                        .flatMap(List::stream)
                        .filter(query -> query.startsWith("CREATE "))
                        .sorted()
                        .distinct()
                        .toList());
        write(
                batches,
                Collections.max(
                        connections,
                        Comparator.comparingLong(queries -> queries.stream()
                                .filter(query -> query.contains("`bench`."))
                                .mapToLong(String::length)
                                .sum())));
        Files.setLastModifiedTime(batches, built);
    }

    private Collection<List<String>> recordQueries() throws IOException, InterruptedException {
        // The proxy reads each connection on a thread of its own.
        Map<Thread, List<String>> connections = new ConcurrentHashMap<>();
        try (TcpProxy proxy = TcpProxy.plaintextTo(arena.downstream())) {
            var unused = proxy.cutAfter(packet -> {
                if (packet.startsWith(COM_QUERY)) {
                    connections
                            .computeIfAbsent(
                                    Thread.currentThread(), thread -> Collections.synchronizedList(new ArrayList<>()))
                            .add(packet.substring(packet.startsWith(NO_ATTRIBUTES, 1) ? 3 : 1));
                }
                return false;
            });
            drainer.catchUp(drainer.node().downstreamVia(proxy));
        }
        return connections.values();
    }

    private static void write(Path file, List<String> queries) throws IOException {
        Files.writeString(file, String.join(SEPARATOR, queries), ISO_8859_1);
    }

    private static List<String> read(Path file) throws IOException {
        return Splitter.on(SEPARATOR).splitToList(Files.readString(file));
    }

    @Override
    public Timing catchUp() throws Exception {
        arena.downstream().execute(read(setup).toArray(String[]::new));
        List<String> queries = read(batches);
        String url = "jdbc:mysql://%s:%d/?sslMode=DISABLED&allowMultiQueries=true"
                .formatted(MySqlServer.HOST, arena.downstream().port());
        try (Connection connection = DriverManager.getConnection(url, MySqlServer.USER, "");
                Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            return arena.timed(() -> {
                Stopwatch watch = Stopwatch.createStarted();
                for (String query : queries) {
                    statement.execute(query);
                }
                return Timing.of(watch.elapsed());
            });
        }
    }
}
