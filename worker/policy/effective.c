/* Arguments as they take effect, for those who show them. */
#include <inttypes.h>

#include "base/text.h"
#include "base/vector.h"
#include "policy/arguments.h"

struct members {
    VECTOR_OF(struct value);
};

static struct value map_of(const struct members *members)
{
    return (struct value){
        .kind = VALUE_MAP, .count = (uint32_t)members->count, .items = members->items};
}

static struct value default_of(struct arena *arena, const struct parameter *parameter)
{
    const char *yaml = parameter->fallback;
    const struct value *documents;

    if (yaml == NULL)
        return (struct value){.kind = VALUE_NULL};
    if (parameter->kind != PARAMETER_MAP && parameter->kind != PARAMETER_LIST)
        return (struct value){.kind = VALUE_SCALAR, .text = yaml};

    /* As the value of a key, since a text that starts with a bracket is taken for JSON. */
    yaml = arena_printf(arena, "default: %s", yaml);
    const int status = value_parse(arena, parameter->name, yaml, strlen(yaml), &documents, NULL);
    return status == BERTH_OK ? documents->items[0].items[0] : (struct value){.kind = VALUE_NULL};
}

const struct parameter *parameter_settings(struct arena *arena, const struct parameter *parameter)
{
    const struct value defaults = default_of(arena, parameter);

    if (defaults.kind != VALUE_MAP)
        return NULL;

    struct parameter *settings = ARENA_ARRAY(arena, struct parameter, defaults.count + 1);
    for (uint32_t i = 0; i < defaults.count; i++) {
        const struct value *member = &defaults.items[i];

        settings[i] = (struct parameter){member->key, PARAMETER_NUMBER, member->text};
        if (!parameter_accepts(&settings[i], member))
            return NULL;
    }
    return settings;
}

static struct value effective(struct arena *arena, const struct arguments *arguments,
                              const char *name)
{
    const struct parameter *parameter = parameter_find(arguments->parameters, name);
    const struct value *given = argument_given(arguments, name);
    const struct parameter *settings = parameter_settings(arena, parameter);
    struct value value = given != NULL ? *given : default_of(arena, parameter);
    const bool is_numeric =
        parameter->kind == PARAMETER_INTEGER || parameter->kind == PARAMETER_NUMBER;
    int64_t whole;

    if (settings != NULL)
        value = *arguments_in_effect(arena, &(struct arguments){settings, given});
    if (given != NULL && parameter->kind == PARAMETER_BOOL)
        value = (struct value){.kind = VALUE_SCALAR,
                               .text = argument_bool(arguments, name) ? "true" : "false"};
    if (is_numeric && value_to_integer(given, &whole))
        value.text = arena_printf(arena, "%" PRId64, whole);
    value.key = name;
    return value;
}

const struct value *arguments_in_effect(struct arena *arena, const struct arguments *arguments)
{
    const struct value *given = arguments->given;
    const struct parameter *parameter = arguments->parameters;
    struct members members = {0};

    for (; parameter != NULL && parameter->name != NULL; parameter++) {
        if (!parameter_is_family(parameter)) {
            VECTOR_PUSH(arena, &members, effective(arena, arguments, parameter->name));
            continue;
        }
        for (uint32_t i = 0; given != NULL && i < given->count; i++) {
            const char *name = given->items[i].key;

            if (parameter_find(arguments->parameters, name) == parameter)
                VECTOR_PUSH(arena, &members, effective(arena, arguments, name));
        }
    }

    const struct value map = map_of(&members);
    return arena_copy(arena, &map, sizeof map);
}
