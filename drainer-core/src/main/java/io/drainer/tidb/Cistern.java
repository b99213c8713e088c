package io.drainer.tidb;

import io.drainer.model.error.DrainerException;
import io.drainer.model.error.OutageException;
import io.drainer.tidb.wire.Binlogs;
import io.drainer.tidb.wire.CisternGrpc;
import io.grpc.Status;
import io.grpc.stub.StreamObserver;
import java.util.function.BooleanSupplier;

/** The service that a starting Pump calls on every online drainer. If the call fails, the Pump does not start. */
final class Cistern extends CisternGrpc.CisternImplBase {
    private final Runnable refreshPumps;
    private final BooleanSupplier standingBy;

    Cistern(Runnable refreshPumps, BooleanSupplier standingBy) {
        this.refreshPumps = refreshPumps;
        this.standingBy = standingBy;
    }

    @Override
    public void notify(Binlogs.Empty request, StreamObserver<Binlogs.Empty> reply) {
        try {
            if (standingBy.getAsBoolean()) {
                // Its answer would be taken for the owner's.
                throw new OutageException("this drainer is a standby", null);
            }
            refreshPumps.run();
        } catch (OutageException | DrainerException e) {
            reply.onError(Status.UNAVAILABLE.withDescription(e.getMessage()).asException());
            return;
        }
        reply.onNext(Binlogs.Empty.getDefaultInstance());
        reply.onCompleted();
    }
}
