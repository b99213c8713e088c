package io.drainer.mysql.server.catalog;

import io.drainer.checkpoint.TableName;
import io.drainer.model.statement.Ddl.ObjectType;

/** Something that a database holds: a table, a view, a sequence, a routine or an event. */
public record SchemaObject(ObjectType type, TableName name) {}
