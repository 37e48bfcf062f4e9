#include "analyzer/frontend/target/pyopencl.h"

#include "analyzer/frontend/parse/parse.h"

#include <string.h>

#define HEADING "\n// ---- "

void pyopencl_supply_headers(Arena *arena, GArray *supplied) {
    static const char text[] = {
#include "analyzer/frontend/target/pyopencl.cl.in.inc"
        0};
    for (const char *heading = strstr(text, HEADING), *next; heading; heading = next) {
        const char *name = heading + strlen(HEADING), *body = strchr(name, '\n');
        next = strstr(body, HEADING);
        const size_t length = next ? (size_t)(next - body) : strlen(body);
        const struct CXUnsavedFile file = {
            arena_printf(arena, SUPPLIED_FOLDER "/%.*s", (int)(body - name), name),
            arena_strndup(arena, body, length), length};
        g_array_append_val(supplied, file);
    }
}
