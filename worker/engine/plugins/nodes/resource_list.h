/* Arguments that name resources in one string, between commas. */
#ifndef BERTH_ENGINE_PLUGINS_NODES_RESOURCE_LIST_H
#define BERTH_ENGINE_PLUGINS_NODES_RESOURCE_LIST_H

#include "base/text.h"

/* The next name from *list on, without blanks around it; NULL when there is none. */
static inline const char *resource_list_next(struct arena *arena, const char **list)
{
    const char *start = *list + strspn(*list, ", \t\r\n");
    size_t length = strcspn(start, ",");

    *list = start + length;
    while (length > 0 && strchr(" \t\r\n", start[length - 1]) != NULL)
        length--;
    return length > 0 ? arena_strndup(arena, start, length) : NULL;
}

#endif
