package io.drainer.tidb;

import static org.assertj.core.api.Assertions.assertThat;

import io.drainer.tidb.wire.Binlogs;
import io.grpc.stub.StreamObserver;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class CisternTest implements StreamObserver<Binlogs.Empty> {
    private final List<String> events = new ArrayList<>();

    @Test
    void onlyTheOwnerAnswersAPump() {
        new Cistern(() -> events.add("refreshed"), () -> true).notify(Binlogs.Empty.getDefaultInstance(), this);
        assertThat(events).containsExactly("UNAVAILABLE: this drainer is a standby");

        events.clear();
        new Cistern(() -> events.add("refreshed"), () -> false).notify(Binlogs.Empty.getDefaultInstance(), this);
        assertThat(events).containsExactly("refreshed", "answered", "completed");
    }

    @Override
    public void onNext(Binlogs.Empty reply) {
        events.add("answered");
    }

    @Override
    public void onError(Throwable failure) {
        events.add(failure.getMessage());
    }

    @Override
    public void onCompleted() {
        events.add("completed");
    }
}
