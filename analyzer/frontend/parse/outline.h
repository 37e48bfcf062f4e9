// analyzer/frontend/parse/outline.h: a host file as the preprocessor meets it, read from its text alone:
// its directives, in every arm, and how much OpenCL lies between them.
#pragma once

#include "analyzer/frontend/lexer.h"

typedef enum {
    OUTLINE_CODE,
    OUTLINE_IF,   // Also `#ifdef` and `#ifndef`.
    OUTLINE_ELSE, // Also `#elif` and its kin.
    OUTLINE_ENDIF,
    OUTLINE_DEFINE,
    OUTLINE_UNDEF,
    OUTLINE_INCLUDE,
    OUTLINE_ERROR,
} OutlineKind;

typedef struct Outline Outline;

typedef struct {
    OutlineKind kind;
    Token directive;  // The word after the `#`.
    const char *name; // Of the macro, or of the header.

    // OUTLINE_CODE
    unsigned tokens;
    unsigned api_calls;      // Of C's functions, and all uses of the bindings.
    unsigned api_statements; // Those that are surely in a function's body.
    unsigned api_names;      // Those of the calls, and also types and constants.

    // OUTLINE_INCLUDE
    bool is_quoted;
    const Outline *header; // For the caller to set, if it is one of the project's.
} OutlineItem;

struct Outline {
    const Source *source;
    GArray *items; // Of OutlineItem.
};

Outline *outline_read(Arena *arena, const Source *source);
// A quick test. False if the text names no function of the API and none of the bindings.
bool outline_may_call_api(const char *text);
