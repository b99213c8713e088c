package io.drainer.mysql.json;

/** Writes SQL that hashes a document with the type of every member, which its text does not show. TiDB cannot run it. */
public final class JsonDigest {
    private JsonDigest() {}

    public static String of(String document) {
        return "SHA2(CONCAT(SHA2(%1$s, 256), JSON_TYPE(%1$s), ' ', %2$s, ' ', %3$s), 256)"
                .formatted(document, memberTypes(document, "$**.*"), memberTypes(document, "$**[*]"));
    }

    /** A sum and no GROUP_CONCAT, which has a greatest length. */
    private static String memberTypes(String document, String path) {
        return """
                (SELECT IFNULL(SUM(CAST(CONV(LEFT(SHA2(CONCAT(place, IFNULL(JSON_TYPE(part), 'NULL')), 256), 16), 16, 10) AS UNSIGNED)), 0) \
                FROM JSON_TABLE(%s, '%s' COLUMNS (place FOR ORDINALITY, part JSON PATH '$')) AS parts)""".formatted(document, path);
    }
}
