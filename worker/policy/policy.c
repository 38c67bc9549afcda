/* Finds the configuration in a file, and hands it to the reader of its kind. */
#include "base/text.h"
#include "policy/config.h"
#include "policy/profiles.h"

static const struct config_kind *const kinds[] = {
    &config_kind_berth,
    &config_kind_kueue,
};

struct candidate {
    const struct config_kind *kind;
    struct config config;
};

static bool has_text(const struct value *map, const char *key, const char *text)
{
    const struct value *member = value_get(map, key);

    return member != NULL && member->kind == VALUE_SCALAR && text_equal(member->text, text);
}

static bool is_of_kind(const struct value *document, const struct config_kind *kind)
{
    const struct value *version = value_get(document, "apiVersion");

    return has_text(document, "kind", kind->kind) && version != NULL &&
           version->kind == VALUE_SCALAR && text_starts_with(version->text, kind->api_group);
}

static int search_text(struct arena *arena, const char *file, const char *text, bool in_config_map,
                       struct candidate *found, struct berth_error *err);

static int search_document(const struct config *config, bool in_config_map, struct candidate *found,
                           struct berth_error *err)
{
    const struct value *data = value_get(config->root, "data");

    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        const char *key = kinds[i]->config_map_key;
        const struct value *inner = key != NULL ? value_get(data, key) : NULL;

        if (is_of_kind(config->root, kinds[i])) {
            if (found->kind != NULL)
                return config_fail(config, config->root, err,
                                   "a second configuration; the first is at %s:%u",
                                   found->config.file, found->config.root->line);
            *found = (struct candidate){kinds[i], *config};
        } else if (inner != NULL && !in_config_map && has_text(config->root, "kind", "ConfigMap")) {
            TRY(config_expect(config, inner, VALUE_SCALAR, err));
            TRY(search_text(
                config->arena,
                arena_printf(config->arena, "%s:%u: %s", config->file, inner->line, key),
                inner->text, true, found, err));
        }
    }
    return BERTH_OK;
}

/* The file may hold other objects too, as a system's whole installation does. */
static int search_text(struct arena *arena, const char *file, const char *text, bool in_config_map,
                       struct candidate *found, struct berth_error *err)
{
    const struct value *documents;

    TRY(value_parse(arena, file, text, strlen(text), &documents, err));
    for (uint32_t i = 0; i < documents->count; i++) {
        const struct value *items = value_get(&documents->items[i], "items");
        const bool is_list = items != NULL && items->kind == VALUE_LIST;

        for (uint32_t k = 0; k < (is_list ? items->count : 1); k++) {
            const struct config config = {arena, file,
                                          is_list ? &items->items[k] : &documents->items[i]};

            TRY(search_document(&config, in_config_map, found, err));
        }
    }
    return BERTH_OK;
}

static int load_config(struct arena *arena, const char *file, const char *text, const char *profile,
                       struct policy *policy, struct berth_error *err)
{
    struct candidate found = {0};

    if (strlen(text) > POLICY_CONFIG_LIMIT)
        return error_set(err, BERTH_INVALID_ARGUMENT, "%s: larger than the limit of %d MiB", file,
                         POLICY_CONFIG_LIMIT >> 20);
    TRY(search_text(arena, file, text, false, &found, err));
    if (found.kind == NULL)
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "%s: no configuration is in it; expected a Policy (berth/v1), or Kueue's "
                         "Configuration, bare or in its ConfigMap",
                         file);
    return found.kind->load(&found.config, profile, policy, err);
}

int policy_load(struct arena *arena, const pb_policy *source, const char *file, const char *dialect,
                const struct policy **out, struct berth_error *err)
{
    const char *named = source != NULL && source->profile[0] != '\0' ? source->profile : NULL;
    const char *implied = profile_find(dialect) != NULL ? dialect : profiles[0].name;
    struct policy *policy = ARENA_NEW(arena, struct policy);

    if (source != NULL && source->config[0] != '\0')
        TRY(load_config(arena, file != NULL ? file : "config", source->config, named, policy, err));
    else
        TRY(config_load_profile(arena, named != NULL ? named : implied, policy, err));
    *out = policy;
    return BERTH_OK;
}
