#include "engine/catalog.h"

/* One of action and plugin is set. */
static const struct listing {
    const char *dialect;
    const struct action *action;
    const struct plugin *plugin;
} listings[] = {
    {"kueue", .action = &action_admit},
    {"kueue", .action = &action_resume},
    {"kueue", .plugin = &plugin_age},
    {"kueue", .plugin = &plugin_borrowers_last},
    {"kueue", .plugin = &plugin_classic_preemption},
    {"kueue", .plugin = &plugin_fair_order},
    {"kueue", .plugin = &plugin_fair_preemption},
    {"kueue", .plugin = &plugin_namespace_selector},
    {"kueue", .plugin = &plugin_node_affinity},
    {"kueue", .plugin = &plugin_priority},
    {"kueue", .plugin = &plugin_taints},
};

static const char *name_of(const struct listing *listing)
{
    return listing->action != NULL ? listing->action->name : listing->plugin->name;
}

static int find(struct arena *arena, const char *dialect, bool is_action, const char *name,
                const struct listing **out, struct berth_error *err)
{
    struct text known = {.arena = arena};

    for (size_t i = 0; i < COUNT_OF(listings); i++) {
        *out = &listings[i];
        if (!text_equal((*out)->dialect, dialect) || ((*out)->action != NULL) != is_action)
            continue;
        if (text_equal(name_of(*out), name))
            return BERTH_OK;
        text_printf(&known, "%s%s", known.length > 0 ? ", " : "", name_of(*out));
    }
    return error_set(err, BERTH_INVALID_ARGUMENT, "unknown %s \"%s\"; the dialect %s has: %s",
                     is_action ? "action" : "plugin", name, dialect,
                     known.length > 0 ? text_string(&known) : "none");
}

int catalog_find_action(struct arena *arena, const char *dialect, const char *name,
                        const struct action **out, struct berth_error *err)
{
    const struct listing *listing;

    TRY(find(arena, dialect, true, name, &listing, err));
    *out = listing->action;
    return BERTH_OK;
}

int catalog_find_plugin(struct arena *arena, const char *dialect, const char *name,
                        const struct plugin **out, struct berth_error *err)
{
    const struct listing *listing;

    TRY(find(arena, dialect, false, name, &listing, err));
    *out = listing->plugin;
    return BERTH_OK;
}

const char *catalog_summary(const char *dialect, const char *name)
{
    for (size_t i = 0; i < COUNT_OF(listings); i++) {
        const struct listing *listing = &listings[i];

        if (text_equal(listing->dialect, dialect) && text_equal(name_of(listing), name))
            return listing->action != NULL ? listing->action->summary : listing->plugin->summary;
    }
    return "";
}
