#include "replay/simulate/recording.h"

#include "base/amount.h"
#include "wire/pod.h"

/* A producer may state any time. To a simulation 0 is none, and sums of times must not overflow. */
#define EARLIEST_MS INT64_C(2)
#define LATEST_MS (INT64_MAX / 4)

/* One snapshot, while it is added. */
struct viewing {
    struct recording *recording;
    struct arena *scratch;
    const pb_snapshot *snapshot;
    struct collage_source *source;
    struct interval interval;
};

struct recording *recording_create(struct arena *arena)
{
    struct recording *recording = ARENA_NEW(arena, struct recording);

    *recording =
        (struct recording){arena, setting_create(arena), .index = workload_index_in(arena)};
    return recording;
}

/* Snapshots */

struct identity {
    const char *key; /* as in decisions */
    const char *uid;
    int64_t created_ms;
};

static struct identity identity_of(const struct viewing *seen, const struct glimpse *glimpse)
{
    pb_namespace *const *namespaces = seen->snapshot->namespaces;
    const pb_workload *workload = glimpse->workload;

    if (workload != NULL)
        return (struct identity){arena_printf(seen->scratch, "%s/%s",
                                              namespaces[workload->namespace_]->name,
                                              workload->name),
                                 workload->uid, workload->created_ms};

    const pb_pod *pod = glimpse->pods.items[0];
    return (struct identity){
        arena_printf(seen->scratch, "%s/%s", namespaces[pod->namespace_]->name, pod->name),
        pod->uid, pod->created_ms};
}

/* NULL if it is new. Without a UID, one that comes back or is newly created is another job. */
static struct recorded_job *find_job(struct recording *recording, struct identity identity)
{
    struct recorded_job *job = workload_index_get(&recording->index, identity.key, identity.uid);

    if (job == NULL || identity.uid[0] != '\0')
        return job;

    const bool was_away = job->last_seen_in + 1 < recording->snapshot_count;
    return was_away || job->created_ms != identity.created_ms ? NULL : job;
}

/* Neither what is out of line, nor a group that was over before it was ever seen. */
static bool has_arrived(const struct glimpse *glimpse)
{
    if (glimpse->progress != SEEN_IDLE)
        return glimpse->progress != SEEN_UNREADY;
    return glimpse->pods.count == 0 && glimpse->workload->problem[0] == '\0' &&
           glimpse->workload->group->phase < PB_ENUM(GROUP_PHASE, RUNNING);
}

static struct recorded_job *add_job(const struct viewing *seen, const struct glimpse *glimpse,
                                    struct identity identity)
{
    struct recording *recording = seen->recording;
    struct recorded_job *job = ARENA_NEW(recording->arena, struct recorded_job);

    if (glimpse->workload != NULL)
        job->workload = collage_translate(seen->source, TABLE_WORKLOADS, &glimpse->workload->base);
    job->created_ms = identity.created_ms;
    job->career = career_begin(identity.created_ms, seen->interval);
    job->ran_at_start = recording->snapshot_count == 1 && glimpse->progress == SEEN_RUNNING;
    workload_index_put(&recording->index, identity.key, identity.uid, job);
    VECTOR_PUSH(recording->arena, &recording->jobs, job);
    return job;
}

static bool is_to_run(const pb_pod *pod)
{
    return !pod->terminating && !pod_has_finished(pod);
}

/* A controller makes a group's pods one by one, and may wait until the group is let in. */
static void take_pods(const struct viewing *seen, const struct glimpse *glimpse,
                      struct recorded_job *job)
{
    size_t count = 0;

    VECTOR_EACH (pod, &glimpse->pods)
        count += is_to_run(*pod);
    if (count <= job->pods.count)
        return;

    job->pods.count = 0;
    VECTOR_EACH (pod, &glimpse->pods) {
        pb_pod fresh = **pod;

        fresh.optional_workload_case = 0;
        fresh.optional_node_case = 0;
        fresh.optional_nominated_node_case = 0;
        fresh.phase = PB_ENUM(POD_PHASE, UNSPECIFIED);
        fresh.gated = false;
        fresh.n_gpu_ids = 0;
        if (is_to_run(*pod))
            VECTOR_PUSH(seen->recording->arena, &job->pods,
                        collage_translate(seen->source, TABLE_PODS, &fresh.base));
    }
}

static void observe_job(const struct viewing *seen, const struct glimpse *glimpse)
{
    struct recording *recording = seen->recording;
    const struct identity identity = identity_of(seen, glimpse);
    struct recorded_job *job = find_job(recording, identity);

    if (job == NULL && !has_arrived(glimpse))
        return;
    if (job == NULL)
        job = add_job(seen, glimpse, identity);
    if (job->last_seen_in == 0 || job->last_seen_in + 1 < recording->snapshot_count)
        VECTOR_PUSH(recording->arena, &recording->present, job);
    job->last_seen_in = recording->snapshot_count;
    take_pods(seen, glimpse, job);
    career_observe(&job->career, glimpse, seen->interval);
}

static void miss_the_absent(struct recording *recording)
{
    size_t kept = 0;

    VECTOR_EACH (job, &recording->present) {
        if ((*job)->last_seen_in == recording->snapshot_count)
            recording->present.items[kept++] = *job;
        else
            career_lose_sight(&(*job)->career, recording->now_ms);
    }
    recording->present.count = kept;
}

/* Decisions tell of what happens between two snapshots. */

static void note_evictions(struct recording *recording, const pb_entry *entry,
                           pb_target *const *targets, size_t count)
{
    const int64_t validity_ms =
        amount_max(amount_add(entry->valid_until_ms, -entry->committed_ms), 1);

    for (size_t i = 0; i < count; i++) {
        struct recorded_job *job =
            workload_index_get(&recording->index, targets[i]->workload, targets[i]->uid);

        if (job != NULL)
            job->career.doomed_until_ms = amount_add(recording->now_ms, validity_ms);
    }
}

static void note_decisions(struct recording *recording, const pb_entry *entry)
{
    const pb_decision_set *news = entry->decisions;

    for (size_t i = 0; i < news->n_decisions; i++) {
        const pb_decision *decision = news->decisions[i];
        struct recorded_job *job =
            workload_index_get(&recording->index, decision->workload, decision->uid);

        if (job != NULL && !job->career.is_running && !text_equal(decision->reason, "Held"))
            job->career.is_granted = decision->verdict == PB_ENUM(VERDICT, ADMIT);
        note_evictions(recording, entry, decision->targets, decision->n_targets);
    }
    note_evictions(recording, entry, news->evictions, news->n_evictions);
}

void recording_add(struct recording *recording, struct arena *scratch, const pb_entry *entry,
                   const pb_snapshot *snapshot)
{
    const int64_t now_ms = amount_min(amount_max(entry->now_ms, EARLIEST_MS), LATEST_MS);

    if (recording->snapshot_count++ == 0)
        recording->start_ms = recording->now_ms = now_ms;

    /* Reads can overtake each other, and a clock be set back. */
    const struct interval interval = {recording->now_ms, amount_max(recording->now_ms, now_ms)};
    const struct viewing seen = {recording, scratch, snapshot,
                                 collage_open(recording->setting.collage, scratch, snapshot),
                                 interval};
    const struct glimpses glimpses = glimpses_of(scratch, snapshot);

    recording->now_ms = interval.now_ms;
    setting_observe(&recording->setting, scratch, entry, snapshot, seen.source);
    VECTOR_EACH (glimpse, &glimpses)
        observe_job(&seen, glimpse);
    miss_the_absent(recording);
    if (!entry->shadow && entry->decisions != NULL)
        note_decisions(recording, entry);
}
