/* Time-division multiplexing: nodes of a revocable zone are lent for some hours of each day, to
 * pods that may be evicted. Hours are in UTC, so that every replica reads them alike. */
#include <math.h>
#include <stdio.h>

#include "base/golang.h"
#include "engine/plugins/volcano/totals.h"

#define ZONE_ARGUMENT "tdm.revocable-zone."

enum zone_state {
    ZONE_NONE,    /* an ordinary node */
    ZONE_UNKNOWN, /* the policy gives it no hours */
    ZONE_CLOSED,
    ZONE_OPEN,
};

struct tdm {
    enum zone_state *of_node;
    struct running_totals allowance; /* by job */
};

static const struct parameter parameters[] = {
    {ZONE_ARGUMENT "*", PARAMETER_TEXT},
    {"tdm.evict.period", PARAMETER_DURATION, "1m"},
    {NULL},
};

/* "HH:MM-HH:MM". Both times are today's, except that an end not after the start is tomorrow's. */
static bool is_within(const char *window, int64_t now_ms)
{
    const int64_t minute_ms = 60000;
    const int64_t day_ms = minute_ms * 60 * 24;
    unsigned hours[2];
    unsigned minutes[2];
    char rest;

    if (sscanf(window, " %2u:%2u-%2u:%2u %c", &hours[0], &minutes[0], &hours[1], &minutes[1],
               &rest) != 4 ||
        hours[0] > 23 || hours[1] > 23 || minutes[0] > 59 || minutes[1] > 59)
        return false;

    const int64_t start_ms = (hours[0] * 60 + minutes[0]) * minute_ms;
    const int64_t end_ms = (hours[1] * 60 + minutes[1]) * minute_ms;
    const int64_t time_of_day_ms = (now_ms % day_ms + day_ms) % day_ms;
    return time_of_day_ms >= start_ms && (end_ms <= start_ms || time_of_day_ms <= end_ms);
}

static enum zone_state state_of_zone(struct session *session, const struct arguments *arguments,
                                     const char *zone)
{
    const struct value *window =
        argument_given(arguments, arena_printf(session->scratch, ZONE_ARGUMENT "%s", zone));

    if (zone[0] == '\0')
        return ZONE_NONE;
    if (window == NULL)
        return ZONE_UNKNOWN;
    return is_within(window->text, session->model->now_ms) ? ZONE_OPEN : ZONE_CLOSED;
}

static void *open_plugin(struct session *session, const struct setup *setup)
{
    const struct label_column *zones =
        node_index_column(session->cycle->nodes, "volcano.sh/revocable-zone");
    struct tdm *tdm = ARENA_NEW(session->arena, struct tdm);

    tdm->of_node = ARENA_ARRAY(session->arena, enum zone_state, session->cluster->nodes.count);
    tdm->allowance = running_totals_create(session, session->cluster->jobs.count, 1);
    for (size_t i = 0; i < session->cluster->nodes.count; i++) {
        if (zones->domain_of[i] != NONE)
            tdm->of_node[i] = state_of_zone(session, &setup->arguments,
                                            names_text(&zones->values, zones->domain_of[i]));
    }
    return tdm;
}

static enum cause filter(void *state, const struct pod_kind *kind, const struct node *node)
{
    const enum zone_state zone = ((const struct tdm *)state)->of_node[node->index];

    return zone == ZONE_NONE || (zone == ZONE_OPEN && kind->revocable) ? CAUSE_NONE
                                                                       : CAUSE_REVOCABLE_ZONE;
}

static double score(void *state, const struct pod_kind *kind, const struct node *node)
{
    return ((const struct tdm *)state)->of_node[node->index] == ZONE_OPEN && kind->revocable ? 100
                                                                                             : 0;
}

static int preemptable_last(void *state, const void *left, const void *right)
{
    (void)state;
    return COMPARE(((const struct workload *)left)->job->spec->preemptable != 0,
                   ((const struct workload *)right)->job->spec->preemptable != 0);
}

static bool is_starving(void *state, const struct job *job)
{
    (void)state;
    return !job->spec->preemptable && job->tally.pending > 0;
}

static enum vote vote_viable(void *state, const struct job *job, struct objection *why)
{
    const struct tally *tally = &job->tally;

    (void)state;
    (void)why;
    return tally->placed + tally->reserved + tally->pending_best_effort >= job->spec->min_pods
               ? VOTE_PERMIT
               : VOTE_REJECT;
}

/* "3" or "30%", rounded up; 0 if it is neither. */
static double pods_in(const char *count, const struct job *job)
{
    char digits[24];
    const size_t length = strcspn(count, "%");
    int64_t number = 0;

    snprintf(digits, sizeof digits, "%.*s", (int)amount_min((int64_t)length, sizeof digits), count);
    if (!go_parse_integer(digits, &number) || number < 0)
        return 0;
    if (count[length] == '%')
        number = amount_add(amount_multiply(number, (int64_t)job->pods.count), 99) / 100;
    return (double)number;
}

/* How many pods the job may lose at once. */
static double allowance_of(const struct job *job)
{
    double running = 0;
    double down = 0;

    VECTOR_EACH (pod, &job->pods) {
        running += pod_is_running(*pod);
        down +=
            !pod_is_running(*pod) && (*pod)->state != POD_SUCCEEDED && (*pod)->state != POD_FAILED;
    }
    if (job->spec->max_unavailable[0] != '\0')
        return pods_in(job->spec->max_unavailable, job) - down;
    if (job->spec->min_available[0] != '\0' && running >= pods_in(job->spec->min_available, job))
        return running - pods_in(job->spec->min_available, job);
    return 1;
}

static void yield_in(struct tdm *tdm, enum zone_state zone, struct sieve *sieve)
{
    running_totals_reset(&tdm->allowance);
    for (size_t i = 0; i < sieve->candidates.count; i++) {
        const struct pod *pod = sieve->candidates.items[i];
        if (tdm->of_node[pod->node->index] != zone || !pod_is_running(pod) ||
            pod->spec->unevictable)
            continue;

        double *left = running_total(&tdm->allowance, pod->job->index, &(double){NAN});
        if (isnan(*left))
            *left = allowance_of(pod->job);
        sieve->yields[i] = --*left >= 0;
    }
}

static void yield_to_the_steady(void *state, struct sieve *sieve)
{
    if (sieve->claimant->spec->unevictable && !sieve->claimant->kind->revocable)
        yield_in(state, ZONE_NONE, sieve);
}

static void yield_after_hours(void *state, struct sieve *sieve)
{
    yield_in(state, ZONE_CLOSED, sieve);
}

const struct plugin plugin_tdm = {
    .name = "tdm",
    .summary = "lends nodes to evictable pods for some hours of the day",
    .parameters = parameters,
    .open = open_plugin,
    .answers[ASK_NODE_FILTER].node_filter = filter,
    .answers[ASK_NODE_SCORE].node_score = score,
    .answers[ASK_WORKLOAD_ORDER].order = preemptable_last,
    .answers[ASK_STARVING].job_gate = is_starving,
    .answers[ASK_VIABLE].vote = vote_viable,
    .answers[ASK_PREEMPTABLE].sieve = yield_to_the_steady,
    .answers[ASK_SHUFFLED].sieve = yield_after_hours,
};
