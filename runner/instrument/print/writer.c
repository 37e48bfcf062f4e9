#include "runner/instrument/print/writer.h"

enum { MAX_TEXT_BYTES = 2 << 20 };

void ocl_line(Writer *w, const char *format, ...) {
    if (w->body->len > MAX_TEXT_BYTES)
        ocl_refuse(w, "too much code, once its helpers are inlined", type_void());
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(w->body, format, arguments);
    va_end(arguments);
    g_string_append_c(w->body, '\n');
}

void ocl_label(Writer *w, unsigned label) {
    ocl_line(w, "L%u:;", label);
}

void ocl_goto(Writer *w, unsigned label) {
    ocl_line(w, "goto L%u;", label);
}

Operand ocl_refuse(Writer *w, const char *what, const Type *type) {
    const Loc at = w->nest && w->nest->stmt ? loc_origin(w->nest->stmt->loc) : (Loc){0};
    if (!w->obstacle)
        w->obstacle = arena_printf(w->lasting, "it uses %s%s", what,
                                   at.source ? ocl_text(w, " (%s:%u)", at.source->path, loc_line(at)) : "");
    return (Operand){.type = type, .text = "0"};
}

void ocl_gap(Writer *w, const char *sentence) {
    if (!g_ptr_array_find_with_equal_func(w->gaps, sentence, g_str_equal, NULL))
        g_ptr_array_add(w->gaps, arena_strdup(w->lasting, sentence));
}

void *ocl_fact(Writer *w, size_t size) {
    if (w->obstacle) // The pass has left the order of those before it.
        return arena_alloc(w->lasting, 1, size);
    if (w->next_fact == w->facts->len)
        g_ptr_array_add(w->facts, arena_alloc(w->lasting, 1, size));
    return w->facts->pdata[w->next_fact++];
}

void ocl_learn(Writer *w, bool *fact) {
    w->has_learnt |= !*fact;
    *fact = true;
}

Region *ocl_region(Writer *w) {
    Region *region = ocl_fact(w, sizeof *region);
    if (!region->objects)
        region->objects = arena_ptr_array(w->lasting);
    return region;
}

Region *ocl_escaped(Writer *w, const Type *pointer) {
    Region **region = &w->escaped[pointer->space];
    if (!*region) {
        *region = ocl_region(w);
        region_learn(*region, REGION_HAS_ESCAPED, 0);
    }
    return *region;
}

Point *ocl_point(Writer *w, PointKind kind, const Expr *expr) {
    Point *point = ARENA_NEW(w->arena, Point);
    *point = (Point){.id = w->layout.points->len, .kind = kind, .expr = expr, .nest = w->nest};
    g_ptr_array_add(w->layout.points, point);
    if (point->id > SITE_MASK)
        ocl_refuse(w, "too many accesses, once its helpers are inlined", type_void());
    return point;
}

void ocl_nest(Writer *w, const Stmt *stmt, const Expr *call) {
    const Nest nest = {w->nest, stmt, call, w->nest ? w->nest->depth + 1 : 0};
    w->nest = arena_copy(w->arena, &nest, 1, sizeof nest);
}

unsigned ocl_open(Writer *w) {
    const Stretch stretch = {.start = ++w->tick};
    g_array_append_val(w->stretches, stretch);
    return w->temporaries->len;
}

void ocl_close(Writer *w, unsigned temporary_count) {
    g_array_set_size(w->stretches, w->stretches->len - 1);
    g_array_set_size(w->temporaries, temporary_count);
}
