package io.drainer.model;

/** Bounds a cache of tables by their columns, since one table may have a thousand. For one thread. */
public final class ColumnBudget {
    /** A column keeps up to 200 bytes alive, so a cache fills at most a twentieth of the heap. */
    public static final long MAX_COLUMNS = Runtime.getRuntime().maxMemory() / 4096;

    private final Runnable clear;
    private long spent;

    /** {@code clear} empties the cache. */
    public ColumnBudget(Runnable clear) {
        this.clear = clear;
    }

    /** To be called before a table with so many columns is added. */
    public void makeRoom(int columns) {
        if (spent + columns > MAX_COLUMNS) {
            clear();
        }
        spent += columns;
    }

    public void clear() {
        clear.run();
        spent = 0;
    }
}
