/* A branch whose children are all saturated counts as it is. The other children are scaled down to
 * the least share among them, so that one greedy child does not hold its siblings back. */
#include "engine/plugins/volcano/drf_tree.h"

/* Children, summed up. With M for least_share, they come to `saturated` + M * `per_share`. */
struct blend {
    double *saturated;
    double *per_share;
    double least_share;
    bool is_saturated;
};

/* The jobs of one queue. They are summed up again only when that queue has changed. */
struct twig {
    const struct queue_account *account;
    uint64_t changes; /* the account's, plus 1, when they last were */
    struct blend blend;
    VECTOR(const struct branch *) path; /* below the root */
};

struct branch {
    const char *name;
    double weight;
    VECTOR(struct branch *) children;
    VECTOR(struct twig *) twigs;
    struct blend blend;
    double *allocated;
    double share;
};

struct drf_tree {
    const struct cluster *cluster;
    struct branch *root;
    struct twig *twigs; /* by queue */
    double **requested; /* by job: by all its pods */
    bool *exhausted;    /* by resource: all of it is allocated */
    uint64_t changes;   /* the cluster's, plus 1, when the shares were worked out */
};

static struct blend new_blend(const struct cluster *cluster)
{
    return (struct blend){vector_new(cluster, cluster->arena), vector_new(cluster, cluster->arena)};
}

static void clear(const struct cluster *cluster, struct blend *blend)
{
    memset(blend->saturated, 0, cluster->width * sizeof(double));
    memset(blend->per_share, 0, cluster->width * sizeof(double));
    blend->least_share = 1;
    blend->is_saturated = true;
}

static void add_child(const struct cluster *cluster, struct blend *blend, const double *allocated,
                      bool is_saturated)
{
    const double share = vector_share(cluster, allocated, cluster->total);

    blend->is_saturated &= is_saturated;
    if (is_saturated) {
        vector_add(cluster, blend->saturated, 1, allocated);
    } else if (share > 0) {
        vector_add(cluster, blend->per_share, 1 / share, allocated);
        blend->least_share = lesser(blend->least_share, share);
    }
}

static bool job_is_saturated(const struct drf_tree *tree, const struct job *job)
{
    const double *requested = tree->requested[job->index];

    for (size_t i = 0; i < tree->cluster->width; i++) {
        if (job->allocated[i] > 0 && (job->allocated[i] >= requested[i] || tree->exhausted[i]))
            return true;
    }
    return false;
}

static void add_twig(const struct drf_tree *tree, struct blend *blend, struct twig *twig,
                     bool is_stale)
{
    const struct cluster *cluster = tree->cluster;

    if (is_stale || twig->changes != twig->account->changes + 1) {
        clear(cluster, &twig->blend);
        VECTOR_EACH (job, &twig->account->jobs)
            add_child(cluster, &twig->blend, (*job)->allocated, job_is_saturated(tree, *job));
        twig->changes = twig->account->changes + 1;
    }
    vector_add(cluster, blend->saturated, 1, twig->blend.saturated);
    vector_add(cluster, blend->per_share, 1, twig->blend.per_share);
    blend->least_share = lesser(blend->least_share, twig->blend.least_share);
    blend->is_saturated &= twig->blend.is_saturated;
}

static void weigh(const struct drf_tree *tree, struct branch *branch, bool twigs_are_stale)
{
    const struct cluster *cluster = tree->cluster;
    struct blend *blend = &branch->blend;

    clear(cluster, blend);
    VECTOR_EACH (twig, &branch->twigs)
        add_twig(tree, blend, *twig, twigs_are_stale);
    VECTOR_EACH (child, &branch->children) {
        weigh(tree, *child, twigs_are_stale);
        add_child(cluster, blend, (*child)->allocated, (*child)->blend.is_saturated);
    }
    for (size_t i = 0; i < cluster->width; i++)
        branch->allocated[i] = blend->saturated[i] + blend->least_share * blend->per_share[i];
    branch->share = vector_share(cluster, branch->allocated, cluster->total);
}

static void bring_up_to_date(struct drf_tree *tree)
{
    const struct cluster *cluster = tree->cluster;
    bool exhaustion_has_changed = false;

    if (tree->changes == cluster->changes + 1)
        return;
    for (size_t i = 0; i < cluster->width; i++) {
        const bool is_exhausted = cluster->allocated[i] >= cluster->total[i];

        exhaustion_has_changed |= is_exhausted != tree->exhausted[i];
        tree->exhausted[i] = is_exhausted;
    }
    weigh(tree, tree->root, exhaustion_has_changed);
    tree->changes = cluster->changes + 1;
}

int drf_tree_compare(struct drf_tree *tree, const struct queue *a, const struct queue *b)
{
    /* Shares that are equal on paper can differ in their last digits here. */
    const double rounding = 1e-12;
    const struct twig *first = &tree->twigs[a->index];
    const struct twig *second = &tree->twigs[b->index];

    bring_up_to_date(tree);
    for (size_t level = 0; level < first->path.count && level < second->path.count; level++) {
        const struct branch *left = first->path.items[level];
        const struct branch *right = second->path.items[level];
        const double difference = left->share / left->weight - right->share / right->weight;

        if (left->blend.is_saturated != right->blend.is_saturated)
            return left->blend.is_saturated ? 1 : -1;
        if (difference > rounding || difference < -rounding)
            return COMPARE(difference, 0);
    }
    return 0;
}

static struct branch *new_branch(const struct cluster *cluster, const char *name, double weight)
{
    struct branch *branch = ARENA_NEW(cluster->arena, struct branch);

    *branch = (struct branch){name, weight, .blend = new_blend(cluster),
                              .allocated = vector_new(cluster, cluster->arena)};
    return branch;
}

/* Where queues give one branch different weights, the first queue by name counts. */
static struct branch *child_of(const struct cluster *cluster, struct branch *parent,
                               const char *name, double weight)
{
    VECTOR_EACH (child, &parent->children) {
        if (text_equal((*child)->name, name))
            return *child;
    }
    VECTOR_PUSH(cluster->arena, &parent->children, new_branch(cluster, name, weight));
    return parent->children.items[parent->children.count - 1];
}

static void graft(struct drf_tree *tree, const struct queue *queue)
{
    const struct cluster *cluster = tree->cluster;
    const pb_allotment *allotment = queue->spec->allotment;
    struct twig *twig = &tree->twigs[queue->index];
    struct branch *branch = tree->root;

    twig->account = account_of(cluster, queue);
    twig->blend = new_blend(cluster);
    for (size_t step = 1; step < allotment->n_path; step++) {
        branch = child_of(cluster, branch, allotment->path[step], allotment->path_weights[step]);
        VECTOR_PUSH(cluster->arena, &twig->path, branch);
    }
    VECTOR_PUSH(cluster->arena, &branch->twigs, twig);
}

struct drf_tree *drf_tree_create(const struct cluster *cluster)
{
    struct arena *arena = cluster->arena;
    struct drf_tree *tree = ARENA_NEW(arena, struct drf_tree);

    *tree = (struct drf_tree){
        .cluster = cluster,
        .root = new_branch(cluster, "root", 1),
        .twigs = ARENA_ARRAY(arena, struct twig, cluster->model->queues.count),
        .requested = ARENA_ARRAY(arena, double *, cluster->jobs.count),
        .exhausted = ARENA_ARRAY(arena, bool, cluster->width),
    };
    VECTOR_EACH (job, &cluster->jobs) {
        tree->requested[(*job)->index] = vector_new(cluster, arena);
        VECTOR_EACH (pod, &(*job)->pods)
            vector_add(cluster, tree->requested[(*job)->index], 1, (*pod)->kind->request);
    }
    VECTOR_EACH (queue, &cluster->model->queues) {
        if (account_of(cluster, *queue)->jobs.count > 0)
            graft(tree, *queue);
    }
    return tree;
}
