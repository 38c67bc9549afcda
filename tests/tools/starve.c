/* Usage: starve PROFILE CONFIG_TEXT FILE...
 *
 * Reads the files and decides on them through libberth's public functions, again and again, while
 * the first allocation fails, then the second, and so on. Each time the call must fail for want of
 * memory or give the right answer, and leave no memory or file behind. Prints how many allocations
 * there are.
 *
 * The linker sends it the calls to the allocator of berth and of libyaml. */
#include <berth/berth.h>
#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define NOW_MS 1767312000000 /* 2026-01-02, as in the other tests */

static atomic_long countdown; /* the allocation that takes it to 0 fails */
static atomic_long live_blocks;

static bool must_fail(void)
{
    if (--countdown != 0)
        return false;
    errno = ENOMEM;
    return true;
}

static void *counted(void *block)
{
    live_blocks += block != NULL;
    return block;
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
#define WRAPPED(type, name, ...)     \
    type __real_##name(__VA_ARGS__); \
    type __wrap_##name(__VA_ARGS__); \
    type __wrap_##name(__VA_ARGS__)

WRAPPED(void *, malloc, size_t size)
{
    return must_fail() ? NULL : counted(__real_malloc(size));
}

WRAPPED(void *, calloc, size_t count, size_t size)
{
    return must_fail() ? NULL : counted(__real_calloc(count, size));
}

WRAPPED(char *, strdup, const char *string)
{
    return must_fail() ? NULL : counted(__real_strdup(string));
}

WRAPPED(void *, realloc, void *block, size_t size)
{
    if (must_fail())
        return NULL;
    return block == NULL ? counted(__real_realloc(NULL, size)) : __real_realloc(block, size);
}

WRAPPED(int, posix_memalign, void **out, size_t alignment, size_t size)
{
    if (must_fail() || __real_posix_memalign(out, alignment, size) != 0)
        return ENOMEM;
    counted(*out);
    return 0;
}

WRAPPED(void, free, void *block)
{
    live_blocks -= block != NULL;
    __real_free(block);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

struct inputs {
    char **arguments;
    struct berth_policy *policy;
    struct berth_snapshot *snapshot;
    struct berth_decisions *decisions;
};

/* Makes its part of `made` from the earlier parts of `sound`. */
typedef int stage(const struct inputs *sound, struct inputs *made, struct berth_error *err);

static int load_policy(const struct inputs *sound, struct inputs *made, struct berth_error *err)
{
    const char *config = sound->arguments[1];

    return berth_policy_create(sound->arguments[0], config[0] != '\0' ? config : NULL,
                               &made->policy, err);
}

static int read_files(const struct inputs *sound, struct inputs *made, struct berth_error *err)
{
    struct berth_reader *reader = NULL;
    int status = berth_reader_create(&reader, err);

    for (char **path = sound->arguments + 2; *path != NULL && status == BERTH_OK; path++)
        status = berth_reader_add_path(reader, *path, err);
    if (status == BERTH_OK)
        status = berth_reader_finish(reader, &made->snapshot, err);
    berth_reader_destroy(reader);
    return status;
}

static int decide(const struct inputs *sound, struct inputs *made, struct berth_error *err)
{
    return berth_decide(sound->snapshot, sound->policy, NULL, NOW_MS, &made->decisions, err);
}

static const void *bytes_of(const struct inputs *inputs, bool of_decisions, size_t *size)
{
    return of_decisions ? berth_decisions_bytes(inputs->decisions, size)
                        : berth_snapshot_bytes(inputs->snapshot, size);
}

static bool is_as_sound(const struct inputs *made, const struct inputs *sound)
{
    size_t size;
    size_t sound_size;

    if (made->policy != NULL)
        return true;

    const void *bytes = bytes_of(made, made->decisions != NULL, &size);
    const void *sound_bytes = bytes_of(sound, made->decisions != NULL, &sound_size);
    return size == sound_size && memcmp(bytes, sound_bytes, size) == 0;
}

static void release(struct inputs *inputs)
{
    berth_decisions_destroy(inputs->decisions);
    berth_snapshot_destroy(inputs->snapshot);
    berth_policy_destroy(inputs->policy);
}

static int lowest_free_descriptor(void)
{
    const int descriptor = dup(STDERR_FILENO);

    close(descriptor);
    return descriptor;
}

/* NULL if all is well. */
static const char *fault_of_attempt(stage *run, const struct inputs *sound, struct berth_error *err)
{
    const long blocks_before = live_blocks;
    const int descriptor_before = lowest_free_descriptor();
    struct inputs made = {0};

    const int status = run(sound, &made, err);
    const bool is_right = status != BERTH_OK || is_as_sound(&made, sound);
    release(&made);

    if (status != BERTH_OK && status != BERTH_RESOURCE_EXHAUSTED)
        return err->message;
    if (!is_right)
        return "another result";
    if (live_blocks != blocks_before)
        return "memory is left behind";
    return lowest_free_descriptor() != descriptor_before ? "a file is left open" : NULL;
}

static bool starve(const char *name, stage *run, struct inputs *sound)
{
    struct berth_error err;

    countdown = 0;
    if (run(sound, sound, &err) != BERTH_OK) {
        fprintf(stderr, "%s: %s\n", name, err.message);
        return false;
    }
    for (long failing = 1;; failing++) {
        countdown = failing;

        const char *fault = fault_of_attempt(run, sound, &err);
        if (fault != NULL) {
            fprintf(stderr, "%s, when allocation %ld fails: %s\n", name, failing, fault);
            return false;
        }
        if (countdown > 0) {
            countdown = 0;
            printf("%s %ld\n", name, failing - 1);
            return true;
        }
    }
}

int main(int argc, char **argv)
{
    struct inputs sound = {argv + 1};

    if (argc < 4) {
        fputs("usage: starve PROFILE CONFIG_TEXT FILE...\n", stderr);
        return EXIT_FAILURE;
    }

    const bool is_well = starve("policy", load_policy, &sound) &&
                         starve("reading", read_files, &sound) &&
                         starve("deciding", decide, &sound);
    release(&sound);
    return is_well ? EXIT_SUCCESS : EXIT_FAILURE;
}
