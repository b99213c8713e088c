package io.drainer.spi;

/** All that the engine can ask of the side that it reads. Creating one contacts nothing. */
public interface Upstream {
    /** Always the same object, which its caller closes. */
    Source changes();
}
