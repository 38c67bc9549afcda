#include "manifest/reader.h"

#include <errno.h>
#include <fts.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>

#include "base/text.h"
#include "document/document.h"
#include "document/limits.h"
#include "manifest/kinds.h"

struct reader {
    struct arena arena; /* the parent of the others */
    struct arena shared;
    struct arena index;
    struct arena scratch;
    struct draft draft;
    size_t objects;
    pb_snapshot *snapshot;

    /* The file that is being read. */
    const char *file;
    FILE *stream;
    bool from_folder;
};

int reader_create(struct reader **out, struct berth_error *err)
{
    struct reader *reader = calloc(1, sizeof *reader);

    if (reader == NULL)
        return error_set(err, BERTH_RESOURCE_EXHAUSTED, "out of memory");
    reader->shared.parent = reader->index.parent = reader->scratch.parent = &reader->arena;
    reader->draft.arena = &reader->arena;
    reader->draft.shared = &reader->shared;
    reader->draft.index = &reader->index;
    reader->draft.scratch = &reader->scratch;
    *out = reader;
    return BERTH_OK;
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

static void check_limits(struct reader *reader, struct object *object)
{
    if (++reader->objects > LIMIT_OBJECTS)
        object_refuse(object, object->root, NULL, "the input has more than the limit of %d objects",
                      LIMIT_OBJECTS);
    if (reader->arena.held + reader->shared.held + reader->index.held > MIB(LIMIT_SNAPSHOT_MIB))
        object_refuse(object, object->root, NULL,
                      "the snapshot takes more than the limit of %d MiB of memory",
                      LIMIT_SNAPSHOT_MIB);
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
        warnings_add(&reader->draft.warnings, WARN_NOT_A_MANIFEST, basename(reader->file));
    else if (root->kind != VALUE_MAP || root->count > 0)
        kinds_read(&object, list);
    check_limits(reader, &object);
    arena_rewind(&reader->scratch, (struct arena_mark){0});
    return problems_status(&reader->draft.problems, err);
}

/* Files */

static int read_guarded(void *context, struct berth_error *err)
{
    struct reader *reader = context;

    reader->file = arena_strdup(&reader->index, reader->file);
    return document_read(&reader->arena, reader->file, reader->stream, read_object, reader, err);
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
    if (stream != stdin)
        fclose(stream);
    return status;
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
            TRY(add_file(reader, entry->fts_path, true, err));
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
        return add_stream(reader, "stdin", stdin, false, err);
    if (stat(path, &file) == 0 && S_ISDIR(file.st_mode))
        return add_folder(reader, path, err);
    return add_file(reader, path, false, err);
}

int reader_add_text(struct reader *reader, const char *name, const char *text, size_t size,
                    struct berth_error *err)
{
    FILE *stream;

    TRY(document_open_text(text, size, &stream, err));
    return add_stream(reader, name, stream, false, err);
}

static int finish_guarded(void *context, struct berth_error *err)
{
    struct reader *reader = context;

    if (reader->objects == 0) /* as when the command before a pipe has failed */
        warnings_add(&reader->draft.warnings, WARN_EMPTY_INPUT, "it has no document");
    if (reader->snapshot == NULL)
        reader->snapshot = draft_finish(&reader->draft);
    return problems_status(&reader->draft.problems, err);
}

int reader_finish(struct reader *reader, pb_snapshot **out, struct berth_error *err)
{
    TRY(arena_guard(&reader->arena, finish_guarded, reader, err));
    arena_free(&reader->index);
    arena_free(&reader->scratch);
    *out = reader->snapshot;
    return BERTH_OK;
}
