/* The questions of actions that place pods; engine/frame.h describes them. */
#ifndef BERTH_ENGINE_PLACEMENT_ASK_H
#define BERTH_ENGINE_PLACEMENT_ASK_H

#include "engine/placement/cycle.h"

/* For ASK_VALID and ASK_READY. On a no, *plugin is who said it; plugin may be NULL. */
bool ask_job_gate(const struct frame *frame, enum question question, const struct job *job,
                  const char **plugin);

static inline bool ask_ready(const struct frame *frame, const struct job *job)
{
    return ask_job_gate(frame, ASK_READY, job, NULL);
}

bool ask_starving(const struct frame *frame, const struct job *job);

/* In these three, `why` is filled if the answer stops the job. */

/* For ASK_ALLOWED and ASK_ENTITLED. */
bool ask_pod_gate(const struct frame *frame, enum question question, const struct pod *pod,
                  struct objection *why);
bool ask_overused(const struct frame *frame, const struct queue *queue, struct objection *why);
bool ask_vote(const struct frame *frame, enum question question, const struct job *job,
              struct objection *why);

static inline bool ask_allowed(const struct frame *frame, const struct pod *pod)
{
    return ask_pod_gate(frame, ASK_ALLOWED, pod, &(struct objection){0});
}

static inline bool ask_viable(const struct frame *frame, const struct job *job)
{
    return ask_vote(frame, ASK_VIABLE, job, &(struct objection){0});
}

void tell_enqueued(const struct frame *frame, const struct job *job);

/* What a plugin is shown, and where it says whom it would let go. */
struct sieve {
    const struct pod *claimant; /* NULL under shuffle */
    struct pod_list candidates; /* in victim order */
    bool *yields;               /* by position; all false at first */
};

/* For ASK_PREEMPTABLE and ASK_RECLAIMABLE: those of the candidates that may be evicted, in their
 * order, in the scratch arena. */
struct pod_list ask_sieve(struct session *session, enum question question,
                          const struct pod *claimant, struct pod_list candidates);

/* By position, in the scratch arena: the plugin that names the candidate, or NULL. */
const char **ask_shuffled(struct session *session, struct pod_list candidates);

/* What the filters make of a node. */
struct verdict {
    uint8_t cause;  /* an enum cause */
    uint8_t member; /* whose verdict it is, by its place in the panel */
};

struct verdict ask_node_filter(const struct frame *frame, const struct pod_kind *kind,
                               const struct node *node);

/* By node, in the scratch arena; NULL if all pass. */
const struct verdict *ask_neighbour_filter(struct session *session, const struct pod *pod);

/* The one that counts: an incurable failure before a curable one, and else the first. */
static inline bool verdict_outweighs(struct verdict later, struct verdict earlier)
{
    return later.cause != CAUSE_NONE && !cause_is_incurable(earlier.cause) &&
           (earlier.cause == CAUSE_NONE || cause_is_incurable(later.cause));
}

double ask_node_score(const struct frame *frame, const struct pod_kind *kind,
                      const struct node *node);

/* For a kind that has a share. gpu is NULL for a whole one. */
double ask_gpu_score(const struct frame *frame, const struct pod_kind *kind,
                     const struct node *node, const struct gpu *gpu);

struct node_option {
    struct node *node;
    double score;
};

struct option_list {
    VECTOR_OF(struct node_option);
    const bool *among; /* by node: those that were looked at; NULL for all */
};

bool ask_ranking_applies(const struct frame *frame, const struct pod *pod);
void ask_ranking(const struct frame *frame, const struct pod *pod, struct option_list *options);

#endif
