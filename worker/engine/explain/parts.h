/* The parts of an explanation, for those who put one together. Each looks at the model as it is
 * now, leaves it so, and adds to the explanation. */
#ifndef BERTH_ENGINE_EXPLAIN_PARTS_H
#define BERTH_ENGINE_EXPLAIN_PARTS_H

#include "engine/admission/plan.h"
#include "engine/explain.h"
#include "model/cluster.h"

/* Among the workloads that the policy decides. */
int find_subject(const struct session *session, const char *name, struct workload **out,
                 struct berth_error *err);

/* Returns the cells that are short, in the session's scratch arena. */
struct usage explain_flavors(struct session *session, const struct plan *plan,
                             pb_explanation *explanation);

void explain_holders(struct session *session, const struct queue *queue, const struct usage *cells,
                     pb_explanation *explanation);

/* The plan's mode is MODE_PREEMPT. */
void explain_fates(struct session *session, const struct plan *plan, pb_explanation *explanation);

/* It names the first few of the workloads. */
pb_fate *explain_fate(struct arena *arena, enum fate fate, const struct workload_list *workloads);

/* line has the workload in it. */
pb_place *explain_place(struct arena *arena, const struct workload_list *line,
                        const struct workload *workload);
char *explain_summary(struct arena *arena, const pb_decision *decision);

/* The whole story of a group. Unlike the others, this runs the policy's actions. */
void explain_job(struct session *session, const struct workload *workload,
                 pb_explanation *explanation);

/* Adds what the answer gives the workload and takes from it, and the summary. */
void explain_outcome(struct arena *arena, const pb_decision_set *answer,
                     pb_explanation *explanation);

/* Without the GPUs. No action has run. */
pb_queue_report *describe_queues(struct session *session);

/* A group of pods may be both. */
bool workload_is_running(const struct session *session, const struct workload *workload);
bool workload_is_pending(const struct workload *workload);

/* The node has GPUs. */
pb_node_gpus *describe_node_gpus(struct arena *arena, const struct node *node);

/* Every node that has GPUs. No action has run. */
pb_node_gpus **describe_gpus(struct session *session, size_t *count);

/* After the actions: leaves the explanation only the nodes that bear on the job. */
void explain_narrow_gpus(struct session *session, const struct job *job,
                         pb_explanation *explanation);

/* Adds the share and the quotas, or the standing. */
void describe_allotment(struct session *session, const struct queue *queue, pb_queue_state *state);

#endif
