/* Who has the quota that a workload is short of. */
#include "engine/admission/other_pools.h"
#include "engine/explain/parts.h"

enum {
    QUEUES_SHOWN = 10,
    WORKLOADS_SHOWN = 3,
};

static int compare_queues(const void *left, const void *right, void *cell)
{
    const struct queue *a = *(struct queue *const *)left;
    const struct queue *b = *(struct queue *const *)right;
    const int order = COMPARE(quota_used(b, *(uint32_t *)cell), quota_used(a, *(uint32_t *)cell));

    return order != 0 ? order : COMPARE(a->index, b->index);
}

static int compare_workloads(const void *left, const void *right, void *cell)
{
    const struct workload *a = *(struct workload *const *)left;
    const struct workload *b = *(struct workload *const *)right;
    const int order = COMPARE(usage_amount(&b->usage, *(uint32_t *)cell),
                              usage_amount(&a->usage, *(uint32_t *)cell));

    return order != 0 ? order : strcmp(a->key, b->key);
}

static pb_holder *holder_of(struct session *session, const struct queue *queue, uint32_t cell)
{
    pb_holder *holder = PB_NEW(session->arena, holder);
    struct workload_list workloads = {0};

    holder->flavor = pb_string(cell_flavor_name(session->model, queue->tree->cells.items[cell]));
    holder->resource =
        pb_string(cell_resource_name(session->model, queue->tree->cells.items[cell]));
    holder->queue = pb_string(queue->name);
    holder->used = quota_used(queue, cell);
    holder->nominal = queue->quotas[cell].nominal;
    holder->pools = other_pools_holding(session, queue, cell, &holder->n_pools);

    VECTOR_EACH (workload, session_running(session, queue)) {
        if (usage_amount(&(*workload)->usage, cell) > 0)
            VECTOR_PUSH(session->scratch, &workloads, *workload);
    }
    VECTOR_SORT(&workloads, compare_workloads, &cell);
    holder->workload_count = (uint32_t)workloads.count;
    holder->largest = ARENA_ARRAY(session->arena, pb_holding *, WORKLOADS_SHOWN);
    for (size_t i = 0; i < workloads.count && i < WORKLOADS_SHOWN; i++) {
        pb_holding *holding = PB_NEW(session->arena, holding);

        holding->workload = pb_string(workloads.items[i]->key);
        holding->amount = usage_amount(&workloads.items[i]->usage, cell);
        holder->largest[holder->n_largest++] = holding;
    }
    return holder;
}

void explain_holders(struct session *session, const struct queue *queue, const struct usage *cells,
                     pb_explanation *explanation)
{
    explanation->holders = ARENA_ARRAY(session->arena, pb_holder *, cells->count * QUEUES_SHOWN);
    VECTOR_EACH (entry, cells) {
        /* Only what runs below the limit that binds counts against it. */
        const struct queue *limiter = quota_limiter(queue, entry->cell, false);
        struct queue_list users = {0};

        VECTOR_EACH (node, &queue->tree->nodes) {
            if (!(*node)->spec->cohort && quota_used(*node, entry->cell) > 0 &&
                queue_meeting_point(*node, limiter) == limiter)
                VECTOR_PUSH(session->scratch, &users, *node);
        }
        VECTOR_SORT(&users, compare_queues, &entry->cell);
        for (size_t i = 0; i < users.count && i < QUEUES_SHOWN; i++)
            explanation->holders[explanation->n_holders++] =
                holder_of(session, users.items[i], entry->cell);
    }
}
