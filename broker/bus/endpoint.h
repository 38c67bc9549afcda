/* The addresses of sockets: tcp://HOST:PORT or tls+tcp://HOST:PORT; and of HTTP listeners:
 * http://HOST:PORT or https://HOST:PORT. */
#ifndef BERTH_BUS_ENDPOINT_H
#define BERTH_BUS_ENDPOINT_H

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

#define ENDPOINT_DEFAULT "tcp://127.0.0.1:7400"

struct endpoint {
    char host[256]; /* an IPv6 address has no brackets here */
    uint16_t port;  /* to listen on, 0 means any that is free */
    bool is_http;
    bool has_tls;
};

struct endpoint_url {
    char text[280];
};

int endpoint_parse(const char *url, struct endpoint *out, struct berth_error *err);
/* The scheme may be left out. */
int endpoint_parse_http(const char *url, struct endpoint *out, struct berth_error *err);
int endpoint_set_host(struct endpoint *endpoint, const char *host, struct berth_error *err);
struct endpoint_url endpoint_format(const struct endpoint *endpoint);

/* Whether it means every address of the machine. */
bool endpoint_is_wildcard(const struct endpoint *endpoint);

/* Whether its host has addresses, and all of them are loopback addresses. */
bool endpoint_is_loopback(const struct endpoint *endpoint);

#endif
