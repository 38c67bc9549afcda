#include "manifest/kubernetes/budgets.h"

#include "base/amount.h"
#include "base/golang.h"
#include "manifest/kubernetes/amounts.h"
#include "manifest/kubernetes/labels.h"
#include "manifest/kubernetes/roster.h"
#include "manifest/spelling.h"
#include "model/labels.h"

/* A budget whose status Kubernetes' controller has yet to fill in. */
struct fresh_budget {
    pb_disruption_budget *budget;
    bool bounds_unavailable; /* the bound is maxUnavailable, not minAvailable */
    bool is_percent;
    int64_t bound;
};

/* Returns the object's new message, or NULL for a duplicate. */
static void *define(struct object *object, struct table *table,
                    const ProtobufCMessageDescriptor *type)
{
    const uint32_t number = table_enter(object->draft, table, object->namespace, object->name);
    struct entry *entry = &table->entries.items[number];

    if (entry->message == NULL)
        entry->message = pb_new(object->draft->arena, type);
    return object_define(object, table, number);
}

/* `kubectl create --dry-run` prints a status of zeros. */
static bool has_been_counted(const struct value *status)
{
    return value_get(status, "disruptionsAllowed") != NULL &&
           (value_get(status, "observedGeneration") != NULL ||
            !text_equal(value_text(status, "expectedPods"), "0"));
}

static void keep_for_counting(struct object *object, const struct value *spec,
                              pb_disruption_budget *budget)
{
    struct draft *draft = object->draft;
    struct fresh_budget fresh = {budget, value_get(spec, "maxUnavailable") != NULL};
    const char *key = fresh.bounds_unavailable ? "maxUnavailable" : "minAvailable";

    if (value_get(spec, key) == NULL)
        return; /* to the controller, such a budget allows nothing */

    const char *text = field_string(object, spec, key);
    const size_t digits = strcspn(text, "%");
    fresh.is_percent = text_equal(text + digits, "%");
    if (!fresh.is_percent)
        fresh.bound = field_int32(object, spec, key, 0, 0);
    else if (!go_parse_integer(arena_strndup(draft->scratch, text, digits), &fresh.bound) ||
             fresh.bound < 0 || fresh.bound > 100)
        object_refuse(object, spec, key, "\"%.100s\" is no whole percentage from 0 to 100", text);
    if (budget->selector != NULL && !object->refused)
        VECTOR_PUSH(draft->index, &roster_of(draft)->fresh_budgets,
                    arena_copy(draft->index, &fresh, sizeof fresh));
}

void disruption_budget_read(struct object *object)
{
    struct draft *draft = object->draft;
    const struct value *spec = field_map(object, object->root, "spec");
    const struct value *status = field_map(object, object->root, "status");
    const struct value *disrupted = field_members(object, status, "disruptedPods");
    pb_disruption_budget *budget =
        define(object, &draft->disruption_budgets, PB_DESCRIPTOR(disruption_budget));

    if (budget == NULL)
        return;
    spelling_check(object, spec, "selector minAvailable maxUnavailable unhealthyPodEvictionPolicy");
    spelling_check_some(object, status, "disruptionsAllowed disruptedPods");
    budget->namespace_ = draft_namespace(draft, object->namespace);
    budget->name = object_keep(object, object->name);
    budget->selector = field_label_selector(object, spec, "selector");
    budget->disruptions_allowed = field_int32(object, status, "disruptionsAllowed", 0, 0);
    budget->n_disrupted_pods = disrupted->count;
    budget->disrupted_pods = ARENA_ARRAY(draft->arena, char *, disrupted->count);
    for (uint32_t i = 0; i < disrupted->count; i++)
        budget->disrupted_pods[i] = object_keep(object, disrupted->items[i].key);
    if (!has_been_counted(status))
        keep_for_counting(object, spec, budget);
}

static bool covers(const struct draft *draft, const pb_disruption_budget *budget, const pb_pod *pod)
{
    const pb_label_set *set = label_set_at(draft, PB_HAS(pod, labels) ? pod->labels : NO_NAME);

    return pod->namespace_ == budget->namespace_ &&
           selector_matches(budget->selector, set->labels, set->n_labels);
}

/* The controller asks the pods' owners how many there should be. They are rarely in the input, so
 * the pods that are neither finished nor terminating stand for that number. */
static void count_allowed(const struct draft *draft, const struct fresh_budget *fresh)
{
    int64_t expected = 0;
    int64_t healthy = 0;

    VECTOR_EACH (member, &draft->roster->members) {
        const pb_pod *pod = (*member)->pod;

        if (pod->terminating || pod_has_finished(pod) || !covers(draft, fresh->budget, pod))
            continue;
        expected++;
        healthy += pod->phase == PB_ENUM(POD_PHASE, RUNNING) && !(*member)->is_unready;
    }

    /* Kubernetes rounds either percentage up. */
    const int64_t bound = fresh->is_percent ? (fresh->bound * expected + 99) / 100 : fresh->bound;
    const int64_t wanted = fresh->bounds_unavailable ? amount_max(expected - bound, 0) : bound;
    fresh->budget->disruptions_allowed = (int32_t)amount_max(healthy - wanted, 0);
}

void disruption_budgets_finish(struct draft *draft)
{
    VECTOR_EACH (fresh, &roster_of(draft)->fresh_budgets)
        count_allowed(draft, *fresh);
}

void resource_quota_read(struct object *object)
{
    struct draft *draft = object->draft;
    const struct value *spec = field_map(object, object->root, "spec");
    const struct value *status = field_map(object, object->root, "status");
    pb_namespace_quota *quota =
        define(object, &draft->namespace_quotas, PB_DESCRIPTOR(namespace_quota));

    if (quota == NULL)
        return;
    spelling_check(object, spec, "hard scopes scopeSelector");
    spelling_check(object, status, "hard used");
    quota->namespace_ = draft_namespace(draft, object->namespace);
    quota->name = object_keep(object, object->name);
    quota->hard = field_amounts(object, status, "hard");
    if (quota->hard == NULL) /* Kubernetes' controller has yet to copy it */
        quota->hard = field_amounts(object, spec, "hard");
    quota->used = field_amounts(object, status, "used");
}
