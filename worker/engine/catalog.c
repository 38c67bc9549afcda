#include "engine/catalog.h"

#include "engine/dispatch/dispatch.h"
#include "engine/joint/joint.h"

#define ACTION(name, dialects) extern const struct action action_##name;
#define PLUGIN(name, dialects) extern const struct plugin plugin_##name;
#include "engine/catalog.def"
#undef ACTION
#undef PLUGIN

/* A bit for each of `dialects`, in their order. */
enum {
    KUEUE = 1,
    VOLCANO = 2,
    GODEL = 4,
    KAI = 8,
    MCAD = 16,
    BERTH = 32,
};

/* One of action and plugin is set. */
static const struct listing {
    unsigned dialects;
    const struct action *action;
    const struct plugin *plugin;
} listings[] = {
#define ACTION(name, dialects) {(dialects), .action = &action_##name},
#define PLUGIN(name, dialects) {(dialects), .plugin = &plugin_##name},
#include "engine/catalog.def"
};

static int older_then_by_name(const struct workload *a, const struct workload *b)
{
    return a->queued_ms != b->queued_ms ? COMPARE(a->queued_ms, b->queued_ms)
                                        : strcmp(a->key, b->key);
}

static bool volcano_counts(const char *resource)
{
    if (text_starts_with(resource, "count/") || text_starts_with(resource, "requests."))
        return false;
    return text_equal(resource, "cpu") || text_equal(resource, "memory") ||
           text_equal(resource, "pods") || text_equal(resource, "ephemeral-storage") ||
           text_starts_with(resource, "hugepages-") || strchr(resource, '/') != NULL;
}

static const struct dialect dialects[] = {
    {.name = "kueue", .last_resort = workload_compare_identity, .shares_quota = true},
    {
        .name = "volcano",
        .cluster =
            &(const struct cluster_rules){"volcano", .needs_queue = true, QUEUE_WITH_ALLOTMENT,
                                          volcano_counts, .only_groups_share = true},
        .is_lenient = true,
        .last_resort = older_then_by_name,
    },
    {
        .name = "godel",
        .cluster = &(const struct cluster_rules){"godel", .queue_sort = QUEUE_WITH_ALLOTMENT,
                                                 .only_groups_share = true},
        .last_resort = older_then_by_name,
    },
    {
        .name = "kai",
        .cluster =
            &(const struct cluster_rules){"kai", .needs_queue = true, QUEUE_WITH_TERMS,
                                          .has_open_queues = true, .only_groups_share = true},
        .core = &plugin_kai_core,
        .is_lenient = true,
        .last_resort = older_then_by_name,
    },
    {.name = FOREST_DIALECT, .last_resort = older_then_by_name, .procedure = &dispatch_procedure},
    {
        .name = "berth",
        .last_resort = older_then_by_name,
        .procedure = &joint_procedure,
        .shares_quota = true,
    },
};

const struct dialect *catalog_dialect(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(dialects); i++) {
        if (text_equal(dialects[i].name, name))
            return &dialects[i];
    }
    return NULL;
}

static const char *name_of(const struct listing *listing)
{
    return listing->action != NULL ? listing->action->name : listing->plugin->name;
}

/* The dialect's listing of that kind with this name; or, if name is NULL, at this index. */
static const struct listing *find(const char *dialect_name, enum entry_kind kind, const char *name,
                                  size_t index)
{
    const struct dialect *dialect = catalog_dialect(dialect_name);
    const unsigned bit = dialect != NULL ? 1U << (dialect - dialects) : 0;

    for (size_t i = 0; i < COUNT_OF(listings); i++) {
        const struct listing *listing = &listings[i];

        if ((listing->dialects & bit) == 0 || (listing->action != NULL) != (kind == ENTRY_ACTION))
            continue;
        if (name != NULL ? text_equal(name_of(listing), name) : index-- == 0)
            return listing;
    }
    return NULL;
}

const struct action *catalog_action(const char *dialect, const char *name)
{
    const struct listing *listing = find(dialect, ENTRY_ACTION, name, 0);

    return listing != NULL ? listing->action : NULL;
}

const struct plugin *catalog_plugin(const char *dialect, const char *name)
{
    const struct listing *listing = find(dialect, ENTRY_PLUGIN, name, 0);

    return listing != NULL ? listing->plugin : NULL;
}

const char *catalog_name(const char *dialect, enum entry_kind kind, size_t index)
{
    const struct listing *listing = find(dialect, kind, NULL, index);

    return listing != NULL ? name_of(listing) : NULL;
}

int catalog_refuse(struct arena *arena, const char *dialect, enum entry_kind kind, const char *name,
                   struct berth_error *err)
{
    struct text known = {.arena = arena};

    for (size_t i = 0; catalog_name(dialect, kind, i) != NULL; i++)
        text_printf(&known, "%s%s", i > 0 ? ", " : "", catalog_name(dialect, kind, i));
    return error_set(err, BERTH_INVALID_ARGUMENT, "unknown %s \"%s\"; the dialect %s has: %s",
                     kind == ENTRY_ACTION ? "action" : "plugin", name, dialect,
                     text_string(&known));
}

static uint32_t switches_of(const struct plugin *plugin)
{
    uint32_t switches = plugin->knows_hierarchy ? 1U << SWITCH_HIERARCHY : 0;

    for (enum question question = 0; question < QUESTION_COUNT; question++) {
        if (plugin->answers[question].order != NULL)
            switches |= 1U << question_switch(question);
    }
    return switches & ~(1U << SWITCH_NONE);
}

bool catalog_describe(const char *dialect, enum entry_kind kind, const char *name,
                      struct description *out)
{
    const struct listing *listing = find(dialect, kind, name, 0);

    if (listing != NULL && listing->action != NULL)
        *out = (struct description){listing->action->summary, listing->action->parameters};
    else if (listing != NULL)
        *out = (struct description){listing->plugin->summary, listing->plugin->parameters,
                                    switches_of(listing->plugin)};
    return listing != NULL;
}
