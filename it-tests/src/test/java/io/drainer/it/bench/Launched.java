package io.drainer.it.bench;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Comparators;
import com.google.common.collect.ImmutableList;
import io.drainer.it.fixture.Drainer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A process of {@code bin/drainer}, with the launcher's own JVM options and none of those that tests use. */
final class Launched implements AutoCloseable {
    private static final Pattern PEAK_MEMORY = Pattern.compile("VmHWM:\\s*(\\d+) kB");

    private final Stopwatch watch;
    private final Process process;
    private final Path log;

    Launched(Installation installation, Drainer node, String javaOptions, Path classCache, String... arguments)
            throws IOException {
        ProcessBuilder builder = new ProcessBuilder(ImmutableList.<String>builder()
                .add(installation.launcher().toString())
                .add(arguments)
                .add("--config", node.writeConfig().toString())
                .build());
        builder.environment().put("JAVA_OPTS", javaOptions);
        builder.environment().put("DRAINER_CLASS_CACHE", classCache.toString());
        log = node.folder().resolve("drainer.log");
        watch = Stopwatch.createStarted();
        process = builder.redirectErrorStream(true).redirectOutput(log.toFile()).start();
    }

    Duration cpu() {
        return process.info().totalCpuDuration().orElse(Duration.ZERO);
    }

    void requireAlive() throws IOException {
        if (!process.isAlive()) {
            throw failure();
        }
    }

    Contender.Timing awaitSuccess() throws IOException, InterruptedException {
        Duration cpu = Duration.ZERO;
        long peakBytes = 0;
        while (!process.waitFor(50, TimeUnit.MILLISECONDS)) {
            cpu = Comparators.max(cpu, cpu());
            peakBytes = Math.max(peakBytes, peakBytes());
        }
        Duration elapsed = watch.elapsed();
        if (process.exitValue() != 0) {
            throw failure();
        }
        return new Contender.Timing(elapsed, cpu, peakBytes, Duration.ZERO, 0);
    }

    private long peakBytes() {
        try {
            Matcher line = PEAK_MEMORY.matcher(Files.readString(Path.of("/proc/" + process.pid() + "/status")));
            return line.find() ? Long.parseLong(line.group(1)) << 10 : 0;
        } catch (IOException endedOrNotLinux) {
            return 0;
        }
    }

    private IllegalStateException failure() throws IOException {
        return new IllegalStateException(
                "Drainer ended with status %d:%n%s".formatted(process.exitValue(), Files.readString(log)));
    }

    /** In good order, so that a profiler can write its recording. */
    @Override
    public void close() {
        process.destroy();
        process.onExit().join();
    }
}
