// analyzer/core/spelling.h: finds the word that a misspelt one was meant to be.
#pragma once

// The closest of `candidates`, which ends with NULL; or NULL if each differs in more than a third of the
// letters. Case and underscores make no difference, so `getGlobalId` finds `get_global_id`.
const char *spelling_nearest(const char *word, const char *const *candidates);
