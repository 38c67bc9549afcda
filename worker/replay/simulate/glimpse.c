#include "replay/simulate/glimpse.h"

#include "base/amount.h"
#include "forest/forest.h"
#include "wire/pod.h"

static void judge_admission(struct glimpse *glimpse, bool is_admitted, bool is_evicted,
                            int64_t started_ms)
{
    if (!is_admitted)
        glimpse->progress = SEEN_WAITING;
    else
        glimpse->progress = is_evicted ? SEEN_STOPPING : SEEN_RUNNING;
    glimpse->started_ms = started_ms;
}

static int compare_times(const void *left, const void *right, void *unused)
{
    (void)unused;
    return COMPARE(*(const int64_t *)left, *(const int64_t *)right);
}

/* A gang runs from when its minimum are on nodes. As it ends, its pods finish and are deleted one
 * by one, so it still runs with fewer if it lacks none. */
static void judge_pods(struct arena *arena, struct glimpse *glimpse, uint32_t min_pods)
{
    VECTOR(int64_t) starts = {0}; /* of those that have or had a node, and were not told to stop */
    size_t running = 0;
    size_t pending = 0;
    size_t preempted = 0;

    VECTOR_EACH (each, &glimpse->pods) {
        const pb_pod *pod = *each;

        preempted += pod->preempted;
        if (pod->terminating)
            continue;
        if (PB_HAS(pod, node))
            VECTOR_PUSH(arena, &starts, amount_max(pod->scheduled_ms, pod->started_ms));
        running += PB_HAS(pod, node) && !pod_has_finished(pod);
        pending += !PB_HAS(pod, node) && !pod_has_finished(pod);
    }

    if (running > 0 && (starts.count >= min_pods || pending + preempted == 0)) {
        const size_t needed = min_pods < starts.count ? min_pods : starts.count;

        VECTOR_SORT(&starts, compare_times, NULL);
        glimpse->progress = SEEN_RUNNING;
        glimpse->started_ms = starts.count > 0 ? starts.items[needed > 0 ? needed - 1 : 0] : 0;
    } else if (preempted > 0) {
        glimpse->progress = SEEN_STOPPING;
    } else {
        glimpse->progress = pending > 0 ? SEEN_WAITING : SEEN_IDLE;
    }
}

static void judge_workload(struct arena *arena, struct glimpse *glimpse)
{
    const pb_workload *workload = glimpse->workload;
    const pb_admission *admission = workload->admission;
    const pb_wrapper *wrapper = forest_wrapper_of(workload);

    if (wrapper != NULL)
        judge_admission(glimpse, wrapper->dispatched, wrapper->evicted, wrapper->dispatched_ms);
    else if (workload->group != NULL)
        judge_pods(arena, glimpse, workload->group->min_pods);
    else if (admission != NULL)
        judge_admission(glimpse, true, admission->evicted, admission->started_ms);
    else
        glimpse->progress = SEEN_WAITING;
    if (glimpse->progress == SEEN_WAITING && (workload->inactive || workload->problem[0] != '\0'))
        glimpse->progress = SEEN_UNREADY;
}

struct glimpses glimpses_of(struct arena *arena, const pb_snapshot *snapshot)
{
    const size_t count = snapshot->n_workloads;
    struct glimpses glimpses = {ARENA_ARRAY(arena, struct glimpse, count), count, count};

    for (size_t i = 0; i < count; i++)
        glimpses.items[i].workload = snapshot->workloads[i];
    for (size_t i = 0; i < snapshot->n_pods; i++) {
        const pb_pod *pod = snapshot->pods[i];

        if (PB_HAS(pod, workload) && snapshot->workloads[pod->workload]->group != NULL) {
            VECTOR_PUSH(arena, &glimpses.items[pod->workload].pods, pod);
        } else if (!PB_HAS(pod, workload) && pod_is_job(snapshot, pod)) {
            struct glimpse alone = {0};

            VECTOR_PUSH(arena, &alone.pods, pod);
            VECTOR_PUSH(arena, &glimpses, alone);
        }
    }
    VECTOR_EACH (glimpse, &glimpses) {
        if (glimpse->workload != NULL)
            judge_workload(arena, glimpse);
        else
            judge_pods(arena, glimpse, 1);
    }
    return glimpses;
}
