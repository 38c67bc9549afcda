/* What a simulation adds up over time. Amounts are on the trace's main axis, and work is an amount
 * times milliseconds. */
#ifndef BERTH_SIMULATE_METER_H
#define BERTH_SIMULATE_METER_H

#include "replay/simulate/trace.h"

enum {
    METER_STEPS = 256
};

struct load {
    double asked;   /* by the jobs that have arrived and not finished */
    double running; /* of that */
};

struct queue_meter {
    struct load load;
    int64_t read_ms;    /* up to when the next one is added up */
    struct load within; /* the work of each, as far as it was within the queue's quota */
};

struct meter {
    const struct trace *trace;
    struct queue_meter *queues;
    double useful_work; /* before the trace's ideal end */

    /* The work of the whole cluster, step by step. Steps double as the time outgrows them. */
    struct load load;
    int64_t read_ms; /* from the start */
    int64_t step_ms;
    struct load steps[METER_STEPS];
};

struct meter *meter_create(struct arena *arena, const struct trace *trace);

/* The load changes by so much. Time never goes back. The queue may be NO_QUEUE. */
void meter_shift(struct meter *meter, int64_t now_ms, int32_t queue, struct load change);

void meter_credit(struct meter *meter, int64_t amount, int64_t from_ms, int64_t to_ms);

/* Brings all sums up to that time. */
void meter_close(struct meter *meter, int64_t now_ms);

#endif
