#include "output.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <unistd.h>

#include "base/text.h"
#include "wire/json.h"

const struct flag flag_output = {
    .name = "output",
    .letter = 'o',
    .value = "FORMAT",
    .fallback = "table",
    .choices = "table json yaml proto",
    .help = "table, json, yaml or proto",
};

bool output_format_named(const char *name, enum output_format *out)
{
    static const char *const names[] = {
        [OUTPUT_TABLE] = "table",
        [OUTPUT_JSON] = "json",
        [OUTPUT_YAML] = "yaml",
        [OUTPUT_PROTO] = "proto",
    };

    for (size_t format = 0; format < COUNT_OF(names); format++) {
        if (text_equal(name, names[format])) {
            *out = (enum output_format)format;
            return true;
        }
    }
    return false;
}

int output_format_of(const struct invocation *call, enum output_format *out,
                     struct berth_error *err)
{
    const char *name = flag_text(call, &flag_output);

    if (output_format_named(name, out))
        return BERTH_OK;
    return error_set(err, BERTH_INVALID_ARGUMENT, "--output: \"%s\" is not %s", name,
                     flag_output.help);
}

static void write_varint(size_t number)
{
    for (; number >= 0x80; number >>= 7)
        putchar((int)(number & 0x7F) | 0x80);
    putchar((int)number);
}

static void write_packed(const ProtobufCMessage *message)
{
    struct arena arena = {0};
    const ProtobufCBinaryData packed = pb_pack(&arena, message);

    fwrite(packed.data, 1, packed.len, stdout);
    arena_free(&arena);
}

int output_message(enum output_format format, const ProtobufCMessage *message,
                   struct berth_error *err)
{
    BERTH_ASSERT(format != OUTPUT_TABLE);
    if (format == OUTPUT_PROTO)
        write_packed(message);
    else
        TRY(pb_write_text(stdout, message, format == OUTPUT_YAML ? PB_YAML : PB_JSON_INDENTED,
                          err));
    return output_flush(err);
}

int output_record(enum output_format format, const ProtobufCMessage *message,
                  struct berth_error *err)
{
    if (format == OUTPUT_JSON) {
        TRY(pb_write_text(stdout, message, PB_JSON_ONE_LINE, err));
        return output_flush(err);
    }
    if (format == OUTPUT_PROTO)
        write_varint(protobuf_c_message_get_packed_size(message));
    return output_message(format, message, err);
}

int output_flush(struct berth_error *err)
{
    if (fflush(stdout) != 0 || ferror(stdout))
        return error_set(err, BERTH_UNAVAILABLE, "cannot write the result: %s", strerror(errno));
    return BERTH_OK;
}

bool output_reader_has_left(void)
{
    struct pollfd out = {.fd = STDOUT_FILENO};

    return ferror(stdout) && poll(&out, 1, 0) == 1 && (out.revents & POLLERR) != 0;
}
