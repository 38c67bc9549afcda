#include "command.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/log.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "help.h"
#include "status_line.h"

/* getopt_long() reports the flag at position i by its letter, or else as FIRST_LONG_FLAG + i. */
enum {
    FIRST_LONG_FLAG = 256
};

static const char switched_on[] = "true";

const struct flag flag_log_format = {
    .name = "log-format",
    .value = "FORMAT",
    .fallback = "text",
    .choices = "text json",
    .help = "text, or json for one object a line",
};

static size_t flag_count(const struct command *command)
{
    size_t count = 0;

    while (command->flags[count] != NULL)
        count++;
    return count;
}

const char *flag_text(const struct invocation *call, const struct flag *flag)
{
    size_t at = 0;

    for (; call->command->flags[at] != flag; at++)
        BERTH_ASSERT(call->command->flags[at] != NULL); /* the command lists its flags */
    return call->values[at];
}

bool flag_is_on(const struct invocation *call, const struct flag *flag)
{
    return flag_text(call, flag) == switched_on;
}

int flag_integer(const struct invocation *call, const struct flag *flag, int64_t least,
                 int64_t most, int64_t *out, struct berth_error *err)
{
    const char *text = flag_text(call, flag);
    if (text == NULL)
        return BERTH_OK;

    char *end;
    errno = 0;
    const int64_t number = strtoll(text, &end, 10);
    if (errno != 0 || end == text || *end != '\0' || number < least || number > most)
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "--%s: \"%s\" is not a whole number from %" PRId64 " to %" PRId64,
                         flag->name, text, least, most);
    *out = number;
    return BERTH_OK;
}

int flag_duration_ms(const struct invocation *call, const struct flag *flag, int64_t *out,
                     struct berth_error *err)
{
    static const struct {
        const char *suffix;
        double ms;
    } units[] = {{"ms", 1}, {"s", 1e3}, {"m", 60e3}, {"h", 3600e3}, {"d", 86400e3}};
    const double longest_ms = 1e12;

    const char *text = flag_text(call, flag);
    if (text == NULL)
        return BERTH_OK;

    char *suffix;
    const double number = strtod(text, &suffix);
    for (size_t i = 0; i < COUNT_OF(units) && isdigit((unsigned char)text[0]); i++) {
        const double rounded_ms = number * units[i].ms + 0.5;

        if (text_equal(suffix, units[i].suffix) && rounded_ms <= longest_ms) {
            *out = (int64_t)rounded_ms;
            return BERTH_OK;
        }
    }
    return error_set(err, BERTH_INVALID_ARGUMENT,
                     "--%s: \"%s\" is not a duration such as 250ms, 2.5s, 10m, 1h or 7d",
                     flag->name, text);
}

int flag_time_ms(const struct invocation *call, const struct flag *flag, int64_t *out,
                 struct berth_error *err)
{
    const char *text = flag_text(call, flag);

    if (text != NULL && !timestamp_parse(text, out))
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "--%s: \"%s\" is not a time such as 2026-01-02T15:04:05Z", flag->name,
                         text);
    return BERTH_OK;
}

void say(const char *format, ...)
{
    struct arena arena = {0};
    va_list arguments;

    va_start(arguments, format);
    const char *line = text_printable_format(&arena, format, arguments);
    va_end(arguments);
    fflush(stdout); /* keeps the order on a terminal */
    status_line_erase();
    fprintf(stderr, "berth: %s\n", line);
    arena_free(&arena);
}

static const char *variable_name(struct arena *arena, const struct flag *flag)
{
    char *name = arena_printf(arena, "BERTH_%s", flag->name);

    for (char *c = name; *c != '\0'; c++)
        *c = (char)(*c == '-' ? '_' : toupper((unsigned char)*c));
    return name;
}

/* A flag's value is its default, or its variable's, by identity. */
bool flag_is_typed(const struct invocation *call, const struct flag *flag)
{
    const char *text = flag_text(call, flag);

    return text != flag->fallback && text != getenv(variable_name(call->arena, flag));
}

/* For a flag that is not on the command line. An empty variable counts as unset. */
static int read_variable(struct arena *arena, const struct flag *flag, const char **value,
                         struct berth_error *err)
{
    const char *name = variable_name(arena, flag);
    const char *text = getenv(name);

    if (text == NULL || text[0] == '\0')
        *value = flag->fallback;
    else if (flag->value != NULL)
        *value = text;
    else if (text_equal(text, "true") || text_equal(text, "1"))
        *value = switched_on;
    else if (!text_equal(text, "false") && !text_equal(text, "0"))
        return error_set(err, BERTH_INVALID_ARGUMENT, "%s: \"%s\" is neither true nor false", name,
                         text);
    return BERTH_OK;
}

static int usage_error(const struct command *command, const char *what, const char *word,
                       struct berth_error *err)
{
    return error_set(err, BERTH_INVALID_ARGUMENT, "%s \"%s\"; see berth %s --help", what, word,
                     command->name);
}

struct getopt_tables {
    struct option *words;
    const char *letters;
};

static struct getopt_tables getopt_tables_of(struct arena *arena, const struct command *command)
{
    const size_t count = flag_count(command);
    struct option *words = ARENA_ARRAY(arena, struct option, count + 2);
    struct text letters = {.arena = arena};

    text_add(&letters, ":h");
    for (size_t i = 0; i < count; i++) {
        const struct flag *flag = command->flags[i];
        const int code = flag->letter != '\0' ? flag->letter : FIRST_LONG_FLAG + (int)i;

        words[i] = (struct option){flag->name, flag->value != NULL, NULL, code};
        if (flag->letter != '\0')
            text_printf(&letters, "%c%s", flag->letter, flag->value != NULL ? ":" : "");
    }
    words[count] = (struct option){"help", no_argument, NULL, 'h'};
    return (struct getopt_tables){words, text_string(&letters)};
}

/* code is what getopt_long() has just returned. */
static int check_option(const struct invocation *call, int code, char **argv,
                        struct berth_error *err)
{
    const struct command *command = call->command;

    if (code == ':')
        return usage_error(command, "no value for", argv[optind - 1], err);
    if (code == '?' && optopt > 0 && optopt < FIRST_LONG_FLAG)
        return usage_error(command, "unknown flag", arena_printf(call->arena, "-%c", optopt), err);
    if (code == '?')
        return usage_error(command, "unknown flag", argv[optind - 1], err);
    return BERTH_OK;
}

/* It reads on after a mistake, as a later flag may say in what form to report that. */
static int parse_flags(struct invocation *call, int argc, char **argv, bool *wants_help,
                       struct berth_error *err)
{
    const struct command *command = call->command;
    const struct getopt_tables tables = getopt_tables_of(call->arena, command);
    int status = BERTH_OK;
    int code;

    while ((code = getopt_long(argc, argv, tables.letters, tables.words, NULL)) != -1) {
        if (status == BERTH_OK)
            status = check_option(call, code, argv, err);
        *wants_help |= code == 'h';
        for (size_t i = 0; command->flags[i] != NULL; i++) {
            if (tables.words[i].val == code)
                call->values[i] = command->flags[i]->value != NULL ? optarg : switched_on;
        }
    }
    call->operands = argv + optind;
    call->operand_count = (size_t)(argc - optind);
    return status;
}

static int choose_log_format(const struct invocation *call, struct berth_error *err)
{
    for (size_t i = 0; call->command->flags[i] != NULL; i++) {
        const char *format = call->values[i];

        if (call->command->flags[i] != &flag_log_format)
            continue;
        if (format == NULL)
            TRY(read_variable(call->arena, &flag_log_format, &format, err));
        if (text_equal(format, "json"))
            log_use_json();
        else if (!text_equal(format, "text"))
            return error_set(err, BERTH_INVALID_ARGUMENT,
                             "--log-format: \"%s\" is neither text nor json", format);
    }
    return BERTH_OK;
}

static int parse_and_run(struct invocation *call, int argc, char **argv, struct berth_error *err)
{
    const struct command *command = call->command;
    bool wants_help = false;

    call->values = ARENA_ARRAY(call->arena, const char *, flag_count(command));

    const int parsed = parse_flags(call, argc, argv, &wants_help, err);
    TRY(choose_log_format(call, err));
    TRY(parsed);
    if (wants_help) {
        help_print_command(call->arena, command);
        return BERTH_OK;
    }
    if (command->operands == NULL && call->operand_count > 0)
        return usage_error(command, "unexpected argument", call->operands[0], err);

    for (size_t i = 0; command->flags[i] != NULL; i++) {
        if (call->values[i] == NULL)
            TRY(read_variable(call->arena, command->flags[i], &call->values[i], err));
    }
    return command->run(call, err);
}

int command_run(const struct command *command, int argc, char **argv, struct berth_error *err)
{
    struct arena arena = {0};
    struct invocation call = {.command = command, .arena = &arena};
    const int status = parse_and_run(&call, argc, argv, err);

    arena_free(&arena);
    return status;
}
