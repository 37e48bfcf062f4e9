// analyzer/targets/extensions.h: the catalogue of data/extensions.txt: each extension's macros and
// declarations. All of it lasts as long as the process.
#pragma once

#include "analyzer/core/arena.h"

#include <stdbool.h>

typedef struct {
    const char *text;
    const char *const *values; // By the letter of a placeholder: what it stands for here, or NULL.
} DeclarationLine;

typedef struct {
    char **stems;  // A program can use the lines only if one of its words starts with one of these.
    GArray *lines; // Of DeclarationLine.
} DeclarationGroup;

typedef struct {
    const char *name;
    unsigned since;          // A version of OpenCL C, or 0.
    GPtrArray *macros;       // Defined where it is there.
    GPtrArray *clang_macros; // Left to clang where it is there.
    GPtrArray *groups;       // Of DeclarationGroup.
} KnownExtension;

// Of KnownExtension.
const GPtrArray *extensions_all(void);

// Adds to `lines`, which frees them, one for each choice of values for the placeholders.
void declaration_expand(const DeclarationLine *line, GPtrArray *lines);
