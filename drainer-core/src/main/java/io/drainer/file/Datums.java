package io.drainer.file;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.primitives.Ints;
import com.google.protobuf.ByteString;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.UnsafeByteOperations;
import io.drainer.model.Value;
import java.io.IOException;

/** TiDB's encoding of one value: a flag, then the content. The files hold only NULL, numbers and bytes. */
final class Datums {
    private static final byte NULL = 0x00;
    private static final byte BYTES = 0x02;
    private static final byte REAL = 0x05;
    private static final byte SIGNED = 0x08;
    private static final byte UNSIGNED = 0x09;

    private static final int MOST_HEAD_BYTES = 11;

    private Datums() {}

    static ByteString encode(Value value) {
        byte[] datum = new byte[MOST_HEAD_BYTES + (value instanceof Value.Bytes bytes ? bytes.bytes().length : 0)];
        CodedOutputStream out = CodedOutputStream.newInstance(datum);
        try {
            if (value instanceof Value.Signed signed) {
                out.write(SIGNED);
                out.writeSInt64NoTag(signed.value());
            } else if (value instanceof Value.Unsigned unsigned) {
                out.write(UNSIGNED);
                out.writeUInt64NoTag(unsigned.bits());
            } else if (value instanceof Value.Real real) {
                long bits = Double.doubleToRawLongBits(real.value());
                out.write(REAL);
                out.writeFixed64NoTag(Long.reverseBytes(bits >= 0 ? bits | Long.MIN_VALUE : ~bits));
            } else if (value instanceof Value.Bytes bytes) {
                out.write(BYTES);
                out.writeSInt64NoTag(bytes.bytes().length);
                out.writeRawBytes(bytes.bytes());
            } else {
                checkArgument(value == Value.NULL, "%s is not a plain value", value);
                out.write(NULL);
            }
        } catch (IOException e) {
            throw new AssertionError("the array is large enough", e);
        }
        return UnsafeByteOperations.unsafeWrap(datum, 0, out.getTotalBytesWritten());
    }

    static Value decode(ByteString datum) throws IOException {
        CodedInputStream in = datum.newCodedInput();
        byte flag = in.readRawByte();
        Value value = switch (flag) {
            case NULL -> Value.NULL;
            case SIGNED -> new Value.Signed(in.readSInt64());
            case UNSIGNED -> new Value.Unsigned(in.readUInt64());
            case REAL -> {
                long bits = Long.reverseBytes(in.readFixed64());
                yield new Value.Real(Double.longBitsToDouble(bits < 0 ? bits & Long.MAX_VALUE : ~bits));
            }
            case BYTES -> new Value.Bytes(in.readRawBytes(Ints.saturatedCast(in.readSInt64())));
            default -> throw new InvalidProtocolBufferException("a value has the unknown flag " + flag);
        };
        if (!in.isAtEnd()) {
            throw new InvalidProtocolBufferException("a value is followed by other bytes");
        }
        return value;
    }
}
