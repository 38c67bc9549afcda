#include <stdlib.h>

#include "api/handle.h"
#include "base/text.h"
#include "manifest/reader.h"

struct berth_reader {
    struct reader *open; /* NULL once it has failed or is finished */
};

int berth_reader_create(struct berth_reader **out, struct berth_error *err)
{
    struct berth_reader *reader = calloc(1, sizeof *reader);
    if (reader == NULL)
        return error_set(err, BERTH_RESOURCE_EXHAUSTED, "out of memory");

    const int status = reader_create(&reader->open, err);
    if (status == BERTH_OK)
        *out = reader;
    else
        free(reader);
    return status;
}

static void close_reader(struct berth_reader *reader)
{
    reader_destroy(reader->open);
    reader->open = NULL;
}

void berth_reader_destroy(struct berth_reader *reader)
{
    if (reader != NULL)
        close_reader(reader);
    free(reader);
}

static int require_open(const struct berth_reader *reader, struct berth_error *err)
{
    if (reader->open == NULL)
        return error_set(err, BERTH_FAILED_PRECONDITION, "the reader has failed, or is finished");
    return BERTH_OK;
}

static int close_on_failure(struct berth_reader *reader, int status)
{
    if (status != BERTH_OK)
        close_reader(reader);
    return status;
}

int berth_reader_add_path(struct berth_reader *reader, const char *path, struct berth_error *err)
{
    TRY(require_open(reader, err));
    return close_on_failure(reader, reader_add_path(reader->open, path, err));
}

int berth_reader_add_text(struct berth_reader *reader, const char *name, const char *text,
                          size_t size, struct berth_error *err)
{
    TRY(require_open(reader, err));
    return close_on_failure(reader, reader_add_text(reader->open, name, text, size, err));
}

int berth_reader_finish(struct berth_reader *reader, struct berth_snapshot **out,
                        struct berth_error *err)
{
    pb_snapshot *snapshot;

    TRY(require_open(reader, err));
    int status = reader_finish(reader->open, &snapshot, err);
    if (status == BERTH_OK)
        status = handle_copy(&snapshot->base, out, err);
    close_reader(reader);
    return status;
}

int berth_snapshot_decode(const void *bytes, size_t size, struct berth_snapshot **out,
                          struct berth_error *err)
{
    return handle_decode(PB_DESCRIPTOR(snapshot), bytes, size, out, err);
}

void berth_snapshot_destroy(struct berth_snapshot *snapshot)
{
    handle_destroy(snapshot);
}

const void *berth_snapshot_bytes(const struct berth_snapshot *snapshot, size_t *size)
{
    return handle_bytes(snapshot, size);
}

int berth_ledger_view_decode(const void *bytes, size_t size, struct berth_ledger_view **out,
                             struct berth_error *err)
{
    return handle_decode(PB_DESCRIPTOR(ledger_view), bytes, size, out, err);
}

void berth_ledger_view_destroy(struct berth_ledger_view *view)
{
    handle_destroy(view);
}

/* A snapshot that came from bytes has not been validated. */
static bool is_named(const pb_snapshot *snapshot, const pb_workload *workload, const char *name)
{
    if (workload->namespace_ >= snapshot->n_namespaces)
        return false;

    const char *space = snapshot->namespaces[workload->namespace_]->name;
    const size_t length = strlen(space);
    return text_starts_with(name, space) && name[length] == '/' &&
           text_equal(name + length + 1, workload->name);
}

const pb_workload *snapshot_find_group(const pb_snapshot *snapshot, const char *name)
{
    for (size_t i = 0; i < snapshot->n_workloads; i++) {
        const pb_workload *workload = snapshot->workloads[i];

        if (workload->group != NULL && is_named(snapshot, workload, name))
            return workload;
    }
    return NULL;
}
