#include "bus/endpoint.h"

#include <ctype.h>
#include <netdb.h>
#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"

static int set_host(struct endpoint *endpoint, const char *host, size_t length,
                    struct berth_error *err)
{
    if (length >= 2 && host[0] == '[' && host[length - 1] == ']') {
        host++;
        length -= 2;
    }

    bool valid = length > 0 && length < sizeof endpoint->host;
    for (size_t i = 0; i < length && valid; i++)
        valid = isalnum((unsigned char)host[i]) || strchr(".-_:", host[i]) != NULL;
    if (!valid)
        return error_set(err, BERTH_INVALID_ARGUMENT, "\"%.*s\" is not a host name or an address",
                         (int)length, host);
    memcpy(endpoint->host, host, length);
    endpoint->host[length] = '\0';
    return BERTH_OK;
}

int endpoint_set_host(struct endpoint *endpoint, const char *host, struct berth_error *err)
{
    return set_host(endpoint, host, strlen(host), err);
}

/* Returns where the host ends; NULL unless a port follows it. */
static const char *read_port(const char *host, uint16_t *port)
{
    const char *colon = strrchr(host, ':');
    char *end;

    if (colon == NULL || !isdigit((unsigned char)colon[1]))
        return NULL;

    const unsigned long number = strtoul(colon + 1, &end, 10);
    *port = (uint16_t)number;
    return *end == '\0' && number <= UINT16_MAX ? colon : NULL;
}

int endpoint_parse(const char *url, struct endpoint *out, struct berth_error *err)
{
    out->has_tls = text_starts_with(url, "tls+");

    const char *plain = out->has_tls ? url + strlen("tls+") : url;
    const char *host = text_starts_with(plain, "tcp://") ? plain + strlen("tcp://") : "";
    const char *end = read_port(host, &out->port);

    if (end == NULL)
        return error_set(err, BERTH_INVALID_ARGUMENT, "\"%s\" is not an address such as %s", url,
                         ENDPOINT_DEFAULT);
    out->is_http = false;
    return set_host(out, host, (size_t)(end - host), err);
}

int endpoint_parse_http(const char *url, struct endpoint *out, struct berth_error *err)
{
    out->has_tls = text_starts_with(url, "https://");

    const char *scheme = out->has_tls ? "https://" : "http://";
    const char *host = text_starts_with(url, scheme) ? url + strlen(scheme) : url;
    const char *end = read_port(host, &out->port);

    if (end == NULL)
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "\"%s\" is not an address such as 127.0.0.1:7480", url);
    out->is_http = true;
    return set_host(out, host, (size_t)(end - host), err);
}

struct endpoint_url endpoint_format(const struct endpoint *endpoint)
{
    static const char *const schemes[2][2] = {{"tcp", "tls+tcp"}, {"http", "https"}};
    const bool ipv6 = strchr(endpoint->host, ':') != NULL;
    struct endpoint_url url;

    snprintf(url.text, sizeof url.text, "%s://%s%s%s:%u",
             schemes[endpoint->is_http][endpoint->has_tls], ipv6 ? "[" : "", endpoint->host,
             ipv6 ? "]" : "", endpoint->port);
    return url;
}

bool endpoint_is_wildcard(const struct endpoint *endpoint)
{
    return text_equal(endpoint->host, "0.0.0.0") || text_equal(endpoint->host, "::");
}

static bool is_loopback(const struct sockaddr *address)
{
    if (address->sa_family == AF_INET) {
        const uint32_t number = ntohl(((const struct sockaddr_in *)address)->sin_addr.s_addr);

        return number >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
    }
    return address->sa_family == AF_INET6 &&
           IN6_IS_ADDR_LOOPBACK(&((const struct sockaddr_in6 *)address)->sin6_addr);
}

bool endpoint_is_loopback(const struct endpoint *endpoint)
{
    struct addrinfo *addresses;
    if (getaddrinfo(endpoint->host, NULL, NULL, &addresses) != 0)
        return false;

    bool loopback = true;
    for (const struct addrinfo *each = addresses; each != NULL; each = each->ai_next)
        loopback &= is_loopback(each->ai_addr);
    freeaddrinfo(addresses);
    return loopback;
}
