// cli/config/compile_commands.h: the flags with which a project compiles its host files.
// Only macros, include paths and the language's version are taken, so nothing is run or loaded.
#pragma once

#include "analyzer/core/report.h"

typedef struct CompileCommands CompileCommands;

// Reads the compile_commands.json in `folder`, or with no folder the one in `.` or `build`, if there is one.
// What is wrong with it is a failure in `report` if it was asked for, and otherwise a notice.
const CompileCommands *compile_commands_load(Arena *arena, const char *folder, Report *report);

// Adds the flags of the file at `path`, as in FrontendOptions. `commands` may be NULL. False if it has no
// entry.
bool compile_commands_add_flags(const CompileCommands *commands, Arena *arena, const char *path,
                                GPtrArray *flags);
