/* Keeps out jobs whose pods the namespace's ResourceQuotas would refuse. Names count here as they
 * are written, also those that Volcano's vectors drop. */
#include "engine/placement/ask.h"

struct quota_list {
    VECTOR_OF(const pb_namespace_quota *); /* by name */
    int64_t *permitted;                    /* by the snapshot's resource; in this cycle */
};

struct quotas {
    struct session *session;
    struct quota_list *of_namespace;
};

static int compare_names(const void *left, const void *right, void *unused)
{
    (void)unused;
    return strcmp((*(const pb_namespace_quota *const *)left)->name,
                  (*(const pb_namespace_quota *const *)right)->name);
}

static void *open_plugin(struct session *session, const struct setup *setup)
{
    const pb_snapshot *snapshot = session->model->snapshot;
    struct quotas *quotas = ARENA_NEW(session->arena, struct quotas);

    (void)setup;
    quotas->session = session;
    quotas->of_namespace = ARENA_ARRAY(session->arena, struct quota_list, snapshot->n_namespaces);
    for (size_t i = 0; i < snapshot->n_namespace_quotas; i++) {
        struct quota_list *list = &quotas->of_namespace[snapshot->namespace_quotas[i]->namespace_];

        if (list->count == 0)
            list->permitted = ARENA_ARRAY(session->arena, int64_t, snapshot->n_resources);
        VECTOR_PUSH(session->arena, list, snapshot->namespace_quotas[i]);
    }
    for (size_t i = 0; i < snapshot->n_namespaces; i++)
        VECTOR_SORT(&quotas->of_namespace[i], compare_names, NULL);
    return quotas;
}

static int64_t amount_in(const pb_amounts *amounts, uint32_t resource, int64_t absent)
{
    for (size_t i = 0; amounts != NULL && i < amounts->n_amounts; i++) {
        if (amounts->resources[i] == resource)
            return amounts->amounts[i];
    }
    return absent;
}

/* Of the resources in which it would be passed, `why` gets the first by name. */
static bool has_room(const struct session *session, const struct job *job,
                     const pb_namespace_quota *quota, const int64_t *permitted,
                     struct objection *why)
{
    const pb_amounts *minimum = job->spec->min_resources;
    const char *passed = NULL;

    for (size_t i = 0; i < minimum->n_amounts; i++) {
        const uint32_t resource = minimum->resources[i];
        const char *name = session->model->snapshot->resources[resource];
        const int64_t hard = amount_in(quota->hard, resource, AMOUNT_MAX);
        const int64_t used = amount_add(amount_in(quota->used, resource, 0), permitted[resource]);

        if (amount_add(used, minimum->amounts[i]) <= hard ||
            (passed != NULL && strcmp(passed, name) < 0))
            continue;
        passed = name;
        *why = (struct objection){
            .limit = PB_ENUM(LIMIT, NAMESPACE_QUOTA),
            .limit_at =
                arena_printf(session->arena, "%s/%s", job->workload->namespace->name, quota->name),
            .resource = name,
            .need = (double)minimum->amounts[i],
            .free = (double)(hard - used),
            .capacity = (double)hard,
        };
    }
    return passed == NULL;
}

static enum vote vote_enqueue(void *state, const struct job *job, struct objection *why)
{
    const struct quotas *quotas = state;
    const struct quota_list *list = &quotas->of_namespace[job->workload->spec->namespace_];
    const pb_amounts *minimum = job->spec->min_resources;

    VECTOR_EACH (quota, list) {
        if (!has_room(quotas->session, job, *quota, list->permitted, why))
            return VOTE_REJECT;
    }
    for (size_t i = 0; list->count > 0 && i < minimum->n_amounts; i++)
        list->permitted[minimum->resources[i]] =
            amount_add(list->permitted[minimum->resources[i]], minimum->amounts[i]);
    return VOTE_PERMIT;
}

const struct plugin plugin_resourcequota = {
    .name = "resourcequota",
    .summary = "lets in only jobs that fit their namespace's ResourceQuotas",
    .open = open_plugin,
    .answers[ASK_ENQUEUE].vote = vote_enqueue,
};
