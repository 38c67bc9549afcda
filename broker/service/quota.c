/* The methods that change shared quota: ApplyQuota, RepairQuota and ForgetPool. */
#include "base/text.h"
#include "ledger/declaration.h"
#include "ledger/pools.h"
#include "model/declaration.h"
#include "service/methods.h"

/* What a request does to one system's declarations. */
struct amendment {
    bool is_withdrawn;
    pb_snapshot *declaration; /* NULL if it brings none */
};

static int read_amendment(struct arena *arena, const pb_apply_quota_request *request,
                          struct amendment *kueue, struct berth_error *err)
{
    for (size_t i = 0; i < request->n_withdraw; i++) {
        if (!text_equal(request->withdraw[i], "kueue"))
            return error_set(err, BERTH_INVALID_ARGUMENT,
                             "withdraw: the system is kueue, not \"%s\"", request->withdraw[i]);
        kueue->is_withdrawn = true;
    }
    if (request->declaration != NULL)
        TRY(declaration_extract(arena, request->declaration, &kueue->declaration, err));

    if (kueue->is_withdrawn && kueue->declaration != NULL)
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "one system's quota cannot be both declared and withdrawn");
    if (!kueue->is_withdrawn && kueue->declaration == NULL)
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "there is nothing to declare: the input has no ClusterQueue or Cohort");
    return BERTH_OK;
}

int method_apply_quota(struct service_call *call, const void *request_message,
                       void *response_message, struct berth_error *err)
{
    pb_apply_quota_response *response = response_message;
    struct amendment kueue = {0};
    bool changed;

    TRY(read_amendment(call->arena, request_message, &kueue, err));
    TRY(ledger_declare(call->ledger, call->arena, kueue.declaration, &changed, err));
    response->changed = changed;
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
