/* What all of berth's NNG sockets have in common. Only the bus includes this. */
#ifndef BERTH_BUS_SOCKET_H
#define BERTH_BUS_SOCKET_H

#include <nng/nng.h>

#include "bus/endpoint.h"
#include "bus/tls.h"
#include "wire/message.h"

/* For calls that fail only by our own mistake, such as setting an option. */
#define NNG_MUST(call) BERTH_ASSERT((call) == 0)

/* NNG closes the connection of a peer that sends more than receive_limit bytes at once. */
int socket_open(int (*open)(nng_socket *), size_t receive_limit, nng_socket *out,
                struct berth_error *err);

/* NNG can hang for good if it closes a connection on which a message is just coming in. So this
 * waits for a second at most, and then leaves the socket behind. */
void socket_close(nng_socket socket);

/* Replaces a port of 0 with the one that was chosen. tls is for an endpoint that has TLS.
 * Past a limit on the connections of all listeners, it hangs up on new ones. */
int socket_listen(nng_socket socket, struct endpoint *endpoint, const struct tls_identity *tls,
                  struct berth_error *err);

/* Makes a dialer, and leaves it to the caller to start it. With TLS it needs an authority, and
 * takes only a certificate that has the endpoint's host as a name. Returns NNG's error number. */
int socket_dialer(nng_socket socket, const struct endpoint *endpoint,
                  const struct tls_identity *tls, nng_dialer *out);

/* An NNG message of prefix, then the encoded body; NULL if memory is short. */
nng_msg *socket_message(const void *prefix, size_t prefix_size, const ProtobufCMessage *body);

#endif
