package io.drainer.relay;

/** A byte in the relay log. Offset 0 of a segment is before its header, and that segment need not exist yet. */
public record RelayOffset(long segment, long offset) implements Comparable<RelayOffset> {
    @Override
    public int compareTo(RelayOffset other) {
        return segment != other.segment ? Long.compare(segment, other.segment) : Long.compare(offset, other.offset);
    }
}
