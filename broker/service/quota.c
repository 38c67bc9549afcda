/* The methods that change shared quota: ApplyQuota, RepairQuota and ForgetPool. */
#include "base/text.h"
#include "ledger/declaration.h"
#include "ledger/pools.h"
#include "model/declaration.h"
#include "service/forest.h"

/* What a request does to one set of declarations. Kueue, Volcano and KAI have one together, as a
 * pool's queue takes a declaration by its name alone; MCAD has its own. */
struct amendment {
    bool is_withdrawn;
    pb_snapshot *declaration; /* NULL if it brings none */
};

static bool amends(const struct amendment *amendment)
{
    return amendment->is_withdrawn || amendment->declaration != NULL;
}

static int read_amendments(struct arena *arena, const pb_apply_quota_request *request,
                           struct amendment *queues, struct amendment *mcad,
                           struct berth_error *err)
{
    for (size_t i = 0; i < request->n_withdraw; i++) {
        if (words_include("kueue volcano kai", request->withdraw[i]))
            queues->is_withdrawn = true;
        else if (text_equal(request->withdraw[i], "mcad"))
            mcad->is_withdrawn = true;
        else
            return error_set(err, BERTH_INVALID_ARGUMENT,
                             "withdraw: the system is kueue, volcano, kai or mcad, not \"%s\"",
                             request->withdraw[i]);
    }
    if (request->declaration != NULL)
        TRY(declaration_extract(arena, request->declaration, &queues->declaration, err));
    if (request->declaration != NULL && request->declaration->n_forest > 0) {
        mcad->declaration = request->declaration;
        TRY(shared_forest_check(arena, mcad->declaration, err));
    }

    if ((queues->is_withdrawn && queues->declaration != NULL) ||
        (mcad->is_withdrawn && mcad->declaration != NULL))
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "one system's quota cannot be both declared and withdrawn");
    if (!amends(queues) && !amends(mcad))
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "there is nothing to declare: the input has no ClusterQueue, Cohort, "
                         "Queue or QuotaSubtree");
    return BERTH_OK;
}

/* Each system's is a commit of its own. If Redis fails between them, the call can be repeated. */
int method_apply_quota(struct service_call *call, const void *request_message,
                       void *response_message, struct berth_error *err)
{
    pb_apply_quota_response *response = response_message;
    struct amendment queues = {0};
    struct amendment mcad = {0};
    bool queues_changed = false;
    bool forest_changed = false;

    TRY(read_amendments(call->arena, request_message, &queues, &mcad, err));
    if (amends(&queues))
        TRY(ledger_declare(call->ledger, call->arena, queues.declaration, &queues_changed, err));
    if (amends(&mcad))
        TRY(shared_forest_declare(call, mcad.declaration, &forest_changed, err));
    response->changed = queues_changed || forest_changed;
    return BERTH_OK;
}

int method_repair_quota(struct service_call *call, const void *request_message,
                        void *response_message, struct berth_error *err)
{
    pb_repair_quota_response *response = response_message;

    (void)request_message;
    return ledger_repair_counters(call->ledger, call->arena, &response->corrected, err);
}

int method_forget_pool(struct service_call *call, const void *request_message,
                       void *response_message, struct berth_error *err)
{
    const pb_forget_pool_request *request = request_message;

    TRY(pool_name_check(request->pool, err));
    return ledger_forget_pool(call->ledger, call->arena, request->pool, response_message, err);
}
