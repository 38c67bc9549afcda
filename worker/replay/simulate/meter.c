#include "replay/simulate/meter.h"

#include <math.h>

#include "base/amount.h"

enum {
    FIRST_STEP_MS = 1000
};

struct meter *meter_create(struct arena *arena, const struct trace *trace)
{
    struct meter *meter = ARENA_NEW(arena, struct meter);

    meter->trace = trace;
    meter->queues = ARENA_ARRAY(arena, struct queue_meter, trace->queues.count);
    meter->step_ms = FIRST_STEP_MS;
    return meter;
}

static void add(struct load *sum, struct load load, double factor)
{
    sum->asked += load.asked * factor;
    sum->running += load.running * factor;
}

static void double_steps(struct meter *meter)
{
    for (size_t i = 1; i < METER_STEPS; i++) {
        add(&meter->steps[i / 2], meter->steps[i], 1);
        meter->steps[i] = (struct load){0};
    }
    meter->step_ms *= 2;
}

static void read_cluster(struct meter *meter, int64_t now_ms)
{
    const int64_t until_ms = now_ms - meter->trace->start_ms;

    while (until_ms > meter->step_ms * METER_STEPS)
        double_steps(meter);
    while (meter->read_ms < until_ms) {
        const int64_t step = meter->read_ms / meter->step_ms;
        const int64_t end_ms = amount_min(until_ms, (step + 1) * meter->step_ms);

        add(&meter->steps[step], meter->load, (double)(end_ms - meter->read_ms));
        meter->read_ms = end_ms;
    }
}

static void read_queue(struct meter *meter, int64_t now_ms, int32_t index)
{
    const struct trace *trace = meter->trace;
    const double quota = (double)trace->queues.items[index].quota.of[trace->main_axis];
    struct queue_meter *queue = &meter->queues[index];
    const struct load within = {fmin(queue->load.asked, quota), fmin(queue->load.running, quota)};

    add(&queue->within, within, (double)(now_ms - queue->read_ms));
    queue->read_ms = now_ms;
}

void meter_shift(struct meter *meter, int64_t now_ms, int32_t queue, struct load change)
{
    read_cluster(meter, now_ms);
    add(&meter->load, change, 1);
    if (queue != NO_QUEUE) {
        read_queue(meter, now_ms, queue);
        add(&meter->queues[queue].load, change, 1);
    }
}

void meter_credit(struct meter *meter, int64_t amount, int64_t from_ms, int64_t to_ms)
{
    const int64_t within_ms = amount_min(to_ms, meter->trace->ideal_end_ms) - from_ms;

    if (within_ms > 0)
        meter->useful_work += (double)amount * (double)within_ms;
}

void meter_close(struct meter *meter, int64_t now_ms)
{
    read_cluster(meter, now_ms);
    for (size_t i = 0; i < meter->trace->queues.count; i++)
        read_queue(meter, now_ms, (int32_t)i);
}
