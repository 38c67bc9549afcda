/* A policy, back as text. */
#include "base/text.h"
#include "policy/policy.h"

enum {
    COMMENT_COLUMN = 34
};

static void add_scalar(struct text *out, const char *scalar)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789./-";

    if (scalar[0] != '\0' && scalar[0] != '-' && scalar[strspn(scalar, plain)] == '\0') {
        text_add(out, scalar);
        return;
    }

    struct text escaped = {.arena = out->arena};
    for (const char *c = scalar; *c != '\0'; c++)
        text_printf(&escaped, "%s%c", *c == '"' || *c == '\\' ? "\\" : "", *c);
    text_printf(out, "\"%s\"", text_printable(out->arena, text_string(&escaped)));
}

static void add_flow(struct text *out, const struct value *value)
{
    if (value->kind == VALUE_NULL) {
        text_add(out, "null");
        return;
    }
    if (value->kind == VALUE_SCALAR) {
        add_scalar(out, value->text);
        return;
    }
    text_add(out, value->kind == VALUE_MAP ? "{" : "[");
    for (uint32_t i = 0; i < value->count; i++) {
        text_add(out, i == 0 ? "" : ", ");
        if (value->kind == VALUE_MAP) {
            add_scalar(out, value->items[i].key);
            text_add(out, ": ");
        }
        add_flow(out, &value->items[i]);
    }
    text_add(out, value->kind == VALUE_MAP ? "}" : "]");
}

/* The key, and below it a line for each member of the map. */
static void add_map(struct text *out, int indent, const char *key, const struct value *map)
{
    if (map == NULL || map->count == 0)
        return;
    text_printf(out, "%*s%s:\n", indent, "", key);
    for (uint32_t i = 0; i < map->count; i++) {
        text_printf(out, "%*s", indent + 2, "");
        add_scalar(out, map->items[i].key);
        text_add(out, ": ");
        add_flow(out, &map->items[i]);
        text_add(out, "\n");
    }
}

static void add_entry(struct text *out, int indent, const struct policy_entry *entry,
                      const char *comment)
{
    const char *line = arena_printf(out->arena, "%*s- name: %s", indent, "", entry->name);

    text_printf(out, "%-*s # %s\n", COMMENT_COLUMN - 1, line, comment);
    add_map(out, indent + 2, "arguments", entry->arguments);
}

const char *policy_to_text(struct arena *arena, const struct policy *policy,
                           const char *(*describe)(const char *dialect, const char *name))
{
    struct text out = {.arena = arena};

    text_printf(&out, "apiVersion: berth/v1\nkind: Policy\ndialect: %s\nactions:\n",
                policy->dialect);
    VECTOR_EACH (action, &policy->actions)
        add_entry(&out, 2, action, describe(policy->dialect, action->name));

    text_add(&out, policy->tiers.count > 0 ? "tiers:\n" : "tiers: []\n");
    VECTOR_EACH (tier, &policy->tiers) {
        text_add(&out, "  - plugins:\n");
        VECTOR_EACH (plugin, tier)
            add_entry(&out, 6, plugin, describe(policy->dialect, plugin->name));
    }
    add_map(&out, 0, "resources", policy->resources);
    return text_string(&out);
}
