// Linked into every program of a coverage build, with --wrap=_exit and --wrap=kill. gcov saves its counts
// from an exit handler, which a process skips if it leaves by _exit or is killed.
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum { GRACE_MILLISECONDS = 1000 };

void __gcov_dump(void);
_Noreturn void __real__exit(int status);
_Noreturn void __wrap__exit(int status);
int __real_kill(pid_t id, int number);
int __wrap_kill(pid_t id, int number);

void __wrap__exit(int status) {
    __gcov_dump();
    __real__exit(status);
}

// The device worker kills its child's group just as the child is leaving of its own accord.
int __wrap_kill(pid_t id, int number) {
    for (unsigned i = 0; id < 0 && number == SIGKILL && i < GRACE_MILLISECONDS; i++) {
        siginfo_t ended = {0};
        if (waitid(P_PID, (id_t)-id, &ended, WEXITED | WNOHANG | WNOWAIT) != 0 || ended.si_pid)
            break;
        usleep(1000);
    }
    return __real_kill(id, number);
}
