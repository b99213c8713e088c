package io.drainer.spi.check;

/** A check that goes on while a node runs, until it is closed. */
public interface Watch {
    Watch NONE = () -> {};

    void close();
}
