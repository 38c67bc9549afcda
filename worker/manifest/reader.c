#include "manifest/reader.h"

#include <errno.h>
#include <fts.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>

#include "base/text.h"
#include "document/document.h"
#include "manifest/kinds.h"
#include "manifest/recall.h"
#include "manifest/run_times.h"

struct reader {
    struct arena arena; /* the parent of the others */
    struct arena shared;
    struct arena index;
    struct arena scratch;
    struct draft draft;
    struct recall recall;
    size_t objects;
    bool keeps_run_times;
    bool is_partial; /* a check has left out the rest of some file */
    pb_snapshot *snapshot;

    /* The file that is being read. */
    const char *file;
    FILE *stream;
    bool from_folder;
};

int reader_create_with(const struct reader_options *options, struct reader **out,
                       struct berth_error *err)
{
    struct reader *reader = calloc(1, sizeof *reader);

    if (reader == NULL)
        return error_set(err, BERTH_RESOURCE_EXHAUSTED, "out of memory");
    reader->shared.parent = reader->index.parent = reader->scratch.parent = &reader->arena;
    reader->draft.arena = &reader->arena;
    reader->draft.shared = &reader->shared;
    reader->draft.index = &reader->index;
    reader->draft.scratch = &reader->scratch;
    reader->draft.limits = options->limits != NULL ? options->limits : &standard_limits;
    reader->draft.problems.findings = options->findings;
    reader->draft.is_fragment = options->is_fragment;
    reader->keeps_run_times = options->keeps_run_times;
    reader->recall.arena.parent = &reader->arena;
    /* A check and a simulation note more of an object than a result can stand for. */
    if (options->findings == NULL && !options->keeps_run_times && !options->skips_shortcuts)
        reader->draft.recall = &reader->recall;
    *out = reader;
    return BERTH_OK;
}

int reader_create(struct reader **out, struct berth_error *err)
{
    return reader_create_with(&(struct reader_options){0}, out, err);
}

void reader_destroy(struct reader *reader)
{
    if (reader == NULL)
        return;
    arena_free(&reader->arena);
    arena_free(&reader->shared);
    arena_free(&reader->index);
    arena_free(&reader->scratch);
    free(reader);
}

/* Objects */

static int check_limits(struct reader *reader, uint32_t line, struct berth_error *err)
{
    const struct limits *limits = reader->draft.limits;

    if (++reader->objects > limits->objects)
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "%s:%u: the input has more than the limit of %zu objects", reader->file,
                         line, limits->objects);
    if (reader->arena.held + reader->shared.held + reader->index.held > MIB(limits->snapshot_mib))
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "%s:%u: the snapshot takes more than the limit of %d MiB of memory",
                         reader->file, line, limits->snapshot_mib);
    return BERTH_OK;
}

/* Of what is no object. Outside a check, `example` stands in the place of one. */
static void warn_of_input(struct reader *reader, enum warning warning, uint32_t line,
                          const char *example)
{
    struct problems *problems = &reader->draft.problems;
    const struct problem problem = {
        .place = {reader->file, line},
        .kind = problems->findings == NULL ? example : NULL,
        .warning = warning,
    };

    problems_report(problems, &reader->scratch, &problem);
}

static bool is_untyped(const struct value *value)
{
    return value_get(value, "kind") == NULL && value_get(value, "apiVersion") == NULL;
}

static int read_object(void *context, const struct value *root, const struct value *list,
                       struct berth_error *err)
{
    struct reader *reader = context;
    struct object object = {.draft = &reader->draft, .file = reader->file, .root = root};

    /* Folders of manifests also hold such files as a chart's values. */
    if (reader->from_folder && is_untyped(root) && (list == NULL || is_untyped(list)))
        warn_of_input(reader, WARN_NOT_A_MANIFEST, root->line, basename(reader->file));
    else if (root->kind != VALUE_MAP || root->count > 0)
        kinds_read(&object, list);
    if (reader->keeps_run_times)
        run_times_note(&object);
    arena_rewind(&reader->scratch, (struct arena_mark){0});
    TRY(problems_status(&reader->draft.problems, err));
    return check_limits(reader, root->line, err);
}

/* Files */

static int read_guarded(void *context, struct berth_error *err)
{
    struct reader *reader = context;

    reader->file = arena_strdup(&reader->index, reader->file);
    return document_read(&reader->arena, reader->file, reader->stream, reader->draft.limits,
                         read_object, reader, err);
}

/* Closes the stream, unless it is stdin. */
static int add_stream(struct reader *reader, const char *name, FILE *stream, bool from_folder,
                      struct berth_error *err)
{
    int status;

    reader->file = name;
    reader->stream = stream;
    reader->from_folder = from_folder;
    if (reader->snapshot != NULL)
        status = error_set(err, BERTH_FAILED_PRECONDITION, "%s: the reader has finished", name);
    else
        status = arena_guard(&reader->arena, read_guarded, reader, err);
    recall_forget(&reader->recall);
    if (stream != stdin)
        fclose(stream);
    return status;
}

/* A check goes on with the next file when one cannot be read to its end. */
static int go_on(struct reader *reader, const char *file, int status, const struct berth_error *err)
{
    if (status != BERTH_INVALID_ARGUMENT || reader->draft.problems.findings == NULL)
        return status;
    findings_add_error(reader->draft.problems.findings, file, err);
    reader->is_partial = true;
    return BERTH_OK;
}

static int cannot_read(const char *path, int cause, struct berth_error *err)
{
    return error_set(err, BERTH_INVALID_ARGUMENT, "%s: %s", path, strerror(cause));
}

static int add_file(struct reader *reader, const char *path, bool from_folder,
                    struct berth_error *err)
{
    FILE *stream = fopen(path, "re");

    if (stream == NULL)
        return cannot_read(path, errno, err);
    return add_stream(reader, path, stream, from_folder, err);
}

static bool is_named_as_manifest(const char *name)
{
    const char *extension = strrchr(name, '.');

    return extension != NULL &&
           (strcasecmp(extension, ".yaml") == 0 || strcasecmp(extension, ".yml") == 0 ||
            strcasecmp(extension, ".json") == 0);
}

static int compare_files(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

/* Hidden names are left out: .git, editors' locks, and the ..data of a mounted ConfigMap. */
static int walk_folder(struct reader *reader, FTS *walk, size_t *files, struct berth_error *err)
{
    for (FTSENT *entry; (entry = fts_read(walk)) != NULL;) {
        const int type = entry->fts_info;

        if (entry->fts_level > 0 && entry->fts_name[0] == '.') {
            fts_set(walk, entry, FTS_SKIP);
        } else if (type == FTS_DNR || type == FTS_ERR || type == FTS_NS) {
            return cannot_read(entry->fts_path, entry->fts_errno, err);
        } else if ((type == FTS_F || type == FTS_SLNONE) && is_named_as_manifest(entry->fts_name)) {
            TRY(go_on(reader, entry->fts_path, add_file(reader, entry->fts_path, true, err), err));
            ++*files;
        }
    }
    return BERTH_OK;
}

static int add_folder(struct reader *reader, const char *path, struct berth_error *err)
{
    char *const roots[] = {(char *)path, NULL};
    FTS *walk = fts_open(roots, FTS_LOGICAL | FTS_NOCHDIR, compare_files);
    size_t files = 0;

    if (walk == NULL)
        return cannot_read(path, errno, err);

    const int status = walk_folder(reader, walk, &files, err);
    fts_close(walk);
    if (status == BERTH_OK && files == 0)
        return error_set(err, BERTH_INVALID_ARGUMENT, "%s: has no .yaml, .yml or .json file", path);
    return status;
}

int reader_add_path(struct reader *reader, const char *path, struct berth_error *err)
{
    struct stat file;

    if (text_equal(path, "-"))
        return go_on(reader, "stdin", add_stream(reader, "stdin", stdin, false, err), err);
    if (stat(path, &file) == 0 && S_ISDIR(file.st_mode))
        return go_on(reader, path, add_folder(reader, path, err), err);
    return go_on(reader, path, add_file(reader, path, false, err), err);
}

int reader_add_text(struct reader *reader, const char *name, const char *text, size_t size,
                    struct berth_error *err)
{
    FILE *stream;

    TRY(document_open_text(text, size, &stream, err));
    return go_on(reader, name, add_stream(reader, name, stream, false, err), err);
}

static bool is_empty(const struct reader *reader)
{
    const bool checks_no_file = reader->draft.problems.findings != NULL && reader->file == NULL;

    return reader->objects == 0 && !reader->is_partial && !checks_no_file;
}

static int finish_guarded(void *context, struct berth_error *err)
{
    struct reader *reader = context;

    if (reader->snapshot == NULL) {
        if (is_empty(reader)) /* as when the command before a pipe has failed */
            warn_of_input(reader, WARN_EMPTY_INPUT, 0, "it has no document");
        kinds_finish(&reader->draft);
        reader->snapshot = draft_finish(&reader->draft);
    }
    return problems_status(&reader->draft.problems, err);
}

int reader_finish(struct reader *reader, pb_snapshot **out, struct berth_error *err)
{
    /* Completing pods takes memory too: a LimitRange's defaults go into each of their shapes. */
    reader->arena.limit = reader->index.limit = reader->scratch.limit =
        2 * MIB(reader->draft.limits->snapshot_mib);
    TRY(arena_guard(&reader->arena, finish_guarded, reader, err));
    if (reader->draft.problems.findings == NULL && !reader->keeps_run_times)
        arena_free(&reader->index);
    arena_free(&reader->scratch);
    *out = reader->snapshot;
    return BERTH_OK;
}

bool reader_locate(struct reader *reader, struct arena *arena, const char *workload,
                   struct finding *finding)
{
    const struct table *table = &reader->draft.workloads;
    char *key = arena_strdup(arena, workload);

    key[strcspn(key, "/")] = '\0';

    const uint32_t number = names_find_bytes(&table->keys, key, strlen(workload));
    BERTH_ASSERT(number != NO_NAME);

    const struct entry *entry = &table->entries.items[number];
    const struct problem *origin = entry->origin;
    finding->file = entry->defined.file;
    finding->line = entry->defined.line;
    finding->object = origin != NULL ? arena_printf(arena, "%s %s/%s", origin->kind,
                                                    origin->namespace, origin->name)
                                     : arena_printf(arena, "Workload %s", workload);
    return !entry->refused;
}

struct implied reader_implied(const struct reader *reader)
{
    return reader->draft.implied;
}

int64_t reader_workload_run_ms(struct reader *reader, const pb_workload *workload)
{
    return run_time_of_workload(&reader->draft,
                                reader->snapshot->namespaces[workload->namespace_]->name, workload);
}

int64_t reader_pod_run_ms(struct reader *reader, const pb_pod *pod)
{
    return run_time_of_pod(&reader->draft, reader->snapshot->namespaces[pod->namespace_]->name,
                           pod);
}
