/* A bridge named berth uses three streams: berth-inbox, berth-decisions and berth-dead-letters. */
#ifndef BERTH_BRIDGE_NATS_STREAMS_H
#define BERTH_BRIDGE_NATS_STREAMS_H

#include "bridge/nats_client.h"

struct nats_stream {
    const char *name;  /* in the client's arena */
    size_t size_limit; /* of a message, in bytes: the server's, or the stream's if that is less */
};

/* Makes the topic's stream if it is missing. One that exists stays as its owner made it. */
int nats_stream_ensure(struct nats_client *client, enum bus_topic topic, struct nats_stream *out,
                       struct berth_error *err);

#endif
