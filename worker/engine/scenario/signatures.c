#include "engine/scenario/signatures.h"

struct footprint {
    const struct job *job;                 /* NULL if none has failed yet */
    VECTOR(const struct pod_kind *) kinds; /* of its waiting pods, smallest first */
};

struct signatures {
    struct session *session;
    bool by_queue;
    struct names constraints; /* shapes, packed without their requests */
    uint32_t *constraints_of; /* by kind: its number there plus 1, or 0 */
    struct names keys;
    VECTOR(struct footprint) smallest; /* numbered like keys */
};

struct signatures *signatures_create(struct session *session, bool by_queue)
{
    struct arena *arena = session->scratch;
    struct signatures *signatures = ARENA_NEW(arena, struct signatures);

    *signatures = (struct signatures){
        .session = session,
        .by_queue = by_queue,
        .constraints = {.arena = arena},
        .constraints_of = ARENA_ARRAY(arena, uint32_t, session->cluster->kinds.count),
        .keys = {.arena = arena},
    };
    return signatures;
}

static int64_t constraints_of(struct signatures *signatures, const struct pod_kind *kind)
{
    uint32_t *known = &signatures->constraints_of[kind->index];

    if (*known == 0) {
        pb_pod_shape bare = *kind->shape;

        bare.n_resources = bare.n_amounts = bare.n_images = 0;
        bare.assumed_cpu = bare.assumed_memory = 0;
        bare.fingerprint = 0;
        bare.gpu_share = NULL;

        const ProtobufCBinaryData bytes = pb_pack(signatures->session->scratch, &bare.base);
        *known = 1 + names_intern_bytes(&signatures->constraints, bytes.data, bytes.len, NULL);
    }
    return *known;
}

static int compare_sizes(const void *left, const void *right, void *unused)
{
    const struct pod_kind *a = *(const struct pod_kind *const *)left;
    const struct pod_kind *b = *(const struct pod_kind *const *)right;
    const struct cost a_cost = kind_estimate(a);
    const struct cost b_cost = kind_estimate(b);

    (void)unused;
    for (size_t i = 0; i < COST_WIDTH; i++) {
        if (a_cost.of[i] != b_cost.of[i])
            return COMPARE(a_cost.of[i], b_cost.of[i]);
    }
    return COMPARE(a->index, b->index);
}

static struct footprint footprint_of(struct arena *arena, const struct job *job)
{
    struct footprint footprint = {job};

    VECTOR_EACH (pod, &job->pods) {
        if (pod_awaits_node(*pod))
            VECTOR_PUSH(arena, &footprint.kinds, (*pod)->kind);
    }
    VECTOR_SORT(&footprint.kinds, compare_sizes, NULL);
    return footprint;
}

static int compare_numbers(const void *left, const void *right, void *unused)
{
    (void)unused;
    return COMPARE(*(const int64_t *)left, *(const int64_t *)right);
}

/* One with the same signature has as many pods. */
static struct footprint *smallest_like(struct signatures *signatures, const struct footprint *own)
{
    struct arena *arena = signatures->session->scratch;
    VECTOR(int64_t) key = {0};
    bool is_new;

    VECTOR_EACH (kind, &own->kinds)
        VECTOR_PUSH(arena, &key, constraints_of(signatures, *kind));
    VECTOR_SORT(&key, compare_numbers, NULL);
    VECTOR_PUSH(arena, &key, own->job->workload->priority);
    VECTOR_PUSH(arena, &key, signatures->by_queue ? own->job->queue->index : 0);

    const uint32_t number =
        names_intern_bytes(&signatures->keys, key.items, key.count * sizeof *key.items, &is_new);
    if (is_new)
        VECTOR_PUSH(arena, &signatures->smallest, (struct footprint){0});
    return &signatures->smallest.items[number];
}

static bool is_within(const struct cluster *cluster, const struct pod_kind *a,
                      const struct pod_kind *b)
{
    for (size_t i = 0; i < cluster->width; i++) {
        const bool is_gpu = resource_is_gpu(names_text(&cluster->model->resources, (uint32_t)i));

        if (!is_gpu && a->request[i] > b->request[i])
            return false;
    }
    return cost_within(kind_estimate(a), kind_estimate(b));
}

/* Pod by pod. */
struct comparison {
    bool some_are_smaller;
    bool all_are_within;
};

static struct comparison compare_footprints(const struct cluster *cluster,
                                            const struct footprint *a, const struct footprint *b)
{
    struct comparison comparison = {.all_are_within = true};

    for (size_t i = 0; i < a->kinds.count; i++) {
        const struct pod_kind *ours = a->kinds.items[i];
        const struct pod_kind *theirs = b->kinds.items[i];
        if (ours == theirs)
            continue;

        const bool within = is_within(cluster, ours, theirs);
        comparison.all_are_within &= within;
        comparison.some_are_smaller |= within && !is_within(cluster, theirs, ours);
    }
    return comparison;
}

const struct job *signatures_easier_failure(struct signatures *signatures, const struct job *job)
{
    const struct session *session = signatures->session;
    const struct footprint own = footprint_of(session->scratch, job);
    const struct footprint *failed = smallest_like(signatures, &own);

    if (failed->job == NULL || compare_footprints(session->cluster, &own, failed).some_are_smaller)
        return NULL;
    return failed->job;
}

void signatures_add_failure(struct signatures *signatures, const struct job *job)
{
    const struct session *session = signatures->session;
    const struct footprint own = footprint_of(session->scratch, job);
    struct footprint *failed = smallest_like(signatures, &own);

    if (failed->job == NULL || compare_footprints(session->cluster, &own, failed).all_are_within)
        *failed = own;
}
