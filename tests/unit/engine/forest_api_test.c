#include <berth/berth.h>

#include "bus/http_server.h"
#include "support.h"

SUITE(forest_api);

#define SUBTREE(tree, parent, children)                                   \
    "---\napiVersion: quota.codeflare.dev/v1alpha1\nkind: QuotaSubtree\n" \
    "metadata: {name: x, labels: {tree: " tree "}}\n"                     \
    "spec: {parent: " parent ", children: [" children "]}\n"
#define NODE(name, cpu) "{name: " name ", quotas: {requests: {cpu: " cpu ", memory: 1Ti}}},"
#define TREES                                                                  \
    SUBTREE("team", "nil", NODE("all", "10"))                                  \
    SUBTREE("team", "all", NODE("a", "4") NODE("b", "6") NODE("default", "0")) \
    SUBTREE("site", "nil", NODE("default", "100"))
#define WRAPPER(name, leaf, cpu, canrun)                                                       \
    "---\napiVersion: workload.codeflare.dev/v1beta1\nkind: AppWrapper\n"                      \
    "metadata: {name: " name ", namespace: ns, labels: {team: " leaf "}}\n"                    \
    "spec: {resources: {GenericItems: [{generictemplate: {spec: {containers: "                 \
    "[{resources: {requests: {cpu: " cpu ", memory: 300Mi}}}]}}}]}}\nstatus: {canrun: " canrun \
    "}\n"

static struct berth_snapshot *read_text(const char *text)
{
    struct berth_reader *reader;
    struct berth_snapshot *snapshot;

    cr_assert_eq(berth_reader_create(&reader, NULL), BERTH_OK);
    berth_reader_add_text(reader, "in.yaml", text, strlen(text), NULL);
    cr_assert_eq(berth_reader_finish(reader, &snapshot, NULL), BERTH_OK);
    berth_reader_destroy(reader);
    return snapshot;
}

static struct berth_forest *local_forest(const char *text, bool preemption)
{
    struct berth_snapshot *snapshot = read_text(text);
    struct berth_forest *forest;

    cr_assert_eq(berth_forest_create(snapshot, preemption, &forest, NULL), BERTH_OK);
    berth_snapshot_destroy(snapshot);
    return forest;
}

static const char *joined(const char *const *words)
{
    struct text text = {.arena = &test_arena};

    for (; *words != NULL; words++)
        text_printf(&text, "%s%s", text.length > 0 ? " " : "", *words);
    return text_string(&text);
}

/* "fits [VICTIMS]", "no: MESSAGE" or "error: MESSAGE". It destroys the wrapper. */
static const char *verdict_on(struct berth_forest *forest, struct berth_app_wrapper *wrapper,
                              const int64_t *room)
{
    const char *const *victims;
    const char *message;
    struct berth_error err;
    bool fits;
    const int status = berth_forest_fits(forest, wrapper, room, &fits, &victims, &message, &err);

    berth_app_wrapper_destroy(wrapper);
    if (status != BERTH_OK)
        return arena_printf(&test_arena, "error: %s", err.message);
    cr_assert(fits ? message[0] == '\0' : victims[0] == NULL);
    return fits ? arena_printf(&test_arena, "fits [%s]", joined(victims))
                : arena_printf(&test_arena, "no: %s", message);
}

static const char *ask(struct berth_forest *forest, const char *name, const char *leaf,
                       int64_t cores, const int64_t *room)
{
    const char *const labels[] = {"site", "default", leaf != NULL ? "team" : NULL, leaf, NULL};
    const int64_t demand[] = {cores * 1000, 300 << 20, 0};
    struct berth_app_wrapper *wrapper;

    cr_assert_eq(berth_app_wrapper_create(name, labels, demand, 0, &wrapper, NULL), BERTH_OK);
    return verdict_on(forest, wrapper, room);
}

static bool release(struct berth_forest *forest, const char *name)
{
    bool released;

    cr_assert_eq(berth_forest_release(forest, name, &released, NULL), BERTH_OK);
    return released;
}

static const char *labels_of(struct berth_forest *forest)
{
    const char *const *labels;

    cr_assert_eq(berth_forest_labels(forest, &labels, NULL), BERTH_OK);
    return joined(labels);
}

Test(forest_api, fits_takes_quota_and_names_victims)
{
    struct berth_forest *forest = local_forest(TREES, true);

    cr_expect_str_eq(labels_of(forest), "site team");
    cr_expect_str_eq(ask(forest, "ns/x", NULL, 1, NULL),
                     "no: Missing required quota designation: team.");
    cr_expect_str_eq(ask(forest, "ns/x", "a", 8, NULL), "fits []");
    cr_expect_str_eq(ask(forest, "ns/x", "a", 1, NULL), "no: consumer ID already exists");
    cr_expect_str_eq(ask(forest, "ns/y", "a", 5, NULL),
                     "no: Failed to allocate quota on quota designation 'team'");
    cr_expect_str_eq(ask(forest, "ns/y", "b", 6, NULL), "fits [ns/x]");
    cr_expect(!release(forest, "ns/x") && release(forest, "ns/y") && !release(forest, "ns/y"));
    berth_forest_destroy(forest);
}

Test(forest_api, without_preemption_there_is_no_victim)
{
    struct berth_forest *forest = local_forest(TREES, false);

    cr_expect_str_eq(ask(forest, "ns/x", "a", 8, NULL), "fits []");
    expect_contains(ask(forest, "ns/y", "b", 6, NULL), "no: Failed");
    berth_forest_destroy(forest);
}

Test(forest_api, the_clusters_room_counts_with_that_of_the_victims)
{
    struct berth_forest *forest = local_forest(TREES, true);

    cr_expect_str_eq(ask(forest, "ns/x", "a", 5, NULL), "fits []");
    cr_expect_str_eq(ask(forest, "ns/y", "b", 6, (const int64_t[]){999, 0, 0}),
                     "no: the cluster has too little cpu");
    cr_expect_str_eq(ask(forest, "ns/y", "b", 6, (const int64_t[]){1000, 0, 0}), "fits [ns/x]");
    berth_forest_destroy(forest);
}

Test(forest_api, what_is_dispatched_starts_at_its_leaf_with_no_check)
{
    static const char text[] =
        TREES WRAPPER("old", "a", "9", "true") WRAPPER("new", "b", "2", "no");
    struct berth_forest *forest = local_forest(text, true);
    struct berth_snapshot *snapshot = read_text(text);
    struct berth_app_wrapper *wrapper;

    cr_assert_eq(berth_app_wrapper_find(snapshot, "ns/new", &wrapper, NULL), BERTH_OK);
    cr_expect_eq(berth_app_wrapper_demand(wrapper, BERTH_FOREST_BYTES), 300 << 20);
    expect_contains(verdict_on(forest, wrapper, NULL), "no: Failed");
    cr_expect(release(forest, "ns/old") && !release(forest, "ns/new"));
    cr_assert_eq(berth_app_wrapper_find(snapshot, "ns/new", &wrapper, NULL), BERTH_OK);
    cr_expect_str_eq(verdict_on(forest, wrapper, NULL), "fits []");
    cr_expect_eq(berth_app_wrapper_find(snapshot, "ns/none", &wrapper, NULL), BERTH_NOT_FOUND);
    berth_snapshot_destroy(snapshot);
    berth_forest_destroy(forest);
}

Test(forest_api, bad_arguments_are_refused)
{
    struct berth_snapshot *snapshot = read_text(TREES SUBTREE("team", "lost", NODE("c", "1")));
    const int64_t nothing[3] = {0};
    struct berth_app_wrapper *wrapper;
    struct berth_forest *forest;
    const int statuses[] = {
        berth_forest_create(snapshot, false, &forest, NULL),
        berth_forest_connect("127.0.0.1:1", false, &forest, NULL),
        berth_app_wrapper_create("/x", NULL, nothing, 0, &wrapper, NULL),
        berth_app_wrapper_create("ns/", NULL, nothing, 0, &wrapper, NULL),
        berth_app_wrapper_create("ns/x", (const char *[]){"key", NULL}, nothing, 0, &wrapper, NULL),
        berth_app_wrapper_create("ns/x", NULL, (const int64_t[]){0, -1, 0}, 0, &wrapper, NULL),
    };

    for (size_t i = 0; i < COUNT_OF(statuses); i++)
        cr_expect_eq(statuses[i], BERTH_INVALID_ARGUMENT, "case %zu", i);
    berth_snapshot_destroy(snapshot);
}

/* Another server of the protocol: it has one tree, and answers all else as it is told. */
struct stand_in {
    uint16_t status;
    const char *body;
    char last_request[400];
};

static int stand_in_admit(void *context, const struct http_request *request, size_t *body_limit,
                          struct http_response *refusal, struct berth_error *err)
{
    (void)context, (void)request, (void)refusal, (void)err;
    *body_limit = 4096;
    return BERTH_OK;
}

static int stand_in_answer(void *context, const struct http_request *request,
                           struct http_response *out, struct berth_error *err)
{
    struct stand_in *server = context;
    const bool wants_trees = text_equal(request->target, "/base/json");
    const char *body =
        wants_trees ? "[{\"name\":\"all\",\"children\":[{\"name\":\"a\",\"children\":null}]}]"
                    : server->body;

    (void)err;
    snprintf(server->last_request, sizeof server->last_request, "%s %s %.*s", request->method,
             request->target, (int)request->body.len,
             request->body.len > 0 ? (const char *)request->body.data : "");
    out->status = wants_trees ? 200 : server->status;
    out->content_type = "text/plain";
    out->body = (ProtobufCBinaryData){strlen(body), (uint8_t *)body};
    return BERTH_OK;
}

Test(forest_api, a_server_is_spoken_to_as_mcad_does)
{
    struct stand_in other = {200, "{\"preemptedIds\":[\"odd\",\"NAMESPACE_ns_AWNAME_v\"]}"};
    struct http_settings settings = {{"127.0.0.1", .is_http = true}};
    struct http_server *server;
    struct berth_forest *forest;

    const struct http_handler handler = {stand_in_admit, stand_in_answer, &other};
    cr_assert_eq(http_server_create(&server, &settings, handler, NULL), BERTH_OK);
    cr_assert_eq(berth_forest_connect(
                     arena_printf(&test_arena, "%s/base/", endpoint_format(&settings.address).text),
                     true, &forest, NULL),
                 BERTH_OK);

    cr_expect_str_eq(labels_of(forest), "a all");
    cr_expect_str_eq(ask(forest, "ns/x", "a", 2, NULL), "fits [ns/v]");
    cr_expect_str_eq(other.last_request,
                     "POST /base/quota/alloc {\"id\":\"NAMESPACE_ns_AWNAME_x\",\"groups\":[{"
                     "\"groupcontext\":\"team\",\"groupid\":\"a\"}],\"demand\":[2000,314],"
                     "\"priority\":0,\"preemptable\":true}\n");

    other = (struct stand_in){200, ""};
    cr_expect_str_eq(ask(forest, "ns/x", "unknown", 2, NULL), "fits []");
    expect_contains(other.last_request, "\"DEFAULTCONTEXT\",\"groupid\":\"DEFAULT\"");
    cr_expect(!release(forest, "ns/a b"));
    cr_expect_str_eq(other.last_request, "DELETE /base/quota/release/NAMESPACE_ns_AWNAME_a%20b ");

    other = (struct stand_in){201, "<html>"};
    cr_expect_str_eq(ask(forest, "ns/x", "a", 2, NULL), "no: ");
    other = (struct stand_in){204, ""};
    cr_expect(release(forest, "ns/x"));
    other = (struct stand_in){503, "{\"message\":\"away\"}"};
    expect_contains(ask(forest, "ns/x", "a", 2, NULL), "answers 503: away");

    http_server_destroy(server);
    expect_contains(ask(forest, "ns/x", "a", 2, NULL), "error: no answer from");
    berth_forest_destroy(forest);
}
