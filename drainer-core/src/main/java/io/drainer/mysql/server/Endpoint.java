package io.drainer.mysql.server;

/** A server and the account to use on it. */
public record Endpoint(String host, int port, String user, Secret password, TlsSettings tls) {
    public String address() {
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }
}
