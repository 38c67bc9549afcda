#include "replay/export_file.h"

#include <endian.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <xxhash.h>

#include "base/text.h"
#include "ledger/blob.h"

#define FIRST_WORDS "berth journal export, format "

enum {
    EXPORT_FORMAT = 1,
    FIRST_LINE_LIMIT = 64,
};

/* Each record's takes in the one before, so none can be dropped, moved or taken from another file.
 */
static uint64_t checksum_after(const struct export_file *file, ProtobufCBinaryData blob)
{
    return XXH3_64bits_withSeed(blob.data, blob.len, file->checksum);
}

static int fail_on_stream(const struct export_file *file, struct berth_error *err)
{
    return error_set(err, BERTH_UNAVAILABLE, "%s: %s", file->name, strerror(errno));
}

bool export_file_is_at(const char *path)
{
    struct stat facts;
    char line[FIRST_LINE_LIMIT];
    FILE *stream = stat(path, &facts) == 0 && S_ISREG(facts.st_mode) ? fopen(path, "rbe") : NULL;

    if (stream == NULL)
        return false;

    const bool is_export =
        fgets(line, sizeof line, stream) != NULL && text_starts_with(line, FIRST_WORDS);
    fclose(stream);
    return is_export;
}

int export_file_write(struct export_file *file, struct arena *arena, const pb_export_record *record,
                      struct berth_error *err)
{
    ProtobufCBinaryData blob;

    TRY(blob_pack(arena, &record->base, &blob, err));
    if (file->offset == 0)
        file->offset = (uint64_t)fprintf(file->stream, FIRST_WORDS "%d\n", EXPORT_FORMAT);
    file->checksum = checksum_after(file, blob);

    const uint32_t length = htole32((uint32_t)blob.len);
    const uint64_t checksum = htole64(file->checksum);
    fwrite(&length, sizeof length, 1, file->stream);
    fwrite(blob.data, 1, blob.len, file->stream);
    fwrite(&checksum, sizeof checksum, 1, file->stream);
    file->offset += sizeof length + blob.len + sizeof checksum;
    return ferror(file->stream) ? fail_on_stream(file, err) : BERTH_OK;
}

int export_file_rewind(struct export_file *file, struct berth_error *err)
{
    char line[FIRST_LINE_LIMIT] = "";
    char *end;

    *file = (struct export_file){file->stream, file->name};
    if (fseeko(file->stream, 0, SEEK_SET) != 0 ||
        (fgets(line, sizeof line, file->stream) == NULL && ferror(file->stream)))
        return fail_on_stream(file, err);
    if (!text_starts_with(line, FIRST_WORDS))
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "%s: byte 0: it does not begin as a file from `berth journal export` does",
                         file->name);

    const unsigned long format = strtoul(line + strlen(FIRST_WORDS), &end, 10);
    if (!text_equal(end, "\n"))
        return error_set(err, BERTH_INVALID_ARGUMENT, "%s: byte %td: its first line is %s",
                         file->name, end - line,
                         *end == '\r' ? "altered, as if it had been copied as text"
                                      : "altered or cut short");
    if (format != EXPORT_FORMAT)
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "%s: byte %zu: it is of format %lu, and this berth knows format %d",
                         file->name, strlen(FIRST_WORDS), format, EXPORT_FORMAT);
    file->offset = strlen(line);
    return BERTH_OK;
}

static int refuse_here(const struct export_file *file, const char *fault, struct berth_error *err)
{
    if (file->last_sequence == 0)
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "%s: byte %" PRIu64 ", before the first entry: %s", file->name,
                         file->offset, fault);
    return error_set(err, BERTH_INVALID_ARGUMENT,
                     "%s: byte %" PRIu64 ", after entry %" PRIu64 ": %s", file->name, file->offset,
                     file->last_sequence, fault);
}

static int read_bytes(const struct export_file *file, void *out, size_t size,
                      struct berth_error *err)
{
    if (fread(out, 1, size, file->stream) == size)
        return BERTH_OK;
    return ferror(file->stream) ? fail_on_stream(file, err)
                                : refuse_here(file, "the file is cut short", err);
}

static int read_blob(const struct export_file *file, struct arena *arena, ProtobufCBinaryData *out,
                     struct berth_error *err)
{
    struct stat facts;
    uint32_t length;
    uint64_t checksum;

    TRY(read_bytes(file, &length, sizeof length, err));
    if (fstat(fileno(file->stream), &facts) != 0)
        return fail_on_stream(file, err);
    out->len = le32toh(length);
    if (file->offset + out->len > (uint64_t)facts.st_size)
        return refuse_here(file, "the file is cut short, or this record's length is altered", err);

    out->data = arena_alloc(arena, out->len, 1);
    TRY(read_bytes(file, out->data, out->len, err));
    TRY(read_bytes(file, &checksum, sizeof checksum, err));
    if (le64toh(checksum) != checksum_after(file, *out))
        return refuse_here(file, "the record is altered: its checksum does not match", err);
    return BERTH_OK;
}

int export_file_read(struct export_file *file, struct arena *arena, pb_export_record **out,
                     struct berth_error *err)
{
    ProtobufCBinaryData blob;
    struct berth_error cause;

    TRY(read_blob(file, arena, &blob, err));
    if (blob_unpack(arena, PB_DESCRIPTOR(export_record), blob, out, &cause) != BERTH_OK)
        return refuse_here(file, cause.message, err);

    const pb_export_record *record = *out;
    const bool is_first = file->checksum == 0;
    if ((record->head != NULL) + (record->entry != NULL) + (record->tail != NULL) != 1 ||
        is_first != (record->head != NULL && record->head->end != NULL) ||
        (record->entry != NULL && record->entry->sequence <= file->last_sequence))
        return refuse_here(file, "the record is out of place", err);

    file->checksum = checksum_after(file, blob);
    file->offset += sizeof(uint32_t) + blob.len + sizeof(uint64_t);
    if (record->entry != NULL)
        file->last_sequence = record->entry->sequence;
    return BERTH_OK;
}

int export_file_check(struct export_file *file, struct berth_error *err)
{
    int status = export_file_rewind(file, err);

    for (bool has_ended = false; status == BERTH_OK && !has_ended;) {
        struct arena arena = {0};
        pb_export_record *record;

        status = export_file_read(file, &arena, &record, err);
        has_ended = status == BERTH_OK && record->tail != NULL;
        arena_free(&arena);
    }
    if (status == BERTH_OK && fgetc(file->stream) != EOF)
        return refuse_here(file, "there is more after the export's end", err);
    return status;
}
