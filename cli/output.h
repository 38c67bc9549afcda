/* Results, on stdout, in the form that -o asks for. */
#ifndef BERTH_CLI_OUTPUT_H
#define BERTH_CLI_OUTPUT_H

#include "command.h"
#include "table.h"
#include "wire/message.h"

enum output_format {
    OUTPUT_TABLE,
    OUTPUT_JSON,
    OUTPUT_YAML,
    OUTPUT_PROTO,
};

extern const struct flag flag_output;

bool output_format_named(const char *name, enum output_format *out);
int output_format_of(const struct invocation *call, enum output_format *out,
                     struct berth_error *err);

/* The command's one result, in any format but OUTPUT_TABLE. */
int output_message(enum output_format format, const ProtobufCMessage *message,
                   struct berth_error *err);

/* One result of many, flushed: a line of JSON, a YAML document, or protobuf after its length as a
 * varint. */
int output_record(enum output_format format, const ProtobufCMessage *message,
                  struct berth_error *err);

/* In any format. A table is followed by totals, and its warnings go to stderr. */
int output_decisions(enum output_format format, const pb_decision_set *decisions,
                     struct berth_error *err);

/* Only the table's rows and heading; nothing if there are no decisions. */
void output_decision_table(const pb_decision_set *decisions);

enum colour verdict_colour(Berth__V1__Verdict verdict);

/* Fails if anything written to stdout was lost. */
int output_flush(struct berth_error *err);

/* Whether stdout is a pipe that was closed, as by `head`: a failure that needs no message. */
bool output_reader_has_left(void);

#endif
