/* Two plugins that choose among the GPUs of a node. */
#include "engine/frame.h"

static double fullest(double used)
{
    return used;
}

const struct plugin plugin_gpupack = {
    .name = "gpupack",
    .summary = "a pod that shares takes the fullest GPU that has room",
    .answers[ASK_GPU_SCORE].gpu_score = fullest,
};

static double emptiest(double used)
{
    return 1 - used;
}

const struct plugin plugin_gpuspread = {
    .name = "gpuspread",
    .summary = "a pod that shares takes the emptiest GPU",
    .answers[ASK_GPU_SCORE].gpu_score = emptiest,
};
