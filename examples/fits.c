/* Asks for the quota of some AppWrappers in turn, as MCAD's controller does, and releases victims.
 *
 *     cc fits.c $(pkg-config --cflags --libs berth) -o fits
 *     ./fits local examples/mcad ml/sweep ml/serve
 *     ./fits http://127.0.0.1:7480 examples/mcad ml/sweep ml/serve */
#include <berth/berth.h>
#include <stdio.h>
#include <string.h>

static int ask(struct berth_forest *forest, const struct berth_snapshot *snapshot, const char *name,
               struct berth_error *err)
{
    struct berth_app_wrapper *wrapper = NULL;
    const char *const *victims;
    const char *message;
    bool fits;

    int status = berth_app_wrapper_find(snapshot, name, &wrapper, err);
    if (status == BERTH_OK)
        status = berth_forest_fits(forest, wrapper, NULL, &fits, &victims, &message, err);
    berth_app_wrapper_destroy(wrapper);
    if (status != BERTH_OK)
        return status;

    printf("%s: %s\n", name, fits ? "fits" : message);
    for (; status == BERTH_OK && *victims != NULL; victims++) {
        bool held_quota;

        printf("  stop %s\n", *victims);
        status = berth_forest_release(forest, *victims, &held_quota, err);
    }
    return status;
}

static int read_manifests(const char *path, struct berth_snapshot **snapshot,
                          struct berth_error *err)
{
    struct berth_reader *reader = NULL;

    int status = berth_reader_create(&reader, err);
    if (status == BERTH_OK)
        status = berth_reader_add_path(reader, path, err);
    if (status == BERTH_OK)
        status = berth_reader_finish(reader, snapshot, err);
    berth_reader_destroy(reader);
    return status;
}

int main(int argc, char **argv)
{
    struct berth_snapshot *snapshot = NULL;
    struct berth_forest *forest = NULL;
    struct berth_error err;

    if (argc < 3) {
        fputs("usage: fits local|URL FILE|DIR NAMESPACE/NAME...\n", stderr);
        return 2;
    }

    int status = read_manifests(argv[2], &snapshot, &err);
    if (status == BERTH_OK)
        status = strcmp(argv[1], "local") == 0 ? berth_forest_create(snapshot, true, &forest, &err)
                                               : berth_forest_connect(argv[1], true, &forest, &err);
    for (int i = 3; status == BERTH_OK && i < argc; i++)
        status = ask(forest, snapshot, argv[i], &err);
    if (status != BERTH_OK)
        fprintf(stderr, "%s\n", err.message);
    berth_forest_destroy(forest);
    berth_snapshot_destroy(snapshot);
    return status == BERTH_OK ? 0 : 1;
}
