/* The state of a cluster, from manifests or from protobuf. berth.h has the conventions. */
#ifndef BERTH_SNAPSHOT_H
#define BERTH_SNAPSHOT_H

#include <berth/error.h>
#include <berth/export.h>
#include <stddef.h>

BERTH_BEGIN_DECLARATIONS

struct berth_reader;
struct berth_snapshot;
struct berth_ledger_view;

/* Reads YAML and JSON manifests, from any number of files and in any order. Bad input is
 * BERTH_INVALID_ARGUMENT, and its message names the file, line, object and field. Once a call has
 * failed, or the reader has been finished, further ones fail with BERTH_FAILED_PRECONDITION. */
BERTH_EXPORT int berth_reader_create(struct berth_reader **out, struct berth_error *err);
BERTH_EXPORT void berth_reader_destroy(struct berth_reader *reader);

/* A file; a folder, with the .yaml, .yml and .json files in and below it; or "-" for stdin. */
BERTH_EXPORT int berth_reader_add_path(struct berth_reader *reader, const char *path,
                                       struct berth_error *err);

/* name stands for the file in messages. */
BERTH_EXPORT int berth_reader_add_text(struct berth_reader *reader, const char *name,
                                       const char *text, size_t size, struct berth_error *err);

BERTH_EXPORT int berth_reader_finish(struct berth_reader *reader, struct berth_snapshot **out,
                                     struct berth_error *err);

/* bytes are a berth.v1.Snapshot. Its contents are checked when it is decided. */
BERTH_EXPORT int berth_snapshot_decode(const void *bytes, size_t size, struct berth_snapshot **out,
                                       struct berth_error *err);
BERTH_EXPORT void berth_snapshot_destroy(struct berth_snapshot *snapshot);

/* The berth.v1.Snapshot. The bytes belong to the snapshot. */
BERTH_EXPORT const void *berth_snapshot_bytes(const struct berth_snapshot *snapshot, size_t *size);

/* Earlier decisions that a snapshot does not show yet. bytes are a berth.v1.LedgerView, such as the
 * one in a journal entry. */
BERTH_EXPORT int berth_ledger_view_decode(const void *bytes, size_t size,
                                          struct berth_ledger_view **out, struct berth_error *err);
BERTH_EXPORT void berth_ledger_view_destroy(struct berth_ledger_view *view);

BERTH_END_DECLARATIONS

#endif
