package io.drainer.engine.progress;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.common.base.Stopwatch;
import io.drainer.model.error.Tasks;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;

/**
 * The progress of a job that counts rows, with the time left: a bar on a terminal, and elsewhere a plain line now and
 * then. The total is an estimate. Any thread may call any method. A job that ends at once prints nothing.
 */
public final class ProgressBar implements AutoCloseable {
    private static final Duration REDRAW = Duration.ofMillis(250);
    private static final Duration BETWEEN_LINES = Duration.ofSeconds(5);

    /** The cursor is left at the start of the line, so that a log line overwrites the bar and is not appended to it. */
    private static final String CLEAR_TO_END = "\033[K\r";

    private final String label;
    private final boolean terminal;
    private final Consumer<String> lines;
    private final Stopwatch elapsed = Stopwatch.createStarted();
    private final LongAdder done = new LongAdder();
    private final LongAdder total = new LongAdder();
    private final ScheduledExecutorService timer =
            Executors.newSingleThreadScheduledExecutor(Tasks.daemons("progress"));
    private volatile String note = "";
    private boolean closed;

    private ProgressBar(String label, boolean terminal, Consumer<String> lines) {
        this.label = label;
        this.terminal = terminal;
        this.lines = lines;
    }

    /**
     * Starts reporting.
     *
     * @param label what the job does, such as "Copying"
     * @param lines takes the plain lines, where stderr is not a terminal
     */
    public static ProgressBar start(String label, Consumer<String> lines) {
        ProgressBar bar = new ProgressBar(label, stderrIsTerminal(), lines);
        long period = (bar.terminal ? REDRAW : BETWEEN_LINES).toMillis();
        var unused = bar.timer.scheduleWithFixedDelay(bar::show, period, period, MILLISECONDS);
        return bar;
    }

    /** Adds to the estimated total. A negative number corrects an estimate that has proved too high. */
    public void expect(long rows) {
        total.add(rows);
    }

    /** Adds to what is done. A negative number takes back work that must be done again. */
    public void advance(long rows) {
        done.add(rows);
    }

    /** Sets a few words to show after the numbers, such as "3 of 12 tables". */
    public void note(String text) {
        note = text;
    }

    private synchronized void show() {
        if (closed) {
            return;
        }
        ProgressLine reading = new ProgressLine(done.sum(), total.sum(), elapsed.elapsed(), note);
        if (terminal) {
            System.err.print(reading.asBar(label) + CLEAR_TO_END);
            System.err.flush();
        } else {
            lines.accept(reading.asLine(label));
        }
    }

    /** Stops reporting, and takes the bar off the terminal. */
    @Override
    public synchronized void close() {
        closed = true;
        timer.shutdownNow();
        if (terminal) {
            System.err.print(CLEAR_TO_END);
            System.err.flush();
        }
    }

    @SuppressWarnings("SystemConsoleNull") // Console.isTerminal, which newer JDKs prefer, is not in Java 17
    private static boolean stderrIsTerminal() {
        if (System.getenv().getOrDefault("TERM", "dumb").equals("dumb")) {
            return false;
        }
        try {
            String device = Files.readSymbolicLink(Path.of("/proc/self/fd/2")).toString();
            return device.startsWith("/dev/pts/") || device.startsWith("/dev/tty");
        } catch (IOException notLinux) {
            // Java itself can tell only of stdin and stdout.
            return System.console() != null;
        }
    }
}
