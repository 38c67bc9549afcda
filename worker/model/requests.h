/* What a pod asks of quota, once the policy has had its say on which resources count. */
#ifndef BERTH_MODEL_REQUESTS_H
#define BERTH_MODEL_REQUESTS_H

#include "base/names.h"
#include "base/quantity.h"
#include "wire/message.h"

struct request {
    uint32_t resource;
    int64_t amount;
};

/* Sorted by resource. A resource with the amount 0 is still requested. */
struct requests {
    VECTOR_OF(struct request);
};

struct transformation_output {
    const char *resource;
    struct quantity
        factor; /* for each whole unit of the input; if negative, it offsets other outputs */
};

/* Turns a request for one resource into requests for others, as in Kueue's Configuration. */
struct transformation {
    const char *input;
    const char *multiply_by; /* optional: the input is first multiplied by this one's request */
    bool replaces;           /* otherwise the input is still requested too */
    VECTOR(struct transformation_output) outputs;
};

struct request_rules {
    VECTOR(const char *) excluded_prefixes;
    VECTOR(struct transformation) transformations; /* no two have the same input */
};

/* resources holds those of the snapshot and the outputs of all transformations. */
struct requests requests_of_shape(struct arena *arena, const pb_snapshot *snapshot,
                                  const pb_pod_shape *shape, const struct request_rules *rules,
                                  const struct names *resources);

#endif
