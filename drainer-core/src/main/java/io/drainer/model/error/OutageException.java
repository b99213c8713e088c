package io.drainer.model.error;

import org.jspecify.annotations.Nullable;

/** A server, a link or a disk is out of service for now. The work is tried again. */
public final class OutageException extends RuntimeException {
    public OutageException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
