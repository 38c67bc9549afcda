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
