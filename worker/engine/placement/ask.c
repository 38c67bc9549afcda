#include "engine/placement/ask.h"

static const char *name_of(const struct panelist *panelist)
{
    return panelist->member->plugin->name;
}

/* Whether the panelist is the last of its tier to answer. */
static bool ends_tier(const struct panel *panel, const struct panelist *panelist)
{
    return panelist + 1 == panel->items + panel->count ||
           panelist[1].member->tier != panelist->member->tier;
}

bool ask_job_gate(const struct frame *frame, enum question question, const struct job *job,
                  const char **plugin)
{
    VECTOR_EACH (panelist, &frame->panels[question]) {
        if (panelist->answer.job_gate(panelist->member->state, job))
            continue;
        if (plugin != NULL)
            *plugin = name_of(panelist);
        return false;
    }
    return true;
}

bool ask_starving(const struct frame *frame, const struct job *job)
{
    const struct panel *panel = &frame->panels[ASK_STARVING];

    VECTOR_EACH (panelist, panel) {
        if (!panelist->answer.job_gate(panelist->member->state, job))
            return false;
        if (ends_tier(panel, panelist))
            return true;
    }
    return false;
}

bool ask_pod_gate(const struct frame *frame, enum question question, const struct pod *pod,
                  struct objection *why)
{
    VECTOR_EACH (panelist, &frame->panels[question]) {
        if (!panelist->answer.pod_gate(panelist->member->state, pod, why)) {
            why->plugin = name_of(panelist);
            return false;
        }
    }
    return true;
}

bool ask_overused(const struct frame *frame, const struct queue *queue, struct objection *why)
{
    VECTOR_EACH (panelist, &frame->panels[ASK_OVERUSED]) {
        if (panelist->answer.queue_test(panelist->member->state, queue, why)) {
            why->plugin = name_of(panelist);
            return true;
        }
    }
    return false;
}

bool ask_vote(const struct frame *frame, enum question question, const struct job *job,
              struct objection *why)
{
    const struct panel *panel = &frame->panels[question];
    bool is_permitted = false;

    VECTOR_EACH (panelist, panel) {
        const enum vote vote = panelist->answer.vote(panelist->member->state, job, why);

        if (vote == VOTE_REJECT) {
            why->plugin = name_of(panelist);
            return false;
        }
        is_permitted |= vote == VOTE_PERMIT;
        if (is_permitted && ends_tier(panel, panelist))
            break;
    }
    return true;
}

void tell_enqueued(const struct frame *frame, const struct job *job)
{
    VECTOR_EACH (panelist, &frame->panels[TELL_ENQUEUED])
        panelist->answer.notice(panelist->member->state, job);
}

static struct sieve new_sieve(struct session *session, const struct pod *claimant,
                              struct pod_list candidates)
{
    return (struct sieve){claimant, candidates,
                          ARENA_ARRAY(session->scratch, bool, candidates.count)};
}

/* Returns how many the plugin yields. */
static size_t show(const struct panelist *panelist, struct sieve *sieve)
{
    size_t count = 0;

    memset(sieve->yields, 0, sieve->candidates.count * sizeof *sieve->yields);
    panelist->answer.sieve(panelist->member->state, sieve);
    for (size_t i = 0; i < sieve->candidates.count; i++)
        count += sieve->yields[i];
    return count;
}

/* What a tier has so far. */
struct intersection {
    size_t count;
    bool *has;
    const char **spared_by; /* the plugin that last kept each out */
};

/* As in Volcano, a subset replaces an intersection that has become empty. */
static void intersect(struct intersection *common, const struct sieve *sieve, const char *plugin)
{
    const bool replaces = common->count == 0;

    common->count = 0;
    for (size_t i = 0; i < sieve->candidates.count; i++) {
        const bool was_in = replaces || common->has[i];

        if (was_in && !sieve->yields[i])
            common->spared_by[i] = plugin;
        common->has[i] = was_in && sieve->yields[i];
        common->count += common->has[i];
    }
}

struct pod_list ask_sieve(struct session *session, enum question question,
                          const struct pod *claimant, struct pod_list candidates)
{
    const struct panel *panel = &session->frame->panels[question];
    struct job_watch *watch = &session->cycle->watch;
    struct sieve sieve = new_sieve(session, claimant, candidates);
    struct intersection common = {
        .has = ARENA_ARRAY(session->scratch, bool, candidates.count),
        .spared_by = ARENA_ARRAY(session->scratch, const char *, candidates.count),
    };
    bool tier_has_ended = false;

    VECTOR_EACH (panelist, panel) {
        if (!tier_has_ended) {
            tier_has_ended = show(panelist, &sieve) == 0;
            intersect(&common, &sieve, name_of(panelist));
        }
        if (!ends_tier(panel, panelist))
            continue;
        if (common.count > 0)
            break;
        tier_has_ended = false; /* an empty tier is no veto: the next starts afresh */
    }

    struct pod_list victims = {0};
    for (size_t i = 0; i < candidates.count; i++) {
        if (common.has[i])
            VECTOR_PUSH(session->scratch, &victims, candidates.items[i]);
        if (claimant->job == watch->job && (common.has[i] || common.spared_by[i] != NULL))
            watch->spared_by[candidates.items[i]->index] = common.has[i] ? "" : common.spared_by[i];
    }
    return victims;
}

const char **ask_shuffled(struct session *session, struct pod_list candidates)
{
    const struct panel *panel = &session->frame->panels[ASK_SHUFFLED];
    const char **named_by = ARENA_ARRAY(session->scratch, const char *, candidates.count);
    struct sieve sieve = new_sieve(session, NULL, candidates);
    size_t named = 0;

    VECTOR_EACH (panelist, panel) {
        named += show(panelist, &sieve);
        for (size_t i = 0; i < candidates.count; i++) {
            if (sieve.yields[i] && named_by[i] == NULL)
                named_by[i] = name_of(panelist);
        }
        if (named > 0 && ends_tier(panel, panelist))
            break;
    }
    return named_by;
}

struct verdict ask_node_filter(const struct frame *frame, const struct pod_kind *kind,
                               const struct node *node)
{
    const struct panel *panel = &frame->panels[ASK_NODE_FILTER];
    struct verdict verdict = {CAUSE_NONE};

    for (size_t i = 0; i < panel->count && !cause_is_incurable(verdict.cause); i++) {
        const struct panelist *panelist = &panel->items[i];
        const struct verdict next = {
            (uint8_t)panelist->answer.node_filter(panelist->member->state, kind, node), (uint8_t)i};

        if (verdict_outweighs(next, verdict))
            verdict = next;
    }
    return verdict;
}

const struct verdict *ask_neighbour_filter(struct session *session, const struct pod *pod)
{
    const struct panel *panel = &session->frame->panels[ASK_NEIGHBOUR_FILTER];
    const size_t node_count = session->cluster->nodes.count;
    struct verdict *verdicts = NULL;

    for (size_t i = 0; i < panel->count; i++) {
        const struct panelist *panelist = &panel->items[i];
        const uint8_t *causes = panelist->answer.neighbour_filter(panelist->member->state, pod);

        if (causes != NULL && verdicts == NULL)
            verdicts = ARENA_ARRAY(session->scratch, struct verdict, node_count);
        for (size_t node = 0; causes != NULL && node < node_count; node++) {
            const struct verdict next = {causes[node], (uint8_t)i};

            if (verdict_outweighs(next, verdicts[node]))
                verdicts[node] = next;
        }
    }
    return verdicts;
}

double ask_node_score(const struct frame *frame, const struct pod_kind *kind,
                      const struct node *node)
{
    double score = 0;

    VECTOR_EACH (panelist, &frame->panels[ASK_NODE_SCORE])
        score += panelist->answer.node_score(panelist->member->state, kind, node);
    return score;
}

double ask_gpu_score(const struct frame *frame, const struct pod_kind *kind,
                     const struct node *node, const struct gpu *gpu)
{
    double score = 0;

    VECTOR_EACH (panelist, &frame->panels[ASK_GPU_SCORE])
        score += panelist->answer.gpu_score(panelist->member->state, kind, node, gpu);
    return score;
}

bool ask_ranking_applies(const struct frame *frame, const struct pod *pod)
{
    VECTOR_EACH (panelist, &frame->panels[ASK_RANKING]) {
        if (panelist->answer.ranking->applies(panelist->member->state, pod))
            return true;
    }
    return false;
}

void ask_ranking(const struct frame *frame, const struct pod *pod, struct option_list *options)
{
    VECTOR_EACH (panelist, &frame->panels[ASK_RANKING]) {
        if (panelist->answer.ranking->applies(panelist->member->state, pod))
            panelist->answer.ranking->add_scores(panelist->member->state, pod, options);
    }
}
