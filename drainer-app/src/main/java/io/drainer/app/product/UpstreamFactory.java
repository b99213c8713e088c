package io.drainer.app.product;

import io.drainer.mapping.Filter;

/** What a configuration says of its upstream. */
public interface UpstreamFactory {
    /** Contacts nothing. */
    UpstreamSide create(Filter filter);
}
