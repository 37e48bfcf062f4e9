#include "analyzer/kernel/prover/trace/geometry.h"

#include "analyzer/kernel/prover/trace/sub_groups.h"

static const Term *size_term(Logic *logic, SymbolKind kind, unsigned dimension, uint64_t known) {
    if (known)
        return term_constant(logic, (int64_t)known);
    return term_symbol(
        logic, &(Symbol){.kind = kind, .tag = dimension, .traits = ON_LAUNCH, .range = INTERVAL_FROM(1)});
}

static const Term *id_term(Logic *logic, SymbolKind kind, unsigned dimension, const Term *size,
                           Depends traits) {
    const Symbol id = {
        .kind = kind,
        .tag = dimension,
        .version = (unsigned)MIN(size->range.high, UINT_MAX),
        .traits = traits,
        .range = {0, size->range.high < UINT_MAX ? size->range.high - 1 : INT64_MAX},
    };
    return id.range.high == 0 ? term_constant(logic, 0) : term_symbol(logic, &id);
}

static const Term *identity(Logic *logic, Depends of) {
    return term_symbol(logic,
                       &(Symbol){.kind = SYMBOL_IDENTITY, .tag = of, .traits = of, .range = INTERVAL_ALL});
}

static const Term *fresh_symbol(Logic *logic, Depends traits, Interval range) {
    return term_symbol(
        logic,
        &(Symbol){.kind = SYMBOL_FUNCTION, .tag = logic_fresh_tag(logic), .traits = traits, .range = range});
}

static void derive_ids(Logic *logic, Geometry *g, unsigned d) {
    g->local_id[d] = id_term(logic, SYMBOL_LOCAL_ID, d, g->local_size[d], ON_ITEM);
    g->group_id[d] = id_term(logic, SYMBOL_GROUP_ID, d, g->group_count[d], ON_GROUP);
    if (!g->may_be_short[d])
        g->own_size[d] = g->local_size[d];
    if (g->is_flat) {
        const bool names_group = g->idle && !(g->idle & 1U << d);
        g->global_id[d] =
            id_term(logic, SYMBOL_GLOBAL_ID, d, g->global_size[d], names_group ? ON_GROUP : ON_ITEM);
    } else {
        if (!g->has_own_global_size[d])
            g->global_size[d] = term_mul(logic, g->local_size[d], g->group_count[d]);
        g->global_id[d] = term_add(logic, term_mul(logic, g->local_size[d], g->group_id[d]), g->local_id[d]);
    }
}

static void add_dimension(Logic *logic, Geometry *g, const LaunchConstraints *constraints, unsigned d) {
    const uint64_t local_size = constraints->local_size[d], global_size = constraints->global_size[d];
    g->local_size[d] = size_term(logic, SYMBOL_LOCAL_SIZE, d, local_size);
    g->group_count[d] = size_term(logic, SYMBOL_GROUP_COUNT, d, constraints->group_count[d]);
    g->global_size[d] = size_term(logic, SYMBOL_GLOBAL_SIZE, d, global_size);
    g->may_be_short[d] = !g->is_flat && constraints->may_be_short[d];
    if (g->may_be_short[d])
        g->own_size[d] = fresh_symbol(logic, ON_GROUP, (Interval){1, g->local_size[d]->range.high});
    g->has_own_global_size[d] = !g->is_flat && (constraints->may_be_short[d] || (global_size && !local_size));
    g->offset[d] = constraints->is_offset_open[d]
                       ? fresh_symbol(logic, ON_LAUNCH, (Interval){0, INT32_MAX})
                       : term_constant(logic, (int64_t)constraints->global_offset[d]);
    derive_ids(logic, g, d);
}

void geometry_rewrite(Logic *logic, Geometry *g, Rewrite *rewrite) {
    for (unsigned d = 0; d < MAX_DIMENSIONS; d++) {
        g->local_size[d] = rewrite_term(rewrite, g->local_size[d]);
        g->group_count[d] = rewrite_term(rewrite, g->group_count[d]);
        g->global_size[d] = rewrite_term(rewrite, g->global_size[d]);
        g->offset[d] = rewrite_term(rewrite, g->offset[d]);
        derive_ids(logic, g, d);
    }
    sub_groups_rewrite(logic, g, rewrite);
}

const Cond *geometry_sizes_agree(Logic *logic, const Geometry *g) {
    const Cond *facts = cond_true;
    for (unsigned d = 0; d < MAX_DIMENSIONS; d++) {
        if (!g->has_own_global_size[d])
            continue;
        const Term *missing =
            term_sub(logic, term_mul(logic, g->local_size[d], g->group_count[d]), g->global_size[d]);
        facts = cond_and(logic, facts,
                         g->may_be_short[d] ? cond_below(logic, missing, g->local_size[d])
                                            : cond_zero(logic, missing));
    }
    return facts;
}

const Cond *geometry_item_exists(Logic *logic, const Geometry *g) {
    const Cond *facts = cond_true;
    for (unsigned d = 0; d < MAX_DIMENSIONS; d++) {
        if (g->has_own_global_size[d])
            facts = cond_and(logic, facts, cond_lt(logic, g->global_id[d], g->global_size[d]));
        if (!g->may_be_short[d])
            continue;
        // The group is whole, or it ends where the launch does.
        const Term *end = term_add(logic, term_mul(logic, g->local_size[d], g->group_id[d]), g->own_size[d]);
        const Cond *parts[] = {
            cond_lt(logic, g->local_id[d], g->own_size[d]),
            cond_le(logic, g->own_size[d], g->local_size[d]),
            cond_le(logic, end, g->global_size[d]),
            cond_or(logic, cond_eq(logic, g->own_size[d], g->local_size[d]),
                    cond_eq(logic, end, g->global_size[d])),
        };
        for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
            facts = cond_and(logic, facts, parts[i]);
    }
    return facts;
}

Geometry geometry_new(Logic *logic, const LaunchConstraints *constraints, bool is_flat, Dimensions idle) {
    Geometry geometry = {.is_flat = is_flat,
                         .idle = idle,
                         .item = identity(logic, ON_ITEM),
                         .group = identity(logic, ON_GROUP)};
    for (unsigned d = 0; d < MAX_DIMENSIONS; d++)
        add_dimension(logic, &geometry, constraints, d);
    sub_groups_begin(logic, &geometry, constraints);
    return geometry;
}

const Term *geometry_group_volume(Logic *logic, const Geometry *g) {
    return term_mul(logic, g->own_size[0], term_mul(logic, g->own_size[1], g->own_size[2]));
}
