package io.drainer.mysql.binlog.event;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.zip.CRC32;
import org.junit.jupiter.api.Test;

class EventTailTest {
    private static final int LENGTH = 200_000;

    private final byte[] bytes = new byte[LENGTH + Event.CHECKSUM_LENGTH + 1];

    EventTailTest() {
        CRC32 checksum = new CRC32();
        checksum.update(bytes, 0, LENGTH);
        ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).putInt(LENGTH, (int) checksum.getValue());
    }

    @Test
    void endsWhereTheNextEventBeginsHoweverMuchWasRead() {
        ByteArrayInputStream source = new ByteArrayInputStream(bytes);
        EventTail tail = new EventTail(source, LENGTH, new CRC32());

        assertThat(tail.read(new byte[10], 0, 10)).isEqualTo(10);
        tail.finish();
        tail.finish();

        assertThat(source.available()).isOne();
    }

    @Test
    void noticesDamageInWhatItPassesOver() {
        bytes[LENGTH - 1] = 1;

        assertThatThrownBy(new EventTail(new ByteArrayInputStream(bytes), LENGTH, new CRC32())::finish)
                .hasMessageContaining("checksum");
        assertThatThrownBy(new EventTail(new ByteArrayInputStream(bytes, 0, LENGTH - 1), LENGTH, null)::finish)
                .hasMessageContaining("not as long");
    }
}
