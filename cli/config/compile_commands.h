// cli/config/compile_commands.h: the flags with which a project compiles its host files.
// Only macros, include paths and the language's version are taken, so nothing is run or loaded.
#pragma once

#include "analyzer/core/report.h"

typedef struct CompileCommands CompileCommands;

// Reads the file at `path`, or the compile_commands.json in that folder. What is wrong is a failure in
// `report`.
const CompileCommands *compile_commands_load(Arena *arena, const char *path, Report *report);
// Reads those of the working directory, and of each folder from an input's up to the top of its project. One
// may lie in a build folder there. Of two entries for a file, the first found counts. What is wrong is a
// notice.
const CompileCommands *compile_commands_find(Arena *arena, const GPtrArray *inputs, Report *report);

// Adds the flags of the file at `path`, as in FrontendOptions. `commands` may be NULL. False if it has no
// entry.
bool compile_commands_add_flags(const CompileCommands *commands, Arena *arena, const char *path,
                                GPtrArray *flags);
