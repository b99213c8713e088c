package io.drainer.tidb.schema;

import com.fasterxml.jackson.databind.JsonNode;

/**
 * A database, read from TiDB's JSON.
 *
 * @param collation empty where an old TiDB did not record it
 */
public record DatabaseInfo(long id, String name, String collation) {
    static DatabaseInfo parse(JsonNode database) {
        return new DatabaseInfo(
                database.path("id").asLong(),
                database.path("db_name").path("O").asText(),
                database.path("collate").asText());
    }
}
