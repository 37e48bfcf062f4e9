// cli/builds/listed_builds.h: a kernel file's builds, on their way from its job to `clcheck init`.
#pragma once

#include "cli/check/job.h"

typedef struct {
    const char *flag;     // In joined form, but for `-include FILE`, which has its space.
    const char *evidence; // Empty if it was not inferred.
    bool is_guess;
} ListedFlag;

typedef struct {
    const char *path;
    bool is_traced; // A host gives all of it, or a part.
    GArray *flags;  // Of ListedFlag: those beyond the config's own `flags`.
} ListedBuild;

// Does nothing unless the options ask for the list.
void listed_build_add(const Job *job, const char *path, const InferredBuild *build, bool is_traced);
ListedBuild listed_build_unpack(Arena *arena, GVariant *packed);
