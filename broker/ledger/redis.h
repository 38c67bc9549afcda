/* Commands and scripts, for the files of this folder.
 *
 * The ledger owns a reply, until its next command. So nothing leaks when an arena runs out, and
 * whatever is to last must be copied. */
#ifndef BERTH_LEDGER_REDIS_H
#define BERTH_LEDGER_REDIS_H

#include <hiredis/hiredis.h>

#include "base/vector.h"
#include "ledger/keys.h"
#include "ledger/ledger.h"
#include "wire/message.h"

/* format is hiredis's: each word is one argument, whatever a %s or %b in it holds. An error reply
 * is a failure. */
int redis_command(struct ledger *ledger, const redisReply **reply, struct berth_error *err,
                  const char *format, ...);

/* The same, for a command that means nothing to another server: rather than connect anew, it fails
 * if the last command's connection is gone. */
int redis_follow_up(struct ledger *ledger, const redisReply **reply, struct berth_error *err,
                    const char *format, ...);

/* Ready for use as `(struct script_call){.script = script, .arena = arena}`. Add the keys first. */
struct script_call {
    enum script script;
    struct arena *arena;
    VECTOR(ProtobufCBinaryData) words;
    size_t key_count;
    bool expendable; /* no client hears of what it writes, so it does not wait for replicas */
};

void script_key(struct script_call *call, const char *key);
void script_text(struct script_call *call, const char *text);
void script_bytes(struct script_call *call, ProtobufCBinaryData bytes);
void script_number(struct script_call *call, int64_t number);

/* A script refuses by an error reply whose first word names a status, such as ABORTED. Where the
 * URL asks for replicas, a script succeeds only once they have all that it wrote or read. */
int script_run(struct ledger *ledger, const struct script_call *call, const redisReply **reply,
               struct berth_error *err);

/* Each takes nil as 0 or empty. reply_number() reads decimal text too. */
int64_t reply_number(const redisReply *reply);
char *reply_text(struct arena *arena, const redisReply *reply);
ProtobufCBinaryData reply_bytes(const redisReply *reply);

/* Of TIME. */
int64_t reply_time_ms(const redisReply *reply);

#endif
