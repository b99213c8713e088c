package io.drainer.model;

/** A column's type, as far as a change stream tells it. The relay log stores the ordinal, so a new type goes last. */
public enum ColumnType {
    TINYINT,
    SMALLINT,
    MEDIUMINT,
    INT,
    BIGINT,
    FLOAT,
    DOUBLE,
    DECIMAL,
    BIT,
    YEAR,
    DATE,
    TIME,
    DATETIME,
    TIMESTAMP,
    /** CHAR or BINARY. Values may lack their padding. */
    CHAR,
    /** VARCHAR or VARBINARY. */
    VARCHAR,
    /** BLOB or TEXT of any size. */
    BLOB,
    ENUM,
    SET,
    JSON,
    GEOMETRY
}
