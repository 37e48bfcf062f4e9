#include "analyzer/kernel/witness/group_sizes.h"

#include "analyzer/ir/summary.h"

#include <string.h>

enum {
    LARGEST_GROUP = 1024,
    LARGEST_LIKELY_GROUP = 256,
    HINTS_USED = 5,
    HINTS_PAIRED = 3,
    WEIGHT_OF_POWER = 4,
    WEIGHT_OF_EXTENT = 100
};

// How much each number looks like a size that the author had in mind.
typedef struct {
    unsigned weights[LARGEST_GROUP + 1];
} SizeWeights;

typedef struct {
    GArray *sizes;
    unsigned open[MAX_DIMENSIONS], open_count; // The dimensions whose size no fact gives.
} SizeList;

static bool is_power_of_two(uint64_t number) {
    return (number & (number - 1)) == 0;
}

static uint32_t power_of_two_below(uint64_t number) {
    return 1U << (g_bit_storage(MIN(number, LARGEST_GROUP)) - 1);
}

static bool weigh_expr(const Expr *expr, void *data) {
    SizeWeights *hints = data;
    if (expr->kind == EXPR_CONST && expr->type->kind == TYPE_INT && expr->constant.u <= LARGEST_GROUP)
        hints->weights[expr->constant.u] += is_power_of_two(expr->constant.u) ? WEIGHT_OF_POWER : 1;
    return true;
}

static void weigh_function(const Function *function, SizeWeights *hints) {
    for (unsigned i = 0; i < function->variable_count; i++) {
        const Variable *variable = function->variables[i];
        for (const Type *type = variable->type; variable->space == SPACE_LOCAL && type->kind == TYPE_ARRAY;
             type = type->element) {
            hints->weights[power_of_two_below(type->count)] += WEIGHT_OF_EXTENT;
            hints->weights[MIN(type->count, LARGEST_GROUP)] += WEIGHT_OF_EXTENT / 2;
        }
    }
    walk_stmt(function->body, &(Visitor){.expr = weigh_expr, .data = hints});
}

// The best hint that is left, or 0.
static uint32_t take_hint(SizeWeights *hints) {
    uint32_t best = 0;
    hints->weights[0] = 0;
    for (uint32_t number = 3; number <= LARGEST_GROUP; number++)
        best = hints->weights[number] > hints->weights[best] ? number : best;
    hints->weights[best] = 0;
    return best;
}

// `width` in the first open dimension, and `height` in the others.
static void add_size(SizeList *list, uint32_t width, uint32_t height, bool is_likely) {
    GroupSize size = {.size = {1, 1, 1}};
    uint64_t total = 1;
    for (unsigned i = 0; i < list->open_count; i++)
        total *= size.size[list->open[i]] = MAX(i ? height : width, 2);
    for (unsigned i = 0; i < list->sizes->len; i++)
        if (memcmp(g_array_index(list->sizes, GroupSize, i).size, size.size, sizeof size.size) == 0)
            return;
    size.is_likely = is_likely && total <= LARGEST_LIKELY_GROUP;
    if (total <= LARGEST_GROUP)
        g_array_append_val(list->sizes, size);
}

// A kernel that never asks where in its group's column it is may be meant for groups one row high.
static void add_row_size(SizeList *list, const Function *kernel, uint32_t width) {
    const Dimensions columns = kernel->summary->used_local_ids | kernel->summary->asked[OP_LOCAL_SIZE];
    if (list->open_count < 2 || list->open[0] != 0 || (columns & EVERY_DIMENSION & ~1U))
        return;
    const GroupSize row = {.size = {width, 1, 1}};
    for (unsigned i = 0; i < list->sizes->len; i++)
        if (memcmp(g_array_index(list->sizes, GroupSize, i).size, row.size, sizeof row.size) == 0)
            return;
    g_array_append_val(list->sizes, row);
}

static void add_hinted_sizes(SizeList *list, const Function *kernel) {
    g_autoptr(GPtrArray) functions = functions_reached(kernel);
    SizeWeights hints = {0};
    for (unsigned i = 0; i < functions->len; i++)
        weigh_function(functions->pdata[i], &hints);
    uint32_t best[HINTS_USED];
    unsigned count = 0;
    while (count < HINTS_USED && (best[count] = take_hint(&hints)))
        count++;
    for (unsigned i = 0; i < count; i++)
        add_size(list, best[i], best[i], i < 2 && is_power_of_two(best[i]));
    for (unsigned i = 0; i < MIN(count, HINTS_PAIRED); i++)
        add_row_size(list, kernel, best[i]);
    for (unsigned i = 0; i < MIN(count, HINTS_PAIRED); i++) {
        add_size(list, best[i] / 2, best[i] / 2, false);
        for (unsigned k = 0; k < MIN(count, HINTS_PAIRED); k++)
            add_size(list, best[i], best[k], false);
    }
}

static SizeList empty_list(Arena *arena, const LaunchConstraints *constraints) {
    SizeList list = {.sizes = arena_array(arena, sizeof(GroupSize))};
    for (unsigned d = 0; d < MAX_DIMENSIONS; d++)
        if (constraints->local_size[d] == 0)
            list.open[list.open_count++] = d;
    return list;
}

static GArray *plain_sizes(Arena *arena, const LaunchConstraints *constraints) {
    SizeList list = empty_list(arena, constraints);
    const bool is_flat = list.open_count <= 1;
    add_size(&list, is_flat ? 8 : 4, list.open_count == MAX_DIMENSIONS ? 2 : 4, true);
    if (list.open_count == 0)
        return list.sizes;

    add_row_size(&list, constraints->kernel, 8);
    static const uint32_t small[][2] = {{4, 4}, {2, 2}, {8, 2}, {2, 8}, {4, 2}, {2, 4}, {16, 2}};
    for (size_t i = 0; i < G_N_ELEMENTS(small); i++)
        add_size(&list, small[i][0], small[i][1], false);
    add_size(&list, is_flat ? 64 : 8, 8, is_flat);
    if (launch_driver_chooses_groups(constraints)) // Drivers of GPUs commonly choose this many.
        add_size(&list, is_flat ? LARGEST_LIKELY_GROUP : 16, 16, true);
    add_hinted_sizes(&list, constraints->kernel);
    add_size(&list, is_flat ? 32 : 16, 16, false);
    return list.sizes;
}

static void add_paired_size(SizeList *list, GroupSize size) {
    for (unsigned i = 0; i < list->sizes->len; i++) {
        const GroupSize *known = &g_array_index(list->sizes, GroupSize, i);
        if (memcmp(known->size, size.size, sizeof size.size) == 0 &&
            known->sub_group_size == size.sub_group_size)
            return;
    }
    g_array_append_val(list->sizes, size);
}

// A group of `count` sub-groups of `width`, as far as the open dimensions allow. No sub-group spans two rows.
static void add_sub_groups(SizeList *list, const LaunchConstraints *constraints, uint32_t width,
                           uint32_t count, bool is_likely) {
    width = constraints->sub_group_size ? constraints->sub_group_size
                                        : sub_group_size_near(constraints->sub_group_choices, width);
    GroupSize size = {.size = {1, 1, 1}, .sub_group_size = width, .is_likely = is_likely};
    uint64_t volume = 1;
    for (unsigned d = 0; d < MAX_DIMENSIONS; d++)
        volume *= MAX(constraints->local_size[d], 1);
    for (unsigned i = 0; i < list->open_count; i++) {
        const uint64_t missing = (uint64_t)width * count / volume;
        const uint64_t share = i + 1 == list->open_count ? missing : 2;
        volume *= size.size[list->open[i]] = (uint32_t)MAX(share, list->open[i] == 0 ? width : 2);
    }
    if (volume <= LARGEST_GROUP)
        add_paired_size(list, size);
}

static GArray *sizes_with_sub_groups(Arena *arena, const LaunchConstraints *constraints) {
    enum { WARP = 32 }; // Wider sub-groups come in pairs, since a run costs as much as its group is large.
    SizeList list = empty_list(arena, constraints);
    const uint64_t *fixed = constraints->local_size;
    const bool is_tiny =
        list.open_count == 0 && fixed[0] * fixed[1] * fixed[2] < 2ULL * SMALLEST_USUAL_SUB_GROUP;
    const uint32_t narrow = is_tiny ? SMALLEST_USUAL_SUB_GROUP / 2 : SMALLEST_USUAL_SUB_GROUP;

    // The first is run most often, so a group that is left open starts as small as the kernel's shuffles
    // allow.
    const SubGroupHints *hints = &constraints->sub_group_hints;
    const uint32_t named[] = {constraints->sub_group_size,
                              hints->of_shuffles,
                              list.open_count ? narrow : 0,
                              hints->of_lanes,
                              hints->of_ids,
                              narrow};
    for (size_t i = 0; i < G_N_ELEMENTS(named); i++)
        for (uint32_t width = 1; width <= LARGEST_GROUP; width *= 2)
            if (named[i] & width)
                add_sub_groups(&list, constraints, width, width > WARP ? 2 : SEVERAL_SUB_GROUPS, true);
    // Where every sub-group is wide, one of them is a usual group.
    if (sub_group_size_near(constraints->sub_group_choices, narrow) > WARP)
        add_sub_groups(&list, constraints, narrow, 1, true);
    add_sub_groups(&list, constraints, 2 * WARP, 2, true);
    add_sub_groups(&list, constraints, narrow, 2 * SEVERAL_SUB_GROUPS, true);
    for (uint32_t count = SEVERAL_SUB_GROUPS; count > 0; count /= 2)
        for (uint32_t width = narrow; width <= LARGEST_USUAL_SUB_GROUP; width *= 2)
            add_sub_groups(&list, constraints, width, count, width == constraints->sub_group_size);

    // Faults that have nothing to do with sub-groups are refuted at the usual sizes.
    const GArray *plain = plain_sizes(arena, constraints);
    for (unsigned i = 0; i < plain->len; i++) {
        GroupSize size = g_array_index(plain, GroupSize, i);
        size.is_likely = false;
        size.sub_group_size =
            list.sizes->len ? g_array_index(list.sizes, GroupSize, 0).sub_group_size : narrow;
        add_paired_size(&list, size);
    }
    return list.sizes;
}

GArray *sizes_worth_trying(Arena *arena, const LaunchConstraints *constraints) {
    return (constraints->has_sub_groups ? sizes_with_sub_groups : plain_sizes)(arena, constraints);
}

GArray *sizes_that_may_fit(Arena *arena, const LaunchConstraints *constraints) {
    SizeList list = empty_list(arena, constraints);
    if (list.open_count == 0)
        return list.sizes;
    add_hinted_sizes(&list, constraints->kernel);
    const unsigned hinted = list.sizes->len;
    for (uint32_t height = 2; height <= LARGEST_GROUP; height *= 2)
        for (uint32_t width = 2; width <= LARGEST_GROUP; width *= 2)
            add_size(&list, width, height, false);
    // An array may hold a halo beside the group's own slots, or several slots for each work-item.
    for (unsigned i = 0; i < MIN(hinted, HINTS_USED); i++) {
        const uint32_t hint = g_array_index(list.sizes, GroupSize, i).size[list.open[0]];
        const uint32_t near[] = {hint - 1, hint - 2, hint + 1, hint / 3, hint / 4};
        for (size_t k = 0; k < G_N_ELEMENTS(near); k++)
            add_size(&list, near[k], near[k], false);
    }
    return list.sizes;
}
