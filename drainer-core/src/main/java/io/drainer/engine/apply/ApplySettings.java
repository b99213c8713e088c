package io.drainer.engine.apply;

/**
 * How a node applies.
 *
 * @param safeMode overwrite rows that are not as a change expects, instead of stopping
 */
public record ApplySettings(BatchLimits limits, boolean safeMode) {}
