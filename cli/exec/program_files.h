// cli/exec/program_files.h: finds the project's files in the text of a program that was built.
// Tokens are compared, so a host may have dropped comments, changed line ends or made a string of the file.
#pragma once

#include "cli/builds/builds_file.h"

typedef struct ProgramFiles ProgramFiles;

// Of the project that holds the folder `top`.
ProgramFiles *program_files_new(Arena *arena, const char *top);

// Of RecordedPiece, with paths from the working directory: the files, and the text between them. Of files
// that are alike it takes the nearest to `host`, which may be NULL.
GArray *program_files_split(ProgramFiles *files, Arena *arena, const char *text, const char *host);
