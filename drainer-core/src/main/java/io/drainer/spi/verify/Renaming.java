package io.drainer.spi.verify;

import io.drainer.checkpoint.TableName;
import io.drainer.model.table.CaseRule;
import java.util.function.UnaryOperator;

/**
 * Turns one side's names into the downstream's, in the downstream's rule for letter case.
 *
 * @param aliases the rule for names that no route changes. It ignores case if either side does, since that side prints some
 *     aliases and qualifiers in lower case.
 */
public record Renaming(UnaryOperator<TableName> table, UnaryOperator<String> database, CaseRule aliases) {}
