package io.drainer.engine.copy;

import io.drainer.mysql.server.Endpoint;

/**
 * The two sides of a copy.
 *
 * @param atFirstStart {@code start = "snapshot"}
 * @param keepsDefinitions the user manages the downstream's definitions, so a table that is there is emptied and not replaced
 */
public record CopySettings(Endpoint upstream, Endpoint downstream, boolean atFirstStart, boolean keepsDefinitions) {}
