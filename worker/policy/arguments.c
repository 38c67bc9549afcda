#include "policy/arguments.h"

#include "base/golang.h"
#include "base/quantity.h"
#include "base/text.h"

const struct parameter *parameter_find(const struct parameter *parameters, const char *name)
{
    for (; parameters != NULL && parameters->name != NULL; parameters++) {
        const size_t stem = strcspn(parameters->name, "*");

        if (parameters->name[stem] == '*' ? strncmp(parameters->name, name, stem) == 0
                                          : text_equal(parameters->name, name))
            return parameters;
    }
    return NULL;
}

bool parameter_is_family(const struct parameter *parameter)
{
    return strchr(parameter->name, '*') != NULL;
}

/* 2.0 and 1e3 are whole, and still floats to YAML. */
static bool is_spelt_as_float(const char *text)
{
    return strpbrk(text, ".eE") != NULL && strpbrk(text, "xX") == NULL;
}

/* Through a quantity, since strtod() would follow the locale of a program that uses libberth. */
static bool to_number(const struct value *value, double *out)
{
    struct quantity quantity;
    int64_t whole;

    if (value_to_integer(value, &whole)) {
        *out = (double)whole;
        return true;
    }
    if (value->text[strspn(value->text, "0123456789+-.e")] != '\0' ||
        !quantity_parse(value->text, &quantity))
        return false;
    *out = quantity_to_double(quantity);
    return true;
}

static bool to_bool(const struct value *value, bool *out)
{
    int64_t unused;

    if (value->quoted)
        return go_parse_bool(value->text, out);
    return !value_to_integer(value, &unused) &&
           (value_to_bool(value, out) || go_parse_bool(value->text, out));
}

bool parameter_accepts(const struct parameter *parameter, const struct value *value)
{
    int64_t integer;
    double number;
    bool truth;

    if (parameter->kind == PARAMETER_MAP || parameter->kind == PARAMETER_LIST)
        return value->kind == (parameter->kind == PARAMETER_MAP ? VALUE_MAP : VALUE_LIST);
    if (value->kind != VALUE_SCALAR)
        return false;
    if (parameter->choices != NULL)
        return words_include(parameter->choices, value->text);

    switch (parameter->kind) {
    case PARAMETER_INTEGER:
        return !value->quoted && !is_spelt_as_float(value->text) &&
               value_to_integer(value, &integer);
    case PARAMETER_NUMBER:
        return !value->quoted && to_number(value, &number);
    case PARAMETER_NUMERAL:
        return to_number(value, &number);
    case PARAMETER_BOOL:
        return to_bool(value, &truth);
    case PARAMETER_DURATION:
        return go_parse_duration_ms(value->text, &integer);
    default:
        return value->quoted || (!to_number(value, &number) && !value_to_bool(value, &truth));
    }
}

static const struct parameter *declared(const struct arguments *arguments, const char *name)
{
    const struct parameter *parameter = parameter_find(arguments->parameters, name);

    BERTH_ASSERT(parameter != NULL);
    return parameter;
}

const struct value *argument_given(const struct arguments *arguments, const char *name)
{
    const struct value *value = value_get(arguments->given, name);

    return value != NULL && parameter_accepts(declared(arguments, name), value) ? value : NULL;
}

static struct value scalar_of(const struct arguments *arguments, const char *name)
{
    const struct value *given = argument_given(arguments, name);
    const char *fallback = declared(arguments, name)->fallback;

    if (given != NULL)
        return *given;
    return (struct value){.kind = VALUE_SCALAR, .text = fallback != NULL ? fallback : ""};
}

int64_t argument_integer(const struct arguments *arguments, const char *name)
{
    const struct value scalar = scalar_of(arguments, name);
    int64_t integer = 0;

    value_to_integer(&scalar, &integer);
    return integer;
}

double argument_number(const struct arguments *arguments, const char *name)
{
    const struct value scalar = scalar_of(arguments, name);
    double number = 0;

    to_number(&scalar, &number);
    return number;
}

bool argument_bool(const struct arguments *arguments, const char *name)
{
    const struct value scalar = scalar_of(arguments, name);
    bool truth = false;

    to_bool(&scalar, &truth);
    return truth;
}

const char *argument_text(const struct arguments *arguments, const char *name)
{
    return scalar_of(arguments, name).text;
}

int64_t argument_duration_ms(const struct arguments *arguments, const char *name)
{
    int64_t ms = 0;

    go_parse_duration_ms(scalar_of(arguments, name).text, &ms);
    return ms;
}
