#include "bus/socket.h"

#include <nng/supplemental/tls/tls.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    REDIAL_FIRST_MS = 50,
    REDIAL_LONGEST_MS = 500,
    CLOSE_PATIENCE_S = 1,
    CONNECTION_LIMIT = 2048,
};

/* Of all listeners together, since what runs short is the process's. */
static atomic_int accepted_connections;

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

static void *close_and_free(void *argument)
{
    const nng_socket socket = *(nng_socket *)argument;

    free(argument);
    nng_close(socket);
    return NULL;
}

void socket_close(nng_socket socket)
{
    nng_socket *copy = malloc(sizeof *copy);
    pthread_t closer;
    struct timespec deadline;

    if (copy != NULL)
        *copy = socket;
    if (copy == NULL || pthread_create(&closer, NULL, close_and_free, copy) != 0) {
        free(copy);
        nng_close(socket);
        return;
    }
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += CLOSE_PATIENCE_S;
    if (pthread_timedjoin_np(closer, NULL, &deadline) != 0)
        pthread_detach(closer);
}

/* Left to itself, NNG admits a client that shows no certificate, and takes any server that the
 * authority has signed for. server_name is NULL for a listener. Returns NNG's error number. */
static int configure_tls(const struct tls_identity *tls, const char *server_name,
                         nng_tls_config **out)
{
    const bool is_client = server_name != NULL;
    int failure = nng_tls_config_alloc(out, is_client ? NNG_TLS_MODE_CLIENT : NNG_TLS_MODE_SERVER);

    if (failure == 0 && is_client)
        failure = nng_tls_config_server_name(*out, server_name);
    if (failure == 0 && (is_client || tls->authority != NULL))
        failure = nng_tls_config_auth_mode(*out, NNG_TLS_AUTH_MODE_REQUIRED);
    if (failure == 0 && tls->authority != NULL)
        failure = nng_tls_config_ca_chain(*out, tls->authority, NULL);
    if (failure == 0 && tls->certificate != NULL)
        failure = nng_tls_config_own_cert(*out, tls->certificate, tls->key, NULL);
    return failure;
}

int socket_dialer(nng_socket socket, const struct endpoint *endpoint,
                  const struct tls_identity *tls, nng_dialer *out)
{
    int failure = nng_dialer_create(out, socket, endpoint_format(endpoint).text);
    if (failure != 0 || !endpoint->has_tls)
        return failure;

    nng_tls_config *config = NULL;
    failure = configure_tls(tls, endpoint->host, &config);
    if (failure == 0)
        failure = nng_dialer_set_ptr(*out, NNG_OPT_TLS_CONFIG, config);
    if (config != NULL)
        nng_tls_config_free(config);
    return failure;
}

static int secure_listener(nng_listener listener, const struct tls_identity *tls)
{
    nng_tls_config *config = NULL;
    int failure = configure_tls(tls, NULL, &config);

    if (failure == 0)
        failure = nng_listener_set_ptr(listener, NNG_OPT_TLS_CONFIG, config);
    if (config != NULL)
        nng_tls_config_free(config);
    return failure;
}

/* NNG also tells of the end of a connection that is turned away here. */
static void count_connection(nng_pipe pipe, nng_pipe_ev event, void *context)
{
    (void)context;
    if (event == NNG_PIPE_EV_REM_POST)
        accepted_connections--;
    else if (++accepted_connections > CONNECTION_LIMIT)
        nng_pipe_close(pipe);
}

int socket_listen(nng_socket socket, struct endpoint *endpoint, const struct tls_identity *tls,
                  struct berth_error *err)
{
    const struct endpoint_url url = endpoint_format(endpoint);
    nng_listener listener;
    int port = 0;

    NNG_MUST(nng_pipe_notify(socket, NNG_PIPE_EV_ADD_PRE, count_connection, NULL));
    NNG_MUST(nng_pipe_notify(socket, NNG_PIPE_EV_REM_POST, count_connection, NULL));

    int failure = nng_listener_create(&listener, socket, url.text);
    if (failure == 0 && endpoint->has_tls)
        failure = secure_listener(listener, tls);
    if (failure == 0)
        failure = nng_listener_start(listener, 0);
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
