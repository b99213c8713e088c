package io.drainer.spi.verify;

import io.drainer.model.ColumnType;
import io.drainer.model.table.ColumnDefinition;

/**
 * A column that both sides have. Its values are compared as <em>cells</em>: fingerprints of 64 bits that are equal when the
 * values are, however each side stores them.
 *
 * @param place in the upstream's table, and so in its row images
 */
public record ComparedColumn(int place, ColumnDefinition upstream, ColumnDefinition downstream) {
    public String name() {
        return upstream.name();
    }

    public ColumnDefinition on(Side side) {
        return side.pick(upstream, downstream);
    }

    /** Whether it is an ENUM or a SET in which a number can stand for another member downstream, or for none. */
    public boolean isRenumbered() {
        return upstream.type() == downstream.type()
                && (upstream.type() == ColumnType.ENUM || upstream.type() == ColumnType.SET)
                && !downstream.keepsMembersOf(upstream);
    }
}
