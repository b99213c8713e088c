package io.drainer.model.error;

/** The kinds of fault. The name stands in logs and in {@code status}, so that it can be searched for and counted. */
public enum ErrorCode {
    /** A precheck failed. */
    CHECK_FAILED,
    /** Another process runs this node-id. */
    NODE_IN_USE,
    /** Another process has taken this node-id over. */
    FENCED,
    TABLE_CLAIMED,
    /** A copy would overwrite rows. */
    TABLE_NOT_EMPTY,
    CHECKPOINT_UNUSABLE,
    /** The upstream is not the one, or no longer has the history, that the position belongs to. */
    WRONG_UPSTREAM,
    POSITION_PURGED,
    /** A server refuses our account, our TLS settings or a statement for want of a privilege. */
    ACCESS_DENIED,
    /** The upstream logged a write as SQL text. */
    STATEMENT_FORMAT,
    UNDECODABLE_EVENT,
    /** A change is understood, but cannot be applied exactly. */
    UNSUPPORTED_CHANGE,
    ROW_MISSING,
    ROW_DUPLICATE,
    TABLE_MISMATCH,
    SERVER_REJECTED,
    REPLAY_UNSAFE,
    RELAY_UNUSABLE,
    /** An outage outlasted the time that the command waits. */
    GAVE_UP,
    /** A fault in Drainer itself, or too little memory. */
    INTERNAL
}
