/* Sets up a source and a builder, and chooses the parser. */
#include "document/document.h"

#include <strings.h>
#include <sys/stat.h>

#include "base/text.h"
#include "document/builder.h"
#include "document/relay.h"

enum {
    LARGE_FILE = 1024 * 1024 /* from here on, a second thread pays */
};

const struct limits standard_limits = {
    .aliased_mib = 1024,
    .kept_mib = 1024,
    .objects = 5000000,
    .replicas = 1000000,
    .snapshot_mib = 2048,
};

struct reading {
    const char *name;
    FILE *stream;
    bool only_json;
    struct builder builder;
    const struct value *documents; /* the result, if there is no visitor */
};

static bool is_named_json(const char *name)
{
    const char *extension = strrchr(name, '.');

    return extension != NULL && strcasecmp(extension, ".json") == 0;
}

/* Not all JSON is YAML to libyaml, and flow-style YAML starts as JSON does. So the first value
 * decides. JSON values may follow one another, and YAML may follow them, as after a "---". */
static int read_json_then_yaml(struct builder *builder)
{
    bool json = is_named_json(builder->source->name);

    for (;;) {
        int next;

        TRY(source_peek(builder->source, &next, builder->err));
        TRY(source_skip_mark(builder->source, builder->err));
        TRY(source_peek(builder->source, &next, builder->err));
        if (next == EOF)
            return BERTH_OK;
        json = (next == '{' || next == '[') && (json || json_events_recognize(builder));
        if (!json) {
            builder->relay = NULL;
            return yaml_events_read(builder);
        }
        TRY(json_events_read(builder));
    }
}

static int read_one_json_value(struct builder *builder)
{
    int next;

    TRY(source_skip_mark(builder->source, builder->err));
    TRY(json_events_read(builder));
    TRY(source_peek(builder->source, &next, builder->err));
    if (next != EOF)
        return source_error(builder->source, builder->source->line, builder->err,
                            "broken JSON: there is more after the value");
    return BERTH_OK;
}

static const struct value *list_documents(struct reading *reading)
{
    struct builder *builder = &reading->builder;
    struct value *list = ARENA_NEW(builder->trees, struct value);

    *list = (struct value){.kind = VALUE_LIST, .line = 1};
    list->items = ARENA_ARRAY(builder->trees, struct value, builder->pending.count);
    VECTOR_EACH (document, &builder->pending) {
        if (document->kind != VALUE_NULL || reading->only_json)
            list->items[list->count++] = *document;
    }
    return list;
}

static int read_guarded(void *context, struct berth_error *err)
{
    struct reading *reading = context;
    struct builder *builder = &reading->builder;

    TRY(source_open(builder->source, builder->work, reading->name, reading->stream, err));
    TRY(reading->only_json ? read_one_json_value(builder) : read_json_then_yaml(builder));
    if (builder->visit == NULL)
        reading->documents = list_documents(reading);
    return BERTH_OK;
}

static int read_stream(struct arena *arena, struct reading *reading, struct berth_error *err)
{
    struct builder *builder = &reading->builder;
    const struct arena child = {.parent = arena};
    struct arena trees = child, kept = child, work = child, parser = child;
    struct source source = {0};

    builder->source = &source;
    if (builder->limits == NULL)
        builder->limits = &standard_limits;
    builder->guarded = arena;
    builder->trees = builder->visit != NULL ? &trees : arena;
    builder->kept = builder->visit != NULL ? &kept : arena;
    builder->work = &work;
    builder->parser = &parser;
    builder->err = err;

    const int status = arena_guard(arena, read_guarded, reading, err);
    source_close(&source);
    arena_free(&trees);
    arena_free(&kept);
    arena_free(&work);
    arena_free(&parser);
    return status;
}

/* Other errors have the name already. */
static int name_the_file(const char *name, int status, struct berth_error *err)
{
    if (status == BERTH_RESOURCE_EXHAUSTED)
        error_prefix(err, "%s", name);
    return status;
}

static int parse_objects(void *input, struct arena *arena, struct relay *relay,
                         struct berth_error *err)
{
    struct reading *reading = input;
    struct builder *builder = &reading->builder;

    if (relay != NULL) {
        builder->visit = relay_send;
        builder->context = builder->relay = relay;
    }
    builder->layouts->arena->parent = arena;
    return read_stream(arena, reading, err);
}

static bool is_large_file(FILE *stream)
{
    struct stat file;

    return fstat(fileno(stream), &file) == 0 && S_ISREG(file.st_mode) && file.st_size >= LARGE_FILE;
}

int document_read(struct arena *arena, const char *name, FILE *stream, const struct limits *limits,
                  document_visitor *visit, void *context, struct berth_error *err)
{
    struct arena for_layouts = {0};
    struct layouts layouts = {.arena = &for_layouts};
    struct reading reading = {
        name,
        stream,
        .builder = {.limits = limits, .visit = visit, .context = context, .layouts = &layouts},
    };
    const struct relay_ends ends = {parse_objects, &reading, visit, context};
    const int status = is_large_file(stream) ? relay_run(arena, &ends, err)
                                             : parse_objects(&reading, arena, NULL, err);

    arena_free(&for_layouts);
    return name_the_file(name, status, err);
}

int document_open_text(const char *text, size_t size, FILE **stream, struct berth_error *err)
{
    *stream = fmemopen((void *)(size > 0 ? text : ""), size, "r");
    return *stream != NULL ? BERTH_OK : error_set(err, BERTH_RESOURCE_EXHAUSTED, "out of memory");
}

static int read_text(struct arena *arena, struct reading *reading, const char *text, size_t size,
                     struct berth_error *err)
{
    TRY(document_open_text(text, size, &reading->stream, err));

    const int status = read_stream(arena, reading, err);
    fclose(reading->stream);
    return name_the_file(reading->name, status, err);
}

int value_parse(struct arena *arena, const char *name, const char *text, size_t size,
                const struct value **documents, struct berth_error *err)
{
    struct reading reading = {.name = name};

    TRY(read_text(arena, &reading, text, size, err));
    *documents = reading.documents;
    return BERTH_OK;
}

int value_parse_json(struct arena *arena, const char *name, const char *text, size_t size,
                     const struct value **value, struct berth_error *err)
{
    struct reading reading = {.name = name, .only_json = true, .builder.any_object_size = true};

    TRY(read_text(arena, &reading, text, size, err));
    *value = &reading.documents->items[0];
    return BERTH_OK;
}
