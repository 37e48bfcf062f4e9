// runner/worker/main.c: clcheck-worker, which carries out a plan on an OpenCL device and writes its records.
// The driver runs in a child, in a process group and a scratch folder of its own. The parent turns the
// child's death into a record, and leaves neither a process nor a file behind, whoever stops it.
#include "runner/worker/steps.h"

#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

enum { EXIT_BAD_INPUT = 2, MAX_OUTPUT_BYTES = 1 << 16 };

// Shared between the two processes.
typedef struct {
    uint64_t tag;     // Of the step in hand.
    bool has_stopped; // The child ended of its own accord.
    ReadResult last_read;
} Progress;

typedef struct {
    int plan, records;
    int output[2]; // A pipe that never blocks, for what the driver and kernels print.
    volatile Progress *progress;
} Channels;

static int complain(const char *what, const char *why) {
    (void)fprintf(stderr, "clcheck-worker: %s: %s\n", what, why);
    return EXIT_BAD_INPUT;
}

static bool send_record(const Channels *channels, Message *record) {
    (void)fflush(stdout);
    char *output = record_allocate(record, PART_OUTPUT, MAX_OUTPUT_BYTES);
    record->header.sizes[PART_OUTPUT] = read_fully(channels->output[0], output, MAX_OUTPUT_BYTES);
    record->header.tag = channels->progress->tag;
    const bool sent = message_write(channels->records, record);
    message_clear(record);
    return sent;
}

static bool answer_step(const Channels *channels, Session *session) {
    Message step;
    channels->progress->last_read = message_read(channels->plan, &step);
    if (channels->progress->last_read != READ_OK)
        return false;

    Message record = {0};
    channels->progress->tag = step.header.tag;
    limit_time(step.header.nanoseconds);
    step_run(session, &step, &record);
    limit_time(0);
    message_clear(&step);
    const bool can_go_on = record.header.kind != RECORD_CRASHED;
    return send_record(channels, &record) && can_go_on;
}

static _Noreturn void run_child(const Channels *channels, pid_t parent, const char *folder) {
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    (void)signal(SIGALRM, SIG_DFL);
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    dup2(channels->output[1], STDOUT_FILENO);
    dup2(channels->output[1], STDERR_FILENO);
    if (getppid() != parent || chdir(folder) != 0)
        _exit(EXIT_FAILURE);

    static Session session;
    while (answer_step(channels, &session))
        continue;
    channels->progress->has_stopped = true;
    _exit(EXIT_SUCCESS); // A driver's own way out can hang or crash.
}

// Gives the signal that asked the worker to stop, or 0 once the child has ended.
static int await_end(pid_t child, const sigset_t *signals) {
    for (;;) {
        const int received = sigwaitinfo(signals, NULL);
        if (received > 0 && received != SIGCHLD)
            return received;
        siginfo_t ended = {0};
        if (waitid(P_PID, (id_t)child, &ended, WEXITED | WNOHANG | WNOWAIT) != 0 || ended.si_pid == child)
            return 0;
    }
}

// The group holds the compilers and linkers that the driver started. Gives the child's status.
static int end_group(pid_t child) {
    kill(-child, SIGKILL);
    int status = 0;
    waitpid(child, &status, 0);
    while (waitpid(-child, NULL, 0) > 0)
        continue;
    return status;
}

static int report_end(const Channels *channels, int status) {
    if (channels->progress->has_stopped) {
        if (channels->progress->last_read == READ_OTHER_VERSION)
            return complain("cannot read the plan", "it was written by another version of clcheck");
        if (channels->progress->last_read == READ_DAMAGED)
            return complain("cannot read the plan", "it is cut short, or is not a plan");
        return channels->progress->last_read == READ_END ? EXIT_SUCCESS : EXIT_FAILURE;
    }
    Message record = {0};
    if (!WIFSIGNALED(status))
        record_say(&record, RECORD_CRASHED, "the driver exited with status %d", WEXITSTATUS(status));
    else if (WTERMSIG(status) == SIGALRM)
        record_say(&record, RECORD_TIMED_OUT, "the time limit passed");
    else
        record_say(&record, RECORD_CRASHED, "%s", strsignal(WTERMSIG(status)));
    send_record(channels, &record);
    return EXIT_FAILURE;
}

static int supervise(const Channels *channels, const sigset_t *signals, const char *folder) {
    const pid_t parent = getpid();
    const pid_t child = fork();
    if (child < 0)
        return complain("cannot start a process", strerror(errno));
    if (child == 0)
        run_child(channels, parent, folder);
    setpgid(child, child);

    const int stop_signal = await_end(child, signals);
    const int status = end_group(child);
    return stop_signal ? 128 + stop_signal : report_end(channels, status);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    (void)remove(path);
    return 0;
}

static int work(const Channels *channels) {
    static const int awaited[] = {SIGCHLD, SIGHUP, SIGINT, SIGPIPE, SIGQUIT, SIGTERM};
    sigset_t signals;
    sigemptyset(&signals);
    for (size_t i = 0; i < sizeof awaited / sizeof awaited[0]; i++)
        sigaddset(&signals, awaited[i]);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    (void)signal(SIGCHLD, SIG_DFL);
    prctl(PR_SET_CHILD_SUBREAPER, 1);

    const char *temporary = getenv("TMPDIR");
    char *folder = NULL;
    if (asprintf(&folder, "%s/clcheck-XXXXXX", temporary && *temporary ? temporary : P_tmpdir) < 0)
        return complain("cannot start", strerror(errno));
    int status = 0;
    if (mkdtemp(folder)) {
        status = supervise(channels, &signals, folder);
        nftw(folder, remove_entry, FOPEN_MAX, FTW_DEPTH | FTW_PHYS);
    } else {
        status = complain(folder, strerror(errno));
    }
    free(folder);
    return status;
}

int main(int argc, char **argv) {
    if (argc != 3 && (argc != 1 || isatty(STDIN_FILENO)))
        return complain("usage", "clcheck-worker PLAN RECORDS, or with both as standard input and output");

    Channels channels = {0};
    channels.plan = argc == 3 ? open(argv[1], O_RDONLY | O_CLOEXEC) : fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    if (channels.plan < 0)
        return complain(argc == 3 ? argv[1] : "standard input", strerror(errno));
    channels.records = argc == 3 ? open(argv[2], O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666)
                                 : fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    if (channels.records < 0)
        return complain(argc == 3 ? argv[2] : "standard output", strerror(errno));
    channels.progress =
        mmap(NULL, sizeof(Progress), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (channels.progress == MAP_FAILED || pipe2(channels.output, O_NONBLOCK | O_CLOEXEC) != 0)
        return complain("cannot start", strerror(errno));
    return work(&channels);
}
