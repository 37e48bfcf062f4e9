// analyzer/builds/choices.h: the ways to give a build what it lacks, the best evidence first.
// A missing name that nothing shows to be the build's gets none: it is a slip in the kernel.
#pragma once

#include "analyzer/builds/search.h"

// Each gives an array of BuildChoice.
GPtrArray *choices_for_name(const BuildSearch *search, const ProgramText *program, const char *name);
// For a macro to which the host gives a value that is not known.
GPtrArray *choices_for_unknown(const BuildSearch *search, const ProgramText *program, const char *name);
// For a macro that a condition only needs to be defined.
GPtrArray *choices_for_value(const BuildSearch *search, const ProgramText *program, const char *name);
GPtrArray *choices_for_header(const BuildSearch *search, const char *header);

// Macros under which `goal` holds; or NULL.
BuildChoice *choice_for_arm(const BuildSearch *search, const ProgramText *program, ArmGoal goal);
// The options of `ranked` that the program uses and lacks; or NULL.
BuildChoice *choice_of_group(const BuildSearch *search, const ProgramText *program,
                             const RankedGroup *ranked);

// Whether the project's text or the program's conditions show that builds define `name`.
bool name_is_build_macro(const BuildSearch *search, const ProgramText *program, const char *name);
// The search's own definition of `name`, or NULL.
const MacroGuess *search_macro(const BuildSearch *search, const char *name);
// Whether `definition` is one of the macro `name`.
bool definition_is_of(const char *definition, const char *name);
