// analyzer/ir/diagnostic.h: a fault in the text of a unit, as the front end found it.
// A unit holds one diagnostic for each cause: the errors that only follow from it are left out.
#pragma once

#include "analyzer/ir/unit.h"

typedef enum {
    DIAGNOSTIC_ERROR, // One of clang's errors that has no kind of its own.
    DIAGNOSTIC_WARNING,
    DIAGNOSTIC_VERSION_FALLBACK, // Not a fault: the unit compiled only as a later version.
    DIAGNOSTIC_ADDRESS_SPACE,
    DIAGNOSTIC_BIT_FIELD,
    DIAGNOSTIC_FLEXIBLE_ARRAY_MEMBER,
    DIAGNOSTIC_FUNCTION_POINTER,
    DIAGNOSTIC_KERNEL_SIGNATURE,
    DIAGNOSTIC_MISSING_EXTENSION,
    DIAGNOSTIC_STANDARD_INCLUDE,
    DIAGNOSTIC_UNKNOWN_BUILTIN,
    DIAGNOSTIC_VARIABLE_LENGTH_ARRAY,
    DIAGNOSTIC_VARIADIC_FUNCTION,
    DIAGNOSTIC_VECTOR_LITERAL,
} DiagnosticKind;

typedef struct {
    Loc loc;
    const char *message;
} DiagnosticNote;

struct Diagnostic {
    DiagnosticKind kind;
    Loc loc; // Always in one of the user's files.
    const char *message;
    const char *help;             // How to mend it, or NULL.
    GArray *notes;                // Of DiagnosticNote.
    const char *misnamed, *meant; // An undeclared name, and the built-in that does the same; or NULL.
};
