#include "runner/live/stacks.h"

#include "runner/layer/recording.h"
#include "runner/live/debug_info.h"

#include <string.h>

// Past this, as in a deep recursion, new stacks are told apart by their innermost frames only.
enum { MAX_WHOLE_STACKS = 20000, SHORT_STACK = 6 };

typedef struct {
    const char *path;
    uint64_t start, end, bias;
    DebugInfo *debug; // Opened on demand.
    const Source *place;
} Module;

typedef struct {
    const char *callee;
    size_t count;
    uint64_t frames[MAX_FRAMES];
} Stack;

struct Stacks {
    Arena *arena;
    GPtrArray *modules;
    GHashTable *sites;        // Stack to CallSite.
    GHashTable *sources;      // Path to Source, or to NULL if it cannot be read.
    GHashTable *placeholders; // Path to a Source of blank lines.
};

static guint stack_hash(const void *key) {
    const Stack *stack = key;
    uint64_t hash = (uintptr_t)stack->callee;
    for (size_t i = 0; i < stack->count; i++)
        hash = hash * 31 + stack->frames[i];
    return (guint)(hash ^ hash >> 32);
}

static gboolean stack_equal(const void *left, const void *right) {
    const Stack *a = left, *b = right;
    return a->callee == b->callee && a->count == b->count &&
           memcmp(a->frames, b->frames, a->count * sizeof(uint64_t)) == 0;
}

Stacks *stacks_new(Arena *arena) {
    Stacks *stacks = ARENA_NEW(arena, Stacks);
    *stacks = (Stacks){
        .arena = arena,
        .modules = arena_ptr_array(arena),
        .sites = arena_hash_table(arena, stack_hash, stack_equal),
        .placeholders = arena_hash_table(arena, g_str_hash, g_str_equal),
        .sources = arena_hash_table(arena, g_str_hash, g_str_equal),
    };
    return stacks;
}

static Module *module_at(const Stacks *stacks, uint64_t address) {
    for (unsigned i = stacks->modules->len; i-- > 0;) {
        Module *module = stacks->modules->pdata[i];
        if (address >= module->start && address < module->end)
            return module;
    }
    return NULL;
}

void stacks_add_module(Stacks *stacks, const char *path, uint64_t start, uint64_t end, uint64_t bias) {
    const Module *known = module_at(stacks, start);
    if (known && known->start == start && g_str_equal(known->path, path))
        return;
    const Module module = {
        .path = arena_strdup(stacks->arena, path), .start = start, .end = end, .bias = bias};
    g_ptr_array_add(stacks->modules, arena_copy(stacks->arena, &module, 1, sizeof module));
}

static bool is_named(const Module *module, const char *const *prefixes) {
    const char *slash = strrchr(module->path, '/');
    for (; *prefixes; prefixes++)
        if (g_str_has_prefix(slash ? slash + 1 : module->path, *prefixes))
            return true;
    return false;
}

// These stand between the program and the layer, or below `main`.
static bool is_runtime_library(const Module *module) {
    static const char *const names[] = {"libclcheck-layer", "libOpenCL.", "libunwind", "libc.so",
                                        "libstdc++",        "libpthread", "ld-linux",  NULL};
    return is_named(module, names);
}

// Every call from a script comes through the same few frames of these.
static bool is_interpreter(const Module *module) {
    static const char *const names[] = {"python",  "libpython", "pypy",       "libpypy",      "libffi",
                                        "libjvm",  "node",      "libnode",    "libruby",      "ruby",
                                        "perl",    "libperl",   "libjulia",   "lua",          "liblua",
                                        "libR.so", "libmono",   "libcoreclr", "liboctinterp", NULL};
    return is_named(module, names);
}

// A file that is gone, or has changed, still has the line that the debug information names.
static const Source *placeholder_for(Stacks *stacks, const DebugFrame *frame) {
    const Source *source = g_hash_table_lookup(stacks->placeholders, frame->file);
    if (source && frame->line <= source->line_count)
        return source;
    const size_t lines = 2 * (size_t)frame->line; // So that few are made.
    g_autofree char *path = source_display_path(frame->file);
    g_autofree char *blank_lines = g_strnfill(lines, '\n');
    source = source_from_text(stacks->arena, path, blank_lines, lines);
    g_hash_table_insert(stacks->placeholders, arena_strdup(stacks->arena, frame->file), (Source *)source);
    return source;
}

static const Source *source_of(Stacks *stacks, const DebugFrame *frame) {
    void *known = NULL;
    if (!g_hash_table_lookup_extended(stacks->sources, frame->file, NULL, &known)) {
        known = source_load(stacks->arena, frame->file, NULL);
        g_hash_table_insert(stacks->sources, arena_strdup(stacks->arena, frame->file), known);
    }
    const Source *source = known;
    return source && frame->line <= source->line_count ? source : placeholder_for(stacks, frame);
}

static bool is_in_name(char character) {
    return g_ascii_isalnum(character) || character == '_';
}

static Loc loc_of(Stacks *stacks, const DebugFrame *frame) {
    const Source *source = source_of(stacks, frame);
    size_t length = 0;
    const char *text = source_line_text(source, frame->line, &length);
    size_t begin = frame->column > 0 && frame->column <= length ? frame->column - 1 : strspn(text, " \t");
    // GCC gives the column of a C++ call's parenthesis.
    while (begin > 0 && begin < length && is_in_name(text[begin - 1]))
        begin--;
    size_t end = begin = MIN(begin, length);
    while (end < length && is_in_name(text[end]))
        end++;
    const uint32_t start = source->line_starts[frame->line - 1];
    return (Loc){source, start + (uint32_t)begin, start + (uint32_t)(end > begin ? end : length)};
}

static bool is_users_file(const char *path) {
    return !g_str_has_prefix(path, "/usr/include/") && !g_str_has_prefix(path, "/usr/local/include/") &&
           !g_str_has_prefix(path, "/usr/lib/") && !strstr(path, "/CL/");
}

typedef struct {
    Stacks *stacks;
    CallSite *innermost, *outermost;
    const char *callee;
} SiteChain;

static void extend(SiteChain *chain, Loc loc, const char *function) {
    CallSite *site = ARENA_NEW(chain->stacks->arena, CallSite);
    *site = (CallSite){.callee = chain->callee, .loc = loc, .function = function};
    if (chain->outermost)
        chain->outermost->caller = site;
    else
        chain->innermost = site;
    chain->outermost = site;
    chain->callee = function ? function : "a function";
}

static void add_frames(SiteChain *chain, Module *module, uint64_t address) {
    Stacks *stacks = chain->stacks;
    if (!module->debug)
        module->debug = debug_info_open(stacks->arena, module->path, module->bias);
    g_autoptr(GArray) frames = debug_info_frames(module->debug, address);
    for (unsigned i = 0; i < frames->len; i++) {
        const DebugFrame *frame = &g_array_index(frames, DebugFrame, i);
        if (is_users_file(frame->file))
            extend(chain, loc_of(stacks, frame), frame->function);
    }
}

static const Source *place_of(const Stacks *stacks, Module *module) {
    if (module && !module->place) {
        g_autofree char *path = source_display_path(module->path);
        module->place = source_without_lines(stacks->arena, path);
    }
    return module ? module->place : NULL;
}

static const CallSite *resolve(Stacks *stacks, const Stack *stack) {
    SiteChain chain = {.stacks = stacks, .callee = stack->callee};
    Module *nearest = NULL;
    bool is_interpreted = false;
    for (size_t i = 0; i < stack->count && !is_interpreted; i++) {
        // A return address is just past its call.
        Module *module = module_at(stacks, stack->frames[i] - 1);
        is_interpreted = !module || is_interpreter(module);
        if (module && !is_runtime_library(module) && !nearest)
            nearest = module;
        if (!is_interpreted && !is_runtime_library(module))
            add_frames(&chain, module, stack->frames[i] - 1);
    }
    if (!chain.innermost)
        extend(&chain, (Loc){.source = place_of(stacks, nearest)}, NULL);
    chain.innermost->is_ambiguous = is_interpreted || stack->count < 2;
    return chain.innermost;
}

const CallSite *stacks_site(Stacks *stacks, const char *callee, const uint64_t *frames, size_t count) {
    Stack stack;
    stack.callee = callee;
    stack.count = MIN(count, MAX_FRAMES);
    memcpy(stack.frames, frames, stack.count * sizeof *frames);
    const CallSite *site = g_hash_table_lookup(stacks->sites, &stack);
    if (site)
        return site;
    if (stack.count > SHORT_STACK && g_hash_table_size(stacks->sites) >= MAX_WHOLE_STACKS)
        return stacks_site(stacks, callee, frames, SHORT_STACK);
    CallSite *made = (CallSite *)resolve(stacks, &stack);
    made->is_ambiguous |= g_hash_table_size(stacks->sites) >= MAX_WHOLE_STACKS;
    g_hash_table_insert(stacks->sites, arena_copy(stacks->arena, &stack, 1, sizeof stack), made);
    return made;
}
