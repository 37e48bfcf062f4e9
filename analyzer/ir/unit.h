// analyzer/ir/unit.h: one file with all that it includes, lowered.
#pragma once

#include "analyzer/ir/ir.h"

typedef enum { LANGUAGE_OPENCL, LANGUAGE_C, LANGUAGE_CXX, LANGUAGE_PYTHON } Language;

// What the compiler had to say; see diagnostic.h.
typedef struct Diagnostic Diagnostic;

typedef struct {
    const Source *source;
    Language language;
    unsigned opencl_version;     // See version.h; 0 in host code.
    const struct Target *target; // NULL in host code.

    GPtrArray *functions; // Of Function, in source order: those of `source`, and all that they reach.
    GPtrArray *kernels;   // Of Function: those of `functions` that are kernels and have a body.
    GPtrArray *globals;   // Of Variable: the static ones that `functions` use, and all of a host file's own.
    GPtrArray *headers;   // Of Source: the user's files that it includes, at any depth.
    GArray *skipped; // Of Loc: what `#if` left out. Sure to be there only for files that hold a directive.
    GPtrArray *diagnostics;  // Of Diagnostic.
    const char *first_error; // Of a host, which has no diagnostics: clang's message, or NULL.
    GPtrArray *applied;      // The origins of the FlagDirectives that hold for some kernel.
    bool throws_api_errors;  // The C++ bindings report a failure with an exception.
    bool has_errors;         // Somewhere, not only in a function.
} Unit;

// One that holds nothing yet.
Unit *unit_new(Arena *arena, const Source *source, Language language);

// The first of that name in a list of functions or of kernels, or NULL.
const Function *functions_find(const GPtrArray *functions, const char *name);
// The function whose text holds `loc`, or NULL.
const Function *unit_function_at(const Unit *unit, Loc loc);
