package io.drainer.state;

import static com.google.common.base.Preconditions.checkArgument;

import io.drainer.checkpoint.TableName;

/** The form that names have in a checkpoint. Either part may hold a dot, so those of the database are escaped. */
final class StoredNames {
    private StoredNames() {}

    static String print(TableName name) {
        return name.schema().replace("%", "%25").replace(".", "%2E") + "." + name.table();
    }

    static TableName parse(String text) {
        int dot = text.indexOf('.');
        checkArgument(dot > 0, "'%s' does not name a table", text);
        return new TableName(text.substring(0, dot).replace("%2E", ".").replace("%25", "%"), text.substring(dot + 1));
    }
}
