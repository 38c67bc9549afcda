/* YAML, through libyaml's events. */
#include <yaml.h>

#include "base/text.h"
#include "document/builder.h"

struct yaml_reader {
    struct builder *builder;
    yaml_parser_t parser;
    yaml_event_t event;
    uint32_t first_line;
    bool at_line_start;
    int read_status;
};

/* libyaml takes a later byte-order mark for text. So a piece ends before any line that may start
 * with one. */
static int read_piece(struct yaml_reader *reader, unsigned char *buffer, size_t room, size_t *size)
{
    struct source *source = reader->builder->source;

    if (source->at == source->end)
        TRY(builder_refill(reader->builder));
    if (reader->at_line_start)
        TRY(source_skip_mark(source, reader->builder->err));

    const size_t unread = (size_t)(source->end - source->at);
    *size = unread < room ? unread : room;

    const char *newline = memmem(source->at, *size, "\n\xEF", 2);
    if (newline != NULL)
        *size = (size_t)(newline + 1 - source->at);
    memcpy(buffer, source->at, *size);
    reader->at_line_start = *size > 0 && buffer[*size - 1] == '\n';
    source_advance(source, source->at + *size);
    return BERTH_OK;
}

static int read_bytes(void *context, unsigned char *buffer, size_t room, size_t *size)
{
    struct yaml_reader *reader = context;

    reader->read_status = read_piece(reader, buffer, room, size);
    return reader->read_status == BERTH_OK;
}

static uint32_t line_of(const struct yaml_reader *reader, yaml_mark_t mark)
{
    return reader->first_line + (uint32_t)mark.line;
}

/* libyaml decodes ahead of its scanner, and gives no mark for a byte that it refuses. */
static uint32_t line_of_bad_byte(const struct yaml_reader *reader)
{
    const yaml_parser_t *parser = &reader->parser;
    uint32_t line = line_of(reader, parser->mark);

    for (const yaml_char_t *at = parser->buffer.pointer; at < parser->buffer.last; at++)
        line += *at == '\n';
    return line;
}

static int syntax_error(const struct yaml_reader *reader, struct berth_error *err)
{
    const yaml_parser_t *parser = &reader->parser;
    const struct source *source = reader->builder->source;

    TRY(reader->read_status);
    if (parser->error == YAML_MEMORY_ERROR || parser->problem == NULL)
        return error_set(err, BERTH_RESOURCE_EXHAUSTED, "out of memory");
    if (parser->error == YAML_READER_ERROR)
        return source_error(source, line_of_bad_byte(reader), err, "broken YAML: %s",
                            parser->problem);

    const uint32_t line = line_of(reader, parser->problem_mark);
    if (parser->context == NULL)
        return source_error(source, line, err, "broken YAML: %s", parser->problem);
    return source_error(source, line, err, "broken YAML: %s (%s, from line %u)", parser->problem,
                        parser->context, line_of(reader, parser->context_mark));
}

static bool spells_null(const char *text, size_t length)
{
    return length == 0 || (length <= 4 && (text_equal(text, "~") || text_equal(text, "null") ||
                                           text_equal(text, "Null") || text_equal(text, "NULL")));
}

static struct scalar scalar_of(const yaml_event_t *event)
{
    const char *tag = (const char *)event->data.scalar.tag;
    struct scalar scalar = {
        .bytes = (const char *)event->data.scalar.value,
        .length = event->data.scalar.length,
        .quoted = event->data.scalar.style != YAML_PLAIN_SCALAR_STYLE ||
                  (tag != NULL && text_equal(tag, YAML_STR_TAG)),
    };

    scalar.null = !scalar.quoted && spells_null(scalar.bytes, scalar.length);
    return scalar;
}

static int pass_on(struct builder *builder, const yaml_event_t *event, uint32_t line)
{
    switch (event->type) {
    case YAML_SCALAR_EVENT: {
        const struct scalar scalar = scalar_of(event);

        return builder_scalar(builder, line, &scalar, (char *)event->data.scalar.anchor);
    }
    case YAML_ALIAS_EVENT:
        return builder_alias(builder, line, (char *)event->data.alias.anchor);
    case YAML_SEQUENCE_START_EVENT:
        return builder_begin(builder, line, VALUE_LIST, (char *)event->data.sequence_start.anchor);
    case YAML_MAPPING_START_EVENT:
        return builder_begin(builder, line, VALUE_MAP, (char *)event->data.mapping_start.anchor);
    case YAML_SEQUENCE_END_EVENT:
    case YAML_MAPPING_END_EVENT:
        return builder_end(builder);
    default:
        return BERTH_OK;
    }
}

static int read_events(void *context, struct berth_error *err)
{
    struct yaml_reader *reader = context;
    yaml_event_t *event = &reader->event;

    while (event->type != YAML_STREAM_END_EVENT) {
        yaml_event_delete(event);
        if (!yaml_parser_parse(&reader->parser, event))
            return syntax_error(reader, err);
        TRY(pass_on(reader->builder, event, line_of(reader, event->start_mark)));
    }
    return BERTH_OK;
}

int yaml_events_read(struct builder *builder)
{
    struct yaml_reader reader = {.builder = builder, .first_line = builder->source->line};

    if (!yaml_parser_initialize(&reader.parser))
        return error_set(builder->err, BERTH_RESOURCE_EXHAUSTED, "out of memory");
    yaml_parser_set_input(&reader.parser, read_bytes, &reader);
    yaml_parser_set_encoding(&reader.parser, YAML_UTF8_ENCODING);

    const int status = arena_guard(builder->guarded, read_events, &reader, builder->err);
    yaml_event_delete(&reader.event);
    yaml_parser_delete(&reader.parser);
    return status;
}
