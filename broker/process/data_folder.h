/* The folder in which `berth up` keeps Redis's files. */
#ifndef BERTH_PROCESS_DATA_FOLDER_H
#define BERTH_PROCESS_DATA_FOLDER_H

#include <stdbool.h>

#include "base/arena.h"

struct data_folder {
    const char *path; /* absolute */
    bool temporary;
    int lock;
};

/* Makes the folder if need be, locks it, and makes it the working directory: a socket in it then
 * has a short name, however long its path is. With no path it makes a temporary one.
 *
 * Children inherit the lock, so it lasts until the last of them has gone. */
int data_folder_enter(struct arena *arena, const char *path, struct data_folder *out,
                      struct berth_error *err);

/* After a successful data_folder_enter(). It removes a temporary folder. */
void data_folder_leave(struct data_folder *folder);

#endif
