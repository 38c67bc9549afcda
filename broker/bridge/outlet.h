/* A sender that gets letters through, however often its connection fails. One thread uses it. */
#ifndef BERTH_BRIDGE_OUTLET_H
#define BERTH_BRIDGE_OUTLET_H

#include "bridge/envelope.h"
#include "bridge/station.h"

/* Ready for use with the first three set. It connects when it needs to. */
struct outlet {
    struct station *station;
    enum bus_topic topic;
    enum link link;

    void *sender;
    size_t size_limit;
};

/* Returns once the bus has acknowledged them all; it fails only if the bridge is stopping. With no
 * letter it only makes sure of the connection. The arena is under a guard. */
int outlet_send(struct outlet *outlet, struct arena *arena, const struct letter *letters,
                size_t count, struct berth_error *err);

void outlet_close(struct outlet *outlet);

#endif
