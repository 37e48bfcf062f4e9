#include "cli/suggest.h"

#include <glib.h>
#include <string.h>

static size_t edit_distance(const char *from, const char *to) {
    const size_t length = strlen(to);
    g_autofree size_t *row = g_new(size_t, length + 1);
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (; *from; from++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            const size_t replaced = diagonal + (g_ascii_tolower(*from) != to[j - 1]);
            const size_t neighbour = MIN(row[j], row[j - 1]);
            diagonal = row[j];
            row[j] = MIN(replaced, neighbour + 1);
        }
    }
    return row[length];
}

void suggestion_consider(Suggestion *suggestion, const char *name) {
    const size_t length = strlen(suggestion->typed);
    const size_t distance = edit_distance(suggestion->typed, name);
    const gboolean is_close =
        distance <= (length + 1) / 3 || (length >= 3 && strstr(name, suggestion->typed));
    if (is_close && (!suggestion->best || distance < suggestion->distance)) {
        suggestion->best = name;
        suggestion->distance = distance;
    }
}
