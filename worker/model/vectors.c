#include "model/vectors.h"

double *vector_of(const struct cluster *cluster, const pb_amounts *amounts, double absent)
{
    double *vector = vector_new(cluster, cluster->arena);

    for (size_t i = 0; i < cluster->width; i++)
        vector[i] = cluster->counted[i] ? absent : 0;
    for (size_t i = 0; amounts != NULL && i < amounts->n_amounts; i++) {
        const uint32_t resource = cluster->model->resource_at[amounts->resources[i]];

        if (cluster->counted[resource])
            vector[resource] = (double)amounts->amounts[i];
    }
    return vector;
}

bool vector_within(const struct cluster *cluster, const double *a, const double *b)
{
    for (size_t i = 0; i < cluster->width; i++) {
        if (a[i] > b[i] && a[i] - b[i] >= cluster->tolerance[i])
            return false;
    }
    return true;
}

bool vector_is_empty(const struct cluster *cluster, const double *a)
{
    for (size_t i = 0; i < cluster->width; i++) {
        if (a[i] >= cluster->tolerance[i] && i != cluster->model->pods_resource)
            return false;
    }
    return true;
}

double vector_share(const struct cluster *cluster, const double *part, const double *whole)
{
    double share = 0;

    for (size_t i = 0; i < cluster->width; i++) {
        if (whole[i] >= cluster->tolerance[i])
            share = greater(share, part[i] / whole[i]);
    }
    return share;
}
