package io.drainer.app;

/** The exit statuses, which scripts depend on. */
final class ExitStatus {
    static final int DONE = 0;
    static final int STOPPED = 1;
    static final int BAD_USAGE = 2;
    /** Refused at the start, with no data or position changed. */
    static final int REFUSED = 3;
    /** Asked to stop short of its goal. This is what the JVM gives for SIGTERM; another signal keeps its own. */
    static final int INTERRUPTED = 143;

    private ExitStatus() {}
}
