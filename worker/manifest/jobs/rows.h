/* Follows the rows of the table to a job's pod templates. */
#ifndef BERTH_MANIFEST_JOBS_ROWS_H
#define BERTH_MANIFEST_JOBS_ROWS_H

#include "manifest/jobs/table.h"

/* It lives as long as the object. */
struct found_list {
    VECTOR_OF(struct found_pods);
    bool has_rows; /* some row led somewhere, if only to no pods */
};

/* job is object->root, or, if is_wrapped, a component of that AppWrapper. */
struct found_list rows_read(struct object *object, const struct job_kind *kind,
                            const struct value *job, bool is_wrapped);

/* The same for object->root, which is refused if no row leads anywhere. */
struct found_list rows_require(struct object *object, const struct job_kind *kind);

/* The activeDeadlineSeconds of object->root as a whole, or 0. */
int64_t rows_deadline_ms(struct object *object, const struct job_kind *kind);

#endif
