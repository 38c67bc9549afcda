#include <signal.h>
#include <stdio.h>

#include "base/log.h"
#include "base/text.h"
#include "commands.h"
#include "engine/engine.h"
#include "help.h"
#include "output.h"
#include "passwords.h"

enum exit_status {
    EXIT_DONE = 0,
    EXIT_FAILED = 1,
    EXIT_BAD_INPUT = 2,
};

/* How many of the words spell the command's name; 0 if they do not. */
static int words_in_name(const struct command *command, int count, char **words)
{
    const size_t first_length = strcspn(command->name, " ");
    const char *second = command->name + first_length;

    if (strlen(words[0]) != first_length || strncmp(words[0], command->name, first_length) != 0)
        return 0;
    if (*second == '\0')
        return 1;
    return count > 1 && text_equal(words[1], second + 1) ? 2 : 0;
}

static int refuse_unknown(const char *word, struct berth_error *err)
{
    struct arena arena = {0};
    struct text guesses = {.arena = &arena};

    for (const struct command *const *command = commands; *command != NULL; command++) {
        if (word[0] != '\0' && text_starts_with((*command)->name, word))
            text_printf(&guesses, "%s\"berth %s\"", guesses.length > 0 ? " or " : "",
                        (*command)->name);
    }
    if (guesses.length > 0)
        error_format(err, BERTH_INVALID_ARGUMENT, "unknown command \"%s\"; did you mean %s?", word,
                     text_string(&guesses));
    else
        error_format(err, BERTH_INVALID_ARGUMENT, "unknown command \"%s\"; see berth --help", word);
    arena_free(&arena);
    return BERTH_INVALID_ARGUMENT;
}

static int dispatch(int count, char **words, struct berth_error *err)
{
    if (text_equal(words[0], "--version")) {
        printf("berth %s (engine %d)\n", BERTH_VERSION, ENGINE_VERSION);
        return BERTH_OK;
    }
    if (text_equal(words[0], "--help") || text_equal(words[0], "-h") ||
        text_equal(words[0], "help")) {
        help_print_overview(stdout, commands);
        return BERTH_OK;
    }
    for (const struct command *const *command = commands; *command != NULL; command++) {
        const int used = words_in_name(*command, count, words);

        if (used > 0)
            return command_run(*command, count - used + 1, words + used - 1, err);
    }
    return refuse_unknown(words[0], err);
}

int main(int argc, char **argv)
{
    struct berth_error err = {0};

    /* hiredis would otherwise end the process when it writes to a closed connection. */
    signal(SIGPIPE, SIG_IGN);

    if (argc < 2) {
        help_print_overview(stderr, commands);
        return EXIT_BAD_INPUT;
    }

    struct arena arena = {0};
    char **arguments = passwords_hide_in_arguments(&arena, argc, argv);
    int status = dispatch(argc - 1, arguments + 1, &err);
    passwords_hide_in_message(arguments, err.message);
    arena_free(&arena);

    if (status == BERTH_OK)
        status = output_flush(&err);
    if (status == BERTH_OK)
        return EXIT_DONE;
    if (log_is_json())
        log_error("berth", "%s", err.message);
    else if (!output_reader_has_left())
        say("%s", err.message);
    return status == BERTH_INVALID_ARGUMENT ? EXIT_BAD_INPUT : EXIT_FAILED;
}
