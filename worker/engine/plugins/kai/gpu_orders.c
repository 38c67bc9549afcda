/* Two plugins that choose among the GPUs of a node. */
#include "engine/frame.h"
#include "model/gpus.h"

/* The part of the GPU that is taken; it may be above 1. */
static double fullest(void *state, const struct pod_kind *kind, const struct node *node,
                      const struct gpu *gpu)
{
    (void)state;
    (void)kind;
    if (gpu == NULL)
        return 0;
    return (double)(gpu->placed + gpu->leaving + gpu->reserved) / (double)node->gpu_size;
}

const struct plugin plugin_gpupack = {
    .name = "gpupack",
    .summary = "a pod that shares takes the fullest GPU that has room",
    .answers[ASK_GPU_SCORE].gpu_score = fullest,
};

static double emptiest(void *state, const struct pod_kind *kind, const struct node *node,
                       const struct gpu *gpu)
{
    return 1 - fullest(state, kind, node, gpu);
}

const struct plugin plugin_gpuspread = {
    .name = "gpuspread",
    .summary = "a pod that shares takes the emptiest GPU",
    .answers[ASK_GPU_SCORE].gpu_score = emptiest,
};
