#include "bus/feed.h"

#include <nng/nng.h>
#include <nng/protocol/pubsub0/pub.h>
#include <nng/protocol/pubsub0/sub.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "base/vector.h"
#include "bus/sizes.h"
#include "bus/socket.h"

/* Beside its payload, a notice has a few names and numbers. */
#define NOTICE_LIMIT (NOTICE_PAYLOAD_LIMIT + 4096)

enum {
    SUBSCRIPTION_DEPTH = 16,
    /* A restart of Redis empties the list of brokers for a moment. Hanging up on one that is
     * sending could hang NNG (see socket_close()), after which it would never dial a lost broker
     * again. */
    ABSENCE_LIMIT_MS = 10000,
};

struct feed {
    nng_socket socket;
};

struct source {
    const char *url;
    nng_dialer dialer;
    int64_t wanted_ms; /* when it last was, by the steady clock */
};

struct sources {
    struct arena arena;
    VECTOR(struct source) list;
};

struct subscription {
    nng_socket socket;
    const struct tls_identity *tls;
    struct sources sources;
};

int feed_create(struct feed **out, struct endpoint *endpoint, const struct tls_identity *tls,
                int depth, struct berth_error *err)
{
    *out = NULL;
    if (endpoint->host[0] == '\0')
        return BERTH_OK;

    struct feed *feed = calloc(1, sizeof *feed);
    if (feed == NULL)
        return error_set(err, BERTH_RESOURCE_EXHAUSTED, "no memory for a feed");

    /* Subscribers have nothing to say, and a limit of 0 would be none. */
    int status = socket_open(nng_pub0_open, 1, &feed->socket, err);
    if (status == BERTH_OK) {
        NNG_MUST(nng_socket_set_int(feed->socket, NNG_OPT_SENDBUF, depth));
        status = socket_listen(feed->socket, endpoint, tls, err);
    }
    if (status == BERTH_OK)
        *out = feed;
    else
        feed_destroy(feed);
    return status;
}

void feed_destroy(struct feed *feed)
{
    if (feed == NULL)
        return;
    socket_close(feed->socket);
    free(feed);
}

void feed_send(struct feed *feed, const char *pool, const ProtobufCMessage *notice)
{
    if (feed == NULL)
        return;

    nng_msg *message = socket_message(pool, strlen(pool) + 1, notice);
    if (message != NULL && nng_sendmsg(feed->socket, message, 0) != 0)
        nng_msg_free(message);
}

int subscription_create(struct subscription **out, const struct tls_identity *tls,
                        struct berth_error *err)
{
    nng_socket socket;
    TRY(socket_open(nng_sub0_open, NOTICE_LIMIT, &socket, err));

    struct subscription *subscription = calloc(1, sizeof *subscription);
    if (subscription == NULL) {
        nng_close(socket);
        return error_set(err, BERTH_RESOURCE_EXHAUSTED, "no memory for a subscription");
    }
    NNG_MUST(nng_socket_set_int(socket, NNG_OPT_RECVBUF, SUBSCRIPTION_DEPTH));
    NNG_MUST(nng_socket_set(socket, NNG_OPT_SUB_SUBSCRIBE, "", 0));
    subscription->socket = socket;
    subscription->tls = tls;
    *out = subscription;
    return BERTH_OK;
}

void subscription_destroy(struct subscription *subscription)
{
    if (subscription == NULL)
        return;
    socket_close(subscription->socket);
    arena_free(&subscription->sources.arena);
    free(subscription);
}

static const struct source *find_source(const struct sources *sources, const char *url)
{
    VECTOR_EACH (source, &sources->list) {
        if (text_equal(source->url, url))
            return source;
    }
    return NULL;
}

static void dial(struct subscription *subscription, struct source *source)
{
    struct endpoint feed;

    if (endpoint_parse(source->url, &feed, NULL) != BERTH_OK)
        log_warn("bus", "cannot subscribe to %s: it is no address", source->url);
    else if (feed.has_tls && subscription->tls->authority == NULL)
        log_warn("bus", "cannot subscribe to %s without --tls-ca", source->url);
    else if (socket_dialer(subscription->socket, &feed, subscription->tls, &source->dialer) != 0 ||
             nng_dialer_start(source->dialer, NNG_FLAG_NONBLOCK) != 0)
        log_warn("bus", "cannot subscribe to %s", source->url);
}

void subscription_follow(struct subscription *subscription, const char *const *urls, size_t count)
{
    struct sources *before = &subscription->sources;
    struct sources after = {0};
    const int64_t now_ms = clock_steady_ms();

    for (size_t i = 0; i < count; i++) {
        if (urls[i][0] == '\0' || find_source(&after, urls[i]) != NULL)
            continue;

        const struct source *known = find_source(before, urls[i]);
        struct source source = {.url = arena_strdup(&after.arena, urls[i]), .wanted_ms = now_ms};
        if (known != NULL)
            source.dialer = known->dialer;
        else
            dial(subscription, &source);
        VECTOR_PUSH(&after.arena, &after.list, source);
    }
    VECTOR_EACH (source, &before->list) {
        if (find_source(&after, source->url) != NULL)
            continue;
        if (now_ms - source->wanted_ms > ABSENCE_LIMIT_MS) {
            nng_dialer_close(source->dialer);
        } else {
            source->url = arena_strdup(&after.arena, source->url);
            VECTOR_PUSH(&after.arena, &after.list, *source);
        }
    }
    arena_free(&before->arena);
    *before = after;
}

bool subscription_receive(struct subscription *subscription, struct arena *arena,
                          const ProtobufCMessageDescriptor *type, int timeout_ms, void *out)
{
    nng_msg *message;

    NNG_MUST(nng_socket_set_ms(subscription->socket, NNG_OPT_RECVTIMEO, timeout_ms));
    if (nng_recvmsg(subscription->socket, &message, 0) != 0)
        return false;

    const char *bytes = nng_msg_body(message);
    const size_t size = nng_msg_len(message);
    const size_t topic_size = strnlen(bytes, size) + 1;
    const bool understood = topic_size <= size && pb_unpack(arena, type, bytes + topic_size,
                                                            size - topic_size, out, NULL) == 0;
    nng_msg_free(message);
    if (!understood)
        log_warn("bus", "ignoring %zu bytes that are not a %s", size, type->name);
    return understood;
}
