/* Topology spread constraints. */
#include <math.h>

#include "engine/placement/neighbours.h"

struct constraint {
    const struct pod_rule *rule;
    const struct label_column *column;
    uint32_t *counts;  /* by domain */
    bool *is_eligible; /* by domain: some node of it counts */
};

struct constraints {
    VECTOR_OF(struct constraint);
};

static bool has_all_keys(const struct constraints *constraints, const struct node *node)
{
    VECTOR_EACH (constraint, constraints) {
        if (constraint->column->domain_of[node->index] == NONE)
            return false;
    }
    return true;
}

static void count_pods(struct session *session, const struct pod *pod,
                       const struct constraints *all, struct constraint *constraint)
{
    const struct shape_fit *fit = node_index_fit(session->cycle->nodes, pod->kind);
    const pb_spread *spread = constraint->rule->spread;
    const uint32_t *domain_of = constraint->column->domain_of;
    const size_t domain_count = constraint->column->values.list.count;
    bool *node_counts = ARENA_ARRAY(session->scratch, bool, session->cluster->nodes.count);

    constraint->counts = ARENA_ARRAY(session->scratch, uint32_t, domain_count);
    constraint->is_eligible = ARENA_ARRAY(session->scratch, bool, domain_count);
    VECTOR_EACH (node, &session->cluster->nodes) {
        node_counts[node->index] =
            has_all_keys(all, node) &&
            (spread->ignore_node_affinity || node_set_has(fit->selected, node)) &&
            (!spread->honor_taints || node_set_has(fit->tolerated, node));
        if (node_counts[node->index])
            constraint->is_eligible[domain_of[node->index]] = true;
    }
    VECTOR_EACH (entry, &constraint->rule->subjects) {
        const struct pod *other = *entry;

        if (pod_is_present(other) && other->state != POD_LEAVING && node_counts[other->node->index])
            constraint->counts[domain_of[other->node->index]]++;
    }
}

static struct constraints constraints_of(struct session *session, const struct pod *pod,
                                         bool preferred)
{
    struct constraints constraints = {0};

    VECTOR_EACH (rule, &cycle_ties(session, pod)->own) {
        const pb_spread *spread = (*rule)->spread;

        if (spread != NULL && (spread->preferred != 0) == preferred)
            VECTOR_PUSH(session->scratch, &constraints,
                        (struct constraint){
                            *rule, node_index_column(session->cycle->nodes, spread->topology_key)});
    }
    VECTOR_EACH (constraint, &constraints)
        count_pods(session, pod, &constraints, constraint);
    return constraints;
}

static uint32_t fewest_in_a_domain(const struct constraint *constraint)
{
    uint32_t fewest = UINT32_MAX;
    uint32_t domains = 0;

    for (size_t domain = 0; domain < constraint->column->values.list.count; domain++) {
        domains += constraint->is_eligible[domain];
        if (constraint->is_eligible[domain] && constraint->counts[domain] < fewest)
            fewest = constraint->counts[domain];
    }
    return domains < constraint->rule->spread->min_domains || domains == 0 ? 0 : fewest;
}

uint8_t *spread_filter(struct session *session, const struct pod *pod, uint8_t *causes)
{
    const struct constraints constraints = constraints_of(session, pod, false);

    VECTOR_EACH (constraint, &constraints) {
        const int64_t itself = pod_ties_match(cycle_ties(session, pod), constraint->rule);
        const int64_t most =
            (int64_t)fewest_in_a_domain(constraint) + constraint->rule->spread->max_skew;

        VECTOR_EACH (node, &session->cluster->nodes) {
            const uint32_t domain = constraint->column->domain_of[node->index];

            if (domain == NONE)
                causes = causes_add(session, causes, node, CAUSE_NO_SPREAD_KEY);
            else if (constraint->counts[domain] + itself > most)
                causes = causes_add(session, causes, node, CAUSE_SKEW);
        }
    }
    return causes;
}

/* A pod weighs more in a constraint that has more domains to choose from. */
static void add_crowding(struct session *session, const struct constraints *all,
                         const struct constraint *constraint, const struct option_list *options,
                         double *crowding)
{
    const uint32_t *domain_of = constraint->column->domain_of;
    bool *seen = ARENA_ARRAY(session->scratch, bool, constraint->column->values.list.count);
    double domains = 0;

    VECTOR_EACH (option, options) {
        if (!has_all_keys(all, option->node))
            continue;
        domains += !seen[domain_of[option->node->index]];
        seen[domain_of[option->node->index]] = true;
    }

    const double per_pod = log(domains + 2);
    for (size_t i = 0; i < options->count; i++) {
        const uint32_t domain = domain_of[options->items[i].node->index];

        if (domain != NONE)
            crowding[i] +=
                constraint->counts[domain] * per_pod + constraint->rule->spread->max_skew - 1;
    }
}

void spread_score(struct session *session, const struct pod *pod, double weight,
                  struct option_list *options)
{
    const struct constraints constraints = constraints_of(session, pod, true);
    double *crowding = ARENA_ARRAY(session->scratch, double, options->count);
    double least = HUGE_VAL;
    double most = 0;

    VECTOR_EACH (constraint, &constraints)
        add_crowding(session, &constraints, constraint, options, crowding);
    for (size_t i = 0; i < options->count; i++) {
        crowding[i] = round(crowding[i]);
        if (has_all_keys(&constraints, options->items[i].node)) {
            least = lesser(least, crowding[i]);
            most = greater(most, crowding[i]);
        }
    }
    for (size_t i = 0; i < options->count; i++) {
        if (has_all_keys(&constraints, options->items[i].node))
            options->items[i].score +=
                weight * (most > 0 ? floor(100 * (most + least - crowding[i]) / most) : 100);
    }
}
