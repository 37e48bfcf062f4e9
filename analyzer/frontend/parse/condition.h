// analyzer/frontend/parse/condition.h: evaluates the condition of an `#if` from its text, for a guess at what
// clang will take. A macro that takes arguments counts as true, since most ask whether a version is recent.
#pragma once

#include "analyzer/frontend/lexer.h"

typedef struct {
    // Whether the macro is defined, and if so its value.
    bool (*look_up)(const char *name, int64_t *value, void *data);
    // Told of each undefined macro that had a part in the result, with a value that may change it.
    void (*suggest)(const char *name, int64_t value, void *data);
    void *data;
} ConditionMacros;

// `directive` is the word after the `#` of an `#if`, an `#else` or one of their kin.
bool condition_holds(Token directive, const ConditionMacros *macros);
// The value of the rest of the line after `token`. It is 1 if there is nothing.
int64_t condition_value_after(Token token, const ConditionMacros *macros);
