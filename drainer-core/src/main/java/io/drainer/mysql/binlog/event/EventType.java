package io.drainer.mysql.binlog.event;

import com.google.common.primitives.ImmutableIntArray;
import java.util.Arrays;

/** The events that MySQL 5.7 and later and MariaDB write, grouped by what they mean to us. Codes from 160 are MariaDB's. */
public enum EventType {
    QUERY(2, 165),
    ROTATE(4),
    FORMAT_DESCRIPTION(15),
    /** Stop, Previous_gtids, and Binlog_checkpoint. */
    FILE_NOTE(3, 35, 161),
    GTID_LIST(163),
    /** The rest of the file is encrypted on disk. A dump sends it decrypted. */
    START_ENCRYPTION(164),
    XID(16),
    /** The statement of a LOAD DATA that was logged as text. */
    LOAD_QUERY(18),
    TABLE_MAP(19),
    INCIDENT(26),
    HEARTBEAT(27, 41),
    WRITE_ROWS(23, 30, 166),
    UPDATE_ROWS(24, 31, 167),
    DELETE_ROWS(25, 32, 168),
    GTID(33),
    ANONYMOUS_GTID(34),
    XA_PREPARE(38),
    PARTIAL_UPDATE_ROWS(39),
    COMPRESSED_TRANSACTION(40),
    TAGGED_GTID(42),
    MARIADB_GTID(162),
    /**
     * Events that change nothing by themselves: a statement's inputs (Intvar, Rand, User_var, the blocks of a loaded
     * file), comments (Ignorable, Rows_query, Annotate_rows), and Group Replication's Transaction_context.
     */
    CONTEXT(5, 9, 11, 13, 14, 17, 28, 29, 36, 160),
    /** Group Replication notes that a member has joined. */
    VIEW_CHANGE(37),
    UNKNOWN;

    private static final EventType[] BY_CODE = new EventType[256];

    static {
        Arrays.fill(BY_CODE, UNKNOWN);
        for (EventType type : values()) {
            type.codes.forEach(code -> BY_CODE[code] = type);
        }
    }

    private final ImmutableIntArray codes;

    EventType(int... codes) {
        this.codes = ImmutableIntArray.copyOf(codes);
    }

    static EventType of(int code) {
        return BY_CODE[code];
    }

    public boolean beginsTransaction() {
        return this == GTID || this == ANONYMOUS_GTID || this == TAGGED_GTID || this == MARIADB_GTID;
    }

    /** Whether events of this type describe the file, and so stand between transactions. */
    public boolean describesFile() {
        return this == ROTATE
                || this == FORMAT_DESCRIPTION
                || this == FILE_NOTE
                || this == GTID_LIST
                || this == START_ENCRYPTION;
    }
}
