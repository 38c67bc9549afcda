#include "replay/overlay.h"

#include "base/text.h"
#include "manifest/warnings.h"
#include "model/common_tree.h"
#include "model/declaration.h"
#include "replay/collage.h"

/* Resources, shapes and label sets come with the objects that refer to them. */
static const enum snapshot_table object_tables[] = {
    TABLE_FLAVORS, TABLE_QUEUES, TABLE_NAMESPACES,         TABLE_LOCAL_QUEUES,     TABLE_WORKLOADS,
    TABLE_NODES,   TABLE_PODS,   TABLE_DISRUPTION_BUDGETS, TABLE_NAMESPACE_QUOTAS, TABLE_FOREST,
};

static bool defines(const struct overlay *overlay, enum snapshot_table table, size_t index)
{
    if (table == TABLE_QUEUES && overlay->implied.queues[index])
        return false;
    if (table == TABLE_NAMESPACES && overlay->implied.namespaces[index])
        return false;
    if (table == TABLE_WORKLOADS && overlay->implied.workloads[index])
        return false;
    return !object_is_missing(table, snapshot_object(overlay->snapshot, table, index));
}

static bool defines_anything(const struct overlay *overlay)
{
    for (size_t t = 0; t < COUNT_OF(object_tables); t++) {
        for (size_t i = 0; i < snapshot_count(overlay->snapshot, object_tables[t]); i++) {
            if (defines(overlay, object_tables[t], i))
                return true;
        }
    }
    return false;
}

int overlay_read(struct arena *scratch, struct reader *reader, struct overlay *out,
                 struct berth_error *err)
{
    pb_snapshot *snapshot;

    TRY(reader_finish(reader, &snapshot, err));
    *out = (struct overlay){snapshot, reader_implied(reader)};
    TRY(snapshot_validate(scratch, snapshot, err));
    if (!defines_anything(out))
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "it has no queue, flavor, node, workload or other object that a snapshot "
                         "keeps");
    return BERTH_OK;
}

bool overlay_warning_is_moot(const pb_warning *warning)
{
    static const enum warning moot[] = {WARN_DANGLING_NODE, WARN_MISSING_NODE,
                                        WARN_MISSING_POD_GROUP, WARN_MISSING_QUEUE};

    for (size_t i = 0; i < COUNT_OF(moot); i++) {
        if (text_equal(warning->code, warning_wording(moot[i])->code))
            return true;
    }
    return false;
}

/* The snapshot */

static struct overlay_effect foresee(const struct overlay *overlay, struct collage_source *source)
{
    struct overlay_effect effect = {0};

    for (size_t t = 0; t < COUNT_OF(object_tables); t++) {
        const enum snapshot_table table = object_tables[t];

        for (uint32_t i = 0; i < snapshot_count(overlay->snapshot, table); i++) {
            if (!defines(overlay, table, i))
                continue;
            if (collage_find(source, table, i) != NO_NAME)
                effect.replaced++;
            else
                effect.added++;
        }
    }
    return effect;
}

static void lay_objects(const struct overlay *overlay, struct collage_source *source)
{
    for (size_t t = 0; t < COUNT_OF(object_tables); t++) {
        const enum snapshot_table table = object_tables[t];

        for (uint32_t i = 0; i < snapshot_count(overlay->snapshot, table); i++) {
            if (defines(overlay, table, i))
                collage_put(source, table, i);
            else
                collage_mention(source, table, i);
        }
    }
}

/* Shared quota */

static bool has_own_flavors(const pb_snapshot *snapshot)
{
    for (size_t i = 0; i < snapshot->n_flavors; i++) {
        if (!snapshot->flavors[i]->missing &&
            !text_equal(snapshot->flavors[i]->name, COMMON_FLAVOR))
            return true;
    }
    return false;
}

/* A pool that defines no flavor has all that are declared. It must not lose them by getting one. */
static void keep_declared_flavors(struct arena *arena, struct collage *pool,
                                  const pb_snapshot *declaration)
{
    struct collage_source *source = collage_open(pool, arena, declaration);

    for (uint32_t i = 0; i < declaration->n_flavors; i++)
        collage_mention(source, TABLE_FLAVORS, i);
}

static bool is_twin(const pb_snapshot *declaration, const pb_queue *queue)
{
    const pb_resource_group *group =
        queue->n_resource_groups == 1 ? queue->resource_groups[0] : NULL;

    return group != NULL && group->n_flavors == 1 &&
           text_equal(declaration->flavors[group->flavors[0]]->name, COMMON_FLAVOR);
}

/* A twin's quota depends on its siblings', and a declaration does not keep the originals. So the
 * overlay must have them all, as `quota apply` must. *out is NULL if it has none. */
static int find_twins(struct arena *arena, const struct overlay *overlay,
                      const pb_snapshot *declaration, pb_snapshot **out, struct berth_error *err)
{
    struct names originals = {.arena = arena};
    struct names others = {.arena = arena}; /* a ClusterQueue may stand for a twin */
    const char *given = NULL;
    const char *lacking = NULL;

    for (size_t i = 0; i < overlay->snapshot->n_queues; i++) {
        const pb_queue *queue = overlay->snapshot->queues[i];

        if (defines(overlay, TABLE_QUEUES, i))
            names_intern(queue_is_for_groups(queue) ? &originals : &others, queue->name, NULL);
    }
    for (size_t i = 0; i < declaration->n_queues; i++) {
        const pb_queue *queue = declaration->queues[i];

        if (!is_twin(declaration, queue))
            continue;
        if (names_find(&originals, queue->name) != NO_NAME)
            given = queue->name;
        else if (!queue->cohort && names_find(&others, queue->name) == NO_NAME)
            lacking = queue->name;
    }

    *out = NULL;
    if (given == NULL)
        return BERTH_OK;
    if (lacking != NULL)
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "the queue %s shares its quota with %s, which the manifests lack: give "
                         "all that `berth quota apply` would get",
                         given, lacking);
    return declaration_extract(arena, overlay->snapshot, out, err);
}

static int lay_over_declaration(struct arena *arena, const struct overlay *overlay,
                                pb_snapshot **declaration, struct berth_error *err)
{
    struct collage *collage = collage_create(arena, *declaration);
    struct collage_source *source = collage_open(collage, arena, overlay->snapshot);
    const size_t declared = (*declaration)->n_queues;
    pb_snapshot *twins;

    TRY(find_twins(arena, overlay, *declaration, &twins, err));
    for (uint32_t i = 0; i < overlay->snapshot->n_queues; i++) {
        if (defines(overlay, TABLE_QUEUES, i) && collage_find(source, TABLE_QUEUES, i) < declared)
            collage_put(source, TABLE_QUEUES, i);
    }
    if (twins != NULL) {
        source = collage_open(collage, arena, twins);
        for (uint32_t i = 0; i < twins->n_queues; i++) {
            if (is_twin(twins, twins->queues[i]))
                collage_put(source, TABLE_QUEUES, i);
        }
    }
    *declaration = collage_snapshot(collage);
    return BERTH_OK;
}

static int lay_over_view(struct arena *arena, const struct overlay *overlay,
                         struct cluster_state *state, struct collage *pool, struct berth_error *err)
{
    pb_ledger_view *view = arena_copy(arena, state->view, sizeof *view);

    view->shared = arena_copy(arena, view->shared, sizeof *view->shared);
    TRY(snapshot_validate(arena, view->shared->declaration, err));
    if (!has_own_flavors(state->snapshot) && has_own_flavors(overlay->snapshot))
        keep_declared_flavors(arena, pool, view->shared->declaration);
    state->view = view;
    return lay_over_declaration(arena, overlay, &view->shared->declaration, err);
}

int overlay_lay(struct arena *arena, const struct overlay *overlay, struct cluster_state *state,
                struct overlay_effect *effect, struct berth_error *err)
{
    const pb_shared_view *shared = state->view != NULL ? state->view->shared : NULL;

    TRY(snapshot_validate(arena, state->snapshot, err));

    struct collage *pool = collage_create(arena, state->snapshot);
    struct collage_source *source = collage_open(pool, arena, overlay->snapshot);
    if (effect != NULL)
        *effect = foresee(overlay, source);
    if (shared != NULL && shared->declaration != NULL)
        TRY(lay_over_view(arena, overlay, state, pool, err));
    lay_objects(overlay, source);

    pb_snapshot *laid = collage_snapshot(pool);
    if (laid->dialect[0] == '\0')
        laid->dialect = overlay->snapshot->dialect;
    state->snapshot = laid;
    return BERTH_OK;
}
