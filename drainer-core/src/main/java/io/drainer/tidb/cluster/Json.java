package io.drainer.tidb.cluster;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.ObjectMapper;

/** The one JSON mapper for what the cluster serves. */
public final class Json {
    /** A job holds its whole statement, which for a batch of tables can pass Jackson's default limit. */
    private static final int MAX_STRING_CHARS = 128 << 20;

    public static final ObjectMapper MAPPER = new ObjectMapper(JsonFactory.builder()
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxStringLength(MAX_STRING_CHARS)
                    .build())
            .build());

    private Json() {}
}
