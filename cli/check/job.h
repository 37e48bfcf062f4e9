// cli/check/job.h: all that is done to one file. It runs in a worker, and only its outcome comes back.
#pragma once

#include "cli/builds/inference.h"
#include "cli/builds/recorded_builds.h"
#include "cli/check/helper_cache.h"
#include "cli/check/outcome.h"
#include "cli/config/compile_commands.h"
#include "cli/config/settings.h"
#include "cli/index/index.h"
#include "cli/options/options.h"
#include "cli/project/inputs.h"
#include "rules/programs.h"

// What the jobs of one worker share.
typedef struct {
    Arena *arena;
    const Options *options;
    Settings *settings;
    const CompileCommands *commands; // May be NULL.
    Indexes *indexes;
    HelperCache *helpers;
    Inference *inference;
    const RecordedBuilds *recorded;

    const GPtrArray *inputs;
    GHashTable *asked;          // The paths of the inputs that are not dependents.
    GHashTable *elsewhere;      // The paths of the files that other shards take.
    GHashTable *builds_by_path; // To an array of FileBuild: those of all the hosts, once they are done.

    // These are for one input.
    const GArray *builds;         // Of FileBuild: the ways in which it is built.
    Report *ignores;              // Where its job notes `ignore` directives, or NULL.
    const char *const *arm_flags; // What a search for fixes adds to a recorded build, or NULL.
} JobContext;

typedef struct {
    const JobContext *context;
    const Options *options;
    const Input *input;
    Arena *arena; // The file's.
    Outcome *outcome;
    GString *output; // As in RunOptions.
} Job;

void job_do(const JobContext *context, const Input *input, Outcome *outcome);

// The rest is shared with job_host.c and the search for fixes.

// A file in a folder is passed over in silence. One that was named gets a notice, or fails a `run`.
bool job_pass_over(const Job *job, const char *reason, GError **error);
// Loads the input itself, and tells the outcome of it.
const Unit *job_load(const Job *job, const Source *source, const FrontendOptions *options, GError **error);
// The same for one that is loaded already.
void job_take_unit(const Job *job, const Unit *unit);
// Adds one to `reports`, for one build.
Report *job_new_report(const Job *job, GPtrArray *reports);
// Applies the kernel rules, and `--confirm`, to a unit that was compiled as `build` says.
bool job_check_program(const Job *job, ProgramCheck check, BuildRecord build, Report *report, GError **error);
bool job_do_kernel_file(const Job *job, const Source *source, GError **error);
bool job_do_host(const Job *job, const Source *source, GError **error);
