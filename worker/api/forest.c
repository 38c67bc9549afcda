#include "api/forest.h"

#include "base/text.h"

struct berth_forest {
    const struct forest_backend *backend;
    void *state;
    bool preemption;
    struct arena verdict; /* of the last berth_forest_fits() */
    struct arena labels;  /* of the last berth_forest_labels() */
};

/* A local forest's state is a handle on a ForestState, which is replaced whole or not at all. The
 * response points into the state, so each call works on a copy. */

static int perform_locally(void **state, struct arena *arena, pb_forest_change *change,
                           struct berth_error *err)
{
    size_t size;
    const void *bytes = handle_bytes(*state, &size);
    pb_forest_state *before;
    pb_forest_state *after;
    void *next;

    TRY(pb_unpack(arena, PB_DESCRIPTOR(forest_state), bytes, size, &before, err));
    TRY(forest_perform(arena, before, change, &after, err));
    if (after == NULL)
        return BERTH_OK;
    TRY(handle_copy(&after->base, &next, err));
    handle_destroy(*state);
    *state = next;
    return BERTH_OK;
}

static int list_trees(void *state, struct arena *arena, struct string_list *out,
                      struct berth_error *err)
{
    const pb_forest_state *forest = handle_message(state);

    (void)err;
    for (size_t i = 0; i < forest->n_nodes; i++) {
        if (forest->nodes[i]->parent[0] == '\0')
            VECTOR_PUSH(arena, out, arena_strdup(arena, forest->nodes[i]->tree));
    }
    return BERTH_OK;
}

static const struct forest_backend local_forest = {perform_locally, list_trees, handle_destroy};

/* Takes over the state, even if it fails. */
static int wrap(struct berth_forest model, struct berth_forest **out, struct berth_error *err)
{
    struct berth_forest *forest = malloc(sizeof *forest);

    if (forest == NULL) {
        model.backend->destroy(model.state);
        return error_set(err, BERTH_RESOURCE_EXHAUSTED, "out of memory");
    }
    *forest = model;
    *out = forest;
    return BERTH_OK;
}

struct start {
    struct arena arena;
    const pb_snapshot *snapshot;
    struct berth_forest forest;
};

static int start_locally(void *context, struct berth_error *err)
{
    struct start *start = context;
    pb_policy *policy = PB_NEW(&start->arena, policy);
    pb_forest_state *state;

    policy->profile = pb_string(FOREST_DIALECT);
    TRY(engine_validate(&start->arena, &(struct engine_input){start->snapshot, policy}, err));
    TRY(forest_start(&start->arena, start->snapshot, start->forest.preemption, &state, err));
    return handle_copy(&state->base, &start->forest.state, err);
}

int berth_forest_create(const struct berth_snapshot *snapshot, bool preemption,
                        struct berth_forest **out, struct berth_error *err)
{
    struct start start = {.snapshot = handle_message(snapshot), {&local_forest, NULL, preemption}};
    const int status = arena_guard(&start.arena, start_locally, &start, err);

    arena_free(&start.arena);
    return status == BERTH_OK ? wrap(start.forest, out, err) : status;
}

int berth_forest_connect(const char *url, bool preemption, struct berth_forest **out,
                         struct berth_error *err)
{
    struct berth_forest forest = {&forest_behind_url, NULL, preemption};

    TRY(forest_url_open(url, &forest.state, err));
    return wrap(forest, out, err);
}

void berth_forest_destroy(struct berth_forest *forest)
{
    if (forest == NULL)
        return;
    forest->backend->destroy(forest->state);
    arena_free(&forest->verdict);
    arena_free(&forest->labels);
    free(forest);
}

/* Fits */

struct fitting {
    struct berth_forest *forest;
    pb_allocate_request request;
    const int64_t *cluster_room;
    const pb_allocate_response *response;
    struct string_list victims;
};

/* As in MCAD, an id that is not of its form is passed over. */
static void add_victim(struct arena *arena, const char *id, struct string_list *names)
{
    const char *namespace =
        text_starts_with(id, FOREST_ID_START) ? id + strlen(FOREST_ID_START) : "";
    const char *middle = strstr(namespace, FOREST_ID_MIDDLE);

    if (middle != NULL)
        VECTOR_PUSH(arena, names,
                    arena_printf(arena, "%.*s/%s", (int)(middle - namespace), namespace,
                                 middle + strlen(FOREST_ID_MIDDLE)));
}

static int try_to_fit(void *context, struct berth_error *err)
{
    struct fitting *fitting = context;
    struct berth_forest *forest = fitting->forest;
    pb_forest_change *change = forest_change_to_allocate(&forest->verdict, &fitting->request);

    fitting->request.preemptable = forest->preemption;
    if (fitting->cluster_room != NULL) {
        struct forest_amounts room;

        memcpy(room.of, fitting->cluster_room, sizeof room.of);
        fitting->request.cluster_room = forest_amounts_message(&forest->verdict, room);
    }
    TRY(forest->backend->perform(&forest->state, &forest->verdict, change, err));
    fitting->response = change->allocate_response;
    for (size_t i = 0; i < fitting->response->n_victims; i++)
        add_victim(&forest->verdict, fitting->response->victims[i], &fitting->victims);
    VECTOR_PUSH(&forest->verdict, &fitting->victims, NULL);
    return BERTH_OK;
}

int berth_forest_fits(struct berth_forest *forest, const struct berth_app_wrapper *wrapper,
                      const int64_t cluster_room[3], bool *fits, const char *const **victims,
                      const char **message, struct berth_error *err)
{
    struct fitting fitting = {forest, *(const pb_allocate_request *)handle_message(wrapper),
                              cluster_room};

    arena_free(&forest->verdict);
    TRY(arena_guard(&forest->verdict, try_to_fit, &fitting, err));
    *fits = fitting.response->fits;
    *victims = fitting.victims.items;
    *message = fitting.response->message;
    return BERTH_OK;
}

/* Release */

struct releasing {
    struct berth_forest *forest;
    const char *name;
    struct arena arena;
    bool released;
};

static int release(void *context, struct berth_error *err)
{
    struct releasing *releasing = context;
    struct berth_forest *forest = releasing->forest;
    char *id;

    TRY(app_wrapper_id(&releasing->arena, releasing->name, &id, err));

    pb_forest_change *change = forest_change_to_release(&releasing->arena, id);
    TRY(forest->backend->perform(&forest->state, &releasing->arena, change, err));
    releasing->released = change->release_response->released;
    return BERTH_OK;
}

int berth_forest_release(struct berth_forest *forest, const char *name, bool *released,
                         struct berth_error *err)
{
    struct releasing releasing = {forest, name};
    const int status = arena_guard(&releasing.arena, release, &releasing, err);

    arena_free(&releasing.arena);
    if (status == BERTH_OK)
        *released = releasing.released;
    return status;
}

/* Labels */

struct listing {
    struct berth_forest *forest;
    struct string_list labels;
};

static int list_labels(void *context, struct berth_error *err)
{
    struct listing *listing = context;
    struct berth_forest *forest = listing->forest;

    TRY(forest->backend->list_labels(forest->state, &forest->labels, &listing->labels, err));
    VECTOR_PUSH(&forest->labels, &listing->labels, NULL);
    return BERTH_OK;
}

int berth_forest_labels(struct berth_forest *forest, const char *const **labels,
                        struct berth_error *err)
{
    struct listing listing = {forest};

    arena_free(&forest->labels);
    TRY(arena_guard(&forest->labels, list_labels, &listing, err));
    *labels = listing.labels.items;
    return BERTH_OK;
}
