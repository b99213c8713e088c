package io.drainer.engine.progress;

import java.time.Duration;
import java.util.Locale;

/** A job's progress at one moment, and its wording. */
record ProgressLine(long done, long estimate, Duration elapsed, String note) {
    private static final int BAR_WIDTH = 16;

    /** A line that wraps cannot be redrawn, and Java cannot ask for a terminal's width. */
    private static final int LINE_WIDTH = 79;

    String asLine(String label) {
        return "%s: %d%%, %s of about %s rows%s"
                .formatted(label, percent(), shorten(done), shorten(Math.max(done, estimate)), tail());
    }

    String asBar(String label) {
        int filled = percent() * BAR_WIDTH / 100;
        String bar = "%s [%s%s] %d%%, %s rows%s"
                .formatted(label, "#".repeat(filled), "-".repeat(BAR_WIDTH - filled), percent(), shorten(done), tail());
        return bar.substring(0, Math.min(bar.length(), LINE_WIDTH));
    }

    /** Never 100, since a job that still reports has not ended, whatever the estimate was. */
    private int percent() {
        return done <= 0 ? 0 : done >= estimate ? 99 : (int) Math.min(99, 100.0 * done / estimate);
    }

    private String tail() {
        String left = done <= 0 || done >= estimate
                ? ""
                : ", %s left"
                        .formatted(spell((long) Math.ceil(elapsed.toMillis() / 1000.0 * (estimate - done) / done)));
        return note.isEmpty() ? left : left + ", " + note;
    }

    private static String spell(long seconds) {
        if (seconds < 60) {
            return seconds + " s";
        }
        return seconds < 3600
                ? "%d min %d s".formatted(seconds / 60, seconds % 60)
                : "%d h %d min".formatted(seconds / 3600, seconds / 60 % 60);
    }

    private static String shorten(long count) {
        if (count < 1_000_000) {
            return String.format(Locale.ROOT, "%,d", count);
        }
        return count < 1_000_000_000
                ? String.format(Locale.ROOT, "%.1fM", count / 1e6)
                : String.format(Locale.ROOT, "%.2fG", count / 1e9);
    }
}
