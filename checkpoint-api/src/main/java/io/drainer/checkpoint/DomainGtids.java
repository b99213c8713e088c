package io.drainer.checkpoint;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.collect.ImmutableList.toImmutableList;

import com.google.common.base.Ascii;
import com.google.common.base.Joiner;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSortedMap;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A position in MariaDB's binlog: the last GTID of each replication domain, as in {@code 0-7-27,5-7-1}.
 *
 * <p>Without {@code gtid_strict_mode}, a domain's sequence numbers rise only among the transactions of one server. A replica
 * that has logged 0-2-101 and 0-2-102 of its own goes on with its primary's 0-1-101. That GTID alone would seem to lie
 * before the other two. So for as long as the last GTID of a domain is not its highest, the position also keeps the last
 * GTID of the domain's other servers, and reads {@code 0-2-102,0-1-101}, as {@code gtid_binlog_state} does. The position of
 * such a transaction is written in the same way. That keeps {@link #covers} in the order of the binlog.
 */
public final class DomainGtids implements Position {
    /** Before any transaction. It is written {@code 0-0-0}, since an empty text is an empty {@link GtidSet}. */
    public static final DomainGtids EMPTY = new DomainGtids(ImmutableSortedMap.of());

    private static final Pattern GTID_TEXT = Pattern.compile("([0-9]{1,10})-([0-9]{1,10})-([0-9]{1,20})");
    private static final Pattern BEGINNING = Pattern.compile("[0-9]+-[0-9]+-[0-9]+(?![0-9a-fA-F-])");
    private static final long MAX_ID = 0xFFFF_FFFFL;

    /**
     * One transaction.
     *
     * @param sequence unsigned; 0 stands before a server's first transaction
     */
    public record Gtid(long domain, long server, long sequence) {
        public Gtid {
            checkArgument(domain >= 0 && domain <= MAX_ID, "%s is not a replication domain", domain);
            checkArgument(server >= 0 && server <= MAX_ID, "%s is not a server id", server);
        }

        /** Reads GTIDs that are separated by commas, in their order. */
        public static List<Gtid> parseAll(String text) {
            checkArgument(text.length() <= GtidSet.MAX_TEXT_LENGTH, "the GTID position is too long");
            return Splitter.on(',')
                    .trimResults()
                    .omitEmptyStrings()
                    .splitToStream(text.replace("\\n", " ").replace("\\r", " "))
                    .map(Gtid::parse)
                    .toList();
        }

        private static Gtid parse(String text) {
            Matcher fields = GTID_TEXT.matcher(text);
            try {
                if (fields.matches()) {
                    return new Gtid(
                            Long.parseLong(fields.group(1)),
                            Long.parseLong(fields.group(2)),
                            Long.parseUnsignedLong(fields.group(3)));
                }
            } catch (NumberFormatException e) {
                throw new IllegalArgumentException("the sequence number of '%s' is too large".formatted(text), e);
            }
            throw new IllegalArgumentException(
                    "'%s' is not a MariaDB GTID such as 0-1-23".formatted(Ascii.truncate(text, 100, "...")));
        }

        /** Whether its sequence number is higher, whatever the two servers are. */
        public boolean exceeds(Gtid other) {
            return Long.compareUnsigned(sequence, other.sequence) > 0;
        }

        /** Whether it is the other GTID, or a later one of the same server in the same domain. */
        public boolean reaches(Gtid other) {
            return domain == other.domain && server == other.server && !other.exceeds(this);
        }

        @Override
        public String toString() {
            return domain + "-" + server + "-" + Long.toUnsignedString(sequence);
        }
    }

    /** No list is empty. Each has one GTID for a server, and ends with the last of its domain. */
    private final ImmutableSortedMap<Long, List<Gtid>> domains;

    private DomainGtids(ImmutableSortedMap<Long, List<Gtid>> domains) {
        this.domains = domains;
    }

    /** The position after these GTIDs, of which each domain's last comes last. None may name a server of a domain twice. */
    public static DomainGtids of(Collection<Gtid> gtids) {
        Map<Long, List<Gtid>> domains = new TreeMap<>();
        for (Gtid gtid : gtids) {
            if (gtid.sequence() != 0) {
                List<Gtid> domain = domains.computeIfAbsent(gtid.domain(), unused -> new ArrayList<>());
                checkArgument(
                        ofServer(domain, gtid) == null,
                        "a GTID position names server %s of domain %s only once",
                        gtid.server(),
                        gtid.domain());
                domain.add(gtid);
            }
        }
        return new DomainGtids(ImmutableSortedMap.copyOf(Maps.transformValues(domains, DomainGtids::essential)));
    }

    private static List<Gtid> essential(List<Gtid> domain) {
        Gtid last = lastOf(domain);
        List<Gtid> others = new ArrayList<>(domain.subList(0, domain.size() - 1));
        if (others.stream().allMatch(last::exceeds)) {
            return List.of(last);
        }
        others.sort(Comparator.comparingLong(Gtid::server));
        others.add(last);
        return List.copyOf(others);
    }

    static boolean looksLike(String text) {
        return BEGINNING.matcher(text).lookingAt();
    }

    /**
     * Reads a position as people paste it: with spaces, line breaks, or the {@code \n} that the client prints for one.
     *
     * @throws IllegalArgumentException with a message for the user
     */
    public static DomainGtids parse(String text) {
        return of(Gtid.parseAll(text));
    }

    /** The last GTID of each domain, which is what a server takes for a position. */
    public List<Gtid> lasts() {
        return domains.values().stream().map(DomainGtids::lastOf).collect(toImmutableList());
    }

    public Optional<Gtid> last(long domain) {
        return Optional.ofNullable(domains.get(domain)).map(DomainGtids::lastOf);
    }

    /** The transaction, if this is the position of one: its last GTID, if it has only one domain. */
    public Optional<Gtid> onlyMember() {
        return domains.size() == 1 ? last(domains.firstKey()) : Optional.empty();
    }

    /**
     * The position of the transaction that comes next in the binlog, for {@link #plus}. Nearly always that is its GTID alone.
     * Empty if its server's number does not rise, so that no position can tell it from an earlier transaction.
     */
    public Optional<DomainGtids> stepTo(Gtid next) {
        List<Gtid> domain = domains.getOrDefault(next.domain(), List.of());
        Gtid before = ofServer(domain, next);
        if (next.sequence() == 0 || (before != null && !next.exceeds(before))) {
            return Optional.empty();
        }
        List<Gtid> after = new ArrayList<>(domain);
        after.removeIf(gtid -> gtid.server() == next.server());
        after.add(next);
        return Optional.of(new DomainGtids(ImmutableSortedMap.of(next.domain(), essential(after))));
    }

    @Override
    public boolean covers(Position other) {
        return other instanceof DomainGtids that
                && that.domains.entrySet().stream().allMatch(domain -> covers(domain.getKey(), domain.getValue()));
    }

    /** Whether it covers a bare GTID. One of a server that the position does not name counts by its sequence number. */
    public boolean includes(Gtid gtid) {
        return covers(gtid.domain(), List.of(gtid));
    }

    private boolean covers(long domain, List<Gtid> theirs) {
        List<Gtid> ours = domains.getOrDefault(domain, List.of());
        Gtid last = lastOf(theirs);
        Gtid same = ofServer(ours, last);
        // A server that we do not name has logged nothing since our highest GTID, which exceeded all before it.
        return same != null
                ? !last.exceeds(same)
                : ours.stream().anyMatch(gtid -> theirs.stream().allMatch(gtid::exceeds));
    }

    private static @Nullable Gtid ofServer(List<Gtid> domain, Gtid like) {
        for (Gtid gtid : domain) {
            if (gtid.server() == like.server()) {
                return gtid;
            }
        }
        return null;
    }

    private static Gtid lastOf(List<Gtid> domain) {
        return domain.get(domain.size() - 1);
    }

    /** In each domain, the later of the two. */
    @Override
    public DomainGtids plus(Position step) {
        checkArgument(step instanceof DomainGtids, "%s is not a MariaDB GTID position", step);
        TreeMap<Long, List<Gtid>> sum = new TreeMap<>(domains);
        ((DomainGtids) step).domains.forEach((domain, theirs) -> {
            if (!covers(domain, theirs)) {
                sum.put(domain, theirs);
            }
        });
        return new DomainGtids(ImmutableSortedMap.copyOfSorted(sum));
    }

    /** All that its text names. */
    public List<Gtid> gtids() {
        return ImmutableList.copyOf(Iterables.concat(domains.values()));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof DomainGtids that && domains.equals(that.domains);
    }

    @Override
    public int hashCode() {
        return domains.hashCode();
    }

    @Override
    public String toString() {
        return domains.isEmpty() ? "0-0-0" : Joiner.on(',').join(gtids());
    }
}
