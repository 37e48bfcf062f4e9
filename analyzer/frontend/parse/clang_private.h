// analyzer/frontend/parse/clang_private.h: every use of a field that libclang declares but does not document.
// Its own answers are missing or too slow: it hashes no type, a cursor's hash and equality depend on the way
// in which the cursor was reached, and asking for the file of every location takes longer than the rest of
// the lowering. The layouts are those of libclang's CXCursor.cpp, CXType.cpp and CXSourceLocation.h, and the
// dumps in testdata/ir/ fail if one changes.
#pragma once

#include <clang-c/Index.h>

// The declaration, expression or statement behind `cursor`.
static inline void *cursor_identity(CXCursor cursor) {
    return (void *)cursor.data[clang_isDeclaration(cursor.kind) ? 0 : 1];
}

// With its qualifiers and its typedefs.
static inline void *type_identity(CXType type) {
    return type.data[0];
}

// Clang numbers the bytes of each file in order, and gives each expansion of a macro numbers of its own.
static inline unsigned location_number(CXSourceLocation location) {
    return location.int_data;
}
