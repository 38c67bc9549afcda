#include "policy/config.h"

#include "base/text.h"

void config_format_error(const struct config *config, const struct value *value,
                         struct berth_error *err, const char *format, ...)
{
    struct text what = {.arena = config->arena};
    va_list arguments;

    if (value->key != NULL)
        text_printf(&what, "%s: ", value->key);
    va_start(arguments, format);
    text_vprintf(&what, format, arguments);
    va_end(arguments);
    error_format(err, BERTH_INVALID_ARGUMENT, "%s:%u: %s", config->file, value->line,
                 text_string(&what));
}

int config_expect(const struct config *config, const struct value *value, enum value_kind kind,
                  struct berth_error *err)
{
    static const char *const words[] = {
        [VALUE_NULL] = "nothing",
        [VALUE_SCALAR] = "a single value",
        [VALUE_LIST] = "a list",
        [VALUE_MAP] = "a map",
    };

    if (value != NULL && value->kind != kind)
        return config_fail(config, value, err, "expected %s, found %s", words[kind],
                           words[value->kind]);
    return BERTH_OK;
}

int config_require_text(const struct config *config, const struct value *map, const char *key,
                        const char **out, struct berth_error *err)
{
    const struct value *member = value_get(map, key);

    if (member == NULL)
        return config_fail(config, map, err, "%s is missing", key);
    TRY(config_expect(config, member, VALUE_SCALAR, err));
    if (member->text[0] == '\0')
        return config_fail(config, member, err, "it is empty");
    *out = member->text;
    return BERTH_OK;
}

int config_check_keys(const struct config *config, const struct value *map, const char *const *keys,
                      struct berth_error *err)
{
    TRY(config_expect(config, map, VALUE_MAP, err));
    for (uint32_t i = 0; map != NULL && i < map->count; i++) {
        struct text known = {.arena = config->arena};
        const char *const *key = keys;

        for (; *key != NULL && !text_equal(*key, map->items[i].key); key++)
            text_printf(&known, "%s%s", key == keys ? "" : ", ", *key);
        if (*key == NULL)
            return config_fail(config, &map->items[i], err, "unknown field; expected one of %s",
                               text_string(&known));
    }
    return BERTH_OK;
}

int config_read_bool(const struct config *config, const struct value *value, bool *out,
                     struct berth_error *err)
{
    if (value == NULL)
        return BERTH_OK;
    if (!value_to_bool(value, out))
        return config_fail(config, value, err, "it is neither true nor false");
    if (value->quoted)
        return config_fail(config, value, err, "in quotes it is a string; write %s without them",
                           value->text);
    return BERTH_OK;
}

int config_read_switches(const struct config *config, const struct value *entry,
                         struct switches *out, struct berth_error *err)
{
    *out = (struct switches){0};
    for (enum plugin_switch which = SWITCH_FIRST; which < SWITCH_COUNT; which++) {
        bool is_on = switch_default(which);

        TRY(config_read_bool(config, value_get(entry, switch_name(which)), &is_on, err));
        if (is_on != switch_default(which))
            out->flipped |= 1U << which;
    }
    return BERTH_OK;
}

int config_load_base(const struct config *config, const struct config_kind *kind,
                     const char *profile, struct policy *policy, struct berth_error *err)
{
    TRY(config_load_profile(config->arena, profile != NULL ? profile : kind->dialect, policy, err));

    const bool is_guest =
        kind->guest_dialect != NULL && text_equal(policy->dialect, kind->guest_dialect);
    if (!is_guest && !text_equal(policy->dialect, kind->dialect))
        return config_fail(config, config->root, err, "%s does not go with the profile %s",
                           kind->title, policy->profile);
    return BERTH_OK;
}

void config_warn(struct arena *arena, struct policy *policy, const char *code, const char *message)
{
    pb_warning *warning = PB_NEW(arena, warning);

    warning->code = pb_string(code);
    warning->message = pb_string(message);
    VECTOR_PUSH(arena, &policy->warnings, warning);
}
