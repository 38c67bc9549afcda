#include "bus/http_head.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "base/text.h"

/* A proxy in front might read the other of two, and so take part of a body for a request. */
static int check_singles(const struct http_request *request, struct berth_error *err)
{
    static const char *const singles[] = {
        "Authorization", "Content-Encoding", "Content-Length",
        "Host",          "Origin",           "Transfer-Encoding",
    };

    for (size_t i = 0; i < COUNT_OF(singles); i++) {
        size_t count = 0;

        for (size_t at = 0; at < request->headers.count; at++)
            count += strcasecmp(request->headers.items[at].name, singles[i]) == 0;
        if (count > 1)
            return error_set(err, BERTH_INVALID_ARGUMENT, "%s is given twice", singles[i]);
    }
    return BERTH_OK;
}

static bool is_own_host(const struct http_settings *settings, const char *header)
{
    const size_t length = header[0] == '[' ? strcspn(header, "]") + 1 : strcspn(header, ":");
    struct in6_addr address;
    struct endpoint named;
    char host[sizeof named.host];

    snprintf(host, sizeof host, "%.*s", (int)length, header);
    if (endpoint_set_host(&named, host, NULL) != BERTH_OK)
        return false;
    if (settings->own_name != NULL && strcasecmp(named.host, settings->own_name) == 0)
        return true;
    for (size_t i = 0; i < settings->name_count; i++) {
        if (strcasecmp(named.host, settings->names[i]) == 0)
            return true;
    }
    return inet_pton(AF_INET, named.host, &address) == 1 ||
           inet_pton(AF_INET6, named.host, &address) == 1 ||
           strcasecmp(named.host, "localhost") == 0 ||
           strcasecmp(named.host, settings->address.host) == 0;
}

/* Browsers alone send Origin. */
static int check_site(const struct http_settings *settings, const struct http_request *request,
                      struct berth_error *err)
{
    const char *host = http_header(request, "Host");
    const char *origin = http_header(request, "Origin");
    const char *site = origin != NULL ? strstr(origin, "://") : NULL;

    if (host != NULL && !settings->takes_any_host && !is_own_host(settings, host))
        return error_set(err, BERTH_PERMISSION_DENIED,
                         "Host is not one of the names that this server was given by --http-hosts");
    if (origin != NULL && (site == NULL || host == NULL || strcasecmp(site + 3, host) != 0))
        return error_set(err, BERTH_PERMISSION_DENIED, "Origin names another site");
    return BERTH_OK;
}

static int read_framing(const struct http_request *request, struct http_framing *framing,
                        struct berth_error *err)
{
    const char *length = http_header(request, "Content-Length");
    const char *transfer = http_header(request, "Transfer-Encoding");

    if (transfer != NULL && (length != NULL || strcasecmp(transfer, "chunked") != 0))
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "a body has a Content-Length, or else the Transfer-Encoding chunked");
    framing->is_chunked = transfer != NULL;
    framing->length = length != NULL ? strtoull(length, NULL, 10) : 0;
    return BERTH_OK;
}

int http_head_check(const struct http_settings *settings, const struct http_request *request,
                    struct http_framing *framing, struct http_response *refusal,
                    struct berth_error *err)
{
    const char *encoding = http_header(request, "Content-Encoding");

    TRY(check_singles(request, err));
    TRY(read_framing(request, framing, err));
    TRY(check_site(settings, request, err));

    framing->is_gzip = encoding != NULL && strcasecmp(encoding, "gzip") == 0;
    if (encoding == NULL || framing->is_gzip || strcasecmp(encoding, "identity") == 0)
        return BERTH_OK;
    http_add_header(refusal, "Accept-Encoding", "gzip");
    return http_refuse(refusal, 501, err, BERTH_UNIMPLEMENTED,
                       "the supported encodings are gzip and identity");
}
