package io.drainer.mysql.checks.definition;

import io.drainer.mysql.adapt.Loss;

/**
 * Why a definition cannot be created downstream.
 *
 * @param problem a clause that follows the object's name
 * @param remedy either a statement for the downstream, or advice
 * @param certain false if the account may not see whether it is so, or if the definition is only created with less in it
 */
record Obstacle(String problem, String remedy, boolean isSql, boolean certain) {
    static Obstacle mendedBySql(String problem, String statement) {
        return new Obstacle(problem, statement, true, true);
    }

    static Obstacle of(String problem, String advice) {
        return new Obstacle(problem, advice, false, true);
    }

    static Obstacle of(Loss loss) {
        return new Obstacle(loss.problem(), loss.remedy(), false, loss.stops());
    }

    /** The downstream takes the definition, and leaves a part of it out or changes it. */
    static Obstacle changed(String problem) {
        return new Obstacle(
                problem, "see that the application can do without that before it uses the downstream", false, false);
    }

    Obstacle asWarning() {
        return new Obstacle(problem, remedy, isSql, false);
    }

    /** A copy fills a table that it finds, so the user can give it a definition that suits the downstream. */
    static Obstacle needsAnotherDefinition(String problem) {
        return of(problem, "create such a table or database downstream by hand, empty and without what is named");
    }
}
