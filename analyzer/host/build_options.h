// analyzer/host/build_options.h: turns the options that a host gives clBuildProgram into the front end's
// flags.
#pragma once

#include "analyzer/host/text.h"

// Neither list has a NULL at its end.
typedef struct {
    GPtrArray *flags;    // As in FrontendOptions.
    GPtrArray *unknowns; // What is not known of them; see macro_dependence.h.
} BuildOptions;

// `text` is NULL if it is not known. A relative folder of headers is tried beside `host` and in `root`,
// either of which may be NULL. With `keeps_strings`, `-DNAME="a"` defines a string, as it does for some
// drivers.
BuildOptions build_options_read(Arena *arena, const Text *text, const Source *host, const char *root,
                                bool keeps_strings);

// The user's own options stand in for the host's unless those are exact. Folders to search always help.
void build_options_add_users(BuildOptions *options, const char *const *users_flags, bool is_exact);
