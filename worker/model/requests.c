#include "model/requests.h"

#include "base/amount.h"
#include "base/text.h"

static const int64_t billion = 1000000000;

/* Requests are summed in billionths of a unit, so that fractions are rounded only once. */
struct exact_request {
    const char *resource;
    struct quantity quantity;
};

struct exact_requests {
    VECTOR_OF(struct exact_request);
};

static struct quantity quantity_of_amount(const char *resource, int64_t amount)
{
    const int64_t nanos_per_step = amount_is_in_thousandths(resource) ? billion / 1000 : billion;

    return (struct quantity){(__int128)amount * nanos_per_step};
}

/* Of two quantities that are not negative. Rounds up, and saturates. */
static struct quantity product(struct quantity a, struct quantity b)
{
    const struct quantity largest = {(__int128)AMOUNT_MAX * billion};
    __int128 whole;

    if (__builtin_mul_overflow(a.nanos / billion, b.nanos, &whole) || whole > largest.nanos)
        return largest;

    const __int128 fraction = (a.nanos % billion * b.nanos + billion - 1) / billion;
    return quantity_add((struct quantity){whole}, (struct quantity){fraction});
}

static struct exact_request *find(const struct exact_requests *requests, const char *resource)
{
    VECTOR_EACH (request, requests) {
        if (text_equal(request->resource, resource))
            return request;
    }
    return NULL;
}

static void accumulate(struct arena *arena, struct exact_requests *requests, const char *resource,
                       struct quantity quantity)
{
    struct exact_request *known = find(requests, resource);

    if (known != NULL)
        known->quantity = quantity_add(known->quantity, quantity);
    else
        VECTOR_PUSH(arena, requests, (struct exact_request){resource, quantity});
}

static bool is_excluded(const struct request_rules *rules, const char *resource)
{
    VECTOR_EACH (prefix, &rules->excluded_prefixes) {
        if (text_starts_with(resource, *prefix))
            return true;
    }
    return false;
}

static const struct transformation *transformation_of(const struct request_rules *rules,
                                                      const char *resource)
{
    VECTOR_EACH (transformation, &rules->transformations) {
        if (text_equal(transformation->input, resource))
            return transformation;
    }
    return NULL;
}

/* The two signs are summed apart, so that saturation does not make the order count. */
struct outputs {
    struct exact_requests charges;
    struct exact_requests offsets; /* as magnitudes */
};

static void add_outputs(struct arena *arena, struct outputs *outputs,
                        const struct transformation *rule, struct quantity input)
{
    VECTOR_EACH (output, &rule->outputs) {
        const __int128 factor = output->factor.nanos;

        accumulate(arena, factor < 0 ? &outputs->offsets : &outputs->charges, output->resource,
                   product(input, (struct quantity){factor < 0 ? -factor : factor}));
    }
}

/* As in Kueue, multiplyBy scales the outputs and not a retained input, and a negative output takes
 * from other outputs, down to 0, but never from what the pod itself asks for. */
static struct exact_requests transform(struct arena *arena, const struct exact_requests *asked,
                                       const struct request_rules *rules)
{
    struct exact_requests result = {0};
    struct outputs outputs = {0};

    VECTOR_EACH (request, asked) {
        const struct transformation *rule = transformation_of(rules, request->resource);

        if (rule == NULL || !rule->replaces)
            accumulate(arena, &result, request->resource, request->quantity);
        if (rule == NULL)
            continue;

        const struct exact_request *multiplier =
            rule->multiply_by != NULL ? find(asked, rule->multiply_by) : NULL;
        const struct quantity input = multiplier != NULL
                                          ? product(request->quantity, multiplier->quantity)
                                          : request->quantity;
        add_outputs(arena, &outputs, rule, input);
    }
    VECTOR_EACH (charge, &outputs.charges) {
        const struct exact_request *offset = find(&outputs.offsets, charge->resource);
        const __int128 net = charge->quantity.nanos - (offset != NULL ? offset->quantity.nanos : 0);

        accumulate(arena, &result, charge->resource, (struct quantity){net > 0 ? net : 0});
    }
    return result;
}

static int compare_requests(const void *left, const void *right, void *unused)
{
    const struct request *a = left;
    const struct request *b = right;

    (void)unused;
    return COMPARE(a->resource, b->resource);
}

struct requests requests_of_shape(struct arena *arena, const pb_snapshot *snapshot,
                                  const pb_pod_shape *shape, const struct request_rules *rules,
                                  const struct names *resources)
{
    struct exact_requests exact = {0};

    for (size_t i = 0; i < shape->n_resources; i++) {
        const char *name = snapshot->resources[shape->resources[i]];

        if (!is_excluded(rules, name))
            VECTOR_PUSH(arena, &exact,
                        (struct exact_request){name, quantity_of_amount(name, shape->amounts[i])});
    }
    if (rules->transformations.count > 0)
        exact = transform(arena, &exact, rules);

    struct requests requests = {0};
    VECTOR_EACH (request, &exact) {
        VECTOR_PUSH(arena, &requests,
                    (struct request){names_find(resources, request->resource),
                                     quantity_to_amount(request->quantity, request->resource)});
    }
    VECTOR_SORT(&requests, compare_requests, NULL);
    return requests;
}
