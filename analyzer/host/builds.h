// analyzer/host/builds.h: compiles the sources that a host builds, and finds the kernels that it may mean.
// Each source is compiled once for each set of options, and all results last as long as the arena.
#pragma once

#include "analyzer/host/options.h"
#include "analyzer/host/text.h"
#include "analyzer/ir/unit.h"

typedef struct Builds Builds;

typedef struct Build {
    Loc site;                 // Where the host first builds it, or asks for one of its kernels; or no place.
    const Source *source;     // A file, or strings whose pieces lead back to the host's text.
    const char *const *flags; // As in FrontendOptions.
    const char *const *unknowns; // What is not known of the host's options; see macro_dependence.h.
    DriverStep driver_step;      // As in FrontendOptions.
    const Unit *unit;            // NULL if it could not be loaded.
    const GError *error;         // Why not, or NULL.
    bool is_file;                // `source` is a whole file, and nothing else.
    bool is_exact;               // The host builds just this text with just these options.
    bool is_fixed;               // It compiles, and no option or device can add, remove or change a kernel.
    const GPtrArray *fixed_kernels; // Of Function: those that none can change.
} Build;

// A kernel that a handle may stand for.
typedef struct {
    const Function *kernel; // It is not in the build's unit if it took inference to compile it.
    const Build *build;
    // What no option or device can change.
    const bool *is_stable;         // For each parameter: its place, its kind and its size.
    const bool *is_stable_element; // For each parameter: what it points to, or a struct's layout.
    bool has_stable_count;         // The number of parameters.
    bool is_fixed;                 // Any of it, its attributes and its body included.
} Signature;

Builds *builds_new(Arena *arena, const HostOptions *options);

// `options` is NULL if it is not known. `site` may be no place.
const Build *builds_compile(Builds *builds, const Text *source, const Text *options, Loc site,
                            DriverStep step);

// Whether some source was left out for lack of room. Its Build has no source and no unit.
bool builds_are_full(const Builds *builds);

// Of Build: all that builds_compile has given, each once, and then the strings with kernels that
// escaped.
const GPtrArray *builds_all(Builds *builds);

// NULL if `build` has no such kernel.
const Signature *builds_signature(Builds *builds, const Build *build, const char *name);
// Adds `source` to those that builds_search looks in.
void builds_add_escaped(Builds *builds, const Text *source, Loc site);
// Of Signature: every kernel of that name in the project's files and in the sources met so far.
// They are built with `options`, which may be NULL, and perhaps with more.
const GPtrArray *builds_search(Builds *builds, const char *name, const Text *options, Loc site);
