/* Volcano's annotations and labels. A value that Volcano cannot parse is never refused. */
#include "base/golang.h"
#include "manifest/spelling.h"
#include "manifest/volcano/parts.h"

#define PREEMPTABLE "volcano.sh/preemptable"
#define COOLDOWN "volcano.sh/cooldown-time"
#define REVOCABLE_ZONE "volcano.sh/revocable-zone"
#define TASK_PRIORITY "volcano.sh/task-priority"
#define MIN_AVAILABLE "volcano.sh/jdb-min-available"
#define MAX_UNAVAILABLE "volcano.sh/jdb-max-unavailable"
#define PACKING "volcano.sh/resource-strategy-scoring-type"
#define PACKING_WEIGHTS "volcano.sh/resource-strategy-weight"
#define WAITING_TIME "sla-waiting-time"

enum {
    LONGEST_ANNOTATION = 256 * 1024 /* Kubernetes' own limit */
};

struct volcano_gang *volcano_side(struct draft *draft, struct gang *gang)
{
    if (gang->volcano == NULL) {
        gang->volcano = ARENA_NEW(draft->index, struct volcano_gang);
        *gang->volcano = (struct volcano_gang){.job_name = "", .pods_job_name = "", .owner = ""};
        roster_of(draft)->has_volcano = true;
    }
    return gang->volcano;
}

void volcano_read_queue_name(struct object *object, struct gang *gang, const struct value *map,
                             const char *key)
{
    volcano_side(object->draft, gang);
    gang_read_queue(object, gang, map, key, "default");
}

static const struct value *either(const struct value *first, const struct value *second)
{
    return first != NULL ? first : second;
}

static const struct value *mark_in(const struct value *metadata, const char *place, const char *key)
{
    return value_get(value_get(metadata, place), key);
}

static const struct value *find_mark(const struct value *metadata, const char *key)
{
    return either(mark_in(metadata, "annotations", key), mark_in(metadata, "labels", key));
}

const char *volcano_mark(struct object *object, const struct value *metadata, const char *key)
{
    return scalar_string(object, find_mark(metadata, key));
}

static bool is_true(struct object *object, const struct value *mark)
{
    bool truth = false;

    if (mark != NULL)
        go_parse_bool(scalar_string(object, mark), &truth);
    return truth;
}

static int64_t positive_duration_ms(const struct value *mark)
{
    int64_t ms;

    if (mark == NULL || mark->kind != VALUE_SCALAR || !go_parse_duration_ms(mark->text, &ms))
        return 0;
    return ms > 0 ? ms : 0;
}

int64_t volcano_max_wait_ms(const struct value *annotations)
{
    const int64_t ms = positive_duration_ms(value_get(annotations, "volcano.sh/" WAITING_TIME));

    return ms > 0 ? ms : positive_duration_ms(value_get(annotations, WAITING_TIME));
}

void volcano_read_group_marks(struct object *object, pb_group *group)
{
    const struct value *annotations = object_marks(object, "annotations");

    group->preemptable = is_true(object, find_mark(object->metadata, PREEMPTABLE));
    group->min_available = object_keep(object, value_text(annotations, MIN_AVAILABLE));
    group->max_unavailable = object_keep(object, value_text(annotations, MAX_UNAVAILABLE));
}

static int compare_stated(const void *left, const void *right)
{
    return strcmp(((const struct stated *)left)->resource,
                  ((const struct stated *)right)->resource);
}

/* Empty unless the text is a JSON object of whole numbers, none below 0. */
static struct resource_list parse_weights(struct object *object, const char *text)
{
    struct draft *draft = object->draft;
    const struct value *map;
    struct berth_error ignored;

    if (*text == '\0' || strlen(text) > LONGEST_ANNOTATION ||
        value_parse_json(draft->scratch, PACKING_WEIGHTS, text, strlen(text), &map, &ignored) !=
            BERTH_OK ||
        map->kind != VALUE_MAP)
        return (struct resource_list){0};

    struct stated *items = ARENA_ARRAY(draft->index, struct stated, map->count);
    for (uint32_t i = 0; i < map->count; i++) {
        const struct value *member = &map->items[i];
        int64_t weight;

        if (*member->key == '\0' || !value_to_integer(member, &weight) || weight < 0)
            return (struct resource_list){0};
        items[i] = (struct stated){roster_keep(object, member->key), quantity_of_units(weight)};
    }
    qsort(items, map->count, sizeof *items, compare_stated);
    return (struct resource_list){map->count, items};
}

static void read_packing(struct object *object, const struct value *annotations,
                         struct member *member)
{
    const char *type = field_string(object, annotations, PACKING);

    if (text_equal(type, "LeastAllocated"))
        member->packing = PB_ENUM(PACKING, LEAST_ALLOCATED);
    else if (text_equal(type, "MostAllocated"))
        member->packing = PB_ENUM(PACKING, MOST_ALLOCATED);
    else
        return;
    member->packing_weights =
        parse_weights(object, field_string(object, annotations, PACKING_WEIGHTS));
}

/* A Job's controller writes the job's annotation over the pod's, and its label over the pod's. */
static const struct value *inherited(const struct value *metadata, const struct value *job_metadata,
                                     const char *place, const char *key)
{
    return either(mark_in(job_metadata, place, key), mark_in(metadata, place, key));
}

void volcano_read_pod_marks(struct object *object, const struct value *metadata,
                            const struct value *job_metadata, struct member *member)
{
    const struct value *annotations = field_map(object, metadata, "annotations");
    const struct value *annotated = inherited(metadata, job_metadata, "annotations", PREEMPTABLE);
    const struct value *preemptable =
        either(annotated, inherited(metadata, job_metadata, "labels", PREEMPTABLE));
    const struct value *zone = inherited(metadata, job_metadata, "annotations", REVOCABLE_ZONE);
    pb_pod *pod = member->pod;
    int64_t rank;

    spelling_check_some(object, annotations,
                        PREEMPTABLE " " COOLDOWN " " REVOCABLE_ZONE " " TASK_PRIORITY " " PACKING
                                    " " PACKING_WEIGHTS);
    read_packing(object, annotations, member);
    pod->unevictable = preemptable != NULL && !is_true(object, preemptable);
    pod->revocable = text_equal(scalar_string(object, zone), "*") || is_true(object, annotated);
    pod->cooldown_ms =
        positive_duration_ms(either(inherited(metadata, job_metadata, "labels", COOLDOWN),
                                    inherited(metadata, job_metadata, "annotations", COOLDOWN)));
    member->has_rank = go_parse_integer(field_string(object, annotations, TASK_PRIORITY), &rank) &&
                       rank >= INT32_MIN && rank <= INT32_MAX;
    if (member->has_rank)
        pod->priority = (int32_t)rank;
}
