#include "analyzer/kernel/list_conditions.h"

#include "analyzer/ir/launch_spec.h"

// Each try is a whole proof. These are enough for two lists, or for one among three buffers.
enum { MAX_TRIES = 8, MAX_LISTS = 2 };

typedef struct {
    Arena *arena;
    unsigned tries;
} ListSearch;

static const LaunchConstraints *with_property(Arena *arena, const LaunchConstraints *constraints,
                                              const Variable *list, ListProperty property) {
    Function *kernel = arena_copy(arena, constraints->kernel, 1, sizeof *kernel);
    LaunchSpec *spec = arena_copy(arena, kernel->spec, 1, sizeof *spec);
    unsigned *properties = ARENA_ARRAY(arena, unsigned, kernel->param_count);
    for (unsigned i = 0; i < kernel->param_count; i++)
        properties[i] = spec_list_properties(spec, i) | (i == list->index ? property : 0);
    spec->list_properties = properties;
    kernel->spec = spec;
    // Only the dumps show this name.
    kernel->name =
        arena_printf(arena, "%s, if %s(%s)", kernel->name, list_property_name(property), list->name);
    LaunchConstraints *narrower = arena_copy(arena, constraints, 1, sizeof *narrower);
    narrower->kernel = kernel;
    return narrower;
}

static const Proofs *with_condition(Arena *arena, const Proofs *proofs, const LaunchSpec *spec,
                                    const char *claim) {
    Proofs *joined = arena_copy(arena, proofs, 1, sizeof *joined);
    joined->list_properties = proofs->list_properties ? proofs->list_properties : spec->list_properties;
    joined->condition = proofs->condition ? arena_printf(arena, "%s && %s", claim, proofs->condition) : claim;
    return joined;
}

static bool is_same_query(const OpenQuery *a, const OpenQuery *b) {
    return a->sites[0] == b->sites[0] && a->sites[1] == b->sites[1];
}

static const Proofs *search_lists(ListSearch *search, const LaunchConstraints *constraints,
                                  const OpenQuery *open, unsigned depth) {
    // `sorted` comes first, since it allows repeats.
    static const ListProperty properties[] = {LIST_SORTED, LIST_DISTINCT};
    for (unsigned i = 0; open->lists && depth < MAX_LISTS && i < open->lists->len * 2; i++) {
        const Variable *list = open->lists->pdata[i / 2];
        const ListProperty property = properties[i % 2];
        // A small type has too few values to be a list of indices.
        if ((spec_list_properties(constraints->kernel->spec, list->index) & property) ||
            list->type->element->size < 4 || search->tries++ >= MAX_TRIES)
            continue;
        const LaunchConstraints *narrower = with_property(search->arena, constraints, list, property);
        Prover *prover = prover_new(search->arena, narrower);
        const Proofs *proofs = prover_proofs(prover);
        const OpenQuery *next = proofs_first_open(proofs);
        const Proofs *found = NULL;
        if (next && !proofs->obstacle && !is_same_query(next, open))
            found = search_lists(search, narrower, next, depth + 1);
        if (!found && next && (property == LIST_DISTINCT || !is_same_query(next, open)))
            prover_try_harder(prover);
        if (!found && !proofs->obstacle && (!proofs_first_open(proofs) || proofs->condition))
            found = proofs;
        if (found)
            return with_condition(
                search->arena, found, narrower->kernel->spec,
                arena_printf(search->arena, "%s(%s)", list_property_name(property), list->name));
    }
    return NULL;
}

const Proofs *prove_with_lists(Arena *arena, const LaunchConstraints *constraints, const Proofs *proofs) {
    const OpenQuery *open = proofs->obstacle ? NULL : proofs_first_open(proofs);
    return open ? search_lists(&(ListSearch){arena, 0}, constraints, open, 0) : NULL;
}
