/* GetQuota. Its numbers come from the pools' charges, as the workers' do, not from the counters. */
#include "ledger/declaration.h"
#include "ledger/shares.h"
#include "ledger/survey.h"
#include "model/quota.h"
#include "model/sharing.h"
#include "service/forest.h"

static pb_shared_queue *describe_node(const struct model *model, const struct queue *node)
{
    pb_shared_queue *report = PB_NEW(model->arena, shared_queue);

    report->name = pb_string(node->name);
    report->cohort = node->spec->cohort;
    if (node->parent != NULL)
        report->parent = pb_string(node->parent->name);

    report->cells = ARENA_ARRAY(model->arena, pb_shared_cell *, node->tree->cells.count);
    for (uint32_t at = 0; at < node->tree->cells.count; at++) {
        if (node->quotas[at].total == 0 && quota_used(node, at) == 0 && !queue_lists_cell(node, at))
            continue;

        pb_shared_cell *cell = PB_NEW(model->arena, shared_cell);
        cell->flavor = pb_string(cell_flavor_name(model, node->tree->cells.items[at]));
        cell->resource = pb_string(cell_resource_name(model, node->tree->cells.items[at]));
        cell->quota = node->quotas[at].total;
        cell->capacity = node->quotas[at].capacity;
        cell->used = quota_used(node, at);
        cell->free = quota_available(node, at);
        report->cells[report->n_cells++] = cell;
    }
    return report;
}

/* The trees as a pool with nothing in it would see them. */
static int describe_trees(struct arena *arena, pb_snapshot *declaration,
                          pb_get_quota_response *response, struct berth_error *err)
{
    pb_ledger_view *view = PB_NEW(arena, ledger_view);
    struct model *model;

    view->shared = PB_NEW(arena, shared_view);
    view->shared->declaration = declaration;
    view->shared->pools = response->pools;
    view->shared->n_pools = response->n_pools;
    TRY(sharing_build_model(arena, PB_NEW(arena, snapshot), &(struct request_rules){0}, 0, view,
                            &model, err));

    response->queues = ARENA_ARRAY(arena, pb_shared_queue *, model->queues.count);
    VECTOR_EACH (tree, &model->trees) {
        VECTOR_EACH (node, &tree->nodes)
            response->queues[response->n_queues++] = describe_node(model, *node);
    }
    return BERTH_OK;
}

int method_get_quota(struct service_call *call, const void *request_message, void *response_message,
                     struct berth_error *err)
{
    pb_get_quota_response *response = response_message;
    struct survey survey;
    pb_snapshot *declaration;
    struct shares shares;

    (void)request_message;
    TRY(ledger_survey(call->ledger, call->arena, &survey, err));
    TRY(ledger_load_declaration(call->ledger, call->arena, &survey, &declaration, err));
    TRY(shared_forest_describe(call, &response->forest, &response->n_forest, err));
    response->version = survey.quota_version;
    if (declaration == NULL)
        return BERTH_OK;

    TRY(ledger_read_shares(call->ledger, call->arena, survey.now_ms, &shares, err));
    response->pools = shares.items;
    response->n_pools = shares.count;
    response->awaited_pools = (char **)survey.awaited.items;
    response->n_awaited_pools = survey.awaited.count;
    return describe_trees(call->arena, declaration, response, err);
}
