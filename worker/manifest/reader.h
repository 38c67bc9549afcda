/* Kubernetes manifests in, one Snapshot out. Objects may come in any order and from any number of
 * files; the snapshot's bytes do not depend on that order.
 *
 * Bad input is BERTH_INVALID_ARGUMENT, with the message "FILE:LINE: KIND NAME: FIELD: what is
 * wrong". After a failure the reader can only be destroyed. */
#ifndef BERTH_MANIFEST_READER_H
#define BERTH_MANIFEST_READER_H

#include "document/limits.h"
#include "manifest/findings.h"
#include "manifest/implied.h"

struct reader;

struct reader_options {
    const struct limits *limits; /* NULL: the standard ones */

    /* For a check: all problems and warnings are added to these, and bad input is no failure.
     * The snapshot is then what can be made of the rest. They must outlive the reader. */
    struct findings *findings;

    bool keeps_run_times; /* for a simulation */

    /* The input is to be laid over a cluster, so it keeps what only other objects could need. */
    bool is_fragment;

    bool skips_shortcuts; /* for tests: recalls nothing of the objects before */
};

int reader_create_with(const struct reader_options *options, struct reader **out,
                       struct berth_error *err);
int reader_create(struct reader **out, struct berth_error *err);
void reader_destroy(struct reader *reader);

/* A file; a folder, with the .yaml, .yml and .json files in and below it; or "-" for stdin. */
int reader_add_path(struct reader *reader, const char *path, struct berth_error *err);

/* name stands for the file in messages. The reader keeps neither name nor text. */
int reader_add_text(struct reader *reader, const char *name, const char *text, size_t size,
                    struct berth_error *err);

/* Resolves the objects' references to one another. The snapshot belongs to the reader, to which
 * nothing more can be added. */
int reader_finish(struct reader *reader, pb_snapshot **out, struct berth_error *err);

/* For a check that has finished reading: sets the finding's file, line and object to what the
 * workload, given as "NAMESPACE/NAME", was read from. Returns false if that has been refused. */
bool reader_locate(struct reader *reader, struct arena *arena, const char *workload,
                   struct finding *finding);

/* For a reader of a fragment that has finished. */
struct implied reader_implied(const struct reader *reader);

/* For a reader that keeps run times and has finished: what the annotation `berth/run-time` says of
 * one of its snapshot's workloads or pods, or -1. */
int64_t reader_workload_run_ms(struct reader *reader, const pb_workload *workload);
int64_t reader_pod_run_ms(struct reader *reader, const pb_pod *pod);

#endif
