// analyzer/frontend/parse/name_uses.h: what the text around a name takes it for, where its header is missing.
// Clang reports one undeclared name in a statement, and none in a declaration that it cannot parse. Reading
// the text finds the rest without another parse.
#pragma once

#include "analyzer/frontend/parse/parse.h"

// Where a name is used in several ways, the later one wins.
typedef enum {
    NAME_NONE,
    NAME_VARIABLE,
    NAME_FUNCTION,
    NAME_TYPE,
    NAME_TEMPLATE,
    // Macros
    NAME_STATEMENT,      // `CHECK_STATUS`, with no semicolon.
    NAME_ATTRIBUTE,      // `JNICALL`, `G_BEGIN_DECLS`
    NAME_ATTRIBUTE_CALL, // `DEPRECATED("why")`, `G_DEFINE_TYPE(Filter, filter, PARENT)`
    NAME_TYPE_CALL,      // `g_autoptr(GError) error`
    NAME_FUNCTION_HEAD,  // `TEST(Blur, Runs) {`
} NameKind;

typedef struct {
    const char *name;
    NameKind kind;
    uint8_t type_arguments; // NAME_FUNCTION: a bit for each argument that is a type, as in `g_new(float, n)`.
} NameGuess;

typedef struct {
    GArray *uses;         // Of NameGuess: of names that nothing in `parse` declares.
    GHashTable *declared; // The names that the text declares outside functions, even where clang lost them.
} NameGuesses;

// Reads the user's files of `parse`. The result lies in `arena`.
NameGuesses name_uses_read(Arena *arena, Parse *parse, const Source *source, Language language);
