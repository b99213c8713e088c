package io.drainer.mysql.checks.binlog;

import io.drainer.mysql.checks.Wording;
import io.drainer.mysql.checks.facts.CheckedServer;
import io.drainer.spi.Check;
import io.drainer.spi.Verdict;

/** For a downstream that has no definitions from which to take the names of columns. */
public record RowMetadataCheck(CheckedServer upstream) implements Check {
    @Override
    public Verdict judge() {
        String metadata = upstream.variable("binlog_row_metadata");
        return metadata.equals("FULL")
                ? Verdict.pass("binlog_row_metadata is FULL")
                : Verdict.fail(
                        "binlog_row_metadata is %s, so rows come without the column names that this downstream needs"
                                .formatted(metadata),
                        Wording.sql(
                                "SET PERSIST binlog_row_metadata = FULL",
                                "on the upstream; then start at a later position"));
    }
}
