package io.drainer.spi;

/** A table or a definition was in use, or has changed or gone since it was listed. The attempt is to be made again. */
public final class ContentionException extends RuntimeException {
    /** {@code why} is a clause, such as "it was dropped". */
    public ContentionException(String why) {
        super(why);
    }

    public ContentionException(String why, Throwable cause) {
        super(why, cause);
    }
}
