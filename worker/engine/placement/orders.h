/* Queues, jobs and pods in the policy's order. The heaps live in the session's scratch arena. */
#ifndef BERTH_ENGINE_PLACEMENT_ORDERS_H
#define BERTH_ENGINE_PLACEMENT_ORDERS_H

#include "base/heap.h"
#include "engine/placement/cycle.h"

/* Older first, then by name. Both are queues for groups. */
int compare_queues_by_age(const struct queue *a, const struct queue *b);

struct heap heap_of_jobs(struct session *session);

/* Those of the job's pods that `wanted` picks. */
struct heap heap_of_pods(struct session *session, const struct job *job,
                         bool (*wanted)(const struct pod *pod));

/* All of them, sorted once: only for a dialect whose order of pods is total, and never changes. */
const struct pod_list *job_pods_in_order(struct session *session, const struct job *job);

/* The jobs that an action deals with, by queue. */
struct agenda {
    struct heap queues;         /* those that have such a job */
    struct heap *jobs;          /* by queue; one is empty only if the queue has no job left */
    struct sorted_jobs *sorted; /* by queue; see agenda_presort() */
};

struct agenda agenda_of(struct session *session,
                        bool (*wanted)(struct session *session, const struct job *job));

/* For an action in which only a job's own turn changes its place in the order. A heap of all jobs
 * would fetch two from memory at each of its levels, for every turn. So they are sorted once, and
 * the heap keeps the first that has had no turn, beside those that are pushed back after one. As
 * the order is total, agenda_pop_job() yields them as the whole heap would. */
void agenda_presort(struct session *session, struct agenda *agenda);

/* NULL if the queue has none left. */
struct job *agenda_pop_job(struct agenda *agenda, const struct queue *queue);

/* Puts a queue back after a turn, if it has jobs left. */
void agenda_return(struct session *session, struct agenda *agenda, struct queue *queue);

/* Sorts so that the first to be evicted comes first. claimant may be NULL. */
void sort_victims(struct session *session, const struct pod *claimant, struct pod_list *pods);

#endif
