#include "analyzer/core/spelling.h"

#include <glib.h>
#include <stdlib.h>

enum { MAX_LETTERS = 64 };

typedef struct {
    char letters[MAX_LETTERS];
    unsigned length;
} FoldedWord;

static FoldedWord letters_of(const char *text) {
    FoldedWord word = {0};
    for (; *text && word.length < MAX_LETTERS; text++)
        if (*text != '_' && *text != '-')
            word.letters[word.length++] = g_ascii_tolower(*text);
    return word;
}

// The Damerau-Levenshtein distance, in its restricted form: the fewest insertions, deletions, changes and
// swaps of neighbours that turn one word into the other.
static unsigned edit_distance(const FoldedWord *a, const FoldedWord *b) {
    unsigned cost[MAX_LETTERS + 1][MAX_LETTERS + 1];
    for (unsigned i = 0; i <= a->length; i++) {
        for (unsigned j = 0; j <= b->length; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            const unsigned change = cost[i - 1][j - 1] + (a->letters[i - 1] != b->letters[j - 1]);
            const unsigned gap = MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
            cost[i][j] = MIN(change, gap);
            if (i > 1 && j > 1 && a->letters[i - 1] == b->letters[j - 2] &&
                a->letters[i - 2] == b->letters[j - 1])
                cost[i][j] = MIN(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[a->length][b->length];
}

const char *spelling_nearest(const char *word, const char *const *candidates) {
    const FoldedWord given = letters_of(word);
    const char *nearest = NULL;
    unsigned least = given.length / 3 + 1;
    for (; *candidates; candidates++) {
        const FoldedWord candidate = letters_of(*candidates);
        if (abs((int)given.length - (int)candidate.length) >= (int)least) // It cannot be nearer.
            continue;
        const unsigned distance = edit_distance(&given, &candidate);
        if (distance < least) {
            least = distance;
            nearest = *candidates;
        }
    }
    return nearest;
}
