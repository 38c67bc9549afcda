/* Notices over PUB/SUB. A message is a pool's name, a zero byte, and the encoded notice; the zero
 * keeps a subscriber of "pool1" from hearing "pool10". Any notice may be lost. */
#ifndef BERTH_BUS_FEED_H
#define BERTH_BUS_FEED_H

#include "bus/endpoint.h"
#include "bus/tls.h"
#include "wire/message.h"

struct feed;

/* A slow subscriber is kept at most depth notices, the newest. Updates the endpoint's port.
 * With no host the feed is shut: *out is NULL, and what is sent to it goes nowhere. */
int feed_create(struct feed **out, struct endpoint *endpoint, const struct tls_identity *tls,
                int depth, struct berth_error *err);
void feed_destroy(struct feed *feed);

/* From any thread; it never blocks. */
void feed_send(struct feed *feed, const char *pool, const ProtobufCMessage *notice);

/* Hears every pool, from any number of feeds. One thread uses it. */
struct subscription;

/* tls is for feeds that have TLS, and must last as long as the subscription. */
int subscription_create(struct subscription **out, const struct tls_identity *tls,
                        struct berth_error *err);
void subscription_destroy(struct subscription *subscription);

/* From now on it listens to these feeds, and drops those that have been left out for some seconds.
 * It connects in the background. An empty URL is that of a feed that is shut. */
void subscription_follow(struct subscription *subscription, const char *const *urls, size_t count);

/* Waits for a notice, and decodes it into the arena as pb_unpack() does. Returns false if none came
 * in time, or if it was malformed. */
bool subscription_receive(struct subscription *subscription, struct arena *arena,
                          const ProtobufCMessageDescriptor *type, int timeout_ms, void *out);

#endif
