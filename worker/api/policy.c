#include "api/handle.h"
#include "engine/catalog.h"
#include "policy/flow.h"

/* Worked out when the policy is created, so that asking neither fails nor writes. */
struct berth_policy_entry {
    const char *name;
    struct switches switches;
    struct value arguments; /* a map of scalars */
};

struct entries {
    VECTOR_OF(struct berth_policy_entry);
};

struct outline {
    const struct policy *policy;
    struct entries actions;
    VECTOR(struct entries) tiers;
};

static struct value as_scalars(struct arena *arena, const struct value *map)
{
    VECTOR(struct value) members = {0};

    for (uint32_t i = 0; map != NULL && i < map->count; i++) {
        const struct value *member = &map->items[i];
        const char *text =
            member->kind == VALUE_SCALAR ? member->text : flow_of_value(arena, member);

        if (member->kind != VALUE_NULL)
            VECTOR_PUSH(arena, &members,
                        (struct value){.kind = VALUE_SCALAR, .key = member->key, .text = text});
    }
    return (struct value){
        .kind = VALUE_MAP, .count = (uint32_t)members.count, .items = members.items};
}

static struct entries outline_entries(struct arena *arena, const char *dialect,
                                      enum entry_kind kind, const struct policy_entries *listed)
{
    struct entries entries = {0};

    VECTOR_EACH (entry, listed) {
        const struct value *arguments = entry->arguments;
        struct description description;

        if (catalog_describe(dialect, kind, entry->name, &description))
            arguments =
                arguments_in_effect(arena, &(struct arguments){description.parameters, arguments});
        VECTOR_PUSH(arena, &entries,
                    (struct berth_policy_entry){entry->name, entry->switches,
                                                as_scalars(arena, arguments)});
    }
    return entries;
}

static int add_outline(void *context, struct berth_error *err)
{
    struct handle *handle = context;
    struct arena *arena = &handle->arena;
    struct outline *outline = ARENA_NEW(arena, struct outline);

    TRY(policy_load(arena, handle->message, NULL, "", &outline->policy, err));

    const struct policy *policy = outline->policy;
    outline->actions = outline_entries(arena, policy->dialect, ENTRY_ACTION, &policy->actions);
    VECTOR_EACH (tier, &policy->tiers)
        VECTOR_PUSH(arena, &outline->tiers,
                    outline_entries(arena, policy->dialect, ENTRY_PLUGIN, tier));
    handle->outline = outline;
    return BERTH_OK;
}

static int validate(const pb_policy *source, struct berth_error *err)
{
    const pb_snapshot empty = BERTH__V1__SNAPSHOT__INIT;
    struct arena arena = {0};

    const int status =
        engine_validate(&arena, &(struct engine_input){.snapshot = &empty, .policy = source}, err);
    arena_free(&arena);
    return status;
}

int berth_policy_create(const char *profile, const char *config, struct berth_policy **out,
                        struct berth_error *err)
{
    pb_policy source = BERTH__V1__POLICY__INIT;
    struct handle *handle;

    source.profile = pb_string(profile != NULL ? profile : "");
    source.config = pb_string(config != NULL ? config : "");
    TRY(validate(&source, err));
    TRY(handle_copy(&source.base, &handle, err));

    const int status = arena_guard(&handle->arena, add_outline, handle, err);
    if (status == BERTH_OK)
        *out = (struct berth_policy *)handle;
    else
        handle_destroy(handle);
    return status;
}

void berth_policy_destroy(struct berth_policy *policy)
{
    handle_destroy(policy);
}

static const struct outline *outline_of(const struct berth_policy *policy)
{
    return ((const struct handle *)policy)->outline;
}

static const struct berth_policy_entry *entry_at(const struct entries *entries, size_t index)
{
    return index < entries->count ? &entries->items[index] : NULL;
}

static const char *text_under(const struct value *map, const char *key)
{
    const struct value *member = value_get(map, key);

    return member != NULL ? member->text : NULL;
}

static const char *key_at(const struct value *map, size_t index)
{
    return map != NULL && index < map->count ? map->items[index].key : NULL;
}

const struct berth_policy_entry *berth_policy_action(const struct berth_policy *policy,
                                                     size_t index)
{
    return entry_at(&outline_of(policy)->actions, index);
}

bool berth_policy_has_action(const struct berth_policy *policy, const char *name)
{
    return policy_lists_action(outline_of(policy)->policy, name);
}

size_t berth_policy_tier_count(const struct berth_policy *policy)
{
    return outline_of(policy)->tiers.count;
}

const struct berth_policy_entry *berth_policy_plugin(const struct berth_policy *policy, size_t tier,
                                                     size_t index)
{
    const struct outline *outline = outline_of(policy);

    return tier < outline->tiers.count ? entry_at(&outline->tiers.items[tier], index) : NULL;
}

const char *berth_policy_metric(const struct berth_policy *policy, const char *key)
{
    return text_under(outline_of(policy)->policy->metrics, key);
}

const char *berth_policy_metric_key(const struct berth_policy *policy, size_t index)
{
    return key_at(outline_of(policy)->policy->metrics, index);
}

const char *berth_policy_entry_name(const struct berth_policy_entry *entry)
{
    return entry->name;
}

int berth_policy_entry_switch(const struct berth_policy_entry *entry, const char *name, bool *out,
                              struct berth_error *err)
{
    const enum plugin_switch which = switch_find(name);

    if (which == SWITCH_NONE)
        return error_set(err, BERTH_NOT_FOUND, "there is no switch %s", name);
    *out = switch_is_on(entry->switches, which);
    return BERTH_OK;
}

const char *berth_policy_entry_argument(const struct berth_policy_entry *entry, const char *key)
{
    return text_under(&entry->arguments, key);
}

const char *berth_policy_entry_argument_key(const struct berth_policy_entry *entry, size_t index)
{
    return key_at(&entry->arguments, index);
}
