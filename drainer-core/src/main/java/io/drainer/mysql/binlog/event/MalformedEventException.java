package io.drainer.mysql.binlog.event;

import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;

/** An event cannot be understood. Whoever knows where it lies turns this into a fault for the user. */
final class MalformedEventException extends RuntimeException {
    MalformedEventException(String problem) {
        super(problem);
    }

    MalformedEventException(String problem, Throwable cause) {
        super(problem, cause);
    }

    static void require(boolean condition, String problem) {
        if (!condition) {
            throw new MalformedEventException(problem);
        }
    }

    DrainerException near(String file, long offset) {
        return new DrainerException(
                ErrorCode.UNDECODABLE_EVENT,
                "the binlog cannot be read near %s:%d: %s".formatted(file, offset, getMessage()),
                "inspect it with mysqlbinlog, make the tables that it changes equal by hand, and move past it with"
                        + " `drainer checkpoint set`",
                this);
    }
}
