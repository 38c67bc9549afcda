#include "manifest/jobs/rows.h"

#include "base/amount.h"
#include "manifest/paths.h"
#include "manifest/spelling.h"

static int64_t count_pods(struct object *object, const struct value *base,
                          const struct pods_row *row)
{
    const int64_t count = path_count(object, base, row->count, 1);
    const int64_t at_most = path_count(object, base, row->at_most, INT32_MAX);

    return amount_min(count, at_most) * path_count(object, base, row->times, 1);
}

/* Returns whether the job has these pods. */
static bool read_row(struct object *object, struct found_pods *pods, bool is_wrapped)
{
    const struct pods_row *row = pods->row;

    pods->name = row->name;
    if (row->name == NULL) {
        field_require(object, pods->base, row->name_path);
        pods->name = field_name(object, pods->base, row->name_path);
    }
    pods->count = count_pods(object, pods->base, row);
    pods->template = path_map(object, pods->base, row->template);
    pods->source.spec = field_map(object, pods->template, "spec");
    if (row->adjust != NULL && !is_wrapped && !row->adjust(object, pods))
        return false;
    if (pods->template == NULL && pods->source.spec == NULL)
        object_refuse(object, pods->base, NULL, "has no pod template at %s", row->template);
    return true;
}

struct found_list rows_read(struct object *object, const struct job_kind *kind,
                            const struct value *job, bool is_wrapped)
{
    const bool is_pod = !is_wrapped && (kind->form == FORM_POD || kind->form == FORM_REPLICAS);
    struct found_list found = {0};

    if (kind->spec_fields != NULL)
        spelling_check(object, value_get(job, "spec"), kind->spec_fields);
    for (const struct pods_row *row = kind->pods; row->at != NULL; row++) {
        const struct value *at =
            row->is_list ? path_maps(object, job, row->at) : path_map(object, job, row->at);

        if (at == NULL || (is_wrapped && row->only_unwrapped))
            continue;
        for (uint32_t i = 0; i < (row->is_list ? at->count : 1); i++) {
            struct found_pods pods = {job, row->is_list ? &at->items[i] : at, row,
                                      .source.is_pod = is_pod};

            if (read_row(object, &pods, is_wrapped))
                VECTOR_PUSH(object->draft->scratch, &found, pods);
            found.has_rows |= !row->only_unwrapped;
        }
    }
    return found;
}

struct found_list rows_require(struct object *object, const struct job_kind *kind)
{
    const struct found_list found = rows_read(object, kind, object->root, false);

    if (!found.has_rows)
        object_refuse(object, object->root, NULL, "has no pods: %s is missing", kind->pods[0].at);
    return found;
}

int64_t rows_deadline_ms(struct object *object, const struct job_kind *kind)
{
    return field_seconds_ms(object, path_map(object, object->root, kind->deadline_in),
                            "activeDeadlineSeconds");
}
