#include "service/page_files.h"

#include "base/text.h"
#include "base/vector.h"

static const struct {
    const char *name;
    const char *text;
} files[] = {
#include "service/page/page_files.inc"
};

const char *page_file(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        if (text_equal(files[i].name, name))
            return files[i].text;
    }
    return NULL;
}
