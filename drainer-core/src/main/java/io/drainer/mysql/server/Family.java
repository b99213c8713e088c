package io.drainer.mysql.server;

/** The lines of servers whose releases are numbered apart. */
enum Family {
    MYSQL,
    MARIADB,
    TIDB;

    /** The releases of a family from one on, which is written as a binlog writes it: 8_00_19 for 8.0.19. */
    record Since(Family family, int release) {}

    Since all() {
        return from(0);
    }

    Since from(int release) {
        return new Since(this, release);
    }
}
