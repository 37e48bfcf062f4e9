// analyzer/host/options.h: what the user and the project tell the host analysis.
#pragma once

#include "analyzer/frontend/frontend.h"

// What a file does with a name. The project's index goes by tokens, so all but the first err towards yes. In
// C++, a name may be qualified.
typedef enum {
    NAME_DEFINED, // It is the one file that defines the function or variable.
    NAME_CALLED,  // It calls the function, or takes its address. For a constructor, it names the class.
    NAME_WRITTEN, // It assigns to the field or global or to a part of it, calls a method on it, or lends it.
    NAME_MENTIONED, // Its code has the name anywhere.
    NAME_QUOTED,    // One of its strings has the name as a word.
} NameUse;

// The other files of a host's project. Looking at them takes time, so they are asked for only when needed.
// Each function may be NULL.
typedef struct {
    const char *const *(*kernel_files)(void *data);
    // The paths of the other files of the host's program, nearest first, ended by NULL. It parses nothing.
    const char *const *(*find)(NameUse use, const char *name, void *data);
    const Unit *(*load)(const char *path, void *data);
    bool (*may_reach_api)(const char *function, void *data);
    void *data;
} HostProject;

// A helper whose body is not in sight, and the call of the API that it makes.
typedef struct {
    const char *function, *as;
    const unsigned *arguments; // The helper's that it passes on, counted from 1.
    unsigned argument_count;
} HostWrapper;

struct Build;

typedef struct {
    // The user's build options and launch facts for one program. May be NULL.
    FrontendOptions (*kernel_frontend)(const Source *program, const void *data);
    // The kernel of that name once what a build lacks has been inferred; or NULL. May itself be NULL.
    const Function *(*infer_kernel)(const struct Build *build, const char *name, const void *data);
    const void *kernel_frontend_data; // For both.
    const char *project_root;         // Files that the host reads are looked for here and beside it.
    HostProject project;
    const HostWrapper *wrappers;
    unsigned wrapper_count;
    struct StandIns *stand_ins; // What the interpreter reads in place of kernel files; or NULL.
    bool is_live;               // The events come from a running program.
} HostOptions;

// The paths of the project's kernel files. The list ends with NULL.
const char *const *host_kernel_files(const HostOptions *options);
// The unit of the one other host file that defines the function or variable `name`; NULL if there is none, or
// if it is not clear which. In C++, `name` may be qualified. A file always gives the same unit, which lasts
// as long as the host's own.
const Unit *host_unit_defining(const HostOptions *options, const char *name);
// False if `function`, which another file defines, makes no call of the API, itself or through others. It
// parses nothing. True if that is not known.
bool host_may_reach_api(const HostOptions *options, const char *function);

// The other files of the host's program that use a name, nearest first. Each is parsed when its turn comes,
// so stop as soon as the answer is in.
typedef struct {
    const HostProject *project;
    const char *const *paths; // Those still to come, ended by NULL.
    // A file was passed over, because it cannot be parsed or the budget for parsing is spent. The project
    // reports the latter as `not-checked`.
    bool is_incomplete;
} UnitSearch;

UnitSearch host_find_units(const HostOptions *options, NameUse use, const char *name);
// NULL after the last.
const Unit *unit_search_next(UnitSearch *search);

// NULL if the user has not described `function`.
const HostWrapper *host_wrapper_for(const HostOptions *options, const Function *function);
