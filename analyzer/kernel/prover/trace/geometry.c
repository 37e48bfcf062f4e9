#include "analyzer/kernel/prover/trace/geometry.h"

#include "analyzer/kernel/prover/trace/sub_groups.h"

static const Term *size_term(Logic *logic, SymbolKind kind, unsigned dimension, uint64_t known) {
    if (known)
        return term_constant(logic, (int64_t)known);
    return term_symbol(
        logic, &(Symbol){.kind = kind, .tag = dimension, .traits = ON_LAUNCH, .range = INTERVAL_FROM(1)});
}

static const Term *id_term(Logic *logic, SymbolKind kind, unsigned dimension, const Term *size) {
    const Symbol id = {
        .kind = kind,
        .tag = dimension,
        .version = (unsigned)MIN(size->range.high, UINT_MAX),
        .traits = kind == SYMBOL_GROUP_ID ? ON_GROUP : ON_ITEM,
        .range = {0, size->range.high < UINT_MAX ? size->range.high - 1 : INT64_MAX},
    };
    return id.range.high == 0 ? term_constant(logic, 0) : term_symbol(logic, &id);
}

static const Term *identity(Logic *logic, Depends of) {
    return term_symbol(logic,
                       &(Symbol){.kind = SYMBOL_IDENTITY, .tag = of, .traits = of, .range = INTERVAL_ALL});
}

static void derive_ids(Logic *logic, Geometry *g, unsigned d) {
    g->local_id[d] = id_term(logic, SYMBOL_LOCAL_ID, d, g->local_size[d]);
    g->group_id[d] = id_term(logic, SYMBOL_GROUP_ID, d, g->group_count[d]);
    if (g->is_flat) {
        g->global_id[d] = id_term(logic, SYMBOL_GLOBAL_ID, d, g->global_size[d]);
    } else {
        g->global_size[d] = term_mul(logic, g->local_size[d], g->group_count[d]);
        g->global_id[d] = term_add(logic, term_mul(logic, g->local_size[d], g->group_id[d]), g->local_id[d]);
    }
}

static void add_dimension(Logic *logic, Geometry *g, const LaunchConstraints *constraints, unsigned d) {
    const uint64_t local_size = d < constraints->dimensions ? constraints->local_size[d] : 1;
    const uint64_t group_count = d < constraints->dimensions ? constraints->group_count[d] : 1;
    g->local_size[d] = size_term(logic, SYMBOL_LOCAL_SIZE, d, local_size);
    g->group_count[d] = size_term(logic, SYMBOL_GROUP_COUNT, d, group_count);
    g->global_size[d] = size_term(logic, SYMBOL_GLOBAL_SIZE, d, local_size * group_count);
    derive_ids(logic, g, d);
}

void geometry_rewrite(Logic *logic, Geometry *g, Rewrite *rewrite) {
    for (unsigned d = 0; d < MAX_DIMENSIONS; d++) {
        g->local_size[d] = rewrite_term(rewrite, g->local_size[d]);
        g->group_count[d] = rewrite_term(rewrite, g->group_count[d]);
        g->global_size[d] = rewrite_term(rewrite, g->global_size[d]);
        derive_ids(logic, g, d);
    }
    sub_groups_rewrite(logic, g, rewrite);
}

Geometry geometry_new(Logic *logic, const LaunchConstraints *constraints, bool is_flat) {
    Geometry geometry = {
        .is_flat = is_flat, .item = identity(logic, ON_ITEM), .group = identity(logic, ON_GROUP)};
    for (unsigned d = 0; d < MAX_DIMENSIONS; d++)
        add_dimension(logic, &geometry, constraints, d);
    sub_groups_begin(logic, &geometry, constraints);
    return geometry;
}

const Term *geometry_group_volume(Logic *logic, const Geometry *g) {
    return term_mul(logic, g->local_size[0], term_mul(logic, g->local_size[1], g->local_size[2]));
}
