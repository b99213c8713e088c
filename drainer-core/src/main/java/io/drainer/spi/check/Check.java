package io.drainer.spi.check;

/** One precheck. It only reads. Whatever it throws about a server or a store counts as its failure. */
public interface Check {
    Verdict judge();
}
