#include "process/child.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "process/signals.h"

enum {
    GRACE_MS = 5000,
    POLL_MS = 5,
    EXIT_NOT_STARTED = 127
};

/* Returns only on failure, with errno set. */
static void become(const struct child *child, pid_t parent)
{
    /* SIGKILL, because it also ends a process that is paused or stuck. The parent may have died
     * before the request took effect. */
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent)
        return;

    /* Away from the terminal, Ctrl-C reaches only the parent, which stops its children in order. */
    setsid();
    signals_release();

    const int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    if (nothing >= 0 && dup2(nothing, STDIN_FILENO) >= 0 &&
        dup2(child->logs_to_stdout ? STDERR_FILENO : nothing, STDOUT_FILENO) >= 0)
        execvp(child->argv[0], (char *const *)child->argv);
}

int child_start(struct child *child, struct berth_error *err)
{
    /* A successful exec closes the pipe; a failed one sends its errno through it. */
    int report[2];
    if (pipe2(report, O_CLOEXEC) != 0)
        return error_set(err, BERTH_UNAVAILABLE, "cannot start %s: %s", child->name,
                         strerror(errno));

    const pid_t parent = getpid();
    const pid_t pid = fork();
    int cause = pid < 0 ? errno : 0;
    if (pid == 0) {
        become(child, parent);
        cause = errno;
        _exit(write(report[1], &cause, sizeof cause) < 0 ? 1 : EXIT_NOT_STARTED);
    }

    close(report[1]);
    if (pid > 0 && read(report[0], &cause, sizeof cause) > 0)
        waitpid(pid, NULL, 0);
    close(report[0]);
    if (cause != 0)
        return error_set(err, cause == ENOENT ? BERTH_NOT_FOUND : BERTH_UNAVAILABLE,
                         "cannot start %s: %s", child->argv[0], strerror(cause));
    child->pid = pid;
    return BERTH_OK;
}

bool child_has_ended(struct child *child, struct berth_error *err)
{
    int how;

    if (child->pid == 0 || waitpid(child->pid, &how, WNOHANG) != child->pid)
        return false;
    if (WIFSIGNALED(how))
        error_format(err, BERTH_UNAVAILABLE, "%s (pid %d) was ended by signal %d", child->name,
                     child->pid, WTERMSIG(how));
    else
        error_format(err, BERTH_UNAVAILABLE, "%s (pid %d) exited with status %d", child->name,
                     child->pid, WEXITSTATUS(how));
    child->pid = 0;
    return true;
}

void children_stop(struct child *children, size_t count)
{
    const int64_t deadline_ms = clock_steady_ms() + GRACE_MS;

    for (size_t i = 0; i < count; i++) {
        if (children[i].pid != 0) {
            kill(children[i].pid, SIGTERM);
            kill(children[i].pid, SIGCONT);
        }
    }
    for (size_t i = 0; i < count; i++) {
        while (children[i].pid != 0 && !child_has_ended(&children[i], NULL)) {
            if (clock_steady_ms() > deadline_ms)
                kill(children[i].pid, SIGKILL);
            poll(NULL, 0, POLL_MS);
        }
    }
}
