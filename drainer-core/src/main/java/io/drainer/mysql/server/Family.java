package io.drainer.mysql.server;

import com.google.errorprone.annotations.Immutable;

/** The lines of servers whose releases are numbered apart. */
enum Family {
    MYSQL,
    MARIADB,
    TIDB;

    /** Some releases of a family, written as a binlog writes them: 8_00_19 for 8.0.19. The end is not included. */
    @Immutable
    record Releases(Family family, int first, int end) {
        boolean include(Family other, int release) {
            return family == other && first <= release && release < end;
        }
    }

    Releases all() {
        return from(0);
    }

    Releases from(int release) {
        return new Releases(this, release, Integer.MAX_VALUE);
    }

    Releases before(int release) {
        return new Releases(this, 0, release);
    }
}
