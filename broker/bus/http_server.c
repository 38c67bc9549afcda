/* Each connection has a thread, so one that is slow, or whose call is, delays no other. */
#include "bus/http_server.h"

#include <errno.h>
#include <gnutls/gnutls.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/text.h"
#include "bus/http_exchange.h"

enum {
    CONNECTION_MEMORY = 64 * 1024, /* a request's head must fit in it */
    THREAD_STACK_SIZE = 1024 * 1024,
};

#define TLS_VERSIONS "NORMAL:-VERS-ALL:+VERS-TLS1.3:+VERS-TLS1.2"

struct http_server {
    struct http_listener listener;
    struct MHD_Daemon *daemon;
};

static gnutls_datum_t datum_of(const char *pem)
{
    return (gnutls_datum_t){(unsigned char *)pem, (unsigned)strlen(pem)};
}

/* libmicrohttpd would only say that it cannot start. */
static int check_identity(const struct tls_identity *tls, struct berth_error *err)
{
    if (tls->certificate == NULL || tls->key == NULL)
        return error_set(err, BERTH_INVALID_ARGUMENT, "HTTPS needs a certificate and its key");

    const gnutls_datum_t certificate = datum_of(tls->certificate);
    const gnutls_datum_t key = datum_of(tls->key);
    gnutls_certificate_credentials_t trial;
    int result = gnutls_certificate_allocate_credentials(&trial);
    if (result == GNUTLS_E_SUCCESS) {
        result =
            gnutls_certificate_set_x509_key_mem(trial, &certificate, &key, GNUTLS_X509_FMT_PEM);
        gnutls_certificate_free_credentials(trial);
    }
    if (result < 0)
        return error_set(err, BERTH_INVALID_ARGUMENT, "the certificate and key for HTTPS: %s",
                         gnutls_strerror(result));
    return BERTH_OK;
}

/* Returns the socket, or -1 with errno set. */
static int listen_at(const struct addrinfo *address)
{
    const int listening = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);

    if (listening < 0)
        return -1;
    if (setsockopt(listening, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
        bind(listening, address->ai_addr, address->ai_addrlen) == 0 &&
        listen(listening, SOMAXCONN) == 0)
        return listening;

    const int cause = errno;
    close(listening);
    errno = cause;
    return -1;
}

static int open_socket(const struct endpoint *endpoint, int *out, struct berth_error *err)
{
    struct addrinfo *addresses;
    char port[sizeof "65535"];

    snprintf(port, sizeof port, "%u", endpoint->port);

    const int failure = getaddrinfo(endpoint->host, port, NULL, &addresses);
    if (failure != 0)
        return error_set(err, BERTH_UNAVAILABLE, "%s", gai_strerror(failure));
    *out = listen_at(addresses);

    const int status = *out >= 0 ? BERTH_OK : error_set(err, BERTH_UNAVAILABLE, "%m");
    freeaddrinfo(addresses);
    return status;
}

static struct MHD_Daemon *start_daemon(struct http_listener *listener, int socket)
{
    const struct tls_identity *tls = &listener->settings.tls;
    const bool has_tls = listener->settings.address.has_tls;
    const unsigned mode = MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD |
                          MHD_USE_ITC | (has_tls ? MHD_USE_TLS : 0);
    struct MHD_OptionItem options[] = {
        {MHD_OPTION_LISTEN_SOCKET, socket},
        {MHD_OPTION_CONNECTION_LIMIT, HTTP_CONNECTION_LIMIT + HTTP_SPARE_CONNECTIONS},
        {MHD_OPTION_CONNECTION_TIMEOUT, HTTP_IDLE_TIMEOUT_S},
        {MHD_OPTION_CONNECTION_MEMORY_LIMIT, CONNECTION_MEMORY},
        {MHD_OPTION_THREAD_STACK_SIZE, THREAD_STACK_SIZE},
        {MHD_OPTION_NOTIFY_CONNECTION, (intptr_t)exchange_on_connection, listener},
        {MHD_OPTION_URI_LOG_CALLBACK, (intptr_t)exchange_on_target, listener},
        {MHD_OPTION_NOTIFY_COMPLETED, (intptr_t)exchange_on_end, listener},
        /* The list ends at the first option that does not apply. */
        {has_tls ? MHD_OPTION_HTTPS_PRIORITIES : MHD_OPTION_END, 0, TLS_VERSIONS},
        {MHD_OPTION_HTTPS_MEM_CERT, 0, (void *)tls->certificate},
        {MHD_OPTION_HTTPS_MEM_KEY, 0, (void *)tls->key},
        {tls->authority != NULL ? MHD_OPTION_HTTPS_MEM_TRUST : MHD_OPTION_END, 0,
         (void *)tls->authority},
        {MHD_OPTION_END},
    };

    return MHD_start_daemon(mode, 0, NULL, NULL, exchange_on_request, listener, MHD_OPTION_ARRAY,
                            options, MHD_OPTION_END);
}

static int start(struct http_server *server, struct berth_error *err)
{
    const struct http_settings *settings = &server->listener.settings;
    int socket;

    if (settings->address.has_tls)
        TRY(check_identity(&settings->tls, err));
    TRY(open_socket(&settings->address, &socket, err));
    server->daemon = start_daemon(&server->listener, socket);
    if (server->daemon == NULL)
        return error_set(err, BERTH_UNAVAILABLE, "libmicrohttpd does not start");
    return BERTH_OK;
}

int http_server_create(struct http_server **out, struct http_settings *settings,
                       struct http_handler handler, struct berth_error *err)
{
    struct http_server *server = calloc(1, sizeof *server);
    if (server == NULL)
        return error_set(err, BERTH_RESOURCE_EXHAUSTED, "no memory for an HTTP server");

    server->listener.settings = *settings;
    server->listener.handler = handler;
    http_peers_init(&server->listener.peers);

    const int status = start(server, err);
    if (status != BERTH_OK) {
        error_prefix(err, "cannot listen on %s", endpoint_format(&settings->address).text);
        http_server_destroy(server);
        return status;
    }
    settings->address.port = MHD_get_daemon_info(server->daemon, MHD_DAEMON_INFO_BIND_PORT)->port;
    *out = server;
    return BERTH_OK;
}

void http_server_destroy(struct http_server *server)
{
    if (server == NULL)
        return;
    if (server->daemon != NULL)
        MHD_stop_daemon(server->daemon);
    http_peers_destroy(&server->listener.peers);
    free(server);
}
