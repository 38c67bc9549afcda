/* Volcano's `metrics`. Its type holds flat keys such as `tls.insecureSkipVerify`, while its guide
 * nests them as maps, so both are read. */
#include "policy/config.h"

static const struct value defaults[] = {
    {VALUE_SCALAR, .key = "interval", .text = "30s"},
    {VALUE_SCALAR, .key = "tls.insecureSkipVerify", .text = "false"},
};

struct settings {
    VECTOR_OF(struct value);
};

static int add_setting(const struct config *config, const char *key, const struct value *value,
                       struct settings *settings, struct berth_error *err)
{
    struct value setting = *value;

    if (value->kind == VALUE_NULL)
        return BERTH_OK;
    TRY(config_expect(config, value, VALUE_SCALAR, err));
    setting.key = key;
    setting.quoted = true; /* all are strings, however they were written */
    VECTOR_PUSH(config->arena, settings, setting);
    return BERTH_OK;
}

/* A key that is given in both forms counts in the flat one, which Volcano reads. */
static int add_section(const struct config *config, const struct value *metrics,
                       const struct value *section, struct settings *settings,
                       struct berth_error *err)
{
    for (uint32_t i = 0; i < section->count; i++) {
        const char *key = arena_printf(config->arena, "%s.%s", section->key, section->items[i].key);

        if (value_get(metrics, key) == NULL)
            TRY(add_setting(config, key, &section->items[i], settings, err));
    }
    return BERTH_OK;
}

int config_read_metrics(const struct config *config, struct policy *policy, struct berth_error *err)
{
    const struct value *metrics = value_get(config->root, "metrics");
    struct settings settings = {0};

    if (metrics == NULL)
        return BERTH_OK;
    TRY(config_expect(config, metrics, VALUE_MAP, err));
    for (uint32_t i = 0; i < metrics->count; i++) {
        const struct value *member = &metrics->items[i];

        TRY(member->kind == VALUE_MAP ? add_section(config, metrics, member, &settings, err)
                                      : add_setting(config, member->key, member, &settings, err));
    }

    const struct value given = {VALUE_MAP, .count = (uint32_t)settings.count,
                                .items = settings.items};
    for (size_t i = 0; i < COUNT_OF(defaults); i++) {
        if (value_get(&given, defaults[i].key) == NULL)
            TRY(add_setting(config, defaults[i].key, &defaults[i], &settings, err));
    }

    struct value *flat = arena_copy(config->arena, metrics, sizeof *metrics);
    flat->items = settings.items;
    flat->count = (uint32_t)settings.count;
    policy->metrics = flat;
    return BERTH_OK;
}
