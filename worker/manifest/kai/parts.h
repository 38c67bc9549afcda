/* What the files of this folder share. */
#ifndef BERTH_MANIFEST_KAI_PARTS_H
#define BERTH_MANIFEST_KAI_PARTS_H

#include "manifest/kai/kai.h"

#define KAI_GROUP_NAME "pod-group-name"
#define KAI_QUEUE "kai.scheduler/queue"

enum preemptibility {
    PREEMPTIBLE_BY_PRIORITY,
    PREEMPTIBLE_ALWAYS,
    PREEMPTIBLE_NEVER,
};

/* KAI's side of a gang. */
struct kai_gang {
    enum preemptibility preemptibility;
    const char *default_class; /* for a gang that the pod-grouper would make; otherwise NULL */
};

/* queues.c */

/* A number as JSON writes it, with no unit. Returns false for any other text. */
bool kai_parse_number(const char *text, double *number);

void kai_read_queue(struct object *object);
void kai_finish_queues(struct draft *draft);

/* By a queue's number, the first name among its children, or NULL. */
const char **kai_find_children(struct draft *draft);

/* groups.c */

/* The nearest that a group can have. */
uint32_t kai_min_pods(int64_t wanted);

struct kai_gang *kai_side(struct draft *draft, struct gang *gang);

/* map may be anything. */
enum preemptibility kai_read_preemptibility(struct object *object, const struct value *map,
                                            const char *key);

/* pods.c */

/* Gives the gang the queue, class and preemptibility that the pod-grouper would. metadata is the
 * member's, which is the owner itself or a template in it. */
void kai_read_labels(struct object *owner, const struct value *metadata,
                     const struct member *member, struct gang *gang);

void kai_check_spelling(struct object *object, const struct value *metadata);

/* unhonoured.c: warnings */

void kai_warn_of_marks(struct object *object, const struct value *metadata);
void kai_warn_of_group(struct object *object, const struct value *spec);

/* pod is a Pod or a template. */
void kai_warn_of_pod(struct object *object, const struct value *pod);

void kai_warn_of_nodes(struct draft *draft);
void kai_notice_bind_request(struct object *object);

/* gpus.c */

/* Sets member->gpu_share from the annotations of a Pod or template. Returns what is wrong with
 * them, or NULL. */
const char *kai_read_gpu_share(struct object *object, const struct value *metadata,
                               struct member *member);

/* Puts the share into the shape of a member that is complete, in place of whole GPUs. */
void kai_complete_gpus(struct draft *draft, struct member *member);

#endif
