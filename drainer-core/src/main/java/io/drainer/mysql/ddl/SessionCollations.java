package io.drainer.mysql.ddl;

import com.google.common.base.Splitter;
import com.google.common.primitives.Ints;
import com.mysql.cj.CharsetMapping;
import io.drainer.model.Entry;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * The collations among a statement's settings. Each is MySQL's number for it, or its name in quotation marks where only
 * MariaDB has that number.
 */
public final class SessionCollations {
    /** The collation that a bare CHARSET utf8mb4 stands for. */
    public static final String OF_UTF8MB4 = "default_collation_for_utf8mb4";
    /** MariaDB's exceptions to the usual defaults, as in {@code 'utf8mb3=utf8mb3_uca1400_ai_ci,ucs2=ucs2_uca1400_ai_ci'}. */
    public static final String OF_CHARACTER_SETS = "character_set_collations";

    private SessionCollations() {}

    /** The name of the collation in this variable; empty if the statement has none. */
    public static Optional<String> name(Entry.Sql sql, String variable) {
        return Optional.ofNullable(sql.session().get(variable)).map(literal -> {
            Integer id = Ints.tryParse(literal);
            return id == null ? literal.replace("'", "") : CharsetMapping.getStaticCollationNameForCollationIndex(id);
        });
    }

    /** The default collation of each character set on which servers disagree, by the set's name. */
    static Map<String, String> defaults(Entry.Sql sql) {
        Map<String, String> defaults = new HashMap<>(Splitter.on(',')
                .omitEmptyStrings()
                .withKeyValueSeparator('=')
                .split(sql.session().getOrDefault(OF_CHARACTER_SETS, "").replace("'", "")));
        name(sql, OF_UTF8MB4).ifPresent(collation -> defaults.put("utf8mb4", collation));
        return defaults;
    }
}
