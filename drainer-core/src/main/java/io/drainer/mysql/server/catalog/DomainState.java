package io.drainer.mysql.server.catalog;

import com.google.common.collect.Lists;
import io.drainer.checkpoint.BinlogOffset;
import io.drainer.checkpoint.DomainGtids;
import io.drainer.checkpoint.DomainGtids.Gtid;
import io.drainer.model.error.OutageException;
import io.drainer.mysql.server.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** What a MariaDB server says of the GTIDs in its binlog. */
public record DomainState(Session session) {
    /** The last GTID of each server in each domain, those of purged files included. */
    public List<Gtid> logged() {
        return Gtid.parseAll(session.text("SELECT @@GLOBAL.gtid_binlog_state"));
    }

    /** The last GTID that the server has applied as a replica in each domain, whether or not it logged it. */
    public List<Gtid> applied() {
        return Gtid.parseAll(session.text("SELECT @@GLOBAL.gtid_slave_pos"));
    }

    /** The last GTID that each channel of a replica has received in each domain. None if the account may not see them. */
    public List<Gtid> received() {
        return channels().stream()
                .flatMap(List::stream)
                .flatMap(gtids -> Gtid.parseAll(gtids).stream())
                .toList();
    }

    /** As {@link #received}, of the channels whose applier runs. */
    public List<Gtid> beingApplied() {
        return session
                .tryList(
                        "SHOW ALL SLAVES STATUS",
                        row -> row.getString("Slave_SQL_Running").equals("Yes") ? row.getString("Gtid_IO_Pos") : "")
                .stream()
                .flatMap(List::stream)
                .flatMap(gtids -> Gtid.parseAll(gtids).stream())
                .toList();
    }

    /** False also if the account may not see that. */
    public boolean isNoReplica() {
        return channels().filter(List::isEmpty).isPresent();
    }

    private Optional<List<String>> channels() {
        return session.tryList("SHOW ALL SLAVES STATUS", row -> row.getString("Gtid_IO_Pos"));
    }

    public boolean logsWhatItApplies() {
        return session.text("SELECT @@GLOBAL.log_slave_updates").equals("1");
    }

    /** Whether it has rules that leave out some of its source's changes. */
    public boolean filtersAsReplica() {
        return session.exists("""
                SHOW GLOBAL VARIABLES
                WHERE Variable_name RLIKE '^replicate_(wild_)?(do|ignore)_(db|table)$' AND Value <> ''
                """);
    }

    /** The end of the binlog. */
    public DomainGtids end() {
        return session.one(
                "SELECT @@GLOBAL.gtid_binlog_pos, @@GLOBAL.gtid_binlog_state",
                row -> position(Gtid.parseAll(row.getString(1)), Gtid.parseAll(row.getString(2))));
    }

    /** The start of the oldest file. */
    public DomainGtids earliest() {
        return DomainGtids.of(lastsAt(new BinlogState(session).files().get(0).start()));
    }

    /** The last GTID of each domain before the file in which a dump from the position begins. None if that is purged. */
    public List<Gtid> startOfFileWith(DomainGtids position) {
        return Lists.reverse(new BinlogState(session).files()).stream()
                .map(file -> lastsAt(file.start()))
                .filter(lasts -> lasts.stream().allMatch(position::includes))
                .findFirst()
                .orElse(List.of());
    }

    /** The position at a recent offset between two transactions, such as a snapshot's. */
    public DomainGtids at(BinlogOffset offset) {
        BinlogState binlog = new BinlogState(session);
        DomainGtids end = end();
        if (binlog.end().equals(offset)) {
            // This spares the server reading the file up to the offset.
            return end;
        }
        List<Gtid> lasts = lastsAt(offset);
        List<Gtid> logged = new ArrayList<>(logged());
        if (position(lasts, logged).gtids().size() > lasts.size()) {
            // Another server has a higher number. It counts only as far as it was logged before the offset.
            for (Gtid later : Lists.reverse(loggedSince(offset, binlog))) {
                if (later.sequence() == 1 && lasts.stream().anyMatch(last -> last.domain() == later.domain())) {
                    // No GTID stands before it. Another attempt will have it in the past.
                    throw new OutageException(session.name() + " has just logged " + later + " out of order", null);
                }
                logged.replaceAll(gtid ->
                        gtid.reaches(later) ? new Gtid(later.domain(), later.server(), later.sequence() - 1) : gtid);
            }
        }
        return position(lasts, logged);
    }

    private List<Gtid> loggedSince(BinlogOffset offset, BinlogState binlog) {
        List<Gtid> gtids = new ArrayList<>();
        for (BinlogState.ListedFile file : binlog.files()) {
            BinlogOffset from = file.name().equals(offset.file()) ? offset : file.start();
            if (from.covers(offset)) {
                session
                        .list(
                                "SHOW BINLOG EVENTS IN ? FROM " + from.offset(),
                                row -> row.getString("Event_type").equals("Gtid") ? row.getString("Info") : "",
                                from.file())
                        .stream()
                        .filter(info -> !info.isEmpty())
                        .forEach(info -> gtids.addAll(Gtid.parseAll(info.replaceFirst(".*GTID ([0-9-]+).*", "$1"))));
            }
        }
        return gtids;
    }

    /** The last GTID of each domain before an offset. */
    public List<Gtid> lastsAt(BinlogOffset offset) {
        return Gtid.parseAll(session.findText("SELECT BINLOG_GTID_POS(?, ?)", offset.file(), offset.offset())
                .orElseThrow(() -> new OutageException(
                        "%s cannot tell the GTIDs at %s, which it may just have purged"
                                .formatted(session.name(), offset),
                        null)));
    }

    /** The last GTID of each domain, with what other servers have logged there. */
    private static DomainGtids position(List<Gtid> lasts, List<Gtid> logged) {
        List<Gtid> all = new ArrayList<>();
        for (Gtid last : lasts) {
            logged.stream()
                    .filter(gtid -> gtid.domain() == last.domain() && gtid.server() != last.server())
                    .forEach(all::add);
            all.add(last);
        }
        return DomainGtids.of(all);
    }
}
