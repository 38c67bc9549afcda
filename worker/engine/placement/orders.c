#include "engine/placement/orders.h"

static int64_t created_ms_of(const pb_queue *spec)
{
    return spec->terms != NULL ? spec->terms->created_ms : spec->allotment->created_ms;
}

int compare_queues_by_age(const struct queue *a, const struct queue *b)
{
    const int order = COMPARE(created_ms_of(a->spec), created_ms_of(b->spec));

    return order != 0 ? order : COMPARE(a->index, b->index);
}

static int compare_queues(const void *left, const void *right, void *frame)
{
    const struct queue *a = left;
    const struct queue *b = right;
    const int order = ask_order(frame, ASK_QUEUE_ORDER, a, b);

    return order != 0 ? order : compare_queues_by_age(a, b);
}

static int compare_jobs(const void *left, const void *right, void *frame)
{
    return ask_workload_order(frame, ((const struct job *)left)->workload,
                              ((const struct job *)right)->workload);
}

/* It is not transitive where only some pods have an ordinal. */
static int compare_pods(const void *left, const void *right, void *frame)
{
    const struct pod *a = left;
    const struct pod *b = right;
    int order = ask_order(frame, ASK_POD_ORDER, a, b);

    if (order == 0 && a->ordinal >= 0 && b->ordinal >= 0)
        order = COMPARE(a->ordinal, b->ordinal);
    if (order == 0)
        order = COMPARE(a->spec->created_ms, b->spec->created_ms);
    if (order == 0)
        order = strcmp(a->spec->uid, b->spec->uid);
    return order != 0 ? order : COMPARE(a->index, b->index);
}

struct heap heap_of_jobs(struct session *session)
{
    return (struct heap){session->scratch, compare_jobs, (void *)session->frame};
}

struct heap heap_of_pods(struct session *session, const struct job *job,
                         bool (*wanted)(const struct pod *pod))
{
    struct heap heap = {session->scratch, compare_pods, (void *)session->frame};

    VECTOR_EACH (pod, &job->pods) {
        if (wanted(*pod))
            heap_push(&heap, *pod);
    }
    return heap;
}

static int compare_listed_pods(const void *left, const void *right, void *frame)
{
    return compare_pods(*(struct pod *const *)left, *(struct pod *const *)right, frame);
}

const struct pod_list *job_pods_in_order(struct session *session, const struct job *job)
{
    struct pod_list *ordered = &job_progress_of(session, job)->ordered_pods;

    if (job->pods.count <= 1)
        return &job->pods;
    if (ordered->count == 0) {
        VECTOR_EACH (pod, &job->pods)
            VECTOR_PUSH(session->arena, ordered, *pod);
        VECTOR_SORT(ordered, compare_listed_pods, (void *)session->frame);
    }
    return ordered;
}

/* Those that have had no turn. The first is in the heap too. */
struct sorted_jobs {
    void **first;
    void **end;
};

struct agenda agenda_of(struct session *session,
                        bool (*wanted)(struct session *session, const struct job *job))
{
    const struct queue_list *queues = &session->model->queues;
    struct agenda agenda = {
        .queues = {session->scratch, compare_queues, (void *)session->frame},
        .jobs = ARENA_ARRAY(session->scratch, struct heap, queues->count),
        .sorted = ARENA_ARRAY(session->scratch, struct sorted_jobs, queues->count),
    };

    VECTOR_EACH (queue, queues) {
        struct heap *jobs = &agenda.jobs[(*queue)->index];

        *jobs = heap_of_jobs(session);
        VECTOR_EACH (job, &account_of(session->cluster, *queue)->jobs) {
            if (wanted(session, *job))
                heap_push(jobs, *job);
        }
        if (jobs->count > 0)
            heap_push(&agenda.queues, *queue);
    }
    return agenda;
}

static int compare_listed_jobs(const void *left, const void *right, void *frame)
{
    return compare_jobs(*(void *const *)left, *(void *const *)right, frame);
}

void agenda_presort(struct session *session, struct agenda *agenda)
{
    if (session->skips_shortcuts)
        return;
    for (size_t i = 0; i < session->model->queues.count; i++) {
        const struct heap all = agenda->jobs[i];
        if (all.count <= 1)
            continue;

        VECTOR_SORT(&all, compare_listed_jobs, all.context);
        agenda->sorted[i] = (struct sorted_jobs){all.items, all.items + all.count};
        agenda->jobs[i] = heap_of_jobs(session);
        heap_push(&agenda->jobs[i], all.items[0]);
    }
}

struct job *agenda_pop_job(struct agenda *agenda, const struct queue *queue)
{
    struct heap *heap = &agenda->jobs[queue->index];
    struct sorted_jobs *sorted = &agenda->sorted[queue->index];
    struct job *job = heap_pop(heap);

    if (sorted->first != sorted->end && job == *sorted->first) {
        sorted->first++;
        if (sorted->first != sorted->end)
            heap_push(heap, *sorted->first);
    }
    return job;
}

void agenda_return(struct session *session, struct agenda *agenda, struct queue *queue)
{
    /* In a hierarchy, one queue's turn can change the order of others. */
    VECTOR_EACH (panelist, &session->frame->panels[ASK_QUEUE_ORDER]) {
        if (switch_is_on(panelist->member->setup.switches, SWITCH_HIERARCHY))
            heap_repair(&agenda->queues);
    }
    if (agenda->jobs[queue->index].count > 0)
        heap_push(&agenda->queues, queue);
}

struct victim_order {
    const struct frame *frame;
    const struct pod *claimant;
};

static int compare_victim_queues(const struct victim_order *context, const struct queue *a,
                                 const struct queue *b)
{
    VECTOR_EACH (panelist, &context->frame->panels[ASK_VICTIM_QUEUE_ORDER]) {
        const int order =
            context->claimant != NULL
                ? panelist->answer.victim_queue_order(context->claimant->job->queue, a, b)
                : 0;

        if (order != 0)
            return order;
    }
    return compare_queues(b, a, (void *)context->frame);
}

static int compare_victims(const void *left, const void *right, void *state)
{
    const struct victim_order *context = state;
    const struct pod *a = left;
    const struct pod *b = right;
    int order = 0;

    if (a->job->queue != b->job->queue)
        return compare_victim_queues(context, a->job->queue, b->job->queue);
    if (a->job != b->job)
        order = ask_order(context->frame, ASK_WORKLOAD_ORDER, b->job->workload, a->job->workload);
    return order != 0 ? order : compare_pods(b, a, (void *)context->frame);
}

static int compare_indexes(const void *left, const void *right, void *unused)
{
    (void)unused;
    return COMPARE((*(struct pod *const *)left)->index, (*(struct pod *const *)right)->index);
}

void sort_victims(struct session *session, const struct pod *claimant, struct pod_list *pods)
{
    struct victim_order context = {session->frame, claimant};
    struct heap heap = {session->scratch, compare_victims, &context};

    /* Where the order is not transitive, the result depends on the order in which they go in. */
    VECTOR_SORT(pods, compare_indexes, NULL);
    VECTOR_EACH (pod, pods)
        heap_push(&heap, *pod);
    VECTOR_EACH (pod, pods)
        *pod = heap_pop(&heap);
}
