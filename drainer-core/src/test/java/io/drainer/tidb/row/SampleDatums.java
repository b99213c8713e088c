package io.drainer.tidb.row;

import com.google.common.base.Splitter;
import com.google.common.primitives.Bytes;
import io.drainer.tidb.schema.ColumnInfo;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HexFormat;
import java.util.List;

/** Spells datums and tables for tests. */
final class SampleDatums {
    private SampleDatums() {}

    static byte[] hex(String digits) {
        return HexFormat.of().parseHex(digits.replace(" ", ""));
    }

    static ColumnInfo column(
            long id, int type, int flags, int length, int scale, String collation, String originDefault) {
        String charset = Splitter.on('_').splitToList(collation).get(0);
        return new ColumnInfo(
                id,
                "c" + id,
                type,
                flags,
                length,
                scale,
                charset,
                collation,
                List.of("a", "b", "c"),
                originDefault,
                null,
                false);
    }

    /** A JSON datum of arrays that each hold one array, {@code depth} of them. */
    static byte[] nestedArrays(int depth) {
        ByteBuffer out = ByteBuffer.allocate(13 * depth - 5).order(ByteOrder.LITTLE_ENDIAN);
        for (int level = 1; level < depth; level++) {
            int size = out.remaining();
            out.putInt(1).putInt(size).put((byte) 3).putInt(13);
        }
        return Bytes.concat(hex("0a 03"), out.putInt(0).putInt(8).array());
    }
}
