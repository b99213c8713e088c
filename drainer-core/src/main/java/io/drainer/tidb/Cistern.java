package io.drainer.tidb;

import io.drainer.model.error.DrainerException;
import io.drainer.model.error.OutageException;
import io.drainer.tidb.wire.Binlogs;
import io.drainer.tidb.wire.CisternGrpc;
import io.grpc.Status;
import io.grpc.stub.StreamObserver;

/** The service that a starting Pump calls on every online drainer. If the call fails, the Pump does not start. */
final class Cistern extends CisternGrpc.CisternImplBase {
    private final Runnable refreshPumps;

    Cistern(Runnable refreshPumps) {
        this.refreshPumps = refreshPumps;
    }

    @Override
    public void notify(Binlogs.Empty request, StreamObserver<Binlogs.Empty> reply) {
        try {
            refreshPumps.run();
        } catch (OutageException | DrainerException e) {
            reply.onError(Status.UNAVAILABLE.withDescription(e.getMessage()).asException());
            return;
        }
        reply.onNext(Binlogs.Empty.getDefaultInstance());
        reply.onCompleted();
    }
}
