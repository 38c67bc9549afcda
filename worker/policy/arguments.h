/* The arguments of actions and plugins. Each declares its parameters once; reading them, showing
 * their defaults and checking a file all come from that table.
 *
 * As in Volcano, an argument of the wrong type is passed over, and its default holds. */
#ifndef BERTH_POLICY_ARGUMENTS_H
#define BERTH_POLICY_ARGUMENTS_H

#include "document/value.h"

enum parameter_kind {
    PARAMETER_INTEGER,  /* not quoted, and with no fraction */
    PARAMETER_NUMBER,   /* not quoted */
    PARAMETER_NUMERAL,  /* a number, quoted or not */
    PARAMETER_BOOL,     /* or a string that Go reads as one */
    PARAMETER_TEXT,     /* a scalar that is neither a number nor a boolean, unless it is quoted */
    PARAMETER_DURATION, /* such as 1h2m3.5s */
    PARAMETER_MAP,
    PARAMETER_LIST,
};

struct parameter {
    const char *name; /* one that ends in `*` stands for all that begin so */
    enum parameter_kind kind;
    const char *fallback; /* as YAML; NULL if there is none */
    const char *choices;  /* of a text: the words that it may be, between blanks; NULL for any */
};

struct arguments {
    const struct parameter *parameters; /* ends with one whose name is NULL; may be NULL */
    const struct value *given;          /* a map, or NULL */
};

/* NULL if there is none of that name. */
const struct parameter *parameter_find(const struct parameter *parameters, const char *name);

/* Whether its name ends in `*`. */
bool parameter_is_family(const struct parameter *parameter);

bool parameter_accepts(const struct parameter *parameter, const struct value *value);

/* name must be declared. This yields NULL unless the argument is given, with the right type. */
const struct value *argument_given(const struct arguments *arguments, const char *name);

/* These yield the default then; and without one, 0, false or "". */
int64_t argument_integer(const struct arguments *arguments, const char *name);
double argument_number(const struct arguments *arguments, const char *name);
bool argument_bool(const struct arguments *arguments, const char *name);
const char *argument_text(const struct arguments *arguments, const char *name);
int64_t argument_duration_ms(const struct arguments *arguments, const char *name);

/* For a map whose default has only numbers, such as usage's `thresholds`: a table with a parameter
 * for each of them. Otherwise NULL. */
const struct parameter *parameter_settings(struct arena *arena, const struct parameter *parameter);

/* A map with a member for each parameter, in the order of the table: the argument in its usual
 * spelling, or the default, or null. Of a family it has those that are given. */
const struct value *arguments_in_effect(struct arena *arena, const struct arguments *arguments);

#endif
