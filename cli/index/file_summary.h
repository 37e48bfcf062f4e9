// cli/index/file_summary.h: what one host file does with each name, read from its tokens.
// No macro is expanded and every arm of an `#if` counts, so a summary depends on the file's text alone.
#pragma once

#include "cli/index/word_set.h"

typedef enum {
    USE_MENTIONED = 1 << 0, // Anywhere in code.
    USE_DECLARED = 1 << 1,  // Outside bodies, parameter lists and initialisers. Macros count.
    USE_IN_BODY = 1 << 2,   // In a body or an initialiser.
    // It has a body or a first value here, and is not `static`. A member has this only under name_hash_in.
    USE_EXPORTED = 1 << 3,
    USE_HAS_BODY = 1 << 4,     // A function or a macro of any linkage or class.
    USE_CALLS_API = 1 << 5,    // Its body names a call or a type of OpenCL, or something with kernels.
    USE_ASSIGNED = 1 << 6,     // It is given a value other than null, or its address is taken.
    USE_MAY_CHANGE = 1 << 7,   // That, or a part of it is assigned, or it is lent to a function.
    USE_HOLDS_KERNEL = 1 << 8, // Declared with a kernel's type, where other files can name it.
    USE_QUOTED = 1 << 9,       // A word in a string.
    USE_NAMED = 1 << 10,    // A whole string or part of a path, up to any dot. In Python, an attribute too.
    USE_EMBEDDED = 1 << 11, // A kernel that is defined in a string.
    USE_SHARED_VALUE = 1 << 12, // A variable that is exported with a first value, in any scope.
    USE_MACRO = 1 << 13,
    USE_LOCAL = 1 << 14,           // A parameter or a local variable seems to have the name.
    USE_MEMBER = 1 << 15,          // It follows `.` or `->`.
    USE_ASSIGNED_MEMBER = 1 << 16, // As USE_ASSIGNED, after `.` or `->`.
} UseFlags;

// These are sorted by `from`, and then by `to`.
typedef struct {
    NameHash from;
    uint64_t to;
} NamePair;

typedef struct {
    const NamePair *items;
    size_t count;
} NamePairs;

typedef struct {
    NamePairs uses;  // From a name to its UseFlags.
    NamePairs calls; // From a function or a macro to what it calls.
    // From a name or a string to what it is stored in, or to the function that returns it.
    NamePairs flows;
    const char *const *includes; // As they are written. Ended by NULL.
    bool mentions_opencl;
} FileSummary;

#define FILE_SUMMARY_TYPE "(a(tt)a(tt)a(tt)asb)"

// A floating value of that type.
GVariant *file_summary_make(const char *text, FileKind kind);
// The result points into `packed`.
const FileSummary *file_summary_view(Arena *arena, GVariant *packed);

UseFlags file_summary_uses(const FileSummary *summary, NameHash name);
NamePairs name_pairs_from(NamePairs pairs, NameHash from);
