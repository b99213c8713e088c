package io.drainer.mysql.server.catalog;

import io.drainer.mysql.server.Flavour;
import io.drainer.mysql.server.Trait;
import java.util.List;

/** The things that an account may need to do on a whole server, and that flavours grant under different names. */
public enum Permission {
    /** List the binlogs and their events, and ask for the end. */
    SEE_BINLOG,
    /** Ask what the server is a replica of. */
    SEE_SOURCES,
    /** Write although {@code read_only} is on. */
    WRITE_READ_ONLY;

    /**
     * The global privileges of which each is enough, the narrowest first. MariaDB prints REPLICATION CLIENT as BINLOG
     * MONITOR, and has taken more from SUPER with each release.
     */
    List<String> privileges(Flavour flavour) {
        if (flavour.has(Trait.MARIADB_PRIVILEGES)) {
            return switch (this) {
                case SEE_BINLOG -> List.of("BINLOG MONITOR");
                case SEE_SOURCES -> List.of("SLAVE MONITOR");
                case WRITE_READ_ONLY ->
                    flavour.has(Trait.READ_ONLY_BINDS_SUPER)
                            ? List.of("READ_ONLY ADMIN")
                            : List.of("READ_ONLY ADMIN", "SUPER");
            };
        }
        return switch (this) {
            case SEE_BINLOG, SEE_SOURCES -> List.of("REPLICATION CLIENT", "SUPER");
            case WRITE_READ_ONLY ->
                flavour.has(Trait.DYNAMIC_PRIVILEGES) ? List.of("CONNECTION_ADMIN", "SUPER") : List.of("SUPER");
        };
    }
}
