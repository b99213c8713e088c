package io.drainer.engine.apply;

import io.drainer.checkpoint.NodeId;
import io.drainer.model.Entry;
import io.drainer.model.Progress;
import io.drainer.spi.LogConnection;
import io.drainer.spi.LogSink;
import io.drainer.spi.check.DownstreamChecks;
import io.drainer.state.ResumeState;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A log in memory. Where it is ahead of the checkpoint, it is cut back as files are, or moves the checkpoint on as a topic does. */
final class FakeLogSink implements LogSink {
    enum Recovery {
        CUTS_BACK,
        MOVES_ON
    }

    final List<Entry> entries = new ArrayList<>();
    private final Steps steps;
    private final Recovery recovery;
    private @Nullable Progress committed;

    FakeLogSink(Steps steps, Recovery recovery) {
        this.steps = steps;
        this.recovery = recovery;
    }

    @Override
    public LogConnection connect(NodeId node) {
        return new LogConnection() {
            private final List<Entry> uncommitted = new ArrayList<>();

            @Override
            public ResumeState resume(ResumeState stored) {
                if (recovery == Recovery.MOVES_ON && committed != null) {
                    return stored.advancedTo(committed, offset());
                }
                entries.subList(stored.logOffset() == null ? 0 : Integer.parseInt(stored.logOffset()), entries.size())
                        .clear();
                return stored.advancedTo(stored.progress(), offset());
            }

            @Override
            public void append(List<Entry> next) {
                steps.take("append", () -> uncommitted.addAll(next));
            }

            @Override
            public String commitThrough(Progress end) {
                steps.take("commit", () -> {
                    entries.addAll(uncommitted);
                    uncommitted.clear();
                    committed = end;
                });
                return offset();
            }

            @Override
            public void close() {
                uncommitted.clear();
            }
        };
    }

    private String offset() {
        return Integer.toString(entries.size());
    }

    @Override
    public String location() {
        return "the fake log";
    }

    @Override
    public Optional<ResumeState> committed(NodeId node) {
        throw new AssertionError("only a start asks this");
    }

    @Override
    public Optional<ResumeState> committedBeyond(NodeId node, ResumeState checkpoint) {
        throw new AssertionError("only a start asks this");
    }

    @Override
    public void requireUnwritten() {
        throw new AssertionError("only a start asks this");
    }

    @Override
    public DownstreamChecks checks() {
        throw new AssertionError("the applier makes no checks");
    }
}
