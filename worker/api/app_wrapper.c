#include "api/forest.h"
#include "base/text.h"

struct making {
    struct arena arena;
    const char *name;
    struct berth_app_wrapper **out;

    const pb_snapshot *snapshot; /* or NULL, and then: */
    const char *const *labels;
    const int64_t *demand;
    int32_t priority;
};

int app_wrapper_id(struct arena *arena, const char *name, char **id, struct berth_error *err)
{
    const size_t length = strlen(name);
    const size_t slash = strcspn(name, "/");

    if (slash == 0 || slash + 1 >= length || utf8_valid_prefix(name, length) != length)
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "\"%.100s\" is not the \"namespace/name\" of an AppWrapper", name);
    *id = forest_consumer_id(arena, arena_strndup(arena, name, slash), name + slash + 1);
    return BERTH_OK;
}

static int make_as_given(void *context, struct berth_error *err)
{
    struct making *making = context;
    struct arena *arena = &making->arena;
    pb_allocate_request *request = PB_NEW(arena, allocate_request);
    struct forest_amounts demand;
    VECTOR(pb_label *) labels = {0};

    TRY(app_wrapper_id(arena, making->name, &request->id, err));
    for (const char *const *pair = making->labels; pair != NULL && pair[0] != NULL; pair += 2) {
        if (pair[1] == NULL)
            return error_set(err, BERTH_INVALID_ARGUMENT, "the label %.100s has no value", pair[0]);

        pb_label *label = PB_NEW(arena, label);
        label->key = pb_string(pair[0]);
        label->value = pb_string(pair[1]);
        VECTOR_PUSH(arena, &labels, label);
    }
    memcpy(demand.of, making->demand, sizeof demand.of);
    request->labels = labels.items;
    request->n_labels = labels.count;
    request->demand = forest_amounts_message(arena, demand);
    request->priority = making->priority;
    TRY(forest_check_request(arena, request->demand, labels.items, labels.count, err));
    return handle_copy(&request->base, making->out, err);
}

static int make_from_snapshot(void *context, struct berth_error *err)
{
    struct making *making = context;
    const pb_workload *workload = snapshot_find_group(making->snapshot, making->name);

    if (workload == NULL || forest_wrapper_of(workload) == NULL)
        return error_set(err, BERTH_NOT_FOUND, "there is no AppWrapper %.600s", making->name);

    pb_allocate_request *request = forest_request_for(&making->arena, making->snapshot, workload);
    request->dispatched = false;
    return handle_copy(&request->base, making->out, err);
}

static int make(struct making making, struct berth_error *err)
{
    const int status = arena_guard(
        &making.arena, making.snapshot != NULL ? make_from_snapshot : make_as_given, &making, err);

    arena_free(&making.arena);
    return status;
}

int berth_app_wrapper_create(const char *name, const char *const *labels, const int64_t demand[3],
                             int32_t priority, struct berth_app_wrapper **out,
                             struct berth_error *err)
{
    return make(
        (struct making){
            .name = name, out, .labels = labels, .demand = demand, .priority = priority},
        err);
}

int berth_app_wrapper_find(const struct berth_snapshot *snapshot, const char *name,
                           struct berth_app_wrapper **out, struct berth_error *err)
{
    return make((struct making){.name = name, out, handle_message(snapshot)}, err);
}

void berth_app_wrapper_destroy(struct berth_app_wrapper *wrapper)
{
    handle_destroy(wrapper);
}

int64_t berth_app_wrapper_demand(const struct berth_app_wrapper *wrapper,
                                 enum berth_forest_resource resource)
{
    const pb_allocate_request *request = handle_message(wrapper);

    return (unsigned)resource < FOREST_RESOURCE_COUNT
               ? forest_amounts_of(request->demand).of[resource]
               : 0;
}
