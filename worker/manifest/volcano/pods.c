/* Pods join their PodGroup or Job. The others get the group that Volcano's controller would make:
 * one for all the pods of an owner, or else one each. */
#include "base/amount.h"
#include "base/golang.h"
#include "manifest/kubernetes/amounts.h"
#include "manifest/kubernetes/templates.h"
#include "manifest/spelling.h"
#include "manifest/volcano/parts.h"

#define GROUP_NAME "scheduling.k8s.io/group-name"
#define QUEUE_NAME "scheduling.volcano.sh/queue-name"
#define MIN_MEMBER "scheduling.volcano.sh/group-min-member"

/* An object of another API, such as a ReplicaSet, that says something about its pods' group. */
struct pod_owner {
    int32_t min_member;
    int64_t max_wait_ms;
};

const char *volcano_owning_job(const struct object *object)
{
    const struct value *owner = object_controller(object);
    const bool is_job = text_starts_with(value_text(owner, "apiVersion"), "batch.volcano.sh/") &&
                        text_equal(value_text(owner, "kind"), "Job");
    const char *name = is_job ? value_text(owner, "name")
                              : value_text(object_marks(object, "labels"), VOLCANO_JOB_NAME);

    return strchr(name, '/') == NULL ? name : ""; /* no Job has such a name */
}

bool volcano_groups_pod(const struct object *pod)
{
    return !value_is_empty(value_get(object_marks(pod, "annotations"), GROUP_NAME)) ||
           *volcano_owning_job(pod) != '\0';
}

static void join_group(struct object *pod, struct member *member, const char *name)
{
    struct gang *gang = gang_named(pod, GANG_VOLCANO_GROUP, name);
    struct volcano_gang *side = volcano_side(pod->draft, gang);

    if (gang_add(pod->draft, gang, member))
        side->pods_job_name = roster_keep(pod, volcano_owning_job(pod));
}

/* The group is made for the oldest pod, and the others find it there. */
static void join_implied_group(struct object *pod, struct member *member)
{
    struct draft *draft = pod->draft;
    const struct value *owner = object_controller(pod);
    const char *owner_uid = field_name(pod, owner, "uid");
    const char *owner_name = field_name(pod, owner, "name");
    struct gang *gang = owner == NULL
                            ? gang_named(pod, GANG_VOLCANO_POD, pod->name)
                            : gang_named(pod, GANG_VOLCANO_OWNER,
                                         arena_printf(draft->scratch, "podgroup-%s",
                                                      *owner_uid != '\0' ? owner_uid : owner_name));

    if (!gang_add(draft, gang, member))
        return;
    volcano_read_queue_name(pod, gang, object_marks(pod, "annotations"), QUEUE_NAME);
    volcano_read_group_marks(pod, gang->workload->group);
    gang->volcano->owner =
        roster_keep(pod, owner_key(draft, value_text(owner, "kind"), owner_name));
    gang->self = member->self;
    gang->priority_class = member->priority_class;
    gang->workload->created_ms = member->pod->created_ms;
    gang->workload->uid = owner != NULL ? object_keep(pod, owner_uid) : member->pod->uid;
    gang->workload->job_uid = gang->workload->uid;
    gang->workload->group->lone_pod = owner == NULL;
}

void volcano_enlist(struct object *pod, struct member *member)
{
    const struct value *annotations = object_marks(pod, "annotations");
    const char *group = field_name(pod, annotations, GROUP_NAME);

    spelling_check_some(pod, annotations,
                        GROUP_NAME " " QUEUE_NAME " scheduling.volcano.sh/group-name");
    field_name(pod, annotations, QUEUE_NAME); /* a bad one is refused in any pod, first or not */
    volcano_read_pod_marks(pod, pod->metadata, NULL, member);
    member->pod->role = object_keep(pod, volcano_mark(pod, pod->metadata, VOLCANO_ROLE));
    if (*group == '\0')
        group = volcano_owning_job(pod);
    if (*group != '\0')
        join_group(pod, member, group);
    else
        join_implied_group(pod, member);
}

/* Owners */

void volcano_notice_owner(struct object *object)
{
    struct draft *draft = object->draft;
    const struct value *annotations = object_marks(object, "annotations");
    const char *namespace = object->namespace != NULL ? object->namespace : "default";
    struct pod_owner owner = {.max_wait_ms = volcano_max_wait_ms(annotations)};
    int64_t min_member;

    if (go_parse_integer(value_text(annotations, MIN_MEMBER), &min_member) && min_member > 0 &&
        min_member <= INT32_MAX)
        owner.min_member = (int32_t)min_member;
    if (object->name == NULL || (owner.min_member == 0 && owner.max_wait_ms == 0))
        return;

    struct table *owners = &roster_of(draft)->volcano_owners;
    const uint32_t number =
        table_enter(draft, owners, namespace, owner_key(draft, object->kind, object->name));
    const struct pod_owner *twin = owners->entries.items[number].message;
    if (twin != NULL) { /* the order of two copies must not count */
        owner.min_member = (int32_t)amount_max(owner.min_member, twin->min_member);
        owner.max_wait_ms = amount_max(owner.max_wait_ms, twin->max_wait_ms);
    }
    owners->entries.items[number].message = arena_copy(draft->index, &owner, sizeof owner);
}

/* A ReplicaSet is named after its Deployment, and gets its annotations. */
static const struct pod_owner *find_owner(struct draft *draft, const struct gang *gang)
{
    const struct table *owners = &roster_of(draft)->volcano_owners;
    const struct pod_owner *owner =
        table_find(draft, owners, gang->namespace, gang->volcano->owner);
    const char *above = owner_key_above(draft, gang->volcano->owner);

    return owner == NULL && above != NULL ? table_find(draft, owners, gang->namespace, above)
                                          : owner;
}

/* The controller may have made the PodGroup, and not yet have told the pods. */
static struct gang *find_made_group(struct draft *draft, const struct gang *gang)
{
    const char *name = gang->kind == GANG_VOLCANO_OWNER
                           ? gang->name
                           : arena_printf(draft->scratch, "podgroup-%s", gang->workload->uid);
    struct gang *made = gang_find(draft, GANG_VOLCANO_GROUP, gang->namespace, name);

    return made != NULL && made->self.place.file != NULL ? made : NULL;
}

void volcano_settle_pods(struct draft *draft, struct gang *gang)
{
    const struct pod_owner *owner = find_owner(draft, gang);
    struct gang *made = find_made_group(draft, gang);
    pb_group *group = gang->workload->group;

    group->min_pods = 1;
    if (owner != NULL) {
        group->min_pods = owner->min_member > 0 ? (uint32_t)owner->min_member : 1;
        group->max_wait_ms = owner->max_wait_ms;
    }
    if (made != NULL) {
        gang_merge(draft, made, gang);
        return;
    }
    group->min_resources = amounts_of(
        draft, volcano_add_usage(draft, (struct resource_list){0}, gang->first, group->min_pods));
    volcano_infer_phase(gang);
}
