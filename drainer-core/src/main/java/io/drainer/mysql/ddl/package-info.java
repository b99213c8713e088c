/**
 * Reads and edits MySQL's statements. {@link io.drainer.mysql.ddl.DdlReader} tells a statement's kind and names, and cuts
 * one about a table into {@linkplain io.drainer.mysql.ddl.TableClause clauses}; {@link io.drainer.mysql.ddl.SqlEditor}
 * changes single tokens. This is no parser: expressions, types and bodies are only searched for the words that matter.
 */
@NullMarked
package io.drainer.mysql.ddl;

import org.jspecify.annotations.NullMarked;
