package io.drainer.app.product;

import io.drainer.app.http.TidbService;
import io.drainer.mysql.server.Endpoint;
import io.drainer.spi.Upstream;
import java.util.Optional;

/**
 * An upstream, and what it offers beyond the engine's needs.
 *
 * @param server where a MySQL downstream can ask for the original of a table
 * @param service what it needs the node's port to serve
 */
public record UpstreamSide(Upstream upstream, Optional<Endpoint> server, Optional<TidbService> service) {
    public UpstreamSide(Upstream upstream) {
        this(upstream, Optional.empty(), Optional.empty());
    }
}
