/* The quota trees, with who uses, borrows and lends what. */
#include <math.h>

#include "engine/admission/report.h"
#include "engine/answer.h"
#include "engine/explain/parts.h"
#include "engine/run.h"

/* Of one node in one cell; nominal and used are sums over all below it too. */
struct subtotal {
    int64_t nominal;
    int64_t used;
    int64_t lent;
};

static int64_t borrowed_by(const struct queue *node, uint32_t cell)
{
    return amount_max(0, quota_used(node, cell) - node->quotas[cell].total);
}

static int64_t idle_and_lendable(const struct queue *node, uint32_t cell)
{
    const struct quota *quota = &node->quotas[cell];

    return amount_max(0, quota->total - amount_max(quota->kept, quota_used(node, cell)));
}

/* What the cohort's children borrow, and what it lends itself, is spread evenly over its own quota
 * and its children's idle quota. */
static void share_out_loans(const struct queue *cohort, uint32_t cell, struct subtotal *tallies)
{
    __int128 demand = tallies[cohort->slot].lent;
    __int128 supply = cohort->quotas[cell].nominal;

    VECTOR_EACH (child, &cohort->children) {
        demand += borrowed_by(*child, cell);
        supply += idle_and_lendable(*child, cell);
    }
    if (demand > AMOUNT_MAX)
        demand = AMOUNT_MAX;
    VECTOR_EACH (child, &cohort->children) {
        const int64_t idle = idle_and_lendable(*child, cell);

        tallies[(*child)->slot].lent = demand >= supply ? idle : (int64_t)(idle * demand / supply);
    }
}

/* By slot. */
static struct subtotal *tally_cell(struct arena *arena, const struct tree *tree, uint32_t cell)
{
    struct subtotal *tallies = ARENA_ARRAY(arena, struct subtotal, tree->nodes.count);

    VECTOR_EACH (entry, &tree->nodes) {
        const struct queue *node = *entry;

        share_out_loans(node, cell, tallies);
        for (const struct queue *above = node; above != NULL; above = above->parent) {
            struct subtotal *tally = &tallies[above->slot];

            tally->nominal = amount_add(tally->nominal, node->quotas[cell].nominal);
            tally->used = amount_add(tally->used, node->spec->cohort ? 0 : quota_used(node, cell));
        }
    }
    return tallies;
}

static void add_quotas(struct session *session, const struct tree *tree, pb_queue_state **states)
{
    VECTOR_EACH (node, &tree->nodes)
        states[(*node)->index]->quotas =
            ARENA_ARRAY(session->arena, pb_quota_state *, tree->cells.count);

    for (uint32_t cell = 0; cell < tree->cells.count; cell++) {
        const struct arena_mark mark = arena_mark(session->scratch);
        const struct subtotal *tallies = tally_cell(session->scratch, tree, cell);

        VECTOR_EACH (entry, &tree->nodes) {
            const struct queue *node = *entry;
            const struct subtotal *tally = &tallies[node->slot];
            if (tally->nominal == 0 && tally->used == 0 && !queue_lists_cell(node, cell))
                continue;

            pb_quota_state *quota = PB_NEW(session->arena, quota_state);
            quota->flavor = pb_string(cell_flavor_name(session->model, tree->cells.items[cell]));
            quota->resource =
                pb_string(cell_resource_name(session->model, tree->cells.items[cell]));
            quota->nominal = tally->nominal;
            quota->used = tally->used;
            quota->borrowed = node->parent != NULL ? borrowed_by(node, cell) : 0;
            quota->lent = tally->lent;
            quota->free = quota_available(node, cell);
            states[node->index]->quotas[states[node->index]->n_quotas++] = quota;
        }
        arena_rewind(session->scratch, mark);
    }
}

static pb_queue_state *state_of(struct arena *arena, const struct queue *node)
{
    const struct share share = quota_share(node);
    pb_queue_state *state = PB_NEW(arena, queue_state);

    state->name = pb_string(node->name);
    state->cohort = node->spec->cohort;
    state->parent = pb_string(node->parent != NULL ? node->parent->name : "");
    state->depth = node->depth;
    state->inactive = pb_string(reason_code(reason_queue_is_inactive(node)));
    state->weight = node->weight;
    state->share = share.unbounded ? INFINITY : share.value;
    return state;
}

static const pb_wrapper *wrapper_of(const struct workload *workload)
{
    return workload->spec->group != NULL ? workload->spec->group->wrapper : NULL;
}

bool workload_is_running(const struct session *session, const struct workload *workload)
{
    const struct job *job = workload->job;

    if (wrapper_of(workload) != NULL)
        return wrapper_of(workload)->dispatched;
    return workload->state == WORKLOAD_RUNNING ||
           (job != NULL && job->allocated[session->model->pods_resource] > 0);
}

bool workload_is_pending(const struct workload *workload)
{
    if (wrapper_of(workload) != NULL)
        return !wrapper_of(workload)->dispatched;
    return workload->state == WORKLOAD_PENDING || workload->pending_pods > 0;
}

static void count_workload(const struct session *session, const struct workload *workload,
                           pb_queue_state **states)
{
    for (const struct queue *node = workload->queue; node != NULL; node = node->parent) {
        states[node->index]->running += workload_is_running(session, workload);
        states[node->index]->pending += workload_is_pending(workload);
    }
}

static void describe_trees(struct session *session, pb_queue_report *report)
{
    const struct model *model = session->model;
    pb_queue_state **states = ARENA_ARRAY(session->scratch, pb_queue_state *, model->queues.count);

    report->nodes = ARENA_ARRAY(session->arena, pb_queue_state *, model->queues.count);
    VECTOR_EACH (tree, &model->trees) {
        const struct cluster_rules *rules = session->frame->dialect->cluster;
        const pb_queue *root = tree->nodes.items[0]->spec;
        const bool has_allotments = queue_is_for_groups(root);
        if (rules != NULL ? queue_sort_of(root) != rules->queue_sort : has_allotments)
            continue;

        VECTOR_EACH (node, &tree->nodes) {
            states[(*node)->index] = state_of(session->arena, *node);
            report->nodes[report->n_nodes++] = states[(*node)->index];
            if (has_allotments)
                describe_allotment(session, *node, states[(*node)->index]);
        }
        if (!has_allotments)
            add_quotas(session, tree, states);
    }
    VECTOR_EACH (workload, &model->workloads) {
        const bool is_shown = workload->queue != NULL && states[workload->queue->index] != NULL;

        if (is_shown && dialect_decides(session->frame->dialect, workload))
            count_workload(session, workload, states);
    }
}

pb_queue_report *describe_queues(struct session *session)
{
    const struct procedure *procedure = session->frame->dialect->procedure;
    pb_queue_report *report = PB_NEW(session->arena, queue_report);

    if (procedure != NULL && procedure->describe != NULL)
        procedure->describe(session, report);
    else
        describe_trees(session, report);
    report->warnings = answer_warnings(session, &report->n_warnings);
    return report;
}

static int describe(struct session *session, void *context, struct berth_error *err)
{
    pb_queue_report *report = describe_queues(session);

    (void)err;
    if (dialect_has_terms(session->frame->dialect))
        report->gpus = describe_gpus(session, &report->n_gpus);
    *(pb_queue_report **)context = report;
    return BERTH_OK;
}

int engine_describe_queues(struct arena *arena, const struct engine_input *input,
                           pb_queue_report **out, struct berth_error *err)
{
    return engine_run(arena, input, describe, out, err);
}
