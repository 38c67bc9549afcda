#include "bus/socket.h"

#include <string.h>

enum {
    REDIAL_FIRST_MS = 50,
    REDIAL_LONGEST_MS = 500
};

int socket_open(int (*open)(nng_socket *), size_t receive_limit, nng_socket *out,
                struct berth_error *err)
{
    const int failure = open(out);

    if (failure != 0)
        return error_set(err, BERTH_UNAVAILABLE, "cannot open a socket: %s", nng_strerror(failure));
    NNG_MUST(nng_socket_set_size(*out, NNG_OPT_RECVMAXSZ, receive_limit));
    NNG_MUST(nng_socket_set_ms(*out, NNG_OPT_RECONNMINT, REDIAL_FIRST_MS));
    NNG_MUST(nng_socket_set_ms(*out, NNG_OPT_RECONNMAXT, REDIAL_LONGEST_MS));
    return BERTH_OK;
}

int socket_listen(nng_socket socket, struct endpoint *endpoint, struct berth_error *err)
{
    const struct endpoint_url url = endpoint_format(endpoint);
    nng_listener listener;
    int port = 0;

    int failure = nng_listen(socket, url.text, &listener, 0);
    if (failure == 0)
        failure = nng_listener_get_int(listener, NNG_OPT_TCP_BOUND_PORT, &port);
    if (failure != 0)
        return error_set(err, BERTH_UNAVAILABLE, "cannot listen on %s: %s", url.text,
                         nng_strerror(failure));
    endpoint->port = (uint16_t)port;
    return BERTH_OK;
}

nng_msg *socket_message(const void *prefix, size_t prefix_size, const ProtobufCMessage *body)
{
    nng_msg *message;

    if (nng_msg_alloc(&message, prefix_size + protobuf_c_message_get_packed_size(body)) != 0)
        return NULL;

    uint8_t *bytes = nng_msg_body(message);
    memcpy(bytes, prefix, prefix_size);
    protobuf_c_message_pack(body, bytes + prefix_size);
    return message;
}
