// Kernels that are made in one entry point and used in another, or picked by a condition.
// flags: --select arg-index,arg-unset,arg-kind,arg-size,arg-type,unknown-kernel,use-after-release
#include "harness.h"

#define TAKES(name, params) "kernel void " name "(global int *a" params ") {}\n"
static const char source[] =
    TAKES("blur", ", int n") TAKES("sharpen", ", float n")
    TAKES("left", ", int n") TAKES("right", ", int n")
    TAKES("up", ", int n") TAKES("down", ", int n")
    TAKES("fast", ", int n") TAKES("exact", ", int n")
    TAKES("rows", ", int n") TAKES("columns", ", int n")
    TAKES("first", ", int n") TAKES("second", ", float n")
    TAKES("hashed", ", int n") TAKES("hashed_too", ", float n")
    TAKES("owned", ", int n") TAKES("owned_too", ", float n")
    TAKES("split", ", int n") TAKES("near", ", int n") TAKES("far", ", int n")
    TAKES("narrow", ", int n") TAKES("wide", ", long n, int extra")
    TAKES("tuned", ", int n") TAKES("lent", ", int n");

static cl_kernel named(const char *name) { return clCreateKernel(build(source, NULL), name, NULL); }

static cl_command_queue q;
static cl_mem a;
static cl_int n;
static cl_long big;
static cl_float real;

// Nested structs

struct pass { cl_kernel kernel; };
struct filter { struct pass blur, sharpen; struct pass *owned, *owned_too; };

static void pass_open(struct pass *pass, const char *name) { pass->kernel = named(name); }

static struct pass *pass_new(const char *name) {
    struct pass *pass = malloc(sizeof *pass);
    pass_open(pass, name);
    return pass;
}

void filter_open(struct filter *f) {
    pass_open(&f->blur, "blur");
    pass_open(&f->sharpen, "sharpen");
    f->owned = pass_new("owned");
    f->owned_too = pass_new("owned_too");
}

void filter_run(struct filter *f) {
    SET(f->blur.kernel, 1, n);
    SET(f->sharpen.kernel, 1, real);
    SET(f->owned->kernel, 1, n);
    SET(f->owned_too->kernel, 1, real);
}

// Picks

static cl_kernel left, right, up, down, fast, exact, tables[2];

void picks_open(void) {
    left = named("left"), right = named("right"), up = named("up"), down = named("down");
    fast = named("fast"), exact = named("exact");
    tables[0] = named("rows"), tables[1] = named("columns");
}

void picked_by_operator(int side) {
    cl_kernel kernel = side ? left : right;
    if (n < 0)
        abort();
    SET(kernel, 1, n);
}

static cl_kernel vertical(int way) {
    switch (way) {
    case 0: return up;
    default: return down;
    }
}

void picked_by_helper(int way) { SET(vertical(way), 1, n); }

void picked_and_never_set(int mode) {
    cl_kernel kernel = fast;
    if (mode)
        kernel = exact;
    SET(kernel, 0, a);
    if (n > 0)
        SET(kernel, 1, n);
    launch(q, kernel);
}

void picked_by_index(int way) {
    SET(tables[way], 0, a);
    SET(tables[way], 1, n);
    launch(q, tables[way]);
}

void picks_close(void) {
    cl_kernel spare = named("rows");
    SET(spare, 0, a);
    SET(spare, 1, n);
    launch(q, spare);
    clReleaseKernel(spare);
}

void picked_by_name(int way) { SET(named(way ? "near" : "far"), 1, n); }

// Indices

static struct { cl_kernel kernel; int is_used; } slots[64];
struct plugin { int first, second; };

static int slot_add(const char *name) {
    for (int i = 0; i < 64; i++) {
        if (!slots[i].is_used) {
            slots[i].kernel = named(name);
            slots[i].is_used = 1;
            return i;
        }
    }
    return -1;
}

static void slot_set(int slot, cl_uint index, size_t size, const void *value) {
    if (slot >= 0 && slot < 64)
        clSetKernelArg(slots[slot].kernel, index, size, value);
}

void plugin_open(struct plugin *p) {
    p->first = slot_add("first");
    p->second = slot_add("second");
}

void plugin_run(struct plugin *p) {
    slot_set(p->first, 1, 4, &n);
    slot_set(p->second, 1, 4, &real);
}

// Hash tables

typedef struct _GHashTable GHashTable;
int g_hash_table_insert(GHashTable *table, void *key, void *value);
void *g_hash_table_lookup(GHashTable *table, const void *key);
static GHashTable *by_name;

void hashed_open(void) {
    g_hash_table_insert(by_name, "one", named("hashed"));
    g_hash_table_insert(by_name, "two", named("hashed_too"));
}

void hashed_run(void) {
    SET(g_hash_table_lookup(by_name, "one"), 1, n);
    SET(g_hash_table_lookup(by_name, "two"), 1, real);
}

// A program and its kernel, each from an entry point of its own, and arguments from two more

struct stage { cl_program program; cl_kernel kernel; };

void stage_run(struct stage *s) {
    SET(s->kernel, 0, a);
    launch(q, s->kernel);
}

void stage_build(struct stage *s) { s->program = build(source, NULL); }
void stage_open(struct stage *s) { s->kernel = clCreateKernel(s->program, "split", NULL); }
void stage_resize(struct stage *s) { SET(s->kernel, 1, n); }
int stage_is_open(struct stage *s) { return s->kernel != NULL; }

// The arguments go with the choice

static cl_kernel narrow, wide, tuned, lent;

void others_open(void) { narrow = named("narrow"), wide = named("wide"), tuned = named("tuned"), lent = named("lent"); }

void set_in_second_switch(int type) {
    cl_kernel kernel = type == 0 ? narrow : wide;
    SET(kernel, 0, a);
    switch (type) {
    case 0: SET(kernel, 1, n); break;
    case 1:
    case 2: SET(kernel, 1, big); SET(kernel, 2, n); break;
    }
    launch(q, kernel);
}

void set_after_early_return(int type) {
    cl_kernel kernel = type == 0 ? narrow : wide;
    SET(kernel, 0, a);
    if (type == 0) {
        SET(kernel, 1, n);
        launch(q, kernel);
        return;
    }
    SET(kernel, 1, big);
    SET(kernel, 2, n);
    launch(q, kernel);
}

void set_in_else(int type, int other) {
    cl_kernel kernel = type && other ? narrow : wide;
    if (type && other)
        SET(kernel, 1, n);
    else
        SET(kernel, 1, big);
}

// Code out of sight sets the rest

void tune(cl_kernel kernel);
cl_kernel lend(void) { return lent; }
void tune_it(void) { tune(tuned); }

void run_with_half(void) {
    SET(tuned, 0, a);
    launch(q, tuned);
    SET(lent, 0, a);
    launch(q, lent);
}
