package io.drainer.mysql.checks.definition;

/**
 * Why a definition cannot be created downstream.
 *
 * @param problem a clause that follows the object's name
 * @param remedy either a statement for the downstream, or advice
 * @param certain false if the account may not see whether it is so
 */
record Obstacle(String problem, String remedy, boolean isSql, boolean certain) {
    static Obstacle mendedBySql(String problem, String statement) {
        return new Obstacle(problem, statement, true, true);
    }

    static Obstacle of(String problem, String advice) {
        return new Obstacle(problem, advice, false, true);
    }

    /** A copy fills a table that it finds, so the user can give it a definition that suits the downstream. */
    static Obstacle needsAnotherDefinition(String problem) {
        return of(problem, "create such a table or database downstream by hand, empty and without what is named");
    }
}
