package io.drainer.mysql.ddl;

import com.google.common.base.Enums;
import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.SetMultimap;
import io.drainer.checkpoint.TableName;
import io.drainer.model.statement.Ddl;
import io.drainer.model.statement.Name;
import java.util.List;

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
        Cursor in = new Cursor(Statements.printed(definition, "", ""));
        SetMultimap<Feature, String> features = LinkedHashMultimap.create();
        while (!in.atEnd()) {
            Feature feature = in.accept("CHARACTER", "SET")
                    ? Feature.CHARSET
                    : Enums.getIfPresent(Feature.class, in.next().keyword()).orNull();
            // CHARSET is a function too.
            if (feature != null && !in.sees("(")) {
                in.accept("=");
                features.put(feature, feature == Feature.TABLESPACE ? in.identifier(in.next()) : in.optionValue());
            }
        }
        return features;
    }

    /** The tables that a MERGE table in this database shows. */
    public static List<TableName> union(String definition, String database) {
        return DdlReader.read(Statements.printed(definition, database, "")) instanceof Ddl.OfTable table
                ? Lists.transform(table.clauses().mergeMembers(), Name::value)
                : List.of();
    }
}
