package io.drainer.ddl;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Enums;
import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.SetMultimap;
import io.drainer.change.Entry;
import io.drainer.change.Value;
import java.util.Map;

/** What a definition, as SHOW CREATE prints it with quoted names, asks of the server that is to take it. */
public final class TableFeatures {
    /** Named as the clause that states it. */
    public enum Feature {
        ENGINE,
        CHARSET,
        COLLATE,
        SRID,
        TABLESPACE,
        PARSER,
        ENCRYPTION,
        ROW_FORMAT,
        KEY_BLOCK_SIZE,
        DIRECTORY,
        PRIMARY
    }

    private TableFeatures() {}

    /** The values of each feature that the definition states; in lower case, but for the names of tablespaces. */
    public static SetMultimap<Feature, String> of(String definition) {
        Cursor in = new Cursor(new Entry.Sql(new Value.Bytes(definition.getBytes(UTF_8)), "", Map.of()));
        SetMultimap<Feature, String> features = LinkedHashMultimap.create();
        while (!in.atEnd()) {
            Feature feature = in.accept("CHARACTER", "SET")
                    ? Feature.CHARSET
                    : Enums.getIfPresent(Feature.class, in.keyword(in.next())).orNull();
            // CHARSET is a function too.
            if (feature != null && !in.sees("(")) {
                in.accept("=");
                features.put(feature, feature == Feature.TABLESPACE ? in.identifier(in.next()) : in.optionValue());
            }
        }
        return features;
    }
}
