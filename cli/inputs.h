/* The operands and flags of every command that decides on files. */
#ifndef BERTH_CLI_INPUTS_H
#define BERTH_CLI_INPUTS_H

#include "command.h"
#include "engine/engine.h"

#define INPUT_OPERANDS "FILE|DIR|- ..."
#define POLICY_FLAGS &flag_profile, &flag_config
#define INPUT_FLAGS POLICY_FLAGS, &flag_now

extern const struct flag flag_profile;
extern const struct flag flag_config;
extern const struct flag flag_now;

struct inputs {
    pb_snapshot *snapshot;
    pb_policy *policy; /* names its profile, once that is picked */
    bool policy_given; /* by a flag, not picked by the kinds of object */
    int64_t now_ms;    /* --now, or the wall clock from before the files were read */
    struct reader *reader;
};

/* Reads the operands and INPUT_FLAGS, and says on stderr which profile it picked if none was
 * named. Call inputs_release() whatever it returns. */
int inputs_read(const struct invocation *call, struct inputs *inputs, struct berth_error *err);
void inputs_release(struct inputs *inputs);

/* The two halves of inputs_read(). */
int inputs_read_as_given(const struct invocation *call, struct inputs *inputs,
                         struct berth_error *err);
int inputs_pick_profile(struct arena *arena, struct inputs *inputs, struct berth_error *err);

/* The operands alone, for a command that takes no policy. */
int inputs_read_manifests(const struct invocation *call, struct inputs *inputs,
                          struct berth_error *err);

static inline struct engine_input inputs_for_engine(const struct inputs *inputs)
{
    return (struct engine_input){inputs->snapshot, inputs->policy, NULL, inputs->now_ms};
}

/* Reads and checks POLICY_FLAGS alone. The fields of flags that were not given stay empty. */
int inputs_read_policy(const struct invocation *call, pb_policy **out, struct berth_error *err);

/* The same for a profile and the path of a configuration, of which either may be NULL. */
int inputs_load_policy(struct arena *arena, const char *profile, const char *path, pb_policy **out,
                       struct berth_error *err);

/* As reader_add_path(), but it says so if the file is an export of the journal. */
int inputs_add_manifests(struct reader *reader, const char *path, struct berth_error *err);

#endif
