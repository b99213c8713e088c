package io.drainer.mysql.server;

/** A password. It has its own type so that no record's {@code toString} can leak it. */
public record Secret(String reveal) {
    @Override
    public String toString() {
        return "***";
    }
}
