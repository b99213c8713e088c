package io.drainer.file;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.ExtensionRegistryLite;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.UnsafeByteOperations;
import com.google.protobuf.WireFormat;
import io.drainer.file.wire.FileRecords;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A record's payload, read. Its rows stay where they are until they are asked for, so its size does not matter.
 *
 * @param ddlQuery null for a record of rows
 */
record FileRecord(long commitTs, @Nullable ByteString ddlQuery, ByteString rows) {
    /** Takes the events of a record, one by one. */
    interface EventHandler {
        void accept(FileRecords.Event event) throws IOException;
    }

    static FileRecord read(ByteBuffer payload) throws IOException {
        CodedInputStream in = UnsafeByteOperations.unsafeWrap(payload).newCodedInput();
        in.enableAliasing(true);
        FileRecords.Binlog binlog = FileRecords.Binlog.parseFrom(in);
        boolean isDdl = binlog.getType() == FileRecords.Binlog.Type.DDL;
        if (!binlog.hasCommitTs() || (isDdl ? !binlog.hasDdlQuery() : !binlog.hasDmlData())) {
            throw new InvalidProtocolBufferException("it holds neither rows nor a statement");
        }
        return new FileRecord(binlog.getCommitTs(), isDdl ? binlog.getDdlQuery() : null, binlog.getDmlData());
    }

    void forEachEvent(EventHandler handler) throws IOException {
        CodedInputStream in = rows.newCodedInput();
        for (int tag = in.readTag(); tag != 0; tag = in.readTag()) {
            if (WireFormat.getTagFieldNumber(tag) == FileRecords.DmlData.EVENTS_FIELD_NUMBER) {
                handler.accept(in.readMessage(FileRecords.Event.parser(), ExtensionRegistryLite.getEmptyRegistry()));
            } else {
                in.skipField(tag);
            }
        }
    }
}
