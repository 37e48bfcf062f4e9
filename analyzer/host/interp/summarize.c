// Stands in for a call or a loop that is not followed: forgets all that its side effects may change, and lets
// the handles escape that it may keep or use.
#include "analyzer/host/interp/machine.h"

enum { CELLS_PER_STEP = 8 };

// A part of a block that the code can reach, and what it may write there.
typedef struct {
    Block *block;
    int64_t low, high;
    WriteLevel level;
} ReachablePart;

typedef struct {
    WriteLevel through_pointers;
    GArray *parts;     // Of ReachablePart.
    GHashTable *whole; // Of Block: those that a pointer in memory leads to.
    GArray *values;    // Of Value: what it is given, or finds in those parts.
} Reach;

static void reach_clear(Reach *reach) {
    g_array_unref(reach->parts);
    g_hash_table_unref(reach->whole);
    g_array_unref(reach->values);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reach, reach_clear)

static void add_part(Reach *reach, Pointer pointer, WriteLevel level) {
    const ReachablePart part = {pointer.block, pointer.low, pointer.high,
                                pointer.block->is_constant ? WRITES_NOTHING : level};
    g_array_append_val(reach->parts, part);
}

static bool overlaps(const Cell *cell, const ReachablePart *part) {
    return cell->offset < part->high && cell->offset + cell->size > part->low;
}

// Beyond the first pointer a whole block is taken at once, so that the walk ends on a cycle.
static void add_value(Reach *reach, Value value) {
    g_array_append_val(reach->values, value);
    if (value.kind == VALUE_POINTER && g_hash_table_add(reach->whole, value.pointer.block))
        add_part(reach, value_start_of(value.pointer.block, NULL).pointer, reach->through_pointers);
    for (unsigned i = 0; value.kind == VALUE_CELLS && i < value.cells.count; i++)
        add_value(reach, value.cells.items[i].value);
}

// A struct may have a `mutable` field, and a list of pointers leads to what may change.
static bool is_read_only(const Type *param) {
    if (param->kind != TYPE_POINTER || !param->points_to_const)
        return false;
    const Type *target = param->element;
    return target->kind != TYPE_RECORD ||
           (type_is_library_class(target) && g_str_equal(target->record->name, "std::basic_string"));
}

// A string's characters are as constant as the string.
static void keep_characters(Machine *machine, Reach *reach, Value string) {
    const Value characters =
        value_is_address(string) ? memory_load_word(&machine->memory, string, 0) : value_unknown();
    if (characters.kind == VALUE_POINTER && g_hash_table_add(reach->whole, characters.pointer.block))
        add_part(reach, characters.pointer, WRITES_NOTHING);
}

// `function` and `call` are NULL for a loop.
static Reach find_reach(Machine *machine, const SideEffects *effects, const Function *function,
                        const Call *call) {
    Reach reach = {.through_pointers = effects->through_pointers,
                   .parts = g_array_new(FALSE, FALSE, sizeof(ReachablePart)),
                   .whole = g_hash_table_new(NULL, NULL),
                   .values = g_array_new(FALSE, FALSE, sizeof(Value))};
    for (unsigned i = 0; call && i < call->count; i++) {
        if (call->args[i].kind != VALUE_POINTER) {
            add_value(&reach, call->args[i]);
            continue;
        }
        g_array_append_val(reach.values, call->args[i]);
        const bool is_kept = i < function->param_count && is_read_only(function->variables[i]->type);
        add_part(&reach, call->args[i].pointer, is_kept ? WRITES_NOTHING : effects->through_pointers);
        if (is_kept && type_is_library_class(function->variables[i]->type->element))
            keep_characters(machine, &reach, call->args[i]);
    }
    for (unsigned i = 0; i < effects->variables->len; i++) {
        const VariableUse *use = &g_array_index(effects->variables, VariableUse, i);
        const Value address = machine_address(machine, use->variable);
        add_part(&reach, address.pointer,
                 use->is_addressed ? MAX(use->level, effects->through_pointers) : use->level);
    }
    for (unsigned i = 0; i < reach.parts->len; i++) {
        const ReachablePart part = g_array_index(reach.parts, ReachablePart, i);
        const Cells cells = state_cells(machine->memory.state, part.block);
        for (unsigned j = 0; j < cells.count; j++)
            if (overlaps(&cells.items[j], &part))
                add_value(&reach, cells.items[j].value);
    }
    machine->memory.steps += reach.parts->len + reach.values->len / CELLS_PER_STEP;
    return reach;
}

static bool is_forgotten(const Cell *cell, WriteLevel level) {
    switch (cell->value.kind) {
    case VALUE_UNKNOWN:
    case VALUE_UNSET:
    case VALUE_NUMBER:
        return level >= WRITES_NUMBERS;
    case VALUE_TEXT:
        return level >= WRITES_CHARACTERS;
    case VALUE_POINTER:
    case VALUE_FUNCTION:
    case VALUE_TOKEN:
    case VALUE_CELLS:
        return level >= WRITES_DATA;
    case VALUE_HANDLE:
        return level >= WRITES_ANYTHING;
    }
    g_assert_not_reached();
}

// What a forgotten pointer or handle led to is still there, and is used in ways that cannot be followed. So
// the cell goes to `lost`.
static void forget_part(Memory *memory, const ReachablePart *part, GArray *lost) {
    const Cells cells = state_cells(memory->state, part->block);
    memory->steps += cells.count / CELLS_PER_STEP;
    unsigned first = 0;
    while (first < cells.count &&
           !(overlaps(&cells.items[first], part) && is_forgotten(&cells.items[first], part->level)))
        first++;
    if (first == cells.count)
        return;
    GArray *kept = g_array_set_size(memory->scratch, 0);
    for (const Cell *cell = cells.items + first; cell != cells.items + cells.count; cell++) {
        if (!overlaps(cell, part) || !is_forgotten(cell, part->level)) {
            g_array_append_val(kept, *cell);
            continue;
        }
        g_array_append_val(lost, *cell);
        const Cell ends[] = {cell_slice(cell, 0, part->low), cell_slice(cell, part->high, 2 * UNBOUNDED)};
        for (size_t i = 0; i < G_N_ELEMENTS(ends); i++)
            cells_append(kept, ends[i].offset, ends[i].size, ends[i].value);
    }
    state_splice(memory, memory->state, part->block->id, first, cells.count, cells_view(kept));
}

static void expose_cells(Memory *memory, const GArray *cells) {
    memory_expose(memory, (Value){.kind = VALUE_CELLS, .cells = cells_view(cells)}, EXPOSED_TO_READS);
}

// Others may from now on use all that the code can find.
static void give_references(Machine *machine, const SideEffects *effects, const Call *call) {
    Memory *memory = &machine->memory;
    for (unsigned i = 0; call && i < call->count; i++)
        memory_expose(memory, call->args[i], EXPOSED_TO_READS);
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(Cell));
    for (unsigned i = 0; i < effects->variables->len; i++) {
        const VariableUse *use = &g_array_index(effects->variables, VariableUse, i);
        const Cell address = {.value = machine_address(machine, use->variable)};
        const Cells cells = use->is_addressed ? (Cells){.items = &address, .count = 1}
                                              : state_cells(memory->state, address.value.pointer.block);
        g_array_append_vals(found, cells.items, cells.count);
    }
    expose_cells(memory, found);
}

static bool may_write_through(const Type *type) {
    return type->kind == TYPE_POINTER && handle_kind(type) == OBJECT_NONE && !is_read_only(type);
}

// Whether the code starts from a pointer that may lead to any memory that has been exposed.
static bool has_unknown_pointer(Machine *machine, const SideEffects *effects, const Function *function,
                                const Call *call) {
    for (unsigned i = 0; call && i < MIN(call->count, function->param_count); i++)
        if (may_write_through(function->variables[i]->type) && call->args[i].kind == VALUE_UNKNOWN)
            return true;
    for (unsigned i = 0; i < effects->variables->len; i++) {
        const Variable *variable = g_array_index(effects->variables, VariableUse, i).variable;
        const Value address = machine_address(machine, variable);
        if (may_write_through(variable->type) && variable->loc.source &&
            state_has(machine->memory.state, address.pointer.block) &&
            memory_load_word(&machine->memory, address, 0).kind == VALUE_UNKNOWN)
            return true;
    }
    return false;
}

// `function` and `call` are NULL for a loop.
static void apply(Machine *machine, const SideEffects *effects, const Function *function, const Call *call) {
    Memory *memory = &machine->memory;
    g_auto(Reach) reach = find_reach(machine, effects, function, call);
    for (unsigned i = 0; i < reach.values->len; i++)
        status_mark_checked(g_array_index(reach.values, Value, i).status);
    // A pointer that it finds further on may be unknown too. That costs the numbers, which are most often
    // what such code writes, and spares a kernel's source that has been shown to a library.
    const WriteLevel anywhere = has_unknown_pointer(machine, effects, function, call)
                                    ? effects->through_pointers
                                    : MIN(effects->through_pointers, WRITES_NUMBERS);
    const unsigned exposed_count = anywhere > WRITES_NOTHING ? memory->exposed->len : 0;
    if (effects->gives_references)
        give_references(machine, effects, call);

    g_autoptr(GArray) lost = g_array_new(FALSE, FALSE, sizeof(Cell));
    memory->steps += exposed_count / CELLS_PER_STEP;
    for (unsigned i = 0; i < exposed_count; i++) {
        Block *block = memory->exposed->pdata[i];
        if (state_cells(memory->state, block).count > 0)
            forget_part(memory, &(ReachablePart){block, 0, block->size, anywhere}, lost);
    }
    for (unsigned i = 0; i < reach.parts->len; i++)
        if (g_array_index(reach.parts, ReachablePart, i).level > WRITES_NOTHING)
            forget_part(memory, &g_array_index(reach.parts, ReachablePart, i), lost);
    expose_cells(memory, lost);
    if (effects->calls_other_files || effects->may_do_anything)
        loader_havoc_globals(machine, effects->may_do_anything, effects->may_do_anything);
}

Value summarize_call(Machine *machine, const Function *function, const Call *call) {
    const SideEffects *effects = side_effects_of_function(machine->side_effects, function);
    for (unsigned i = 0; effects->through_pointers == WRITES_ANYTHING && i < function->param_count; i++) {
        const Type *type = function->variables[i]->type;
        if (i < call->count && type->kind == TYPE_POINTER && !type->points_to_const)
            points_to_store(machine,
                            (AbstractLocation){.object = call->args[i].location.object, .offset = ANY_OFFSET},
                            type->element, value_unknown());
    }
    for (unsigned i = 0; linker_uses_api(machine->linker, function) && i < call->count; i++)
        points_to_expose(machine, call->args[i]);
    apply(machine, effects, function, call);
    return value_unknown();
}

// The points-to sets have heard of all that it does with this input.
Value summarize_repeat(Machine *machine, const Function *function, const Call *call) {
    apply(machine, side_effects_of_function(machine->side_effects, function), function, call);
    return value_unknown();
}

bool summarize_loop(Machine *machine, const Stmt *loop) {
    const SideEffects *effects = side_effects_of_loop(machine->side_effects, loop);
    // A statement that did not compile may write variables that it does not mention.
    if (!machine->memory.state || effects->may_do_anything)
        return false;
    points_to_skip(machine, loop);
    apply(machine, effects, NULL, NULL);
    return true;
}

static uint64_t mix(uint64_t hash, uint64_t word) {
    const uint64_t mixed = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15); // 2^64 over the golden ratio.
    return mixed ^ (mixed >> 32);
}

// Blocks are made anew in each run, so a pointer counts by its offset and by what the walk finds behind it.
static uint64_t hash_of_value(Value value) {
    switch (value.kind) {
    case VALUE_NUMBER:
        return value.number.u;
    case VALUE_POINTER:
        return (uint64_t)value.pointer.offset;
    case VALUE_HANDLE:
        return value.handle;
    case VALUE_FUNCTION:
        return g_str_hash(value.function->name);
    case VALUE_TEXT:
        return mix(g_str_hash(value.run.text->bytes), value.run.start);
    case VALUE_TOKEN:
        return (uintptr_t)value.token.data;
    case VALUE_UNKNOWN:
    case VALUE_UNSET:
    case VALUE_CELLS:
        return 0;
    }
    g_assert_not_reached();
}

CallInput summarize_input(Machine *machine, const Function *function, const Call *call) {
    g_auto(Reach) reach =
        find_reach(machine, side_effects_of_function(machine->side_effects, function), function, call);
    CallInput input = {0};
    for (unsigned i = 0; i < reach.values->len; i++) {
        const Value value = g_array_index(reach.values, Value, i);
        if (value.kind != VALUE_UNKNOWN || i < call->count)
            input.hash = mix(mix(input.hash, value.kind + 1), hash_of_value(value));
        if (value.location.object)
            input.hash =
                mix(mix(input.hash, (uintptr_t)value.location.object), (uint64_t)value.location.offset);
        input.has_handles |= value.kind == VALUE_HANDLE;
    }
    return input;
}
