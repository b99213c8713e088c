package io.drainer.spi.verify;

/** DDL has changed a table while it was being compared, so what was found in it counts for nothing. */
public final class Redefined extends RuntimeException {}
