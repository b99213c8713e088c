package io.drainer.state;

/**
 * A copy of a node's checkpoint in a downstream whose checkpoint store is elsewhere. It commits with the rows, so a
 * backup or a replica of the downstream has the one that fits them.
 *
 * @param stamp tells this copy from every other
 * @param checkpoint as text, which the downstream keeps unread
 */
public record Mark(String stamp, String checkpoint) {}
