#include "policy_text.h"

#include "base/text.h"
#include "engine/catalog.h"
#include "policy/flow.h"

#define HIDDEN "HIDDEN"

enum {
    COMMENT_COLUMN = 34,
    LINE_WIDTH = 100,
    ACTION_INDENT = 4, /* of an entry's keys */
    PLUGIN_INDENT = 8,
};

static const char *without_password(struct arena *arena, const struct value *setting)
{
    const char *text = setting->text;
    const char *scheme_end = strstr(text, "://");
    const char *user = scheme_end != NULL ? scheme_end + strlen("://") : text;
    const char *colon = strchr(user, ':');
    const char *at = strrchr(user, '@');

    if (strcasestr(setting->key, "password") != NULL && text[0] != '\0')
        return HIDDEN;
    if (colon != NULL && at != NULL && colon < at)
        return arena_printf(arena, "%.*s:" HIDDEN "%s", (int)(colon - text), text, at);
    return text;
}

/* The key, and below it a line for each member of the map. */
static void add_map(struct text *out, int indent, const char *key, const struct value *map)
{
    if (value_is_empty(map))
        return;
    text_printf(out, "%*s%s:\n", indent, "", key);
    for (uint32_t i = 0; i < map->count; i++) {
        struct value member = map->items[i];

        if (member.kind == VALUE_SCALAR)
            member.text = without_password(out->arena, &member);
        text_printf(out, "%*s%s: %s\n", indent + 2, "", flow_of_string(out->arena, member.key),
                    flow_of_value(out->arena, &member));
    }
}

static const char *setting_of(struct arena *arena, const struct policy_entry *plugin,
                              enum plugin_switch which)
{
    return arena_printf(arena, "%s: %s", switch_name(which),
                        switch_is_on(plugin->switches, which) ? "true" : "false");
}

static void add_switches(struct text *out, const struct policy_entry *plugin, uint32_t chosen)
{
    for (enum plugin_switch which = SWITCH_FIRST; which < SWITCH_COUNT; which++) {
        if ((chosen >> which & 1) != 0)
            text_printf(out, "%*s%s\n", PLUGIN_INDENT, "", setting_of(out->arena, plugin, which));
    }
}

/* A line for each would bury those that matter, and only a merge lets keys share a line. */
static void add_idle_switches(struct text *out, const struct policy_entry *plugin, uint32_t chosen)
{
    size_t column = LINE_WIDTH;

    text_printf(out, "%-*s # switches for questions that it does not answer", COMMENT_COLUMN - 1,
                arena_printf(out->arena, "%*s<<: {", PLUGIN_INDENT, ""));
    for (enum plugin_switch which = SWITCH_FIRST; which < SWITCH_COUNT; which++) {
        if ((chosen >> which & 1) == 0)
            continue;

        const char *item = arena_printf(out->arena, " %s,", setting_of(out->arena, plugin, which));
        if (column + strlen(item) + strlen(" }") > LINE_WIDTH) {
            column = PLUGIN_INDENT + 1;
            text_printf(out, "\n%*s", (int)column, "");
        }
        text_add(out, item);
        column += strlen(item);
    }
    text_add(out, " }\n");
}

static void add_entry(struct text *out, const char *dialect, enum entry_kind kind,
                      const struct policy_entry *entry)
{
    struct arena *arena = out->arena;
    const int indent = kind == ENTRY_ACTION ? ACTION_INDENT : PLUGIN_INDENT;
    struct description description = {.summary = "skipped: berth does not have it"};
    const bool is_known = catalog_describe(dialect, kind, entry->name, &description);
    const struct arguments arguments = {description.parameters, entry->arguments};
    const uint32_t usual = text_equal(dialect, "kai") ? 0 : description.switches; /* KAI has none */
    const uint32_t notable = usual | entry->switches.flipped;

    text_printf(
        out, "%-*s # %s\n", COMMENT_COLUMN - 1,
        arena_printf(arena, "%*s- name: %s", indent - 2, "", flow_of_string(arena, entry->name)),
        description.summary);
    add_switches(out, entry, notable);
    add_map(out, indent, "arguments",
            is_known ? arguments_in_effect(arena, &arguments) : entry->arguments);
    if (kind == ENTRY_PLUGIN && is_known && text_equal(dialect, "volcano"))
        add_idle_switches(out, entry, ~notable);
}

const char *policy_to_text(struct arena *arena, const struct policy *policy)
{
    struct text out = {.arena = arena};

    text_printf(&out, "apiVersion: berth/v1\nkind: Policy\ndialect: %s\nactions:\n",
                policy->dialect);
    VECTOR_EACH (action, &policy->actions)
        add_entry(&out, policy->dialect, ENTRY_ACTION, action);
    VECTOR_EACH (action, &policy->skipped_actions)
        add_entry(&out, policy->dialect, ENTRY_ACTION, action);

    text_add(&out, policy->tiers.count > 0 ? "tiers:\n" : "tiers: []\n");
    VECTOR_EACH (tier, &policy->tiers) {
        text_add(&out, tier->count > 0 ? "  - plugins:\n" : "  - plugins: []\n");
        VECTOR_EACH (plugin, tier)
            add_entry(&out, policy->dialect, ENTRY_PLUGIN, plugin);
    }
    add_map(&out, 0, "resources", policy->resources);
    add_map(&out, 0, "metrics", policy->metrics);
    return text_string(&out);
}
