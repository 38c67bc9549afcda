/* The reader as a whole: files, kinds, warnings and order. */
#include <ftw.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "document/limits.h"
#include "manifest/reader.h"
#include "support.h"

READING_SUITE(reader);

#define FLAVOR(name) KUEUE("ResourceFlavor") "metadata: {name: " name "}\n"
#define WORKLOAD(name, namespace, pod)                                                    \
    KUEUE("Workload")                                                                     \
    "metadata: {name: " name                                                              \
    ", namespace: " namespace "}\n"                                                       \
                              "spec: {queueName: main, podSets: [{template: {spec: {" pod \
                              "}}}]}\n"
#define GROUP(resource, flavor)                                                         \
    "resourceGroups: [{coveredResources: [" resource "], flavors: [{name: " flavor ", " \
    "resources: [{name: " resource ", nominalQuota: 4}]}]}]"

static const char *const cluster[] = {
    FLAVOR("spot") "spec: {topologyName: t}\n",
    FLAVOR("big") "spec: {topologyName: t, nodeTaints: [{key: k, effect: NoSchedule}]}\n",
    KUEUE("Cohort") "metadata: {name: org}\nspec: {parentName: top, " GROUP("gpu", "big") "}\n",
    KUEUE("ClusterQueue") "metadata: {name: b}\nspec: {cohortName: org, " GROUP("cpu",
                                                                                "spot") "}\n",
    KUEUE("ClusterQueue") "metadata: {name: a}\nspec: {" GROUP("memory", "gone") "}\n",
    KUEUE("LocalQueue") "metadata: {name: main, namespace: x}\nspec: {clusterQueue: b}\n",
    KUEUE("LocalQueue") "metadata: {name: main, namespace: y}\nspec: {clusterQueue: lost}\n",
    "---\n{apiVersion: v1, kind: Namespace, metadata: {name: y, labels: {team: y}}}\n",
    WORKLOAD("w1", "x", "containers: [{resources: {requests: {memory: 1, cpu: 2}}}]"),
    WORKLOAD("w1", "y", "containers: [{resources: {limits: {gpu: 1}}}], nodeSelector: {a: b}"),
    WORKLOAD("w2", "z", "containers: [{resources: {requests: {cpu: 2, memory: 1}}}]"),
    WORKLOAD("w0", "x", "overhead: {zeta: 1}") "status: {conditions: [{type: QuotaReserved, "
                                               "status: 'True'}], admission: {clusterQueue: b, "
                                               "podSetAssignments: [{flavors: {cpu: spot}, "
                                               "resourceUsage: {cpu: 1}}]}}\n",
};

static char *shuffled_cluster(uint64_t *seed)
{
    const char *objects[COUNT_OF(cluster)];
    struct text text = {.arena = &test_arena};

    memcpy(objects, cluster, sizeof cluster);
    for (uint32_t left = COUNT_OF(cluster); left > 0; left--) {
        const uint32_t drawn = random_below(seed, left);

        text_add(&text, objects[drawn]);
        objects[drawn] = objects[left - 1];
    }
    return text_string(&text);
}

Test(reader, the_order_of_objects_does_not_show)
{
    uint64_t seed = 1;
    const pb_snapshot *first = snapshot_of(shuffled_cluster(&seed));
    const pb_workload *running = first->workloads[0];

    cr_assert_eq(first->n_shapes, 3);
    cr_assert_str_eq(running->name, "w0");
    cr_assert_str_eq(first->queues[running->admission->queue]->name, "b");
    cr_assert_str_eq(first->flavors[running->admission->flavors[0]]->name, "spot");
    cr_assert_str_eq(first->resources[first->shapes[running->pod_sets[0]->shape]->resources[0]],
                     "zeta");
    for (int round = 0; round < 100; round++)
        cr_assert_str_eq(shown(snapshot_of(shuffled_cluster(&seed))), shown(first));
}

Test(reader, damaged_input_gives_a_snapshot_or_an_error_with_its_place)
{
    static const char bytes[] = "{}[],:~-&*'\" \n0x\0\xFF";
    uint64_t seed = 2;
    int refused = 0;

    for (int round = 0; round < 1000; round++) {
        char *text = shuffled_cluster(&seed);
        const uint32_t size = (uint32_t)strlen(text);
        const uint32_t at = random_below(&seed, size);
        struct berth_error err;

        text[at] = bytes[random_below(&seed, sizeof bytes - 1)];
        if (try_snapshot(text, size, &err) == NULL) {
            cr_assert(text_starts_with(err.message, "in.yaml:"), "%s", err.message);
            refused++;
        }
        arena_free(&test_arena);
    }
    cr_assert(refused > 0 && refused < 1000);
}

Test(reader, every_wrapping_gives_the_same_snapshot)
{
    static const char *const cases[] = {
        FLAVOR("f") "---\n{apiVersion: v1, kind: ConfigMap, data: 7}\n---\n{}",
        FLAVOR("f") "---\n{apiVersion: other.io/v1, kind: Workload, items: [1, {a: b}]}",
        "{\"apiVersion\": \"v1\", \"items\": [{\"apiVersion\": \"kueue.x-k8s.io/v1beta2\","
        " \"kind\": \"ResourceFlavor\", \"metadata\": {\"name\": \"f\"}}], \"kind\": \"List\"}",
        KUEUE("ResourceFlavorList") "items: [{metadata: {name: f}}]",
        "items: [{metadata: {name: f}}]\napiVersion: kueue.x-k8s.io/v1beta2\n"
        "kind: ResourceFlavorList",
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        cr_expect_str_eq(shown(snapshot_of(cases[i])), "{'flavors':[{'name':'f'}]}", "%s",
                         cases[i]);
}

Test(reader, what_is_no_object_is_refused)
{
    static const char *const cases[][2] = {
        {"No resources found", "in.yaml:1: expected an object with apiVersion and kind"},
        {"apiVersion: v1\nitems: []", "in.yaml:1: kind: is missing"},
        {"apiVersion: v1\nkind: List\nitems:\n- metadata: {}", "in.yaml:4: kind: is missing"},
        {"apiVersion: v1\nkind: List\nitems: {a: b}", "in.yaml:3: List: items: expected a list"},
        {KUEUE("workload"), "in.yaml:3: workload: kind: is spelt Workload"},
        {KUEUE("Workload."), "kind: \"Workload.\" is no kind of kueue.x-k8s.io"},
        {"kind: Cohort", "in.yaml:1: Cohort: apiVersion: is missing"},
        {KUEUE("Cohort"), "in.yaml:2: Cohort: metadata: is missing"},
        {KUEUE("Cohort") "metadata: {name: ''}", "in.yaml:4: Cohort: metadata.name: is empty"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_contains(refusal_of(cases[i][0]), cases[i][1]);
}

Test(reader, what_is_not_honoured_is_a_warning)
{
#define QUEUE(spec) KUEUE("ClusterQueue") "metadata: {name: q}\nspec: {" spec "}"
    static const char *const cases[][2] = {
        {QUEUE("admissionChecksStrategy: {admissionChecks: [{}]}"), "AdmissionChecksIgnored"},
        {QUEUE("admissionScope: {admissionMode: UsageBasedAdmissionFairSharing}"),
         "AdmissionFairSharingIgnored"},
        {QUEUE("stopPolicy: HoldAndDrain"), "DrainIgnored"},
        {WORKLOAD("w", "n", "resourceClaims: [{name: c}]"), "DynamicResourcesIgnored"},
        {WORKLOAD("w", "n", "requests: {cpu: 1}"), "UnknownField"},
        {QUEUE("cohortname: c"), "MisspeltField"},
        {WORKLOAD("w", "n", "tolerations: [{operator: Gt}]"), "TolerationOperatorIgnored"},
        {WORKLOAD("w", "n", "") "status: {requeueState: {requeueAt: x}}", "RequeueBackoffIgnored"},
        {"{apiVersion: x.io/v1, kind: TrainJob, spec: {}, "
         "metadata: {name: t, labels: {kueue.x-k8s.io/queue-name: q}}}",
         "JobsIgnored"},
        {"{apiVersion: kueue.x-k8s.io/v9, kind: Cohort}", "UnsupportedVersion"},
        {KUEUE("ClusterQeue"), "MisspeltKind"},
        {"apiVersion: v1\nkind: nodelist\nitems: [{}]\n", "MisspeltKind"},
        {KUEUE("Reservation"), "UnknownKind"},
        {"# nothing\n", "EmptyInput"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const pb_snapshot *snapshot = snapshot_of(cases[i][0]);

        cr_assert_eq(snapshot->n_warnings, 1, "%s", cases[i][1]);
        cr_expect_str_eq(snapshot->warnings[0]->code, cases[i][1]);
    }
}

Test(reader, a_warning_comes_once_and_says_where)
{
    uint64_t seed = 3;
    const pb_snapshot *snapshot = snapshot_of(shuffled_cluster(&seed));

    cr_assert_eq(snapshot->n_warnings, 1);
    expect_contains(snapshot->warnings[0]->message, "(ResourceFlavor big and 1 more)");
}

Test(reader, the_number_of_objects_is_limited)
{
    const char *objects = repeated(repeated("{},", 1000), standard_limits.objects / 1000);

    expect_contains(refusal_of(arena_printf(&test_arena, "[%s{}]", objects)),
                    "the input has more than the limit of");
}

/* Files. Each test works in a new folder. */

static char folder[] = "/tmp/berth-reader-XXXXXX";

static void enter_folder(void)
{
    cr_assert_not_null(mkdtemp(folder));
    cr_assert_eq(chdir(folder), 0);
}

static int remove_entry(const char *path, const struct stat *file, int type, struct FTW *walk)
{
    (void)file;
    (void)type;
    (void)walk;
    return remove(path);
}

static void remove_folder(void)
{
    nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    free_test_arena();
}

TestSuite(files, .init = enter_folder, .fini = remove_folder, .timeout = TIMEOUT_SECONDS);

static void write_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");

    cr_assert_not_null(file);
    fputs(text, file);
    fclose(file);
}

/* The snapshot, or the error. */
static const char *outcome_of(const char *path)
{
    struct berth_error err;
    struct reader *reader;
    pb_snapshot *snapshot;

    cr_assert_eq(reader_create(&reader, &err), BERTH_OK);

    const bool good = reader_add_path(reader, path, &err) == BERTH_OK &&
                      reader_finish(reader, &snapshot, &err) == BERTH_OK;
    const char *outcome = good ? shown(snapshot) : arena_strdup(&test_arena, err.message);
    reader_destroy(reader);
    return outcome;
}

Test(files, a_folder_gives_its_manifests_at_any_depth)
{
    mkdir("below", 0700);
    mkdir(".hidden", 0700);
    cr_assert_eq(symlink("..", "below/loop"), 0);
    write_file("a.yaml", FLAVOR("a"));
    write_file("below/b.YML", FLAVOR("b"));
    write_file(".hidden/c.yaml", FLAVOR("c"));
    write_file("README.md", "not: [yaml");
    cr_assert_str_eq(outcome_of("."), "{'flavors':[{'name':'a'},{'name':'b'}]}");

    write_file("values.yaml", "replicas: 2");
    expect_contains(outcome_of("."), "'code':'NotAManifest'");
    cr_assert_str_eq(outcome_of("values.yaml"), "values.yaml:1: kind: is missing");

    write_file("z.yaml", FLAVOR("a"));
    cr_assert_str_eq(
        outcome_of("."),
        "./z.yaml:4: ResourceFlavor a: metadata.name: is a duplicate of the one at ./a.yaml:4");
}

Test(files, a_dash_is_stdin)
{
    write_file("a.yaml", FLAVOR("a"));
    cr_assert_not_null(freopen("a.yaml", "r", stdin));
    cr_assert_str_eq(outcome_of("-"), "{'flavors':[{'name':'a'}]}");
}

Test(files, what_cannot_be_read_says_why)
{
    cr_expect_str_eq(outcome_of("none.yaml"), "none.yaml: No such file or directory");
    cr_expect_str_eq(outcome_of("."), ".: has no .yaml, .yml or .json file");

    write_file("huge.yaml", "");
    cr_assert_eq(truncate("huge.yaml", (off_t)MIB(LIMIT_FILE_MIB) + 1), 0);
    expect_contains(outcome_of("huge.yaml"), "huge.yaml: is larger than the limit");
}
