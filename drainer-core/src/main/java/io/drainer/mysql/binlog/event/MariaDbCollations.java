package io.drainer.mysql.binlog.event;

import io.drainer.mysql.codec.MalformedBytesException;

/** The collation ids of MariaDB, of which other servers know only those below 255. */
final class MariaDbCollations {
    // The general_ci collation of each Unicode character set, which has this id on every server.
    private static final int UTF8MB3 = 33;
    private static final int UTF8MB4 = 45;
    private static final int UCS2 = 35;
    private static final int UTF16 = 54;
    private static final int UTF32 = 60;

    private static final int FIRST_0900 = 255;
    private static final int NO_PAD = 1024;
    private static final int UCA_1400 = 2048;

    private MariaDbCollations() {}

    /** An id that stands for the same character set on every server. */
    static int portable(int id) {
        if (id > 0 && id < FIRST_0900) {
            return id;
        } else if (id >= FIRST_0900 && id < 512) {
            return UTF8MB4;
        } else if (id > NO_PAD && id < NO_PAD + FIRST_0900) {
            return id - NO_PAD;
        }
        // Each Unicode character set has 32 ids for MariaDB's own languages, and 256 for UCA 14.0.0.
        return switch (id < UCA_1400 ? id & -32 : id & -256) {
            case 576, 2048 -> UTF8MB3;
            case 608, 2304 -> UTF8MB4;
            case 640, 2560 -> UCS2;
            case 672, 2816 -> UTF16;
            case 736, 3072 -> UTF32;
            default -> throw new MalformedBytesException("a column has the unknown collation " + id);
        };
    }
}
