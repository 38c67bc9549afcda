/* Kubernetes' tests and scores that depend on where other pods are. Nothing is kept between pods:
 * each call counts the pods that its rules are about, so trials need no undoing here. Whatever is
 * returned is in the session's scratch arena. */
#ifndef BERTH_ENGINE_PLACEMENT_NEIGHBOURS_H
#define BERTH_ENGINE_PLACEMENT_NEIGHBOURS_H

#include "engine/placement/ask.h"

/* These add to causes, which is by node and may be NULL, and return it. A failure that is there
 * already stays, unless it is curable and the new one is not. */
uint8_t *affinity_filter(struct session *session, const struct pod *pod, uint8_t *causes);
uint8_t *spread_filter(struct session *session, const struct pod *pod, uint8_t *causes);

/* These add weight times a score from 0 to 100. */
void affinity_score(struct session *session, const struct pod *pod, double weight,
                    struct option_list *options);
void spread_score(struct session *session, const struct pod *pod, double weight,
                  struct option_list *options);

/* Whether either score can tell nodes apart. */
bool neighbours_matter(struct session *session, const struct pod *pod);

/* For the two files that implement the above. */
static inline uint8_t *causes_add(struct session *session, uint8_t *causes, const struct node *node,
                                  enum cause cause)
{
    if (causes == NULL)
        causes = ARENA_ARRAY(session->scratch, uint8_t, session->cluster->nodes.count);
    if (verdict_outweighs((struct verdict){(uint8_t)cause}, (struct verdict){causes[node->index]}))
        causes[node->index] = (uint8_t)cause;
    return causes;
}

#endif
