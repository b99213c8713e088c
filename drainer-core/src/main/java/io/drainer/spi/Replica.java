package io.drainer.spi;

import io.drainer.spi.verify.VerifySession;

/** A downstream with tables that stores all exactly as the upstream does. It can be compared with it, and take its place. */
public interface Replica {
    /** Opens a session for a comparison. It leaves the connections of a running node alone. */
    VerifySession verifySession();
}
