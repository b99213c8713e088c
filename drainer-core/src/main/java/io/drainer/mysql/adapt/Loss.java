package io.drainer.mysql.adapt;

/**
 * A part of a definition that the downstream cannot keep.
 *
 * @param problem a clause that follows the name of the object or the statement, such as "has the UUID column id, ..."
 * @param remedy what the user can do about this part
 * @param stops false if the statement runs without the part, and no row can come out otherwise for that
 */
public record Loss(String problem, String remedy, boolean stops) {
    static Loss stop(String problem, String remedy) {
        return new Loss(problem, remedy, true);
    }

    static Loss warning(String problem, String remedy) {
        return new Loss(problem, remedy, false);
    }
}
