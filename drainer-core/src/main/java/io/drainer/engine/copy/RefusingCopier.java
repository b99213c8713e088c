package io.drainer.engine.copy;

import io.drainer.checkpoint.TableName;
import io.drainer.engine.apply.Copier;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.error.Phrases;
import io.drainer.state.CopyState;
import java.util.Set;
import java.util.TreeSet;

/** For an upstream that has only changes to give, and no existing rows. */
public final class RefusingCopier implements Copier {

    @Override
    public CopyState adding(CopyState state, Set<TableName> tables, Set<TableName> claims) {
        if (tables.isEmpty()) {
            return state;
        }
        throw new DrainerException(
                ErrorCode.CHECK_FAILED,
                "the filter has changed and now adds %s, and only a MySQL upstream can be copied from"
                        .formatted(Phrases.list(new TreeSet<>(tables))),
                "load the tables as they were at the position that 'drainer checkpoint show' prints (from TiDB: dumpling --snapshot POSITION), leaving out any"
                        + " that were created later; then confirm with 'drainer checkpoint set POSITION'");
    }
}
