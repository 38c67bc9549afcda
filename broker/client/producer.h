/* The producer's side of the service: publish a snapshot, and wait for what comes of it. */
#ifndef BERTH_CLIENT_PRODUCER_H
#define BERTH_CLIENT_PRODUCER_H

#include "bus/rpc_client.h"

struct producer {
    struct rpc_client *client;
    struct arena *arena; /* for the results */
    int64_t deadline_ms; /* by the steady clock */
    bool patient;        /* keep trying while the service is away */
};

/* However often it has to try, the snapshot is published once. */
int producer_publish(const struct producer *producer, const pb_publish_snapshot_request *request,
                     pb_publish_snapshot_response **receipt, struct berth_error *err);

/* Gives the pool's first entry at or after the receipt's generation, with every current WAIT. */
int producer_await_answer(const struct producer *producer, const char *pool,
                          const pb_publish_snapshot_response *receipt, pb_decision_set **answer,
                          struct berth_error *err);

#endif
