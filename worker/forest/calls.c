/* MCAD's Fits and Release, and the change of quotas, on a forest that is kept as a ForestState. */
#include "base/amount.h"
#include "base/text.h"
#include "forest/describe.h"
#include "forest/state.h"

static int check_id(const char *id, struct berth_error *err)
{
    if (id[0] == '\0' || strlen(id) > FOREST_ID_LIMIT)
        return error_set(err, BERTH_INVALID_ARGUMENT, "id: it has from 1 to %d bytes",
                         FOREST_ID_LIMIT);
    return BERTH_OK;
}

/* These two yield the length of the list if the id is not in it. */
static size_t find_consumer(const struct standing_forest *standing, const char *id)
{
    size_t at = 0;

    while (at < standing->consumers.count && !text_equal(standing->consumers.items[at]->id, id))
        at++;
    return at;
}

static size_t find_victim(const struct standing_forest *standing, const char *id)
{
    size_t at = 0;

    while (at < standing->unreleased_victims.count &&
           !text_equal(standing->unreleased_victims.items[at], id))
        at++;
    return at;
}

/* Allocate */

static bool refuse(pb_allocate_response *response, const char *reason, const char *message)
{
    response->reason = pb_string(reason);
    response->message = pb_string(message);
    return false;
}

/* "A, B", or "". */
static const char *list_unnamed_trees(const struct forest *forest,
                                      const pb_allocate_request *request)
{
    struct text list = {.arena = forest->arena};

    VECTOR_EACH (tree, &forest->trees) {
        size_t at = 0;

        while (at < request->n_labels && !text_equal(request->labels[at]->key, (*tree)->name))
            at++;
        if (at == request->n_labels)
            text_printf(&list, "%s%s", list.length > 0 ? ", " : "", (*tree)->name);
    }
    return text_string(&list);
}

/* The resource of which the cluster has too little even without the victims, or NULL. */
static const char *find_cluster_lack(const pb_forest_amounts *cluster_room,
                                     const struct consumer *request,
                                     const struct consumer_list *victims)
{
    const struct forest_amounts room = forest_amounts_of(cluster_room);

    for (int i = 0; i < FOREST_RESOURCE_COUNT; i++) {
        int64_t available = room.of[i];

        VECTOR_EACH (victim, victims)
            available = amount_add(available, (*victim)->demand.of[i]);
        if (request->demand.of[i] > available)
            return forest_resources[i];
    }
    return NULL;
}

/* As in MCAD, a victim's id stays taken until it is released. */
static void record_victims(struct standing_forest *standing, const struct consumer_list *victims,
                           pb_allocate_response *response)
{
    struct arena *arena = standing->forest->arena;
    size_t kept = 0;

    response->victims = ARENA_ARRAY(arena, char *, victims->count);
    VECTOR_EACH (victim, victims) {
        response->victims[response->n_victims++] = pb_string((*victim)->id);
        VECTOR_PUSH(arena, &standing->unreleased_victims, pb_string((*victim)->id));
        if (standing->unreleased_victims.count > FOREST_VICTIM_MEMORY)
            VECTOR_REMOVE(&standing->unreleased_victims, 0);
    }
    VECTOR_EACH (consumer, &standing->consumers) {
        if ((*consumer)->seats[0].node != NULL)
            standing->consumers.items[kept++] = *consumer;
    }
    standing->consumers.count = kept;
}

static bool take_quota(struct standing_forest *standing, struct consumer *consumer,
                       const pb_forest_amounts *cluster_room, pb_allocate_response *response)
{
    struct forest *forest = standing->forest;
    struct arena *arena = forest->arena;

    const struct seat *stray = forest_find_stray(forest, consumer);
    if (stray != NULL)
        return refuse(response, stray->leaf == NULL ? "QueueMissing" : "NotALeafQueue",
                      forest_describe_stray(forest, stray));

    const struct allocation allocation = forest_allocate(forest, consumer);
    if (allocation.blocker != NULL) {
        response->shortfalls = forest_describe_shortfalls(arena, allocation.blocker, consumer,
                                                          &response->n_shortfalls);
        return refuse(response, "InsufficientQuota",
                      arena_printf(arena, "Failed to allocate quota on quota designation '%s'",
                                   allocation.blocker->tree->name));
    }

    const char *lacking = cluster_room != NULL
                              ? find_cluster_lack(cluster_room, consumer, &allocation.victims)
                              : NULL;
    if (lacking != NULL)
        return refuse(response, "InsufficientCluster",
                      arena_printf(arena, "the cluster has too little %s", lacking));
    record_victims(standing, &allocation.victims, response);
    return true;
}

static struct consumer *consumer_for(const struct forest *forest,
                                     const pb_allocate_request *request)
{
    const struct consumer model = {request->id, forest_amounts_of(request->demand),
                                   request->priority, request->preemptable};

    return forest_new_consumer(forest, model, request->labels, request->n_labels);
}

/* After a refusal the forest is of no further use. */
static bool allocate(struct standing_forest *standing, const pb_allocate_request *request,
                     pb_allocate_response *response)
{
    struct forest *forest = standing->forest;
    const char *unnamed = request->default_leaves ? "" : list_unnamed_trees(forest, request);

    if (forest->trees.count == 0)
        return refuse(response, "NoQueue", "no quota tree is declared");
    if (unnamed[0] != '\0')
        return refuse(
            response, "MissingDesignation",
            arena_printf(forest->arena, "Missing required quota designation: %s.", unnamed));
    if (find_consumer(standing, request->id) < standing->consumers.count ||
        find_victim(standing, request->id) < standing->unreleased_victims.count)
        return refuse(response, "ConsumerExists", "consumer ID already exists");

    struct consumer *consumer = consumer_for(forest, request);
    if (request->dispatched)
        forest_force(forest, consumer);
    else if (!take_quota(standing, consumer, request->cluster_room, response))
        return false;
    VECTOR_PUSH(forest->arena, &standing->consumers, consumer);
    response->seats = forest_describe_seats(forest, consumer, &response->n_seats);
    return true;
}

/* Release. Returns whether anything has changed. */

static bool release(struct standing_forest *standing, const char *id, pb_release_response *response)
{
    const size_t consumer = find_consumer(standing, id);
    const size_t victim = find_victim(standing, id);

    if (victim < standing->unreleased_victims.count) {
        VECTOR_REMOVE(&standing->unreleased_victims, victim);
        return true;
    }
    if (consumer == standing->consumers.count)
        return false;
    forest_release(standing->forest, standing->consumers.items[consumer]);
    VECTOR_REMOVE(&standing->consumers, consumer);
    response->released = true;
    return true;
}

/* Declare */

static int declare(struct arena *arena, const pb_forest_state *before,
                   const pb_forest_declaration *declaration, struct standing_forest *standing,
                   struct berth_error *err)
{
    pb_forest_state redeclared = *before;

    redeclared.nodes = declaration->nodes;
    redeclared.n_nodes = declaration->n_nodes;
    TRY(forest_load(arena, &redeclared, standing, err));
    if (standing->forest->dangling.count > 0)
        return error_set(
            err, BERTH_INVALID_ARGUMENT, "%s",
            forest_why_dangling(standing->forest, standing->forest->dangling.items[0]));
    return BERTH_OK;
}

int forest_perform(struct arena *arena, const pb_forest_state *before, pb_forest_change *change,
                   pb_forest_state **after, struct berth_error *err)
{
    struct standing_forest standing;
    bool has_changed = true;

    if (change->call_case == FOREST_CALL(ALLOCATE)) {
        const pb_allocate_request *request = change->allocate;

        TRY(check_id(request->id, err));
        TRY(forest_check_request(arena, request->demand, request->labels, request->n_labels, err));
        TRY(forest_load(arena, before, &standing, err));
        change->allocate_response = PB_NEW(arena, allocate_response);
        has_changed = allocate(&standing, request, change->allocate_response);
        change->allocate_response->fits = has_changed;
    } else if (change->call_case == FOREST_CALL(RELEASE)) {
        TRY(check_id(change->release->id, err));
        TRY(forest_load(arena, before, &standing, err));
        change->release_response = PB_NEW(arena, release_response);
        has_changed = release(&standing, change->release->id, change->release_response);
    } else if (change->call_case == FOREST_CALL(DECLARE)) {
        TRY(declare(arena, before, change->declare, &standing, err));
    } else {
        return error_set(err, BERTH_INVALID_ARGUMENT, "the change has no call");
    }
    *after = has_changed ? forest_save(&standing) : NULL;
    return BERTH_OK;
}

int forest_start(struct arena *arena, const pb_snapshot *snapshot, bool preemptable,
                 pb_forest_state **out, struct berth_error *err)
{
    const pb_forest_change *trees = forest_change_to_declare(arena, snapshot);
    struct standing_forest standing;

    TRY(declare(arena, PB_NEW(arena, forest_state), trees->declare, &standing, err));
    for (size_t i = 0; i < snapshot->n_workloads; i++) {
        const pb_wrapper *wrapper = forest_wrapper_of(snapshot->workloads[i]);
        if (wrapper == NULL || !wrapper->dispatched)
            continue;

        pb_allocate_request *request = forest_request_for(arena, snapshot, snapshot->workloads[i]);
        request->preemptable = preemptable;

        struct consumer *consumer = consumer_for(standing.forest, request);
        forest_force(standing.forest, consumer);
        VECTOR_PUSH(arena, &standing.consumers, consumer);
    }
    *out = forest_save(&standing);
    return BERTH_OK;
}

pb_forest_change *forest_change_to_allocate(struct arena *arena, const pb_allocate_request *request)
{
    pb_forest_change *change = PB_NEW(arena, forest_change);

    change->call_case = FOREST_CALL(ALLOCATE);
    change->allocate = (pb_allocate_request *)request;
    return change;
}

pb_forest_change *forest_change_to_release(struct arena *arena, const char *id)
{
    pb_forest_change *change = PB_NEW(arena, forest_change);

    change->call_case = FOREST_CALL(RELEASE);
    change->release = PB_NEW(arena, release_request);
    change->release->id = pb_string(id);
    return change;
}

pb_forest_change *forest_change_to_declare(struct arena *arena, const pb_snapshot *snapshot)
{
    pb_forest_change *change = PB_NEW(arena, forest_change);

    change->call_case = FOREST_CALL(DECLARE);
    change->declare = PB_NEW(arena, forest_declaration);
    if (snapshot != NULL) {
        change->declare->nodes = snapshot->forest;
        change->declare->n_nodes = snapshot->n_forest;
    }
    return change;
}

char *forest_consumer_id(struct arena *arena, const char *namespace, const char *name)
{
    return arena_printf(arena, FOREST_ID_START "%s" FOREST_ID_MIDDLE "%s", namespace, name);
}

pb_allocate_request *forest_request_for(struct arena *arena, const pb_snapshot *snapshot,
                                        const pb_workload *workload)
{
    const pb_wrapper *wrapper = workload->group->wrapper;
    pb_allocate_request *request = PB_NEW(arena, allocate_request);

    request->id =
        forest_consumer_id(arena, snapshot->namespaces[workload->namespace_]->name, workload->name);
    request->labels = wrapper->labels;
    request->n_labels = wrapper->n_labels;
    request->default_leaves = true;
    request->demand = wrapper->demand;
    request->priority = workload->priority;
    request->dispatched = wrapper->dispatched;
    return request;
}
