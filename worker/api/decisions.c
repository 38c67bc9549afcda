/* A berth_decision is a pb_decision, and a berth_target a pb_target. */
#include "api/handle.h"
#include "base/text.h"
#include "wire/json.h"

int berth_decide(const struct berth_snapshot *snapshot, const struct berth_policy *policy,
                 const struct berth_ledger_view *view, int64_t now_ms, struct berth_decisions **out,
                 struct berth_error *err)
{
    const struct engine_input input = {handle_message(snapshot), handle_message(policy),
                                       handle_message(view), now_ms};
    struct arena arena = {0};
    struct engine_output output;

    int status = engine_decide(&arena, &input, &output, err);
    if (status == BERTH_OK)
        status = handle_copy(&output.decisions->base, out, err);
    arena_free(&arena);
    return status;
}

void berth_decisions_destroy(struct berth_decisions *decisions)
{
    handle_destroy(decisions);
}

const void *berth_decisions_bytes(const struct berth_decisions *decisions, size_t *size)
{
    return handle_bytes(decisions, size);
}

int berth_decisions_write_json(const struct berth_decisions *decisions, FILE *stream,
                               struct berth_error *err)
{
    return pb_write_text(stream, handle_message(decisions), PB_JSON_INDENTED, err);
}

static const pb_decision_set *as_set(const struct berth_decisions *decisions)
{
    return ((const struct handle *)decisions)->message;
}

static const pb_decision *as_decision(const struct berth_decision *decision)
{
    return (const pb_decision *)decision;
}

static const pb_target *as_target(const struct berth_target *target)
{
    return (const pb_target *)target;
}

const char *berth_decisions_warning(const struct berth_decisions *decisions, size_t index)
{
    const pb_decision_set *set = as_set(decisions);

    return index < set->n_warnings ? set->warnings[index]->message : NULL;
}

size_t berth_decisions_count(const struct berth_decisions *decisions)
{
    return as_set(decisions)->n_decisions;
}

const struct berth_decision *berth_decisions_at(const struct berth_decisions *decisions,
                                                size_t index)
{
    const pb_decision_set *set = as_set(decisions);

    return index < set->n_decisions ? (const struct berth_decision *)set->decisions[index] : NULL;
}

const struct berth_target *berth_decisions_eviction(const struct berth_decisions *decisions,
                                                    size_t index)
{
    const pb_decision_set *set = as_set(decisions);

    return index < set->n_evictions ? (const struct berth_target *)set->evictions[index] : NULL;
}

const char *berth_decision_workload(const struct berth_decision *decision)
{
    return as_decision(decision)->workload;
}

const char *berth_decision_queue(const struct berth_decision *decision)
{
    return as_decision(decision)->queue;
}

enum berth_verdict berth_decision_verdict(const struct berth_decision *decision)
{
    return (enum berth_verdict)as_decision(decision)->verdict;
}

const char *berth_decision_reason(const struct berth_decision *decision)
{
    return as_decision(decision)->reason;
}

const char *berth_decision_message(const struct berth_decision *decision)
{
    return as_decision(decision)->message;
}

static const pb_pod_set_grant *find_grant(const pb_decision *decision, const char *pod_set)
{
    for (size_t i = 0; i < decision->n_pod_sets; i++) {
        if (text_equal(decision->pod_sets[i]->name, pod_set))
            return decision->pod_sets[i];
    }
    return NULL;
}

uint32_t berth_decision_pod_count(const struct berth_decision *decision, const char *pod_set)
{
    const pb_pod_set_grant *grant = find_grant(as_decision(decision), pod_set);

    return grant != NULL ? grant->count : 0;
}

const char *berth_decision_flavor(const struct berth_decision *decision, const char *pod_set,
                                  const char *resource)
{
    const pb_pod_set_grant *grant = find_grant(as_decision(decision), pod_set);

    for (size_t i = 0; grant != NULL && i < grant->n_flavors; i++) {
        if (text_equal(grant->flavors[i]->key, resource))
            return grant->flavors[i]->value;
    }
    return NULL;
}

size_t berth_decision_target_count(const struct berth_decision *decision)
{
    return as_decision(decision)->n_targets;
}

const struct berth_target *berth_decision_target(const struct berth_decision *decision,
                                                 size_t index)
{
    const pb_decision *message = as_decision(decision);

    return index < message->n_targets ? (const struct berth_target *)message->targets[index] : NULL;
}

const char *berth_target_workload(const struct berth_target *target)
{
    return as_target(target)->workload;
}

const char *berth_target_uid(const struct berth_target *target)
{
    return as_target(target)->uid;
}

const char *berth_target_queue(const struct berth_target *target)
{
    return as_target(target)->queue;
}

const char *berth_target_reason(const struct berth_target *target)
{
    return as_target(target)->reason;
}

const char *berth_target_message(const struct berth_target *target)
{
    return as_target(target)->message;
}

bool berth_target_is_evicted(const struct berth_target *target)
{
    return as_target(target)->already_evicted;
}

const char *berth_target_pod(const struct berth_target *target, size_t index)
{
    return index < as_target(target)->n_pods ? as_target(target)->pods[index] : NULL;
}

const char *berth_target_pod_uid(const struct berth_target *target, size_t index)
{
    return index < as_target(target)->n_pod_uids ? as_target(target)->pod_uids[index] : NULL;
}

const struct berth_placement *berth_target_moved_to(const struct berth_target *target)
{
    return (const struct berth_placement *)as_target(target)->moved_to;
}
