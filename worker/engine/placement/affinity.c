/* Affinity and anti-affinity between pods. */
#include <math.h>

#include "engine/placement/neighbours.h"

/* How many pods of a list are in each domain of a term's topology key. */
struct census {
    const struct label_column *column;
    uint32_t *counts;
    uint32_t total;
};

static bool is_term(const struct pod_rule *rule, bool anti, bool required)
{
    return rule->affinity != NULL && (rule->affinity->anti != 0) == anti &&
           (rule->affinity->weight == 0) == required;
}

static bool matches_all_required(struct session *session, const struct pod_rules *rules,
                                 const struct pod *other)
{
    VECTOR_EACH (rule, rules) {
        if (is_term(*rule, false, true) && !pod_ties_match(cycle_ties(session, other), *rule))
            return false;
    }
    return true;
}

/* If `also` is given, a pod counts only if it matches all the required affinities there. */
static struct census count_pods(struct session *session, const struct pod_rule *rule,
                                const struct pod_list *pods, const struct pod_rules *also)
{
    struct census census = {node_index_column(session->cycle->nodes, rule->affinity->topology_key)};

    census.counts = ARENA_ARRAY(session->scratch, uint32_t, census.column->values.list.count);
    VECTOR_EACH (entry, pods) {
        const struct pod *pod = *entry;
        const struct node *node = pod_whereabouts(pod);
        const uint32_t domain = node != NULL ? census.column->domain_of[node->index] : NONE;

        if (domain != NONE && (also == NULL || matches_all_required(session, also, pod))) {
            census.counts[domain]++;
            census.total++;
        }
    }
    return census;
}

static uint32_t count_near(const struct census *census, const struct node *node)
{
    const uint32_t domain = census->column->domain_of[node->index];

    return domain != NONE ? census->counts[domain] : 0;
}

static uint8_t *keep_away(struct session *session, const struct pod_rule *rule,
                          const struct pod_list *pods, uint8_t *causes)
{
    const struct census census = count_pods(session, rule, pods, NULL);

    for (size_t i = 0; census.total > 0 && i < session->cluster->nodes.count; i++) {
        const struct node *node = &session->cluster->nodes.items[i];

        if (count_near(&census, node) > 0)
            causes = causes_add(session, causes, node, CAUSE_POD_ANTI_AFFINITY);
    }
    return causes;
}

/* The first of a group that wants to be together may go anywhere that has the topology keys. */
static uint8_t *keep_near(struct session *session, const struct pod *pod,
                          const struct pod_rules *own, uint8_t *causes)
{
    VECTOR(struct census) censuses = {0};
    bool is_first = true;

    VECTOR_EACH (rule, own) {
        if (!is_term(*rule, false, true))
            continue;
        VECTOR_PUSH(session->scratch, &censuses,
                    count_pods(session, *rule, &(*rule)->subjects, own));
        is_first &= censuses.items[censuses.count - 1].total == 0;
    }
    is_first = is_first && matches_all_required(session, own, pod);

    VECTOR_EACH (census, &censuses) {
        VECTOR_EACH (node, &session->cluster->nodes) {
            const bool has_key = census->column->domain_of[node->index] != NONE;

            if (!has_key || (!is_first && count_near(census, node) == 0))
                causes = causes_add(session, causes, node, CAUSE_POD_AFFINITY);
        }
    }
    return causes;
}

uint8_t *affinity_filter(struct session *session, const struct pod *pod, uint8_t *causes)
{
    const struct pod_ties *ties = cycle_ties(session, pod);

    causes = keep_near(session, pod, &ties->own, causes);
    VECTOR_EACH (rule, &ties->own) {
        if (is_term(*rule, true, true))
            causes = keep_away(session, *rule, &(*rule)->subjects, causes);
    }
    VECTOR_EACH (rule, &ties->about) {
        if (is_term(*rule, true, true))
            causes = keep_away(session, *rule, &(*rule)->owners, causes);
    }
    return causes;
}

static bool is_preference(const struct pod_rule *rule)
{
    return rule->affinity != NULL ? rule->affinity->weight > 0 : rule->spread->preferred;
}

bool neighbours_matter(struct session *session, const struct pod *pod)
{
    const struct pod_ties *ties = cycle_ties(session, pod);

    VECTOR_EACH (rule, &ties->own) {
        if (is_preference(*rule))
            return true;
    }
    VECTOR_EACH (rule, &ties->about) {
        if ((*rule)->affinity != NULL && is_preference(*rule))
            return true;
    }
    return false;
}

static void add_pull(struct session *session, const struct pod_rule *rule,
                     const struct pod_list *pods, const struct option_list *options, double *pulls)
{
    if (rule->affinity == NULL || !is_preference(rule))
        return;

    const struct census census = count_pods(session, rule, pods, NULL);
    const double weight =
        rule->affinity->anti ? -(double)rule->affinity->weight : rule->affinity->weight;
    for (size_t i = 0; i < options->count; i++)
        pulls[i] += weight * count_near(&census, options->items[i].node);
}

void affinity_score(struct session *session, const struct pod *pod, double weight,
                    struct option_list *options)
{
    const struct pod_ties *ties = cycle_ties(session, pod);
    double *pulls = ARENA_ARRAY(session->scratch, double, options->count);
    double least = HUGE_VAL;
    double most = -HUGE_VAL;

    VECTOR_EACH (rule, &ties->own)
        add_pull(session, *rule, &(*rule)->subjects, options, pulls);
    VECTOR_EACH (rule, &ties->about)
        add_pull(session, *rule, &(*rule)->owners, options, pulls);

    for (size_t i = 0; i < options->count; i++) {
        least = lesser(least, pulls[i]);
        most = greater(most, pulls[i]);
    }
    for (size_t i = 0; most > least && i < options->count; i++)
        options->items[i].score += weight * floor(100 * ((pulls[i] - least) / (most - least)));
}
