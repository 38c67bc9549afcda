/* Arithmetic on a cluster's vectors, with Volcano's comparisons. */
#ifndef BERTH_MODEL_VECTORS_H
#define BERTH_MODEL_VECTORS_H

#include "model/cluster.h"

/* Zeroed. */
static inline double *vector_new(const struct cluster *cluster, struct arena *arena)
{
    return ARENA_ARRAY(arena, double, cluster->width);
}

static inline double *vector_copy(const struct cluster *cluster, struct arena *arena,
                                  const double *original)
{
    return arena_copy(arena, original, cluster->width * sizeof *original);
}

/* In the cluster's arena. Resources that amounts, which may be NULL, does not list get `absent`. */
double *vector_of(const struct cluster *cluster, const pb_amounts *amounts, double absent);

/* sum += factor * term */
static inline void vector_add(const struct cluster *cluster, double *sum, double factor,
                              const double *term)
{
    for (size_t i = 0; i < cluster->width; i++)
        sum[i] += factor * term[i];
}

/* a <= b in every resource, within the tolerance. */
bool vector_within(const struct cluster *cluster, const double *a, const double *b);

/* Whether it is nothing in every resource, `pods` apart. */
bool vector_is_empty(const struct cluster *cluster, const double *a);

/* The largest part that `part` is of `whole`, in any resource of which that has some. */
double vector_share(const struct cluster *cluster, const double *part, const double *whole);

/* Whether a queue's limits are tested on this resource of a request. */
static inline bool vector_asks(const struct cluster *cluster, const double *request,
                               uint32_t resource)
{
    return request[resource] > 0 && resource != cluster->model->pods_resource;
}

static inline double at_least_zero(double amount)
{
    return amount > 0 ? amount : 0;
}

static inline double lesser(double a, double b)
{
    return a < b ? a : b;
}

static inline double greater(double a, double b)
{
    return a > b ? a : b;
}

/* Rounded down, and within the range of an amount. */
static inline int64_t amount_of(double amount)
{
    return amount >= (double)INT64_MAX ? INT64_MAX : (int64_t)at_least_zero(amount);
}

#endif
