/* JSON, through yajl. */
#include <stdalign.h>
#include <string.h>
#include <yajl/yajl_parse.h>

#include "document/builder.h"

struct json_parser {
    struct builder *builder;
    yajl_handle handle;
    const char *piece;    /* what yajl was last given; NULL once the source has ended */
    const char *line_end; /* the next newline in it, or its end */
    int status;
    bool done;
};

/* yajl does not check its allocations, so it gets them from an arena, which never fails it. */
struct allocation {
    size_t size;
    alignas(max_align_t) char bytes[];
};

static void *reallocate(void *arena, void *old, size_t size)
{
    struct allocation *new = arena_alloc(arena, 1, sizeof *new + size);

    new->size = size;
    if (old != NULL) {
        const struct allocation *previous = (const struct allocation *)old - 1;

        memcpy(new->bytes, old, previous->size < size ? previous->size : size);
    }
    return new->bytes;
}

static void *allocate(void *arena, size_t size)
{
    return reallocate(arena, NULL, size);
}

static void release(void *arena, void *memory)
{
    (void)arena;
    (void)memory;
}

static yajl_handle new_handle(struct arena *arena, const yajl_callbacks *callbacks, void *context)
{
    yajl_alloc_funcs memory = {allocate, reallocate, release, arena};
    yajl_handle handle = yajl_alloc(callbacks, &memory, context);

    yajl_config(handle, yajl_dont_validate_strings, 1); /* the builder does, and more strictly */
    return handle;
}

static const char *find_line_end(const struct source *source)
{
    const char *newline = memchr(source->at, '\n', (size_t)(source->end - source->at));

    return newline != NULL ? newline : source->end;
}

/* Brings the source up to where yajl is, and returns that line. */
__attribute__((noinline)) static uint32_t catch_up(struct json_parser *parser)
{
    struct source *source = parser->builder->source;
    if (parser->piece == NULL)
        return source->line;

    const char *position = parser->piece + yajl_get_bytes_consumed(parser->handle);
    while (parser->line_end < position) {
        source->at += parser->line_end + 1 - source->at;
        source->line++;
        parser->line_end = find_line_end(source);
    }
    source->at += position - source->at;
    return source->line;
}

/* Where the window has no more newlines, as in compact JSON, yajl need not be asked. */
static inline uint32_t current_line(struct json_parser *parser)
{
    const struct source *source = parser->builder->source;

    return parser->line_end == source->end ? source->line : catch_up(parser);
}

/* yajl goes on while its callbacks return true. */
static int proceed(struct json_parser *parser, int status)
{
    if (status == BERTH_OK && parser->builder->depth > 0)
        return true;
    parser->status = status;
    parser->done = true;
    return false;
}

static inline int add_scalar(struct json_parser *parser, const struct scalar *scalar)
{
    return proceed(parser, builder_scalar(parser->builder, current_line(parser), scalar, NULL));
}

static int on_null(void *parser)
{
    return add_scalar(parser, &(struct scalar){.bytes = "", .null = true});
}

static int on_number(void *parser, const char *bytes, size_t length)
{
    return add_scalar(parser, &(struct scalar){.bytes = bytes, .length = length});
}

static int on_boolean(void *parser, int truth)
{
    const char *word = truth ? "true" : "false";

    return add_scalar(parser, &(struct scalar){.bytes = word, .length = strlen(word)});
}

static int on_string(void *parser, const unsigned char *bytes, size_t length)
{
    return add_scalar(parser, &(struct scalar){(const char *)bytes, length, .quoted = true});
}

static int on_key(void *context, const unsigned char *bytes, size_t length)
{
    struct json_parser *parser = context;

    return proceed(parser,
                   builder_key(parser->builder, current_line(parser), (const char *)bytes, length));
}

static int begin(struct json_parser *parser, enum value_kind kind)
{
    return proceed(parser, builder_begin(parser->builder, current_line(parser), kind, NULL));
}

static int on_map(void *parser)
{
    return begin(parser, VALUE_MAP);
}

static int on_list(void *parser)
{
    return begin(parser, VALUE_LIST);
}

static int on_end(void *context)
{
    struct json_parser *parser = context;

    return proceed(parser, builder_end(parser->builder));
}

static const yajl_callbacks callbacks = {
    .yajl_null = on_null,
    .yajl_boolean = on_boolean,
    .yajl_number = on_number,
    .yajl_string = on_string,
    .yajl_start_map = on_map,
    .yajl_map_key = on_key,
    .yajl_end_map = on_end,
    .yajl_start_array = on_list,
    .yajl_end_array = on_end,
};

static int syntax_error(const struct json_parser *parser)
{
    const struct source *source = parser->builder->source;
    const char *message = (const char *)yajl_get_error(parser->handle, 0, NULL, 0);
    const char *cause = strstr(message, ": "); /* after "parse error" or "lexical error" */

    cause = cause != NULL ? cause + 2 : message;
    if (parser->piece == NULL)
        cause = "the text ends too early";
    return source_error(source, source->line, parser->builder->err, "broken JSON: %.*s",
                        (int)strcspn(cause, "\n"), cause);
}

static int parse_window(struct json_parser *parser)
{
    struct source *source = parser->builder->source;
    const size_t size = (size_t)(source->end - source->at);

    parser->piece = size > 0 ? source->at : NULL;
    parser->line_end = find_line_end(source);

    const yajl_status result = size > 0
                                   ? yajl_parse(parser->handle, (unsigned char *)source->at, size)
                                   : yajl_complete_parse(parser->handle);
    catch_up(parser);
    return result == yajl_status_error ? syntax_error(parser) : parser->status;
}

int json_events_read(struct builder *builder)
{
    struct json_parser parser = {.builder = builder};
    const struct source *source = builder->source;

    arena_rewind(builder->parser, (struct arena_mark){0});
    parser.handle = new_handle(builder->parser, &callbacks, &parser);
    while (!parser.done) {
        if (source->at == source->end)
            TRY(builder_refill(builder));
        TRY(parse_window(&parser));
    }
    return BERTH_OK;
}

bool json_events_recognize(struct builder *builder)
{
    const struct source *source = builder->source;
    yajl_handle handle = new_handle(builder->parser, NULL, NULL);

    yajl_config(handle, yajl_allow_trailing_garbage, 1);
    return yajl_parse(handle, (unsigned char *)source->at, (size_t)(source->end - source->at)) ==
           yajl_status_ok;
}
