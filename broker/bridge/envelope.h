/* A letter is what a bridge has to say, whatever its size. It travels as one message or several,
 * with the headers that docs/bridge.md lists. */
#ifndef BERTH_BRIDGE_ENVELOPE_H
#define BERTH_BRIDGE_ENVELOPE_H

#include "base/vector.h"
#include "bridge/bridge.h"

#define HEADER_ID "berth-id"
#define HEADER_PART "berth-part"

#define CONTENT_JSON "application/json"
#define CONTENT_PROTOBUF "application/protobuf"
#define CONTENT_BYTES "application/octet-stream"

struct letter {
    const char *id;   /* printable ASCII; a letter that is sent again has the same */
    const char *type; /* such as "berth.v1.Entry" */
    const char *content_type;
    const char *pool;   /* of decisions, where it may be empty; else NULL */
    const char *reason; /* of a dead letter; else NULL */
    int64_t time_ms;    /* of what it tells; 0 if that is unknown */
    ProtobufCBinaryData body;
};

struct messages {
    VECTOR_OF(struct bus_message);
};

enum {
    ENVELOPE_ROOM = 4096 /* of a message, for all but its body */
};

/* Appends the letter's messages, which borrow its body. size_limit is above ENVELOPE_ROOM. */
void envelope_wrap(struct arena *arena, const struct bridge_settings *settings,
                   enum bus_topic topic, const struct letter *letter, size_t size_limit,
                   struct messages *out);

#endif
