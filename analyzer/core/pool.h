// analyzer/core/pool.h: runs jobs in forked workers, so that a crash costs one job.
// A worker takes one job after another, on a stack that deep code cannot fill, and is replaced if it dies.
// One that runs out of memory, stack or the watchdog's budget says so, and the loss has that as its cause.
// It sees the caller's memory as it was when pool_run began; only a job's result comes back.
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    // Runs in a worker. The pool takes the result, which may be floating.
    GVariant *(*work)(size_t job, void *data);
    // One of these two runs in the caller for each job, in no fixed order. The first may be NULL.
    void (*on_result)(size_t job, GVariant *result, void *data);
    void (*on_loss)(size_t job, const char *cause, void *data);
    void *data;
} PoolTask;

// Does the jobs from 0 up to `job_count`. No worker outlives the call, or the calling process.
void pool_run(const PoolTask *task, size_t job_count, unsigned max_workers);
// The same, but `on_wait` runs in the caller several times a second. It may be NULL.
void pool_run_watched(const PoolTask *task, size_t job_count, unsigned max_workers,
                      void (*on_wait)(void *data));
