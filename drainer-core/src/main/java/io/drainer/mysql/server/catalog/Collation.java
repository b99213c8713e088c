package io.drainer.mysql.server.catalog;

/** A collation as one server lists it. {@code primary} is whether it is its character set's default. */
public record Collation(int id, String name, String characterSet, boolean primary) {
    public String clause() {
        return clause(characterSet, name);
    }

    public static String clause(String characterSet, String collation) {
        return "CHARACTER SET " + characterSet + " COLLATE " + collation;
    }
}
