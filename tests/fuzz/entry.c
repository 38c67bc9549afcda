/* What libFuzzer calls. The build defines FUZZ_TARGET, once for each function of targets.h. */
#include "targets.h"

int LLVMFuzzerTestOneInput(const char *bytes, size_t size);

int LLVMFuzzerTestOneInput(const char *bytes, size_t size)
{
    FUZZ_TARGET(bytes, size);
    return 0;
}
