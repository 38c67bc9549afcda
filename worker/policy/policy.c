/* Finds the configuration in a file, and hands it to the reader of its kind. */
#include "base/text.h"
#include "policy/profiles.h"
#include "policy/tiered.h"

static const struct config_kind *const kinds[] = {
    &config_kind_berth, &config_kind_godel,   &config_kind_kai,
    &config_kind_kueue, &config_kind_volcano,
};

struct finder {
    const char *text;    /* of the whole file */
    const char *profile; /* that was named, or NULL */
    const char *dialect; /* of the snapshot, or empty */
    const struct config_kind *found_kind;
    struct config found;
};

static bool has_text(const struct value *map, const char *key, const char *text)
{
    const struct value *member = value_get(map, key);

    return member != NULL && member->kind == VALUE_SCALAR && text_equal(member->text, text);
}

static const char *const bare_keys[] = {"actions", "tiers", "queueDepthPerAction"};

static bool is_bare_configuration(const struct value *document)
{
    for (size_t i = 0; i < COUNT_OF(bare_keys); i++) {
        if (value_member(document, bare_keys[i]) != NULL)
            return value_get(document, "kind") == NULL;
    }
    return false;
}

/* Another program's file need not even be YAML, so it is not parsed. */
static bool may_be_bare_configuration(const char *text)
{
    for (size_t i = 0; i < COUNT_OF(bare_keys); i++) {
        if (strstr(text, bare_keys[i]) != NULL)
            return true;
    }
    return false;
}

/* Volcano's and KAI's files have one form. The profile tells them apart; or else the names in the
 * file; or else the snapshot. */
static const struct config_kind *bare_kind_of(const struct finder *finder,
                                              const struct config *config)
{
    const struct config_kind *kai = &config_kind_kai;
    const struct config_kind *volcano = &config_kind_volcano;
    const size_t for_kai = tiered_count_names(config, kai->own_names);
    const size_t for_volcano = tiered_count_names(config, volcano->own_names);

    if (finder->profile != NULL && text_equal(finder->profile, kai->dialect))
        return kai;
    if (finder->profile != NULL && text_equal(finder->profile, volcano->dialect))
        return volcano;
    if (for_kai != for_volcano)
        return for_kai > for_volcano ? kai : volcano;
    return text_equal(finder->dialect, kai->dialect) ? kai : volcano;
}

/* keeper is the kind under whose key in a ConfigMap the document stands, or NULL. */
static bool is_of_kind(const struct finder *finder, const struct config *config,
                       const struct config_kind *kind, const struct config_kind *keeper)
{
    const struct value *document = config->root;
    const struct value *version = value_get(document, "apiVersion");

    if (keeper != NULL && keeper->key_is_common)
        return kind == keeper && is_bare_configuration(document);
    if (kind->kind == NULL && keeper != NULL)
        return kind == keeper && value_get(document, "kind") == NULL;
    if (kind->kind == NULL)
        return is_bare_configuration(document) && kind == bare_kind_of(finder, config);
    return has_text(document, "kind", kind->kind) && version != NULL &&
           version->kind == VALUE_SCALAR && text_starts_with(version->text, kind->api_group);
}

/* Whether the member is written as `KEY: |`, so that each of its lines is a line of the file. */
static bool is_literal_block(const char *text, const struct value *member)
{
    for (uint32_t line = 1; line < member->line; line++) {
        text = strchr(text, '\n');
        if (text == NULL)
            return false;
        text++;
    }
    text += strspn(text, " ");
    if (!text_starts_with(text, member->key))
        return false;
    text += strlen(member->key);
    return text[strspn(text, ": ")] == '|';
}

static int search_text(struct finder *finder, struct arena *arena, const char *file,
                       const char *text, const struct config_kind *keeper, struct berth_error *err);

/* Messages give the line in the file if there is one, and otherwise the line within the string. */
static int search_config_map(struct finder *finder, const struct config *config,
                             const struct config_kind *keeper, struct berth_error *err)
{
    const struct value *inner = value_get(value_get(config->root, "data"), keeper->config_map_key);
    struct text text = {.arena = config->arena};
    const char *file = config->file;

    if (inner == NULL || (keeper->key_is_common &&
                          (inner->kind != VALUE_SCALAR || !may_be_bare_configuration(inner->text))))
        return BERTH_OK;
    TRY(config_expect(config, inner, VALUE_SCALAR, err));
    if (is_literal_block(finder->text, inner)) {
        for (uint32_t line = 0; line < inner->line; line++)
            text_add(&text, "\n");
    } else {
        file = arena_printf(config->arena, "%s:%u: %s", file, inner->line, inner->key);
    }
    text_add(&text, inner->text);
    return search_text(finder, config->arena, file, text_string(&text), keeper, err);
}

static int search_document(struct finder *finder, const struct config *config,
                           const struct config_kind *keeper, struct berth_error *err)
{
    const bool is_config_map = keeper == NULL && has_text(config->root, "kind", "ConfigMap");

    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (is_config_map && kinds[i]->config_map_key != NULL)
            TRY(search_config_map(finder, config, kinds[i], err));
        if (!is_of_kind(finder, config, kinds[i], keeper))
            continue;
        if (finder->found_kind != NULL)
            return config_fail(config, config->root, err,
                               "a second configuration; the first is at %s:%u", finder->found.file,
                               finder->found.root->line);
        finder->found_kind = kinds[i];
        finder->found = *config;
    }
    return BERTH_OK;
}

/* The file may hold other objects too, as a system's whole installation does. */
static int search_text(struct finder *finder, struct arena *arena, const char *file,
                       const char *text, const struct config_kind *keeper, struct berth_error *err)
{
    const struct value *documents;

    TRY(value_parse(arena, file, text, strlen(text), &documents, err));
    for (uint32_t i = 0; i < documents->count; i++) {
        const struct value *items = value_get(&documents->items[i], "items");
        const bool is_list = items != NULL && items->kind == VALUE_LIST;

        for (uint32_t k = 0; k < (is_list ? items->count : 1); k++) {
            const struct config config = {arena, file,
                                          is_list ? &items->items[k] : &documents->items[i]};

            TRY(search_document(finder, &config, keeper, err));
        }
    }
    return BERTH_OK;
}

static int load_config(struct arena *arena, const char *file, struct finder finder,
                       struct policy *policy, struct berth_error *err)
{
    const char *text = finder.text;

    if (strlen(text) > POLICY_CONFIG_LIMIT)
        return error_set(err, BERTH_INVALID_ARGUMENT, "%s: larger than the limit of %d MiB", file,
                         POLICY_CONFIG_LIMIT >> 20);
    TRY(search_text(&finder, arena, file, text, NULL, err));
    if (finder.found_kind == NULL)
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "%s: no configuration is in it; expected a Policy (berth/v1) or, bare or "
                         "in its ConfigMap, Kueue's Configuration, Volcano's or KAI's actions and "
                         "tiers, or a GodelSchedulerConfiguration",
                         file);
    policy->file = finder.found.file;
    return finder.found_kind->load(&finder.found, finder.profile, policy, err);
}

int policy_load(struct arena *arena, const pb_policy *source, const char *file, const char *dialect,
                const struct policy **out, struct berth_error *err)
{
    const char *named = source != NULL && source->profile[0] != '\0' ? source->profile : NULL;
    const char *implied = profile_find(dialect) != NULL ? dialect : profiles[0].name;
    struct policy *policy = ARENA_NEW(arena, struct policy);

    if (source != NULL && source->config[0] != '\0')
        TRY(load_config(arena, file != NULL ? file : "config",
                        (struct finder){source->config, named, dialect}, policy, err));
    else
        TRY(config_load_profile(arena, named != NULL ? named : implied, policy, err));
    *out = policy;
    return BERTH_OK;
}

const struct policy_entry *policy_entries_find(const struct policy_entries *entries,
                                               const char *name)
{
    VECTOR_EACH (entry, entries) {
        if (text_equal(entry->name, name))
            return entry;
    }
    return NULL;
}

bool policy_lists_action(const struct policy *policy, const char *name)
{
    return policy_entries_find(&policy->actions, name) != NULL ||
           policy_entries_find(&policy->skipped_actions, name) != NULL;
}
