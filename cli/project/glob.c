#include "cli/project/glob.h"

#include <fnmatch.h>
#include <string.h>

bool glob_spans_folders(const char *name) {
    const size_t stars = strspn(name, "*");
    return stars >= 2 && !name[stars];
}

// After a mismatch, only the last `**` need take one more name.
bool glob_matches(char *const *pattern, char *const *names) {
    char *const *retry_pattern = NULL;
    char *const *retry_names = NULL;
    while (*pattern || *names) {
        if (*pattern && glob_spans_folders(*pattern)) {
            retry_pattern = ++pattern;
            retry_names = names;
        } else if (*pattern && *names && fnmatch(*pattern, *names, 0) == 0) {
            pattern++;
            names++;
        } else if (retry_names && *retry_names) {
            pattern = retry_pattern;
            names = ++retry_names;
        } else {
            return false;
        }
    }
    return true;
}
