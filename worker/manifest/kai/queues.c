#include <math.h>

#include "base/amount.h"
#include "base/golang.h"
#include "manifest/kai/parts.h"
#include "manifest/parents.h"
#include "manifest/spelling.h"

#define PAST_USAGE "berth/past-usage-"

enum {
    DEFAULT_PRIORITY = 100
};

static const double bytes_per_megabyte = 1e6;
static const double largest_term = 1e18; /* snapshot.proto */

bool kai_parse_number(const char *text, double *number)
{
    struct quantity quantity;

    if (text[strspn(text, "0123456789.eE+-")] != '\0' || !quantity_parse(text, &quantity))
        return false;
    *number = quantity_to_double(quantity);
    return true;
}

/* Default: 0. */
static double read_number(struct object *object, const struct value *map, const char *key,
                          const char *expected)
{
    const struct value *value = value_get(map, key);
    const char *text = scalar_string(object, value);
    int64_t whole;
    double number = 0;

    if (value_to_integer(value, &whole)) /* in any of YAML's spellings */
        number = (double)whole;
    else if (*text != '\0' && !kai_parse_number(text, &number))
        object_refuse(object, map, key, "expected %s, found \"%.100s\"", expected, text);
    return fmax(-largest_term, fmin(number, largest_term));
}

static double read_past_usage(struct object *object, const char *resource)
{
    const char *key = arena_printf(object->draft->scratch, PAST_USAGE "%s", resource);
    const char *text = object_annotation(object, key);
    double usage = 0;

    if (*text == '\0' || (kai_parse_number(text, &usage) && usage >= 0 && usage <= 1))
        return usage;
    object_refuse(object, object_marks(object, "annotations"), key,
                  "expected a part of the cluster, from 0 to 1, found \"%.100s\"", text);
    return 0;
}

struct unit {
    const char *resource;
    const char *name;
    double size; /* in the snapshot's unit */
};

static double read_bound(struct object *object, const struct value *map, const char *key,
                         struct unit unit)
{
    const char *expected =
        arena_printf(object->draft->scratch, "a plain number of %s, or -1", unit.name);
    const double number = read_number(object, map, key, expected);

    return number < 0 ? -1 : fmin(number * unit.size, largest_term);
}

static pb_resource_terms *read_terms(struct object *object, const struct value *resources,
                                     struct unit unit)
{
    const struct value *map = field_map(object, resources, unit.resource);
    pb_resource_terms *terms = PB_NEW(object->draft->arena, resource_terms);

    spelling_check(object, map, "quota limit overQuotaWeight");
    terms->quota = read_bound(object, map, "quota", unit);
    terms->limit = read_bound(object, map, "limit", unit);
    terms->weight = read_number(object, map, "overQuotaWeight", "a number");
    terms->past_usage = read_past_usage(object, unit.resource);
    return terms;
}

/* One finding for the queue, however many limits it lacks. */
static void advise_of_limits(struct object *object, const struct value *spec)
{
    static const char *const names[] = {"cpu", "memory", "gpu"};
    struct draft *draft = object->draft;
    struct text lacking = {.arena = draft->scratch};

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (value_get(value_get(value_get(spec, "resources"), names[i]), "limit") == NULL)
            text_printf(&lacking, "%s%s", lacking.length > 0 ? " or " : "", names[i]);
    }
    if (lacking.length == 0)
        return;

    struct problem problem = spec != NULL ? object_locate(object, spec, "resources")
                                          : object_locate(object, object->root, "spec");
    problem.what = arena_printf(draft->scratch,
                                "has no limit for %s; an absent limit is 0, which forbids the "
                                "resource, and -1 allows any amount",
                                text_string(&lacking));
    problems_advise(&draft->problems, draft->scratch, "MissingLimit", &problem);
}

static void read_resources(struct object *object, const struct value *spec, pb_terms *terms)
{
    const struct value *resources = field_map(object, spec, "resources");

    spelling_check(object, resources, "cpu memory gpu");
    spelling_check_some(object, object_marks(object, "annotations"),
                        PAST_USAGE "cpu " PAST_USAGE "memory " PAST_USAGE "gpu");
    terms->cpu = read_terms(object, resources, (struct unit){"cpu", "millicores", 1});
    terms->memory =
        read_terms(object, resources, (struct unit){"memory", "megabytes", bytes_per_megabyte});
    terms->gpu = read_terms(object, resources, (struct unit){"gpu", "GPUs", 1});
}

/* Returns whether it is given. */
static bool read_duration(struct object *object, const struct value *spec, const char *key,
                          int64_t *ms)
{
    const char *text = field_string(object, spec, key);

    if (go_parse_duration_ms(text, ms)) {
        *ms = amount_max(*ms, 0);
        return true;
    }
    if (*text != '\0')
        object_refuse(object, spec, key, "expected a duration, such as 1h30m, found \"%.100s\"",
                      text);
    return false;
}

void kai_read_queue(struct object *object)
{
    struct draft *draft = object->draft;
    const struct value *spec = field_map(object, object->root, "spec");
    const char *parent = field_name(object, spec, "parentQueue");
    const uint32_t number = draft_queue_on_terms(draft, object->name);
    pb_queue *queue = object_define(object, &draft->queues, number);
    int64_t ms;

    roster_of(draft)->has_kai = true;
    if (queue == NULL)
        return;
    spelling_check(object, spec,
                   "resources parentQueue priority displayName preemptMinRuntime "
                   "reclaimMinRuntime");
    queue->missing = false;
    if (*parent != '\0') {
        PB_SET(queue, parent, draft_queue_on_terms(draft, parent));
        draft->queues.entries.items[number].parent_line = value_get(spec, "parentQueue")->line;
    }

    pb_terms *terms = queue->terms;
    terms->priority = field_int32(object, spec, "priority", INT32_MIN, DEFAULT_PRIORITY);
    terms->created_ms = field_time_ms(object, object->metadata, "creationTimestamp");
    terms->display_name = object_keep(object, field_string(object, spec, "displayName"));
    if (read_duration(object, spec, "preemptMinRuntime", &ms))
        PB_SET(terms, preempt_min_runtime_ms, ms);
    if (read_duration(object, spec, "reclaimMinRuntime", &ms))
        PB_SET(terms, reclaim_min_runtime_ms, ms);
    read_resources(object, spec, terms);
    advise_of_limits(object, spec);
    kai_warn_of_marks(object, object->metadata);
}

const char **kai_find_children(struct draft *draft)
{
    const char **children = ARENA_ARRAY(draft->index, const char *, draft->queues.entries.count);

    VECTOR_EACH (entry, &draft->queues.entries) {
        const pb_queue *queue = entry->message;

        if (PB_HAS(queue, parent) &&
            (children[queue->parent] == NULL || strcmp(queue->name, children[queue->parent]) < 0))
            children[queue->parent] = queue->name;
    }
    return children;
}

void kai_finish_queues(struct draft *draft)
{
    static const struct referent parents = {"Queue", "MissingQueue",
                                            "nothing in or below this queue is tried"};

    for (uint32_t i = 0; i < draft->queues.entries.count; i++) {
        if (draft_queue_at(draft, i)->terms != NULL)
            parents_require(draft, i, &parents);
    }
}
