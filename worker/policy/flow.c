#include "policy/flow.h"

#include <strings.h>

#include "base/text.h"

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

static bool can_stand_bare(const struct value *scalar)
{
    const char *text = scalar->text;
    bool truth;

    if (text[strspn(text, LETTERS "0123456789./_+-")] != '\0' || text[strspn(text, "-")] == '\0')
        return false;
    if (!scalar->quoted)
        return true;

    /* A string must not come back as a number, a boolean or null. */
    return strchr(LETTERS, text[0]) != NULL && !value_to_bool(scalar, &truth) &&
           strcasecmp(text, "null") != 0;
}

static void add_scalar(struct text *out, const struct value *scalar)
{
    if (can_stand_bare(scalar)) {
        text_add(out, scalar->text);
        return;
    }

    struct text escaped = {.arena = out->arena};
    for (const char *c = scalar->text; *c != '\0'; c++)
        text_printf(&escaped, "%s%c", *c == '"' || *c == '\\' ? "\\" : "", *c);
    text_printf(out, "\"%s\"", text_printable(out->arena, text_string(&escaped)));
}

static void add_value(struct text *out, const struct value *value)
{
    if (value->kind == VALUE_NULL) {
        text_add(out, "null");
        return;
    }
    if (value->kind == VALUE_SCALAR) {
        add_scalar(out, value);
        return;
    }
    text_add(out, value->kind == VALUE_MAP ? "{" : "[");
    for (uint32_t i = 0; i < value->count; i++) {
        text_add(out, i == 0 ? "" : ", ");
        if (value->kind == VALUE_MAP)
            text_printf(out, "%s: ", flow_of_string(out->arena, value->items[i].key));
        add_value(out, &value->items[i]);
    }
    text_add(out, value->kind == VALUE_MAP ? "}" : "]");
}

const char *flow_of_value(struct arena *arena, const struct value *value)
{
    struct text out = {.arena = arena};

    add_value(&out, value);
    return text_string(&out);
}

const char *flow_of_string(struct arena *arena, const char *string)
{
    const struct value scalar = {.kind = VALUE_SCALAR, .quoted = true, .text = string};

    return flow_of_value(arena, &scalar);
}
