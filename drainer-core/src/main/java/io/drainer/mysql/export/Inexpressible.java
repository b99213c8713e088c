package io.drainer.mysql.export;

import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;

/** The stop at a change that the formats have no way to say. */
public final class Inexpressible {
    private Inexpressible() {}

    public static DrainerException because(String problem, String prevention) {
        return new DrainerException(
                ErrorCode.UNSUPPORTED_CHANGE,
                problem + ", which the output format cannot express",
                prevention + ", and pass over this transaction with 'drainer skip'; or publish to Kafka with"
                        + " kafka-format = \"relay\", which loses nothing");
    }
}
