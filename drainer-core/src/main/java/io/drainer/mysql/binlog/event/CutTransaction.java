package io.drainer.mysql.binlog.event;

import io.drainer.checkpoint.DomainGtids;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.model.error.OutageException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A transaction in the middle of which a file of MariaDB ends. A server that crashes while it logs a transaction rolls it
 * back, leaves the part in the file, and gives its GTID to a later one. The list of GTIDs at the start of the next file
 * tells that from a file that has lost the end of a committed transaction. Rows of MyISAM and Aria stay in either case.
 *
 * @param first its GTID event
 * @param begun whether its Begin has been written, which only a new connection takes back. A dump by GTID then starts in
 *     the next file.
 */
record CutTransaction(Event first, boolean begun) implements SuspectedGap {
    private static final Logger LOG = LoggerFactory.getLogger(CutTransaction.class);

    @Override
    public boolean isDispelledBy(Event event) {
        if (!event.type().describesFile()) {
            throw TransactionBody.outOfPlace(event);
        }
        if (event.type() != EventType.GTID_LIST) {
            return false;
        }
        DomainGtids.Gtid gtid = MariaDbGtid.gtid(first);
        if (FileNotes.listedGtids(event).stream().anyMatch(last -> last.reaches(gtid))) {
            throw new DrainerException(
                    ErrorCode.UNDECODABLE_EVENT,
                    describe(first) + " although the upstream committed it, so changes are missing from its binlog",
                    "point [source] at a replica that has it, or " + goOnFrom(event.file()));
        }
        if (MariaDbGtid.mayOutlastCrash(first)) {
            throw notRolledBack(first, event.file());
        }
        String passedOver = describe(first) + " by a crash of the upstream, which rolled it back";
        if (begun) {
            throw new OutageException(passedOver, null);
        }
        LOG.warn("{}", passedOver);
        return true;
    }

    /** For a transaction whose rows {@linkplain MariaDbGtid#mayOutlastCrash may have stayed}. */
    static DrainerException notRolledBack(Event first, String nextFile) {
        return new DrainerException(
                ErrorCode.UNDECODABLE_EVENT,
                describe(first)
                        + " by a crash of the upstream, which cannot roll back what it wrote to MyISAM or Aria tables",
                "find its tables with mariadb-binlog, " + goOnFrom(nextFile));
    }

    private static String describe(Event first) {
        return "transaction %s at %s:%d is cut short"
                .formatted(MariaDbGtid.gtid(first), first.file(), first.startOffset());
    }

    private static String goOnFrom(String file) {
        return "go on with `drainer checkpoint set %s:4` and bring the tables in with `drainer recopy`".formatted(file);
    }
}
