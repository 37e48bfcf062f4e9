// Finds the other files of the program that share kernels with those in sight: they make the ones that are
// used here, set the arguments of the ones that are made here, or build the sources that are written here.
#include "analyzer/host/interp/points_to.h"
#include "analyzer/host/signature_stability.h"
#include "analyzer/ir/walk.h"

#include <string.h>

// Each costs a parse. The search for a maker goes on past these for as long as it has found none.
enum { NEAREST_SHARERS = 4 };
// A field that more files write is a slot for any kernel, and theirs say nothing of the one that is here.
enum { MAX_WRITERS = 16 };

static const char *last_word(const char *name) {
    const char *colon = strrchr(name, ':');
    return colon ? colon + 1 : name;
}

static unsigned count_paths(UnitSearch search) {
    return g_strv_length((char **)search.paths);
}

UnitSearch sharers_of(const Machine *machine, const AbstractObject *object, NameUse use) {
    static const char *const none[] = {NULL};
    bool is_public = object->is_public;
    for (const AbstractObject *step = object->holder; step; step = step->holder)
        is_public &= step->is_public || step->is_mixed;
    if (!is_public)
        return (UnitSearch){.paths = none};
    UnitSearch rarest = host_find_units(machine->options, use, last_word(object->name));
    for (const AbstractObject *step = object->holder; step && !step->is_mixed; step = step->holder) {
        const UnitSearch search = host_find_units(machine->options, use, last_word(step->name));
        if (count_paths(search) < count_paths(rarest) && (*search.paths || use == NAME_MENTIONED))
            rarest = search;
    }
    return rarest;
}

bool points_to_is_sharer(const PointsTo *points_to, const Source *source) {
    return source && g_hash_table_contains(points_to->followed, source->path);
}

static bool is_followed(const Machine *machine, const char *path) {
    return g_str_equal(path, machine->unit->source->path) ||
           g_hash_table_contains(machine->points_to->followed, path);
}

bool sharers_are_followed(const Machine *machine, const AbstractObject *object) {
    for (const char *const *path = sharers_of(machine, object, NAME_MENTIONED).paths; *path; path++)
        if (!is_followed(machine, *path))
            return false;
    return true;
}

static bool is_own_definition(const Unit *unit, const Function *function) {
    return function->body && function->symbol && function->loc.source == unit->source;
}

// Two files that define the same function belong to different programs. Of a library's users, each has a
// `main`.
static bool clashes(const Unit *ours, const Unit *theirs, bool counts_main) {
    g_autoptr(GHashTable) defined = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < ours->functions->len; i++) {
        const Function *function = ours->functions->pdata[i];
        if (is_own_definition(ours, function) && (counts_main || !g_str_equal(function->name, "main")))
            g_hash_table_add(defined, (char *)function->symbol);
    }
    for (unsigned i = 0; ours != theirs && i < theirs->functions->len; i++) {
        const Function *function = theirs->functions->pdata[i];
        if (is_own_definition(theirs, function) && g_hash_table_contains(defined, function->symbol))
            return true;
    }
    return false;
}

static bool clashes_with_host(const Machine *machine, const Unit *unit) {
    const GPtrArray *lists[] = {machine->points_to->units, machine->points_to->to_follow};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        for (unsigned j = 0; j < lists[i]->len; j++)
            if (clashes(lists[i]->pdata[j], unit, lists[i]->pdata[j] == machine->unit))
                return true;
    return false;
}

// Queues the next few files of a search that have not been followed. False if there were none.
static bool queue(const Machine *machine, UnitSearch search) {
    PointsTo *points_to = machine->points_to;
    const unsigned before = points_to->to_follow->len;
    for (const Unit *unit = NULL;
         points_to->to_follow->len < before + NEAREST_SHARERS && (unit = unit_search_next(&search));)
        if (g_hash_table_add(points_to->followed, (char *)unit->source->path) &&
            !clashes_with_host(machine, unit))
            g_ptr_array_add(points_to->to_follow, (Unit *)unit);
    return points_to->to_follow->len > before;
}

static bool is_new_search(PointsTo *points_to, const void *subject, NameUse use) {
    g_autofree char *key = g_strdup_printf("%p %d", subject, use);
    return !g_hash_table_contains(points_to->searches, key) &&
           g_hash_table_add(points_to->searches, arena_strdup(points_to->arena, key));
}

static bool is_parameter_of(const PointsTo *points_to, const AbstractObject *object,
                            const Function *function) {
    for (unsigned i = 0; i < function->param_count; i++)
        if (g_hash_table_lookup(points_to->by_declaration, function->variables[i]) == object)
            return true;
    return false;
}

static bool queue_makers(Machine *machine, const AbstractObject *object) {
    for (unsigned i = 0; i < object->loads->len; i++) {
        const UnresolvedLoad *load = &g_array_index(object->loads, UnresolvedLoad, i);
        const Function *entry = load->entry;
        if (!g_hash_table_contains(machine->points_to->own_entries, entry))
            continue;
        if (!object->is_local) {
            if (points_to_quality(object, load) != ANSWER_NONE)
                continue;
            const UnitSearch writers = sharers_of(machine, object, NAME_WRITTEN);
            return count_paths(writers) <= MAX_WRITERS && queue(machine, writers);
        }
        if (object->is_parameter && load->quality == ANSWER_NONE && entry->symbol &&
            is_parameter_of(machine->points_to, object, entry) &&
            is_new_search(machine->points_to, entry, NAME_CALLED) &&
            queue(machine, host_find_units(machine->options, NAME_CALLED, entry->name))) {
            return true;
        }
    }
    return false;
}

// With too many, some would be left, and then none of them is of use.
static bool queue_users(Machine *machine, const AbstractObject *object) {
    bool has_kernel = false;
    for (unsigned i = 0; !object->is_local && i < object->stores->len; i++) {
        const StoredHandle *store = &g_array_index(object->stores, StoredHandle, i);
        has_kernel |= store->handle && store->kind == OBJECT_KERNEL && !store->has_path;
    }
    // A field that only a helper names, as that of a wrapper class, is no way to this host's kernels.
    if (!has_kernel || !strstr(machine->unit->source->text, last_word(object->name)) ||
        !is_new_search(machine->points_to, object, NAME_MENTIONED))
        return false;
    const UnitSearch search = sharers_of(machine, object, NAME_MENTIONED);
    unsigned left = 0;
    for (const char *const *path = search.paths; *path; path++)
        left += !is_followed(machine, *path);
    return left > 0 && left <= NEAREST_SHARERS && queue(machine, search);
}

static bool find_kernel_text(const Expr *expr, void *is_found) {
    *(bool *)is_found |= expr->kind == EXPR_STRING && seems_to_hold_kernel(expr->string.bytes);
    return true;
}

static bool queue_builders(Machine *machine, const Variable *global) {
    bool holds_kernel = false;
    if (global->symbol && global->loc.source == machine->unit->source &&
        is_new_search(machine->points_to, global, NAME_MENTIONED))
        walk_expr(global->init, &(Visitor){.expr = find_kernel_text, .data = &holds_kernel});
    return holds_kernel && queue(machine, host_find_units(machine->options, NAME_MENTIONED, global->name));
}

const GPtrArray *points_to_next_units(Machine *machine) {
    PointsTo *points_to = machine->points_to;
    points_to->to_follow = arena_ptr_array(points_to->arena);
    bool is_found = false;
    for (unsigned i = 0; !is_found && i < points_to->objects->len; i++)
        is_found = queue_makers(machine, points_to->objects->pdata[i]);
    for (unsigned i = 0; !is_found && i < machine->unit->globals->len; i++)
        is_found = queue_builders(machine, machine->unit->globals->pdata[i]);
    for (unsigned i = 0; !is_found && i < points_to->objects->len; i++)
        is_found = queue_users(machine, points_to->objects->pdata[i]);
    return is_found ? points_to->to_follow : NULL;
}
