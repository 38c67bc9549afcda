#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/text.h"
#include "commands.h"
#include "markup.h"
#include "output.h"
#include "reference.h"

static const struct {
    const char *name;
    void (*print)(struct arena *arena);
} forms[] = {
    {"markdown", print_markdown},
    {"bash", print_bash_completion},
    {"zsh", print_zsh_completion},
    {"fish", print_fish_completion},
};

/* Sends stdout to the file of that page. */
static int open_page(struct arena *arena, const char *folder, const char *name,
                     struct berth_error *err)
{
    const char *path = arena_printf(arena, "%s/%s.1", folder, name);

    TRY(output_flush(err));
    if (freopen(path, "w", stdout) == NULL)
        return error_set(err, BERTH_UNAVAILABLE, "%s: %s", path, strerror(errno));
    return BERTH_OK;
}

static int write_pages(struct arena *arena, const char *folder, struct berth_error *err)
{
    if (mkdir(folder, 0755) != 0 && errno != EEXIST)
        return error_set(err, BERTH_UNAVAILABLE, "%s: %s", folder, strerror(errno));

    TRY(open_page(arena, folder, "berth", err));
    print_overview_page(arena);
    for (const struct command *const *command = commands; *command != NULL; command++) {
        TRY(open_page(arena, folder, page_name(arena, *command), err));
        print_command_page(arena, *command);
    }
    return output_flush(err);
}

static int write_form(struct arena *arena, int argc, char **argv, struct berth_error *err)
{
    if (argc == 3 && text_equal(argv[1], "man"))
        return write_pages(arena, argv[2], err);
    for (size_t i = 0; argc == 2 && i < COUNT_OF(forms); i++) {
        if (text_equal(argv[1], forms[i].name)) {
            forms[i].print(arena);
            return output_flush(err);
        }
    }
    return error_set(err, BERTH_INVALID_ARGUMENT,
                     "usage: write-reference markdown|bash|zsh|fish, or write-reference man DIR");
}

int main(int argc, char **argv)
{
    struct arena arena = {0};
    struct berth_error err = {0};
    const int status = write_form(&arena, argc, argv, &err);

    arena_free(&arena);
    if (status == BERTH_OK)
        return EXIT_SUCCESS;
    say("%s", err.message);
    return EXIT_FAILURE;
}
