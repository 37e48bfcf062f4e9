// cli/suggest.h: finds the name that a mistyped one was meant to be.
#pragma once

#include <stddef.h>

typedef struct {
    const char *typed;
    const char *best; // NULL while no name comes close.
    size_t distance;
} Suggestion;

void suggestion_consider(Suggestion *suggestion, const char *name);
