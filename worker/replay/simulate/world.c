#include "replay/simulate/world.h"

#include "base/amount.h"

enum event_kind {
    EVENT_FINISH,
    EVENT_PODS_GONE,
    EVENT_TIMEOUT,
};

struct event {
    int64_t at_ms;
    uint64_t serial;
    enum event_kind kind;
    struct world_job *job;
    uint32_t attempt;
};

#define EACH_POD(pod, job)                                                                   \
    /* NOLINTNEXTLINE(bugprone-macro-parentheses): pod is being declared */                  \
    for (struct world_pod *pod = (job)->pods; (pod) != (job)->pods + (job)->spec->pod_count; \
         (pod)++)

static int compare_events(const void *left, const void *right, void *unused)
{
    const struct event *a = left;
    const struct event *b = right;

    (void)unused;
    return a->at_ms != b->at_ms ? COMPARE(a->at_ms, b->at_ms) : COMPARE(a->serial, b->serial);
}

struct world *world_create(struct arena *arena, const struct stage *stage, struct world_rules rules)
{
    const struct trace *trace = stage->trace;
    struct world *world = ARENA_NEW(arena, struct world);

    *world = (struct world){
        .arena = arena,
        .stage = stage,
        .rules = rules,
        .now_ms = trace->start_ms,
        .jobs = ARENA_ARRAY(arena, struct world_job, trace->jobs.count),
        .meter = meter_create(arena, trace),
        .events = {arena, compare_events},
    };
    if (!stage->sees_nodes && trace->nodes.count > 0)
        world->binder = binder_create(arena, stage, rules.node_choice);
    return world;
}

static void schedule(struct world *world, enum event_kind kind, struct world_job *job,
                     int64_t delay_ms)
{
    const struct event event = {world->now_ms + delay_ms, world->event_count++, kind, job,
                                job->attempt};

    heap_push(&world->events, arena_copy(world->arena, &event, sizeof event));
}

static void note_change(struct world *world)
{
    world->changed_ms = world->now_ms;
    world->changes++;
}

/* Accounts */

static int64_t amount_of(const struct world *world, const struct world_pod *pod)
{
    const struct trace *trace = world->stage->trace;

    return trace->shapes.items[pod->role->shape].demand.of[trace->main_axis];
}

static void shift_load(struct world *world, const struct world_job *job, int64_t asked,
                       int64_t running)
{
    meter_shift(world->meter, world->now_ms, job->spec->queue,
                (struct load){(double)asked, (double)running});
}

/* For a placed pod. */
static void end_work(struct world *world, const struct world_pod *pod, bool is_lost)
{
    struct world_job *job = pod->job;
    const int64_t since_ms = amount_max(pod->placed_ms, job->running_since_ms);
    const int64_t amount = amount_of(world, pod);

    if (job->running_since_ms == 0)
        return;
    shift_load(world, job, 0, -amount);
    if (is_lost)
        job->lost_work += (double)amount * (double)(world->now_ms - since_ms);
    else
        meter_credit(world->meter, amount, since_ms, world->now_ms);
}

static void end_stranding(const struct world *world, struct world_job *job)
{
    if (job->stranded_since_ms != 0)
        job->stranded_work +=
            (double)job->spec->size * (double)(world->now_ms - job->stranded_since_ms);
    job->stranded_since_ms = 0;
}

static void end_attempt(const struct world *world, struct world_job *job)
{
    if (job->running_since_ms != 0)
        job->ran_ms += world->now_ms - job->running_since_ms;
    job->running_since_ms = 0;
    job->attempt++;
    end_stranding(world, job);
}

/* Starting */

static void arrive(struct world *world)
{
    const struct stage *stage = world->stage;
    const struct trace_job *spec = &stage->trace->jobs.items[world->arrived];
    struct world_job *job = &world->jobs[world->arrived++];
    uint32_t count = 0;

    job->spec = spec;
    job->workload = stage_workload(world->arena, stage, spec, &job->reason);
    job->pods = ARENA_ARRAY(world->arena, struct world_pod, spec->pod_count);
    VECTOR_EACH (role, &spec->roles) {
        for (uint32_t i = 0; i < role->count; i++, count++) {
            struct world_pod *pod = &job->pods[count];

            *pod = (struct world_pod){job, role};
            pod->own = stage->is_own && spec->own_pods != NULL ? spec->own_pods[count] : NULL;
            pod->life = stage->form == FORM_GROUP ? LIFE_PENDING : LIFE_ABSENT;
            if (stage->sees_nodes) /* no pod of the manifests has a "#" in its name */
                pod->name = pod->own != NULL
                                ? pod->own->name
                                : arena_printf(world->arena, "%s#%u", spec->name, count);
        }
    }
    if (job->workload != NULL) {
        job->place = world->live.count;
        VECTOR_PUSH(world->arena, &world->live, job);
    }
    shift_load(world, job, spec->size, 0);
    world->progressed_ms = world->now_ms;
    note_change(world);
}

void world_admit(struct world *world, struct world_job *job, pb_admission *admission)
{
    job->admission = admission;
    job->stranded_since_ms = world->now_ms;
    job->reason = "PodsNotPlaced";
    if (world->binder != NULL && world->rules.ready_timeout_ms > 0)
        schedule(world, EVENT_TIMEOUT, job, world->rules.ready_timeout_ms);
    note_change(world);
}

void world_submit_pod(struct world *world, struct world_pod *pod, const pb_pod_set_grant *grant)
{
    if (world->binder == NULL) {
        world_place_pod(world, pod, NO_NAME);
        return;
    }

    size_t at = world->unbound.count;
    while (at > 0 && world->unbound.items[at - 1]->job->spec->priority < pod->job->spec->priority)
        at--;
    pod->life = LIFE_PENDING;
    pod->kind = binder_kind_of(world->binder, pod->role->shape, grant);
    VECTOR_INSERT(world->arena, &world->unbound, at, pod);
}

void world_bind(struct world *world)
{
    size_t kept = 0;

    VECTOR_EACH (pod, &world->unbound) {
        if ((*pod)->life != LIFE_PENDING)
            continue;

        const uint32_t node = binder_take(world->binder, (*pod)->kind);
        if (node != NO_NAME)
            world_place_pod(world, *pod, node);
        else
            world->unbound.items[kept++] = *pod;
    }
    world->unbound.count = kept;
}

static void start(struct world *world, struct world_job *job)
{
    end_stranding(world, job);
    job->running_since_ms = job->last_start_ms = world->now_ms;
    if (job->first_start_ms == 0)
        job->first_start_ms = world->now_ms;
    EACH_POD(pod, job)
    {
        if (pod->life == LIFE_PLACED)
            shift_load(world, job, 0, amount_of(world, pod));
    }
    schedule(world, EVENT_FINISH, job, job->spec->run_ms);
}

void world_place_pod(struct world *world, struct world_pod *pod, uint32_t node)
{
    struct world_job *job = pod->job;

    BERTH_ASSERT(pod->life == LIFE_ABSENT || pod->life == LIFE_PENDING);
    pod->life = LIFE_PLACED;
    pod->node = node;
    pod->placed_ms = world->now_ms;
    job->placed++;
    if (job->running_since_ms != 0)
        shift_load(world, job, 0, amount_of(world, pod));
    else if (job->placed >= job->spec->min_pods)
        start(world, job);
    note_change(world);
}

/* Stopping */

static void remove_pod(struct world *world, struct world_pod *pod)
{
    if (world->binder != NULL && (pod->life == LIFE_PLACED || pod->life == LIFE_LEAVING))
        binder_release(world->binder, pod->kind, pod->node);
    pod->life = world->stage->form == FORM_GROUP ? LIFE_PENDING : LIFE_ABSENT;
}

static void finish(struct world *world, struct world_job *job)
{
    struct world_job *last = world->live.items[--world->live.count];

    EACH_POD(pod, job)
    {
        if (pod->life == LIFE_PLACED)
            end_work(world, pod, false);
        remove_pod(world, pod);
    }
    end_attempt(world, job);
    shift_load(world, job, -job->spec->size, 0);
    job->finish_ms = world->progressed_ms = world->now_ms;
    last->place = job->place;
    world->live.items[last->place] = last;
    world->finished++;
}

static void terminate(struct world *world, struct world_pod *pod)
{
    end_work(world, pod, true);
    pod->life = LIFE_LEAVING;
    pod->gone_ms = world->now_ms + world->rules.termination_delay_ms;
    pod->job->placed--;
    pod->job->leaving++;
}

bool world_evict_job(struct world *world, struct world_job *job)
{
    if (job->placed == 0 && (job->admission == NULL || job->admission->evicted))
        return false;
    EACH_POD(pod, job)
    {
        if (pod->life == LIFE_PLACED)
            terminate(world, pod);
        else if (pod->life == LIFE_PENDING)
            remove_pod(world, pod);
    }
    end_attempt(world, job);
    if (job->admission != NULL)
        job->admission->evicted = true;
    schedule(world, EVENT_PODS_GONE, job, job->leaving > 0 ? world->rules.termination_delay_ms : 0);
    note_change(world);
    return true;
}

bool world_evict_pod(struct world *world, struct world_pod *pod)
{
    struct world_job *job = pod->job;

    if (pod->life != LIFE_PLACED)
        return false;
    if (job->placed <= job->spec->min_pods)
        return world_evict_job(world, job);
    terminate(world, pod);
    schedule(world, EVENT_PODS_GONE, job, world->rules.termination_delay_ms);
    note_change(world);
    return true;
}

/* An evicted job gives up its quota with its last pod. */
static void clear_away(struct world *world, struct world_job *job)
{
    EACH_POD(pod, job)
    {
        if (pod->life == LIFE_LEAVING && pod->gone_ms <= world->now_ms) {
            remove_pod(world, pod);
            job->leaving--;
        }
    }
    if (job->admission != NULL && job->admission->evicted && job->leaving == 0)
        job->admission = NULL;
}

/* Time */

static bool is_void(const struct event *event)
{
    const struct world_job *job = event->job;

    if (event->kind == EVENT_PODS_GONE)
        return job->finish_ms != 0;
    return event->attempt != job->attempt ||
           (event->kind == EVENT_TIMEOUT && job->running_since_ms != 0);
}

/* NULL if there is none. */
static const struct event *next_event(struct world *world)
{
    while (world->events.count > 0 && is_void(world->events.items[0]))
        heap_pop(&world->events);
    return world->events.count > 0 ? world->events.items[0] : NULL;
}

static int64_t next_arrival_ms(const struct world *world)
{
    const struct trace *trace = world->stage->trace;

    return world->arrived < trace->jobs.count ? trace->jobs.items[world->arrived].arrival.ms
                                              : NEVER;
}

int64_t world_next_event_ms(struct world *world)
{
    const struct event *event = next_event(world);

    return amount_min(next_arrival_ms(world), event != NULL ? event->at_ms : NEVER);
}

static void play(struct world *world, const struct event *event)
{
    switch (event->kind) {
    case EVENT_FINISH:
        finish(world, event->job);
        break;
    case EVENT_PODS_GONE:
        clear_away(world, event->job);
        break;
    case EVENT_TIMEOUT:
        event->job->requeued_ms = world->now_ms;
        world_evict_job(world, event->job);
        break;
    }
    note_change(world);
}

void world_advance(struct world *world, int64_t now_ms)
{
    world->now_ms = now_ms;
    while (next_arrival_ms(world) <= now_ms)
        arrive(world);
    for (const struct event *event; (event = next_event(world)) != NULL && event->at_ms <= now_ms;)
        play(world, heap_pop(&world->events));
    world_bind(world);
}

bool world_has_pending_work(const struct world *world)
{
    VECTOR_EACH (each, &world->live) {
        const struct world_job *job = *each;

        if (world->stage->form == FORM_GROUP ? job->placed + job->leaving < job->spec->pod_count
                                             : job->admission == NULL)
            return true;
    }
    return false;
}

void world_close(struct world *world, int64_t end_ms)
{
    world->now_ms = end_ms;
    VECTOR_EACH (job, &world->live) {
        if ((*job)->running_since_ms != 0)
            (*job)->reason = NULL;
        EACH_POD(pod, *job)
        {
            if (pod->life == LIFE_PLACED)
                end_work(world, pod, false);
        }
        end_attempt(world, *job);
    }
    meter_close(world->meter, end_ms);
}
