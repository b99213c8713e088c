package io.drainer.mysql.binlog.event;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.drainer.mysql.codec.ByteReader;
import io.drainer.mysql.codec.MalformedBytesException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.zip.Deflater;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;

final class ZlibTest {
    @Property(tries = 200, seed = "1")
    void aValueComesBackOnlyIfItIsWholeAndFitsItsColumn(
            @ForAll @Size(min = 1, max = 300) byte[] value,
            @ForAll boolean wrapped,
            @ForAll @IntRange(max = 999) int choice) {
        byte[] stored = packed(value, value.length, wrapped);

        assertThat(Zlib.columnValue(new ByteReader(stored), value.length)).isEqualTo(value);
        assertRefused(stored, value.length - 1);
        assertRefused(Arrays.copyOf(stored, 1 + choice % (stored.length - 1)), value.length);
        assertRefused(Arrays.copyOf(stored, stored.length + 1), value.length);
        assertRefused(packed(value, choice == value.length ? 0 : choice, wrapped), 999);
    }

    @Example
    void theBestRatioOfDeflateIsAccepted() {
        byte[] zeros = new byte[16 << 20];

        assertThat(Zlib.columnValue(new ByteReader(packed(zeros, zeros.length, false)), zeros.length))
                .hasSize(zeros.length);
    }

    @Example
    void aLengthThatTheDataCannotHaveIsRefusedBeforeMemoryIsTakenForIt() {
        for (int length : new int[] {1 << 30, Integer.MAX_VALUE, -1}) {
            assertThatThrownBy(() -> Zlib.columnValue(new ByteReader(packed(new byte[9], length, true)), 1L << 32))
                    .hasMessageContaining("impossible length");
        }
    }

    private static void assertRefused(byte[] stored, long size) {
        assertThatThrownBy(() -> Zlib.columnValue(new ByteReader(stored), size))
                .isInstanceOf(MalformedBytesException.class);
    }

    private static byte[] packed(byte[] value, int statedLength, boolean wrapped) {
        Deflater deflater = new Deflater(Deflater.BEST_COMPRESSION, !wrapped);
        deflater.setInput(value);
        deflater.finish();
        ByteBuffer stored = ByteBuffer.allocate(value.length + 100)
                .put((byte) (wrapped ? 0x84 : 0x8C))
                .putInt(statedLength);
        deflater.deflate(stored);
        deflater.end();
        return Arrays.copyOf(stored.array(), stored.position());
    }
}
