/**
 * Talking to a server of the MySQL family, on either side. A {@link io.drainer.mysql.server.Session} is the one way to
 * send SQL, its {@link io.drainer.mysql.server.Flavour} says what the server can do, and {@link
 * io.drainer.mysql.server.ServerError} names what it can answer.
 */
@NullMarked
package io.drainer.mysql.server;

import org.jspecify.annotations.NullMarked;
