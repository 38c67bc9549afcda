/* Completes a pod template as Kueue does, and adds up what the pod requests. */
#include "base/amount.h"
#include "base/text.h"
#include "manifest/kubernetes/amounts.h"
#include "manifest/kubernetes/classes.h"
#include "manifest/kubernetes/fingerprint.h"
#include "manifest/kubernetes/pod.h"

/* Quantities are exact here, and rounded only when all is added up. */
struct tally {
    struct draft *draft;
    struct resource_list steady;   /* containers and sidecars */
    struct resource_list sidecars; /* those seen so far */
    struct resource_list peak;     /* the most while an ordinary init container runs */
    uint64_t fingerprint;
    const char *problem;
};

static struct resource_list merge(struct tally *tally, struct resource_list first,
                                  struct resource_list second, enum merge how)
{
    return resources_merge(tally->draft->scratch, first, second, how);
}

/* Bounds */

/* container is NULL for the pod as a whole. */
static void note(struct tally *tally, const struct container *container, const char *verb,
                 struct excess excess, const char *relation)
{
    if (excess.resource == NULL || tally->problem != NULL)
        return;

    const char *who = container != NULL
                          ? arena_printf(tally->draft->scratch, "container \"%s\"", container->name)
                          : "the pod";
    tally->problem =
        arena_printf(tally->draft->index, "%s %s %s of %s, %s of %s", who, verb,
                     amount_format(excess.resource, excess.amount).text, excess.resource, relation,
                     amount_format(excess.resource, excess.bound).text);
}

static void check_range(struct tally *tally, const struct container *container, const char *verb,
                        struct resource_list list, const struct limit_range *range)
{
    const struct excess lack = resources_excess(range->min, list);

    note(tally, container, verb, resources_excess(list, range->max),
         "above the LimitRange's maximum");
    note(tally, container, verb, (struct excess){lack.resource, lack.bound, lack.amount},
         "below the LimitRange's minimum");
}

/* Requests */

/* An absent request is the LimitRange's default request, or else the limit. */
static struct container with_defaults(struct tally *tally, struct container container,
                                      const struct limit_range *range)
{
    container.limits = merge(tally, container.limits, range->default_limits, MERGE_FIRST);
    container.requests = merge(tally, container.requests, range->default_requests, MERGE_FIRST);
    container.requests = merge(tally, container.requests, container.limits, MERGE_FIRST);
    return container;
}

static void add_container(struct tally *tally, const struct container *written,
                          const struct limit_range *range)
{
    const struct container container = with_defaults(tally, *written, range);
    const struct resource_list requests = container.requests;

    note(tally, written, "requests", resources_excess(requests, container.limits),
         "above its limit");
    check_range(tally, written, "requests", requests, range);
    check_range(tally, written, "is limited to", container.limits, range);

    if (container.role == ROLE_INIT)
        tally->peak = merge(tally, tally->peak, merge(tally, tally->sidecars, requests, MERGE_SUM),
                            MERGE_MOST);
    else
        tally->steady = merge(tally, tally->steady, requests, MERGE_SUM);
    if (container.role == ROLE_SIDECAR)
        tally->sidecars = merge(tally, tally->sidecars, requests, MERGE_SUM);

    tally->fingerprint = fingerprint_number(tally->fingerprint, container.role == ROLE_CONTAINER);
    tally->fingerprint = fingerprint_number(tally->fingerprint, container.ports);
    tally->fingerprint = resources_fingerprint(tally->fingerprint, requests);
}

/* What the pod asks for as a whole, of the resources for which Kubernetes allows that. */
static struct resource_list own_requests(struct tally *tally, const struct container *written,
                                         const struct limit_range *range)
{
    const struct container own = with_defaults(tally, *written, range);
    struct stated *items = ARENA_ARRAY(tally->draft->scratch, struct stated, own.requests.count);
    size_t count = 0;

    note(tally, NULL, "requests", resources_excess(own.requests, own.limits), "above its limit");
    tally->fingerprint = resources_fingerprint(tally->fingerprint, own.requests);
    for (size_t i = 0; i < own.requests.count; i++) {
        const char *resource = own.requests.items[i].resource;

        if (text_equal(resource, "cpu") || text_equal(resource, "memory") ||
            text_starts_with(resource, "hugepages-"))
            items[count++] = own.requests.items[i];
    }
    return (struct resource_list){count, items};
}

static struct resource_list add_up(struct tally *tally, const struct pod_template *template,
                                   const struct limit_ranges *ranges)
{
    const struct resource_list overhead =
        template->overhead.count > 0
            ? template->overhead
            : runtime_class_overhead(tally->draft, template->runtime_class);

    for (size_t i = 0; i < template->container_count; i++)
        add_container(tally, &template->containers[i], &ranges->container);

    struct resource_list total = merge(tally, tally->steady, tally->peak, MERGE_MOST);
    if (template->own != NULL)
        total = merge(tally, own_requests(tally, template->own, &ranges->pod), total, MERGE_FIRST);
    total = merge(tally, total, overhead, MERGE_SUM);
    tally->fingerprint = resources_fingerprint(tally->fingerprint, overhead);
    check_range(tally, NULL, "requests", total, &ranges->pod);
    return total;
}

/* Other sums, for pods on nodes */

static const struct limit_ranges no_ranges;

/* A copy in the scratch, whose containers have been given their defaults. */
static struct pod_template defaulted(struct draft *draft, const struct pod_template *template,
                                     const struct limit_ranges *ranges)
{
    struct tally tally = {.draft = draft};
    struct pod_template copy = *template;

    copy.containers = ARENA_ARRAY(draft->scratch, struct container, copy.container_count);
    for (size_t i = 0; i < copy.container_count; i++)
        copy.containers[i] = with_defaults(&tally, template->containers[i], &ranges->container);
    return copy;
}

static struct resource_list total_of(struct draft *draft, const struct pod_template *template,
                                     const struct limit_ranges *ranges)
{
    struct tally tally = {.draft = draft, .problem = ""}; /* so that none is worded */

    return add_up(&tally, template, ranges);
}

static int64_t amount_in(struct resource_list list, const char *resource)
{
    for (size_t i = 0; i < list.count; i++) {
        if (text_equal(list.items[i].resource, resource))
            return quantity_to_amount(list.items[i].quantity, resource);
    }
    return 0;
}

/* To kube-scheduler's scores, a container that requests no cpu or no memory still uses some. */
static void set_assumed(struct draft *draft, const struct pod_template *template,
                        const struct limit_ranges *ranges, struct resource_list total,
                        pb_pod_shape *shape)
{
    const struct stated least[] = {
        {"cpu", {quantity_of_units(1).nanos / 10}},
        {"memory", quantity_of_units(MIB(200))},
    };
    const struct pod_template copy = defaulted(draft, template, ranges);

    for (size_t i = 0; i < copy.container_count; i++)
        copy.containers[i].requests =
            resources_merge(draft->scratch, copy.containers[i].requests,
                            (struct resource_list){COUNT_OF(least), least}, MERGE_FIRST);

    const struct resource_list scored = total_of(draft, &copy, ranges);
    shape->assumed_cpu = amount_in(scored, "cpu") - amount_in(total, "cpu");
    shape->assumed_memory = amount_in(scored, "memory") - amount_in(total, "memory");
}

struct pod_totals pod_totals(struct draft *draft, uint32_t template, const char *namespace)
{
    const struct pod_template *written = draft->templates.entries.items[template].message;
    const struct limit_ranges *ranges = limit_ranges_of(draft, namespace);
    struct pod_template limited = defaulted(draft, written, ranges);
    struct container own = {0};

    for (size_t i = 0; i < limited.container_count; i++)
        limited.containers[i].requests = limited.containers[i].limits;
    if (written->own != NULL)
        own.requests = written->own->limits;
    limited.own = &own;
    return (struct pod_totals){total_of(draft, written, ranges),
                               total_of(draft, &limited, &no_ranges)};
}

/* Shapes */

static struct pod complete(struct draft *draft, const struct pod_template *template,
                           const struct limit_ranges *ranges)
{
    struct tally tally = {.draft = draft, .fingerprint = template->placement->fingerprint};
    const struct resource_list total = add_up(&tally, template, ranges);
    const struct arena_mark mark = arena_mark(draft->arena);
    const pb_amounts *requests = amounts_of(draft, total);
    pb_pod_shape *shape = arena_copy(draft->arena, template->placement, sizeof *shape);

    shape->fingerprint = template->is_for_nodes ? 0 : tally.fingerprint; /* only Kueue has twins */
    if (template->is_for_nodes)
        set_assumed(draft, template, ranges, total, shape);
    shape->n_resources = shape->n_amounts = total.count;
    shape->resources = requests->resources;
    shape->amounts = requests->amounts;
    return (struct pod){draft_shape(draft, shape, mark), tally.problem};
}

struct pod pod_complete(struct draft *draft, uint32_t template, const char *namespace)
{
    const struct arena_mark mark = arena_mark(draft->scratch);
    const struct limit_ranges *ranges = limit_ranges_of(draft, namespace);
    const uintptr_t key[] = {template, (uintptr_t)ranges};
    struct entry *known = table_entry(draft, &draft->pods, key, sizeof key);

    if (known->message == NULL) {
        const struct pod pod =
            complete(draft, draft->templates.entries.items[template].message, ranges);

        known->message = arena_copy(draft->index, &pod, sizeof pod);
    }
    arena_rewind(draft->scratch, mark);
    return *(const struct pod *)known->message;
}
