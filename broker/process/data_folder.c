#include "process/data_folder.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"

/* The children of a `berth up` that was just killed may need a moment to go. */
enum {
    LOCK_PATIENCE_MS = 1000,
    LOCK_POLL_MS = 20
};

/* Like `mkdir -p`. A failure shows when the folder is entered. */
static void make_folders(char *path)
{
    for (char *slash = strchr(path, '/'); slash != NULL; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0777);
        *slash = '/';
    }
}

static int lock_folder(struct data_folder *folder, struct berth_error *err)
{
    const int64_t deadline_ms = clock_steady_ms() + LOCK_PATIENCE_MS;

    folder->lock = open("berth.lock", O_RDWR | O_CREAT, 0600);
    if (folder->lock < 0)
        return error_set(err, BERTH_UNAVAILABLE, "cannot write in %s: %s", folder->path,
                         strerror(errno));
    while (flock(folder->lock, LOCK_EX | LOCK_NB) != 0) {
        const int cause = errno;

        if (cause != EWOULDBLOCK || clock_steady_ms() > deadline_ms) {
            close(folder->lock);
            return error_set(err, BERTH_FAILED_PRECONDITION, "cannot lock %s: %s", folder->path,
                             cause == EWOULDBLOCK ? "another `berth up` is using it"
                                                  : strerror(cause));
        }
        poll(NULL, 0, LOCK_POLL_MS);
    }
    return BERTH_OK;
}

int data_folder_enter(struct arena *arena, const char *path, struct data_folder *out,
                      struct berth_error *err)
{
    const char *temporary_root = getenv("TMPDIR") != NULL ? getenv("TMPDIR") : P_tmpdir;
    char *wanted = path != NULL ? arena_strdup(arena, path)
                                : arena_printf(arena, "%s/berth-XXXXXX", temporary_root);
    char absolute[PATH_MAX];

    make_folders(wanted);
    const bool exists =
        path != NULL ? mkdir(wanted, 0700) == 0 || errno == EEXIST : mkdtemp(wanted) != NULL;
    if (!exists || chdir(wanted) != 0 || getcwd(absolute, sizeof absolute) == NULL)
        return error_set(err, BERTH_INVALID_ARGUMENT, "cannot keep data in %s: %s", wanted,
                         strerror(errno));

    *out = (struct data_folder){.path = arena_strdup(arena, absolute), .temporary = path == NULL};
    return lock_folder(out, err);
}

static int remove_one(const char *path, const struct stat *info, int kind, struct FTW *place)
{
    (void)info;
    (void)kind;
    (void)place;
    return remove(path);
}

void data_folder_leave(struct data_folder *folder)
{
    enum {
        OPEN_FOLDERS = 8
    };

    if (folder->temporary)
        nftw(folder->path, remove_one, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    close(folder->lock);
}
