/* The questions of actions that admit whole workloads; engine/frame.h describes them. */
#ifndef BERTH_ENGINE_ADMISSION_ASK_H
#define BERTH_ENGINE_ADMISSION_ASK_H

#include "engine/frame.h"

/* Total orders: what no plugin tells apart goes by UID. */
int ask_victim_order(const struct frame *frame, const struct workload *a, const struct workload *b);
int ask_plan_order(const struct frame *frame, const struct plan *a, const struct plan *b);

/* REASON_NONE if it may be tried. */
enum reason ask_workload_gate(const struct frame *frame, const struct workload *workload,
                              struct text *why);
bool ask_flavor_gate(const struct frame *frame, const pb_pod_shape *shape, const pb_flavor *flavor,
                     struct text *why);

/* With no plugin to ask, plans are played in their order, and nobody is evicted. */
struct plan *ask_next_plan(const struct frame *frame, const struct round *round);
bool ask_victims(const struct frame *frame, struct search *search);
bool ask_serves_borrowers(const struct frame *frame, const struct queue *queue);
bool ask_is_shielded(const struct frame *frame, const struct search *search,
                     const struct queue *queue);

#endif
