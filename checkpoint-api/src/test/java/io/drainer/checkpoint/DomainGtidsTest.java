package io.drainer.checkpoint;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.drainer.checkpoint.DomainGtids.Gtid;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DomainGtidsTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            0-7-27, 5-7-1                                 | 0-7-27,5-7-1
            5-7-1,\\n0-7-27,                              | 0-7-27,5-7-1
            0-7-27,0-8-30                                 | 0-8-30
            0-2-102,0-1-101                               | 0-2-102,0-1-101
            0-0-0                                         | 0-0-0
            0-1-0,3-1-2                                   | 3-1-2
            4294967295-4294967295-18446744073709551615    | 4294967295-4294967295-18446744073709551615
            """)
    void readsWhatUsersPaste(String text, String printed) {
        Position position = Position.parse(text);
        assertThat(position).isInstanceOf(DomainGtids.class).hasToString(printed);
        assertThat(Position.parse(printed)).isEqualTo(position);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"0-7", "0-7-27,5-7", "0-7-27 5-7-1", "0-7-1,0-7-2", "4294967296-1-1", "0-1-18446744073709551616"
            })
    void refusesWhatIsNoPosition(String text) {
        assertThatThrownBy(() -> Position.parse(text)).isExactlyInstanceOf(IllegalArgumentException.class);
    }

    @Test
    void otherKindsMayBeginLikeAGtid() {
        assertThat(Position.parse("11111111-1111-1111-1111-111111111111:1")).isInstanceOf(GtidSet.class);
        assertThat(Position.parse("10-0-0.bin.000001:4")).isInstanceOf(BinlogOffset.class);
    }

    @Test
    void aServersOwnNumberMustRise() {
        DomainGtids position = DomainGtids.parse("0-2-102,0-1-101");
        assertThat(position.stepTo(new Gtid(0, 1, 101))).isEmpty();
        assertThat(position.stepTo(new Gtid(0, 2, 102))).isEmpty();
        assertThat(position.stepTo(new Gtid(0, 1, 103))).contains(DomainGtids.parse("0-1-103"));
    }

    /** Three servers write into two domains, each by a count of its own, so that the numbers rise and fall. */
    @Property(tries = 200, seed = "1")
    void coversFollowsTheOrderOfTheBinlog(@ForAll long seed) {
        Random random = new Random(seed);
        Map<List<Integer>, Long> counts = new HashMap<>();
        List<DomainGtids> transactions = new ArrayList<>();
        List<DomainGtids> positions = new ArrayList<>();
        DomainGtids position = DomainGtids.EMPTY;
        for (int index = 0; index < 25; index++) {
            int domain = random.nextInt(2);
            int server = random.nextInt(3);
            long sequence = counts.merge(List.of(domain, server), 1L + random.nextInt(3), Long::sum);
            DomainGtids step =
                    position.stepTo(new Gtid(domain, server, sequence)).orElseThrow();
            position = position.plus(step);
            assertThat(Position.parse(position.toString())).isEqualTo(position);
            transactions.add(step);
            positions.add(position);
        }
        for (int at = 0; at < positions.size(); at++) {
            for (int other = 0; other < positions.size(); other++) {
                assertThat(positions.get(at).covers(transactions.get(other))).isEqualTo(other <= at);
                assertThat(positions.get(at).covers(positions.get(other))).isEqualTo(other <= at);
                assertThat(positions.get(at).plus(positions.get(other))).isEqualTo(positions.get(Math.max(at, other)));
            }
        }
    }
}
