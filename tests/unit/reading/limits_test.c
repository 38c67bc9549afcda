/* The limits that take gigabytes to reach, made small; and the inputs that fuzzing has kept. */
#include <glob.h>

#include "fuzz_inputs.h"
#include "manifest/reader.h"
#include "support.h"
#include "targets.h"

READING_SUITE(limits);

/* "" if the text is accepted. */
static const char *refusal_under(struct limits limits, const char *text)
{
    struct berth_error err = {0};
    struct reader *reader;
    pb_snapshot *snapshot;

    cr_assert_eq(reader_create_with(&(struct reader_options){&limits}, &reader, &err), BERTH_OK);
    if (reader_add_text(reader, "in.yaml", text, strlen(text), &err) == BERTH_OK)
        reader_finish(reader, &snapshot, &err);
    reader_destroy(reader);
    return arena_strdup(&test_arena, err.message);
}

static void expect_limit(struct limits lowered, const char *text, const char *message)
{
    cr_expect_str_empty(refusal_under(standard_limits, text));
    expect_contains(refusal_under(lowered, text), message);
}

Test(limits, aliases_count_across_the_documents_of_a_file)
{
    const char *document =
        arena_printf(&test_arena, "---\n{apiVersion: v1, kind: Secret, a: &a %s, b: *a}\n",
                     repeated("x", 20000));
    struct limits lowered = standard_limits;

    lowered.aliased_mib = 1;
    expect_limit(lowered, repeated(document, 60), "aliases expand to more than the limit of 1 MiB");
}

Test(limits, what_waits_for_its_lists_kind)
{
    const char *item = arena_printf(&test_arena, "- {data: %s}\n", repeated("x", 20000));
    struct limits lowered = standard_limits;

    lowered.kept_mib = 1;
    expect_limit(lowered,
                 arena_printf(&test_arena, "items:\n%sapiVersion: v1\nkind: SecretList",
                              repeated(item, 100)),
                 "take more than the limit of 1 MiB");
}

Test(limits, the_snapshots_memory)
{
    const char *flavor = arena_printf(
        &test_arena,
        KUEUE("ResourceFlavor") "metadata: {generateName: f}\nspec: {nodeLabels: {k: %s}}\n",
        repeated("x", 20000));
    struct limits lowered = standard_limits;

    lowered.snapshot_mib = 1;
    expect_limit(lowered, repeated(flavor, 100), "the snapshot takes more than the limit of 1 MiB");
}

Test(limits, the_replicas_of_all_deployments)
{
    const char *deployment =
        "---\n{apiVersion: apps/v1, kind: Deployment,"
        " metadata: {generateName: d-, labels: {kueue.x-k8s.io/queue-name: q}},"
        " spec: {replicas: 6, template: {spec: {containers: [{}]}}}}\n";
    struct limits lowered = standard_limits;

    lowered.replicas = 11;
    expect_limit(lowered, repeated(deployment, 2), "more than the limit of 11 replicas");
}

Test(limits, the_length_of_a_name)
{
    const char *longest =
        arena_printf(&test_arena, KUEUE("Cohort") "metadata:\n name: %s", repeated("n", 253));

    cr_expect_eq(strlen(snapshot_of(longest)->queues[0]->name), 253);
    expect_contains(refusal_of(arena_printf(&test_arena, "%sn", longest)),
                    "metadata.name: is longer than the limit of 253 bytes");
}

static const char *workload_with(const char *pod)
{
    return arena_printf(
        &test_arena,
        KUEUE("Workload") "metadata: {name: w}\nspec: {podSets: [{template: {spec: {%s}}}]}", pod);
}

Test(limits, the_containers_and_resources_of_a_pod)
{
    const char *containers = repeated("{},", LIMIT_CONTAINERS + 1);
    struct text resources = {.arena = &test_arena};

    for (int i = 0; i <= LIMIT_RESOURCES; i++)
        text_printf(&resources, "r%d: 1, ", i);
    expect_contains(
        refusal_of(workload_with(arena_printf(&test_arena, "containers: [%s]", containers))),
        "has more than the limit of 256 containers");
    expect_contains(refusal_of(workload_with(
                        arena_printf(&test_arena, "overhead: {%s}", text_string(&resources)))),
                    "has more than the limit of 256 resources");
}

/* A target aborts if it finds fault. */
static void replay(const char *path, void (*target)(const char *bytes, size_t size))
{
    static char bytes[1 << 16];
    FILE *file = fopen(path, "rb");

    cr_assert_not_null(file, "%s", path);

    const size_t size = fread(bytes, 1, sizeof bytes, file);
    cr_assert(feof(file), "%s is too large", path);
    fclose(file);
    target(bytes, size);
}

Test(limits, the_kept_fuzz_inputs_pass)
{
    static const struct {
        const char *pattern;
        void (*target)(const char *bytes, size_t size);
    } folders[] = {
        {FUZZ_INPUTS "/quantity/*", fuzz_quantity},
        {FUZZ_INPUTS "/codec/*", fuzz_codec},
        {FUZZ_INPUTS "/snapshot/*", fuzz_snapshot},
        {FUZZ_INPUTS "/manifest/*", fuzz_manifest},
    };

    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        glob_t found;

        cr_assert_eq(glob(folders[i].pattern, 0, NULL, &found), 0, "%s", folders[i].pattern);
        for (size_t k = 0; k < found.gl_pathc; k++)
            replay(found.gl_pathv[k], folders[i].target);
        globfree(&found);
    }
}
