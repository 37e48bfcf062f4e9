// The compiler's small steps: registers, labels, instructions and forks.
#include "analyzer/kernel/witness/code/compiler.h"

enum { BYTES_PER_STEP = 8, LIST_ITEMS_PER_STEP = 32 };

bool variable_is_in_cells(const Variable *variable) {
    return variable->storage != STORAGE_STATIC && variable->space != SPACE_LOCAL &&
           !variable->is_address_taken && !type_is_aggregate(variable->type);
}

Reg new_reg(Compiler *c, unsigned lanes) {
    const Reg reg = c->next_reg;
    c->next_reg += lanes == 3 ? 4 : MAX(lanes, 1); // `.hi` of three lanes names a fourth.
    c->cell_count = MAX(c->cell_count, c->next_reg);
    return reg;
}

Site *new_site(Compiler *c, const Expr *expr) {
    Site *site = ARENA_NEW(c->bytecode->arena, Site);
    *site = (Site){.id = c->bytecode->site_count++, .expr = expr, .stmt = c->stmt};
    return site;
}

Label new_label(Compiler *c) {
    g_array_set_size(c->labels, c->labels->len + 1);
    return c->labels->len - 1;
}

void place_label(Compiler *c, Label label) {
    g_array_index(c->labels, uint32_t, label) = c->code->len;
}

void emit_code(Compiler *c, Instruction instruction) {
    const bool is_bulk =
        instruction.code == CODE_COPY || instruction.code == CODE_CLEAR || instruction.code == CODE_FORGET;
    const uint64_t bytes = is_bulk ? instruction.type->size : 0;
    const unsigned listed =
        instruction.code == CODE_SWITCH || instruction.code == CODE_JOIN ? instruction.list.count : 0;
    instruction.cost = (uint32_t)MIN(
        1 + instruction.lanes / 2 + bytes / BYTES_PER_STEP + listed / LIST_ITEMS_PER_STEP, UINT32_MAX);
    g_array_append_val(c->code, instruction);
}

Reg emit_value(Compiler *c, Instruction instruction) {
    instruction.dst = new_reg(c, instruction.lanes);
    emit_code(c, instruction);
    return instruction.dst;
}

Reg emit_constant(Compiler *c, uint64_t bits) {
    return emit_value(c, (Instruction){.code = CODE_CONSTANT, .constant.u = bits});
}

Reg emit_offset(Compiler *c, Reg address, uint64_t bytes) {
    return bytes ? emit_value(c, (Instruction){.code = CODE_OFFSET, .a = address, .constant.u = bytes})
                 : address;
}

void emit_move(Compiler *c, Reg dst, Reg source, unsigned lanes) {
    emit_code(c, (Instruction){.code = CODE_MOVE, .lanes = (uint8_t)lanes, .dst = dst, .a = source});
}

void emit_jump(Compiler *c, Label label) {
    emit_code(c, (Instruction){.code = CODE_JUMP, .target = label});
}

Reg emit_stop(Compiler *c, const Type *type) {
    return emit_value(c, (Instruction){.code = CODE_STOP, .lanes = (uint8_t)type_lane_count(type)});
}

void note_assigned(Compiler *c, Reg first, unsigned lanes) {
    for (Reg reg = first; reg < first + lanes; reg++)
        g_array_append_val(c->assigned, reg);
}

Fork emit_fork(Compiler *c, const Expr *condition, Reg value, Label otherwise, bool is_loop_test) {
    const Fork fork = {.instruction = c->code->len,
                       .first_assigned = c->assigned->len,
                       .condition = value,
                       .site = new_site(c, condition)};
    fork.site->leaves_loop = is_loop_test;
    emit_code(c, (Instruction){.code = CODE_BRANCH,
                               .operation = is_loop_test,
                               .a = value,
                               .target = otherwise,
                               .type = cell_type(condition->type),
                               .site = fork.site});
    return fork;
}

void emit_dependence(Compiler *c, Reg condition, unsigned first_assigned, bool ends_loop) {
    const unsigned count = c->assigned->len - first_assigned;
    if (count == 0)
        return;
    const Reg *cells =
        arena_copy(c->bytecode->arena, &g_array_index(c->assigned, Reg, first_assigned), count, sizeof(Reg));
    emit_code(
        c, (Instruction){.code = CODE_JOIN, .operation = ends_loop, .a = condition, .list = {cells, count}});
}

void emit_join(Compiler *c, Fork fork) {
    const unsigned join = c->code->len;
    emit_dependence(c, fork.condition, fork.first_assigned, fork.site->leaves_loop);
    // The branch taints them too: a loop's counter is in use, and a `break` is taken, before the ways meet.
    if (join == c->code->len)
        return;
    Instruction *branch = &g_array_index(c->code, Instruction, fork.instruction);
    branch->list = g_array_index(c->code, Instruction, join).list;
    branch->cost = g_array_index(c->code, Instruction, join).cost;
}
