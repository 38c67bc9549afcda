/* Usage: bare-parse FILE.json|FILE.yaml
 *
 * A bare pass of the parser that berth uses: it reads the file, counts the events, and keeps
 * nothing. It prints that count, and the seconds from opening the file to the last event. */
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <yajl/yajl_parse.h>
#include <yaml.h>

enum {
    PIECE_SIZE = 256 * 1024 /* as berth reads */
};

static int on_event(void *count)
{
    ++*(size_t *)count;
    return true;
}

static int on_boolean(void *count, int truth)
{
    (void)truth;
    return on_event(count);
}

static int on_number(void *count, const char *bytes, size_t length)
{
    (void)bytes;
    (void)length;
    return on_event(count);
}

static int on_string(void *count, const unsigned char *bytes, size_t length)
{
    return on_number(count, (const char *)bytes, length);
}

static bool pass_over_json(FILE *file, size_t *count)
{
    static const yajl_callbacks callbacks = {
        .yajl_null = on_event,
        .yajl_boolean = on_boolean,
        .yajl_number = on_number,
        .yajl_string = on_string,
        .yajl_start_map = on_event,
        .yajl_map_key = on_string,
        .yajl_end_map = on_event,
        .yajl_start_array = on_event,
        .yajl_end_array = on_event,
    };
    static unsigned char piece[PIECE_SIZE];
    yajl_handle parser = yajl_alloc(&callbacks, NULL, count);
    bool is_sound = true;

    yajl_config(parser, yajl_dont_validate_strings, 1); /* as in berth, which does that itself */
    for (size_t size; is_sound && (size = fread(piece, 1, sizeof piece, file)) > 0;)
        is_sound = yajl_parse(parser, piece, size) == yajl_status_ok;
    is_sound = is_sound && yajl_complete_parse(parser) == yajl_status_ok;
    yajl_free(parser);
    return is_sound;
}

static bool pass_over_yaml(FILE *file, size_t *count)
{
    yaml_parser_t parser;
    bool has_ended = false;

    if (!yaml_parser_initialize(&parser))
        return false;
    yaml_parser_set_input_file(&parser, file);
    for (yaml_event_t event; !has_ended && yaml_parser_parse(&parser, &event); ++*count) {
        has_ended = event.type == YAML_STREAM_END_EVENT;
        yaml_event_delete(&event);
    }
    yaml_parser_delete(&parser);
    return has_ended;
}

static double seconds_now(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

int main(int argc, char **argv)
{
    const double start = seconds_now();
    FILE *file = argc == 2 ? fopen(argv[1], "re") : NULL;
    size_t count = 0;

    if (file == NULL) {
        fputs("usage: bare-parse FILE.json|FILE.yaml\n", stderr);
        return 2;
    }

    const char *extension = strrchr(argv[1], '.');
    const bool is_json = extension != NULL && strcmp(extension, ".json") == 0;
    const bool is_sound = is_json ? pass_over_json(file, &count) : pass_over_yaml(file, &count);
    fclose(file);
    if (!is_sound) {
        fprintf(stderr, "%s: cannot be parsed\n", argv[1]);
        return 1;
    }
    printf("%zu %.6f\n", count, seconds_now() - start);
    return 0;
}
