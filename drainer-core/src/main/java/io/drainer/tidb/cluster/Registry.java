package io.drainer.tidb.cluster;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Ascii;
import com.google.common.base.Enums;
import com.google.common.net.HostAndPort;
import com.google.protobuf.ByteString;
import io.drainer.model.error.DrainerException;
import io.drainer.model.error.ErrorCode;
import io.drainer.tidb.wire.Etcd;
import io.drainer.tidb.wire.KVGrpc;
import io.grpc.Channel;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The records that Pumps, drainers and TiDB servers keep in PD's etcd. */
public final class Registry {
    private static final String PUMPS = "/tidb-binlog/v1/pumps";
    private static final String DRAINERS = "/tidb-binlog/v1/drainers";
    private static final String TIDB_SERVERS = "/tidb/server/info";

    private final PlacementDriver pd;

    public Registry(PlacementDriver pd) {
        this.pd = pd;
    }

    /** Every Pump that ever registered, in any state. */
    public List<Registration> pumps() {
        return list(PUMPS).stream().map(Registry::pump).toList();
    }

    /** The Pumps that have not gone offline. */
    public List<Registration> members() {
        return pumps().stream()
                .filter(pump -> pump.state() != Registration.State.OFFLINE)
                .toList();
    }

    /** The checkpoints of the drainers that a closing Pump waits for. */
    public List<Long> awaitedCheckpoints() {
        return list(DRAINERS).stream()
                .map(Registry::parse)
                .filter(drainer -> !drainer.path("state").asText().equals(Registration.State.OFFLINE.toString()))
                .map(drainer -> drainer.path("maxCommitTS").asLong())
                .toList();
    }

    /** The TiDB servers that say that they write no binlogs, each as its address and its word for that. */
    public List<String> serversWithoutBinlog() {
        return list(TIDB_SERVERS).stream()
                .map(Registry::parse)
                .filter(server -> Set.of("Off", "Skipping")
                        .contains(server.path("binlog_status").asText()))
                .map(server -> "%s:%d (%s)"
                        .formatted(
                                server.path("ip").asText(),
                                server.path("listening_port").asInt(),
                                server.path("binlog_status").asText()))
                .toList();
    }

    public void publishDrainer(Registration drainer) {
        ObjectNode value = Json.MAPPER
                .createObjectNode()
                .put("nodeId", drainer.nodeId())
                .put("host", drainer.host())
                .put("state", drainer.state().toString())
                .put("isAlive", false)
                .put("score", 0)
                .putNull("label")
                .put("maxCommitTS", drainer.maxCommitTs())
                .put("updateTS", Timestamps.ofMillis(System.currentTimeMillis()));
        Etcd.PutRequest request = Etcd.PutRequest.newBuilder()
                .setKey(ByteString.copyFromUtf8(DRAINERS + "/" + drainer.nodeId()))
                .setValue(ByteString.copyFromUtf8(value.toString()))
                .build();
        pd.onLeader((channel, clusterId) -> etcd(channel).put(request));
    }

    /** The status ports of the running TiDB servers that advertise an address. */
    List<HostAndPort> statusPorts() {
        List<HostAndPort> ports = new ArrayList<>();
        for (Etcd.KeyValue entry : list(TIDB_SERVERS)) {
            JsonNode server = parse(entry);
            String host = server.path("ip").asText();
            int port = server.path("status_port").asInt();
            if (!Set.of("", "0.0.0.0", "::").contains(host) && port > 0) {
                ports.add(HostAndPort.fromParts(host, port));
            }
        }
        return ports;
    }

    private List<Etcd.KeyValue> list(String folder) {
        Etcd.RangeRequest request = Etcd.RangeRequest.newBuilder()
                .setKey(ByteString.copyFromUtf8(folder + '/'))
                .setRangeEnd(ByteString.copyFromUtf8(folder + (char) ('/' + 1)))
                .build();
        return pd.onLeader((channel, clusterId) -> etcd(channel).range(request)).getEntriesList();
    }

    private static KVGrpc.KVBlockingStub etcd(Channel channel) {
        return KVGrpc.newBlockingStub(channel).withDeadlineAfter(PlacementDriver.CALL_SECONDS, TimeUnit.SECONDS);
    }

    private static Registration pump(Etcd.KeyValue entry) {
        JsonNode pump = parse(entry);
        // A Pump in a state that we do not know may hold binlogs, so it counts.
        Registration.State state = Enums.getIfPresent(
                        Registration.State.class,
                        Ascii.toUpperCase(pump.path("state").asText()))
                .or(Registration.State.ONLINE);
        String host = pump.path("host").asText();
        if (state != Registration.State.OFFLINE && !host.matches("[\\w.:\\[\\]-]+:[0-9]{1,5}")) {
            throw unreadable(entry, null);
        }
        return new Registration(
                pump.path("nodeId").asText().strip(),
                host,
                state,
                pump.path("maxCommitTS").asLong());
    }

    private static JsonNode parse(Etcd.KeyValue entry) {
        try {
            return Json.MAPPER.readTree(entry.getValue().toByteArray());
        } catch (IOException e) {
            throw unreadable(entry, e);
        }
    }

    private static DrainerException unreadable(Etcd.KeyValue entry, @Nullable IOException cause) {
        return new DrainerException(
                ErrorCode.WRONG_UPSTREAM,
                "the record %s in PD's etcd cannot be understood"
                        .formatted(entry.getKey().toStringUtf8()),
                "restart the server that it stands for, or delete the record if that server is gone",
                cause);
    }
}
