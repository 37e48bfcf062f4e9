// cli/builds/target_builds.h: which targets a program is checked for, and its builds for each. Those that the
// user names are all taken. With none named they are `generic` and the vendors that the text is written for,
// less any that lacks what the program needs.
#pragma once

#include "cli/builds/completion.h"

// As completion_infer, for the one target that the flags name.
typedef InferredCheck BuildCompleter(const Job *job, KnownBuild *known);

// Where `generic` is not the only target, each build has its own among its flags.
InferredCheck target_builds_complete(const Job *job, KnownBuild *known, BuildCompleter *complete);
