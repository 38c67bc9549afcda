/* KAI's search for victims, for one step of one job.
 *
 * The step is solved for its first pod, then its first two, and so on. Each such prefix starts from
 * the untouched cluster, and inherits the chunks that the one before it needed: those are *kept*.
 * If they are not enough, more are drawn into a *pool*, and after each, what is pooled on its nodes
 * is tried with them. Nothing else makes the set of victims small.
 *
 * What lasts for the whole hunt is in the outer scratch arena; what lasts for a prefix, or a trial,
 * is in the other. Between trials the cluster is untouched. */
#ifndef BERTH_ENGINE_SCENARIO_HUNT_H
#define BERTH_ENGINE_SCENARIO_HUNT_H

#include "engine/scenario/round.h"
#include "engine/turns/ask.h"

/* On success the victims are evicted, and the step's pods have room reserved. Else nothing changes.
 */
bool hunt_for_victims(struct session *session, const struct search_rules *rules,
                      const struct bid *step, int64_t budget);

/* The rest is for the files of this folder. */

/* What a job gives up at once: one pod beyond its minimum, or else all that it has left. */
struct chunk {
    struct candidate *candidate;
    struct pod_list pods;
    double gpus;     /* the most whole GPUs that it can free */
    size_t position; /* in the pool */
};

struct chunk_list {
    VECTOR_OF(struct chunk *);
};

struct candidate {
    struct bid *whole;           /* all its active pods */
    VECTOR(struct node *) nodes; /* on which it has any pod, by name; empty until it is drawn */
    uint32_t kept_pods;
    struct chunk_list pooled;
    uint32_t pooled_pods;
    double pooled_gpus;
    uint64_t seen_in; /* for loops that visit it once: the last `visit` */
    size_t seen_as;   /* and how many they had seen before it */
};

struct hunt {
    struct session *session;
    const struct search_rules *rules;
    const struct bid *step;
    struct bid prefix; /* as a job with nothing active, that needs all of these */
    int64_t budget;    /* what is left; negative once it has run out */

    VECTOR(struct candidate *) candidates;
    struct candidate **candidate_of; /* by job; NULL if it is none */
    uint64_t visit;

    struct chunk_list kept; /* in the order taken, like the next */
    struct chunk_list pool;
    bool *is_kept; /* by pod */

    /* For trials. */
    bool *always_among;              /* by node: tried even with no victim on it; NULL for all */
    VECTOR(struct bid *) bystanders; /* other jobs that wait; they only shape the order */
};

static inline struct job *chunk_job(const struct chunk *chunk)
{
    return chunk->candidate->whole->job;
}

/* candidates.c */

/* Fills in the candidates, and returns whether there are any. */
bool hunt_gather_candidates(struct hunt *hunt);

/* The chunks of the candidates, in victim order. */
struct draw {
    struct hunt *hunt;
    struct arena *arena;
    struct jobs_order *order;
    bool skips_kept; /* a job whose chunk has a kept pod goes back without those */
    struct chunk_list drawn;
};

struct draw draw_begin(struct hunt *hunt, struct arena *arena, bool skips_kept);

/* position is at most the number drawn so far. NULL past the last. */
struct chunk *draw_at(struct draw *draw, size_t position);

/* trial.c */

void hunt_prepare_trials(struct hunt *hunt);

/* An order of the prefix and the bystanders, but those that the last visit has seen. */
struct jobs_order *trial_order(struct hunt *hunt);

/* Evicts the kept chunks and these, and gives the prefix and each victim's job one step. Returns
 * whether the prefix fits. The caller rolls back or keeps; a final trial writes the notices. */
bool trial_run(struct hunt *hunt, const struct chunk_list *extra, bool is_final);

static inline bool pod_ends_evicted(const struct pod *pod)
{
    return pod->state == POD_EVICTED && pod_whereabouts(pod) == NULL;
}

/* losses.c */

/* Pieces are added in the order in which they are taken. Returns the queue's place in the list. */
size_t losses_add_piece(struct arena *arena, struct loss_list *losses, const struct queue *queue,
                        struct cost piece);

/* After a trial, and before it is rolled back. In the scratch arena. */
struct loss_list losses_of_trial(struct hunt *hunt);

#endif
