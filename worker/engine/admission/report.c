#include "engine/admission/report.h"

#include "engine/admission/demand.h"
#include "engine/admission/waiting.h"
#include "engine/answer.h"
#include "model/prefetch.h"

static int compare_flavor_entries(const void *left, const void *right, void *unused)
{
    (void)unused;
    return strcmp((*(pb_pod_set_grant__flavors_entry *const *)left)->key,
                  (*(pb_pod_set_grant__flavors_entry *const *)right)->key);
}

static pb_pod_set_grant *grant_of(const struct session *session, const struct plan *plan,
                                  size_t index)
{
    const struct queue *queue = plan->workload->queue;
    const pb_pod_set *set = plan->workload->spec->pod_sets[index];
    pb_pod_set_grant *grant = PB_NEW(session->arena, pod_set_grant);
    VECTOR(pb_pod_set_grant__flavors_entry *) flavors = {0};

    grant->name = set->name;
    grant->count = demand_count(set, plan->assignment.shrink);
    for (size_t i = 0; i < queue->group_count; i++) {
        const struct resource_group *group = &queue->groups[i];
        const struct asks asks = demand_in_group(session, group, set, grant->count);
        const uint32_t row = plan->assignment.rows[index * queue->group_count + i];
        if (row == NONE) /* as for pods whose workload has its quota already */
            continue;

        VECTOR_EACH (ask, &asks) {
            const struct cell cell = queue->tree->cells.items[ask_cell(group, row, *ask)];
            pb_pod_set_grant__flavors_entry *entry =
                PB_NEW(session->arena, pod_set_grant__flavors_entry);

            entry->key = pb_string(cell_resource_name(session->model, cell));
            entry->value = pb_string(cell_flavor_name(session->model, cell));
            VECTOR_PUSH(session->scratch, &flavors, entry);
        }
    }
    if (queue->group_count > 1)
        VECTOR_SORT(&flavors, compare_flavor_entries, NULL);
    grant->flavors = arena_copy(session->arena, flavors.items, flavors.count * sizeof(void *));
    grant->n_flavors = flavors.count;
    return grant;
}

pb_usage **report_usage(const struct session *session, const struct queue *queue,
                        const struct usage *usage)
{
    pb_usage **list = ARENA_ARRAY(session->arena, pb_usage *, usage->count);

    for (size_t i = 0; i < usage->count; i++) {
        const struct cell cell = queue->tree->cells.items[usage->items[i].cell];

        list[i] = PB_NEW(session->arena, usage);
        list[i]->flavor = pb_string(cell_flavor_name(session->model, cell));
        list[i]->resource = pb_string(cell_resource_name(session->model, cell));
        list[i]->amount = usage->items[i].amount;
    }
    return list;
}

static void add_targets(struct arena *arena, const struct plan *plan, pb_decision *decision)
{
    decision->targets = ARENA_ARRAY(arena, pb_target *, plan->victims.count);
    VECTOR_EACH (victim, &plan->victims)
        decision->targets[decision->n_targets++] = search_target(arena, plan->workload, *victim);
}

void report_describe_flavors(const pb_decision *decision, struct text *out)
{
    for (size_t i = 0; i < decision->n_usage; i++) {
        if (i > 0 && decision->usage[i]->flavor == decision->usage[i - 1]->flavor)
            continue;
        text_add(out, i == 0 ? " in " : " and ");
        text_add(out, decision->usage[i]->flavor);
    }
}

/* "3 of 5 pods in spot and a100" */
static void describe_grant(const struct plan *plan, const pb_decision *decision, struct text *out)
{
    size_t asked = 0;

    for (size_t i = 0; i < plan->workload->spec->n_pod_sets; i++)
        asked += plan->workload->spec->pod_sets[i]->count;
    if (plan->assignment.shrink > 0)
        text_printf(out, "%zu of ", asked - plan->assignment.shrink);
    text_add(out, amount_format("pods", (int64_t)asked).text);
    text_add(out, asked == 1 ? " pod" : " pods");
    report_describe_flavors(decision, out);
}

enum reason report_describe_quota(const struct plan *plan, struct text *out)
{
    const struct queue *queue = plan->workload->queue;

    if (plan->assignment.level == 0) {
        text_add(out, ", within the quota of ");
        text_add(out, queue->name);
        return REASON_WITHIN_QUOTA;
    }

    const struct queue *lender = queue;
    while (lender->parent != NULL && lender->height < plan->assignment.level)
        lender = lender->parent;
    text_add(out, ", borrowing from cohort ");
    text_add(out, lender->name);
    return REASON_BORROWING;
}

static enum reason describe_plan(const struct plan *plan, const pb_decision *decision,
                                 struct text *out)
{
    describe_grant(plan, decision, out);
    if (plan->victims.count == 0)
        return report_describe_quota(plan, out);
    text_printf(out, ", once %zu workload%s gone", plan->victims.count,
                plan->victims.count == 1 ? " has" : "s have");
    return REASON_NEEDS_VICTIMS;
}

void report_grants(const struct session *session, const struct plan *plan, pb_decision *decision)
{
    decision->n_pod_sets = plan->workload->spec->n_pod_sets;
    decision->pod_sets = ARENA_ARRAY(session->arena, pb_pod_set_grant *, decision->n_pod_sets);
    for (size_t i = 0; i < decision->n_pod_sets; i++)
        decision->pod_sets[i] = grant_of(session, plan, i);
}

pb_decision *report_plan(const struct session *session, const struct plan *plan)
{
    const struct arena_mark mark = arena_mark(session->scratch);
    struct arena *arena = session->arena;
    struct text message = {.arena = session->scratch};
    pb_decision *decision = answer_new_decision(arena, plan->workload,
                                                plan->victims.count > 0 ? PB_ENUM(VERDICT, PREEMPT)
                                                                        : PB_ENUM(VERDICT, ADMIT));

    report_grants(session, plan, decision);
    decision->n_usage = plan->assignment.usage.count;
    decision->usage = report_usage(session, plan->workload->queue, &plan->assignment.usage);
    add_targets(arena, plan, decision);
    decision->reason = pb_string(reason_code(describe_plan(plan, decision, &message)));
    decision->message = arena_strdup(arena, text_string(&message));
    arena_rewind(session->scratch, mark);
    return decision;
}

/* After those that got a verdict come the rest of each line, and then those in no line. */
static void list_the_rest(struct session *session)
{
    struct workload_list outside = {0};

    for (size_t i = 0; i < session->model->queues.count; i++) {
        VECTOR_EACH (workload, &session->lineups[i].line)
            session_list(session, *workload);
    }
    VECTOR_EACH (workload, &session->model->workloads) {
        if (!progress_of(session, workload)->listed && workload->state != WORKLOAD_GROUP &&
            workload->spec->admission == NULL)
            VECTOR_PUSH(session->arena, &outside, workload);
    }
    session_sort(session, &outside);
    VECTOR_EACH (workload, &outside)
        session_list(session, *workload);
}

/* The latest admission that was reported for one demand. */
struct precedent {
    const struct plan *plan;
    const pb_decision *decision;
};

/* Like workloads are mostly admitted alike, and their decisions then share all but the name. */
static pb_decision *report_like(const struct session *session, const struct plan *plan,
                                struct precedent *precedent)
{
    if (precedent->plan == NULL || plan->victims.count > 0 || !plan_equal(precedent->plan, plan) ||
        precedent->plan->assignment.level != plan->assignment.level) {
        pb_decision *decision = report_plan(session, plan);

        *precedent = (struct precedent){plan, decision};
        return decision;
    }

    pb_decision *decision = arena_copy(session->arena, precedent->decision, sizeof *decision);
    decision->workload = pb_string(plan->workload->key);
    decision->uid = plan->workload->spec->uid;
    return decision;
}

/* Each step needs what the one before it has fetched. */
PREFETCHER void prefetch_decided(const struct session *session, size_t at)
{
    struct workload *const *next = &session->decided.items[at];
    const size_t step = PREFETCH_AHEAD / 2;

    if (at + 3 * step >= session->decided.count)
        return;
    prefetch(next[3 * step], sizeof(struct workload));
    prefetch_spec(next[2 * step]->spec);
    prefetch(progress_of(session, next[2 * step]), sizeof(struct progress));

    const struct plan *plan = progress_of(session, next[step])->plan;
    if (plan != NULL)
        prefetch(plan, 2 * sizeof *plan); /* with its usage and rows */
}

void report_decisions(struct session *session, pb_decision_set *set)
{
    struct precedent *precedents =
        ARENA_ARRAY(session->scratch, struct precedent, session->demand_count);
    struct waiting waiting = {.session = session};

    list_the_rest(session);
    set->evictions = session->evictions.items;
    set->n_evictions = session->evictions.count;
    set->n_decisions = session->decided.count;
    set->decisions = ARENA_ARRAY(session->arena, pb_decision *, set->n_decisions);
    for (size_t i = 0; i < set->n_decisions; i++) {
        const struct workload *workload = session->decided.items[i];
        const struct progress *progress = progress_of(session, workload);

        prefetch_decided(session, i);
        set->decisions[i] = progress->plan != NULL ? report_like(session, progress->plan,
                                                                 &precedents[progress->demand])
                                                   : waiting_decision(&waiting, workload);
    }
}
