// Runs one work-item, an instruction at a time.
#include "analyzer/ir/eval.h"
#include "analyzer/ir/operands.h"
#include "analyzer/kernel/witness/machine/lineage.h"

#include <string.h>

// Calls and loops within one another. Only recursion goes further.
enum { MAX_TRAIL_DEPTH = 200 };
enum { CELLS_PER_STEP = 16 }; // What a new frame costs.

// What a variable takes on from a test that decides whether it is assigned.
static const Marks CONTROL_MARKS = MARKS_UNCERTAIN | MARK_OWN_DATA | MARK_SHARED | MARKS_OF_INCIDENTS;

static Frame *enter_frame(Machine *m, Frame *caller, const Routine *routine, const Trail *entry) {
    Frame *frame = caller && caller->callee ? caller->callee : ARENA_NEW(m->arena, Frame);
    if (frame->capacity < routine->cell_count) {
        frame->capacity = routine->cell_count;
        frame->cells = ARENA_ARRAY(m->arena, Cell, frame->capacity);
        frame->strands = m->lineage ? ARENA_ARRAY(m->arena, Strand *, frame->capacity) : NULL;
        m->run->steps += frame->capacity / CELLS_PER_STEP;
    }
    frame->code = frame->next = routine->code;
    frame->entry = entry;
    frame->caller = caller;
    if (caller)
        caller->callee = frame;
    return frame;
}

static void pass_kernel_argument(const Trial *trial, const Variable *param, Cell *cells) {
    const Type *lane = type_lane(param->type);
    if (!type_is_number(lane)) {
        cells[0] = (Cell){{.u = program_argument_address(param->index)},
                          param->type->kind == TYPE_POINTER ? MARK_ADDRESS : 0};
        return;
    }
    const uint8_t *bytes = trial->launch.args[param->index].value;
    for (unsigned i = 0; i < type_lane_count(param->type); i++)
        cells[i] =
            (Cell){scalar_load(lane, bytes + i * lane->size), trial->chosen & mark_of_argument(param->index)};
}

void item_start(Machine *m, Item *item) {
    const Function *kernel = m->program->kernel;
    const Routine *routine = program_routine(m->program, kernel);
    item->frame = enter_frame(m, NULL, routine, NULL);
    for (unsigned i = 0; i < kernel->param_count; i++)
        pass_kernel_argument(&m->run->trial, kernel->variables[i], &item->frame->cells[routine->params[i]]);
}

static void push_trail(Machine *m, const Trail *outer, const Site *site, uint32_t pass) {
    Trail *trail = ARENA_NEW(m->arena, Trail);
    *trail = trail_at(outer, site);
    trail->pass = pass;
    m->item->trail = trail;
}

static void forget_data_loop(Item *item) {
    if (item->data_loop > trail_depth(item->trail))
        item->data_loop = 0;
}

static void leave_loops(Item *item, unsigned depth) {
    while (trail_depth(item->trail) > trail_depth(item->frame->entry) + depth)
        item->trail = item->trail->outer;
}

static void iterate(Machine *m, const Instruction *in) {
    Item *item = m->item;
    leave_loops(item, in->depth + 1);
    const bool goes_on = item->trail && item->trail->site == in->site;
    const uint32_t pass = goes_on ? item->trail->pass + 1 : 0;
    leave_loops(item, in->depth);
    push_trail(m, item->trail, in->site, pass);
}

static void call(Machine *m, const Instruction *in) {
    Item *item = m->item;
    const Function *function = in->site->expr->call.function;
    if (trail_depth(item->trail) > MAX_TRAIL_DEPTH) {
        item->state = ITEM_ABANDONED;
        return;
    }
    const Routine *routine = program_routine(m->program, function);
    push_trail(m, item->trail, in->site, 0);
    Frame *frame = enter_frame(m, item->frame, routine, item->trail);
    for (unsigned i = 0; i < function->param_count; i++)
        memcpy(&frame->cells[routine->params[i]], call_argument(item, in, i),
               type_lane_count(function->variables[i]->type) * sizeof(Cell));
    item->frame = frame;
}

static void give_back(Item *item, const Instruction *in) {
    const Frame *frame = item->frame;
    if (!frame->caller) {
        item->state = ITEM_ENDED;
        return;
    }
    const Instruction *call = frame->caller->next - 1;
    for (unsigned i = 0; i < call->lanes; i++) {
        Cell *result = &frame->caller->cells[call->dst + i];
        *result = i < in->lanes ? frame->cells[in->a + i] : (Cell){.marks = MARK_UNSET};
        result->marks |= frame->cells[in->b].marks;
    }
    item->trail = frame->entry->outer;
    forget_data_loop(item);
    item->frame = frame->caller;
}

static void decide(Machine *m, const Instruction *in, Marks condition, uint32_t outcome) {
    Item *item = m->item;
    Decision *decision = ARENA_NEW(m->arena, Decision);
    *decision = (Decision){trail_at(item->trail, in->site), outcome, condition, item->decision};
    item->decision = decision;
    item->has_acquired |= (condition & MARK_ATOMIC) != 0;
    item->tests |= condition;
    if (!(condition & (MARKS_OF_IDS | MARK_OWN_DATA)) && in->site->stmt->kind != STMT_LOOP)
        item->settings |= condition;
    m->run->steering |= condition;
    m->run->is_approximate |= (condition & MARK_ADDRESS) != 0;
    machine_coverage(m, in->site)->went[outcome != 0] = true;
}

static void mark_dependents(Cell *cells, const Instruction *in) {
    Marks marks = cells[in->a].marks & CONTROL_MARKS;
    if (in->operation && (marks & MARK_DATA)) // Only the data bounds what such a loop counts.
        marks |= MARK_RAW;
    if (marks & MARKS_UNCERTAIN)
        for (unsigned i = 0; i < in->list.count; i++)
            cells[in->list.items[i]].marks |= marks;
}

static void branch(Machine *m, Frame *frame, const Instruction *in) {
    const Cell condition = frame->cells[in->a];
    const bool holds = scalar_is_true(in->type, condition.value);
    decide(m, in, condition.marks, holds);
    note_test(m, in->site, condition.marks, holds);
    if (in->operation)
        m->run->loop_tests |= condition.marks;
    else if (condition.marks & MARKS_OF_IDS)
        m->run->guards |= condition.marks;
    mark_dependents(frame->cells, in);
    if (!holds)
        frame->next = frame->code + in->target;
}

static uint32_t arm_entry(const Instruction *in, Scalar value) {
    const Stmt *stmt = in->site->stmt;
    uint32_t fallback = in->target;
    for (unsigned i = 0; i < stmt->choice.arm_count; i++) {
        const SwitchArm *arm = &stmt->choice.arms[i];
        fallback = arm->is_default ? in->list.items[i] : fallback;
        if (switch_arm_takes(arm, in->type, value))
            return in->list.items[i];
    }
    return fallback;
}

static void choose_arm(Machine *m, Frame *frame, const Instruction *in) {
    const Stmt *stmt = in->site->stmt;
    for (unsigned i = 0; i < stmt->choice.arm_count && m->item->serial == 1; i++)
        if (stmt->choice.arms[i].case_count)
            thresholds_note(&m->run->thresholds, in->type, (Scalar){.i = stmt->choice.arms[i].cases[0].first},
                            frame->cells[in->a].marks);
    const uint32_t entry = arm_entry(in, frame->cells[in->a].value);
    decide(m, in, frame->cells[in->a].marks, entry);
    note_test(m, in->site, frame->cells[in->a].marks, entry != in->target);
    frame->next = frame->code + entry;
}

// A test that holds gives 1 on scalars, and -1 in the lanes of a vector.
static Scalar as_lane_truth(const Instruction *in, Scalar truth) {
    return in->lanes > 1 ? (Scalar){.i = -truth.i} : truth;
}

static void unary(Cell *cells, const Instruction *in) {
    for (unsigned i = 0; i < in->lanes; i++) {
        const Cell operand = cells[in->a + i];
        const Scalar result = eval_unary(in->operation, in->type, operand.value);
        cells[in->dst + i] =
            (Cell){in->operation == UNARY_NOT ? as_lane_truth(in, result) : result, operand.marks};
    }
}

// What an operator adds to the marks of its operands.
static Marks marks_of_operation(BinaryOp op, const Type *type, Marks lhs, Marks rhs) {

    if (type->kind == TYPE_FLOAT) // A device may fuse it with its neighbour, or divide roughly.
        return MARK_INEXACT;
    if (!marks_arguments(lhs))
        return 0;
    // `pattern >> id` looks up a table that is packed into an argument. The search could never guess a
    // sensible one, so its entries count as data.
    if (op == BINARY_SHR && !(lhs & MARKS_OF_IDS) && (rhs & MARKS_OF_IDS))
        return MARK_DATA | MARK_RAW;
    return (op == BINARY_REM || op == BINARY_AND) && (lhs & MARKS_OF_IDS) ? MARK_ROTATED : 0;
}

static void binary(Machine *m, Cell *cells, const Instruction *in) {
    const BinaryOp op = in->operation;
    for (unsigned i = 0; i < in->lanes; i++) {
        const Cell lhs = cells[in->a + i];
        const Cell rhs = cells[in->b + i];
        Cell result = {.marks = lhs.marks | rhs.marks};
        if (result.marks & (MARK_RAW | MARKS_OF_INCIDENTS))
            result.marks = marks_after_binary(op, in->type, lhs, rhs);
        if (!eval_binary(op, in->type, lhs.value, rhs.value, &result.value))
            result = (Cell){.marks = result.marks | MARK_UNSET};
        if (op < BINARY_EQ)
            result.marks |= marks_of_operation(op, in->type, lhs.marks, rhs.marks);
        else
            result.value = as_lane_truth(in, result.value);
        if (binary_is_comparison(op) && !lhs.marks != !rhs.marks && m->item->serial == 1)
            thresholds_note(&m->run->thresholds, in->type, lhs.marks ? rhs.value : lhs.value, result.marks);
        cells[in->dst + i] = result;
    }
}

static void convert(Cell *cells, const Instruction *in) {
    for (unsigned i = 0; i < in->lanes; i++)
        cells[in->dst + i] =
            (Cell){eval_convert(in->type, in->result_type, cells[in->a + i].value), cells[in->a + i].marks};
}

static void reinterpret(Cell *cells, const Instruction *in) {
    uint8_t bytes[MAX_LANES * sizeof(Scalar)] = {0};
    const Type *from = cell_type(in->type);
    const Type *to = cell_type(in->result_type);
    Marks marks = 0;
    for (unsigned i = 0; i < type_lane_count(in->type); i++) {
        scalar_store(from, cells[in->a + i].value, bytes + i * from->size);
        marks |= cells[in->a + i].marks & (i ? ~MARKS_OF_INCIDENTS : ~(Marks)0);
    }
    for (unsigned i = 0; i < in->lanes; i++)
        cells[in->dst + i] = (Cell){scalar_load(to, bytes + i * to->size), marks};
}

static void pick(Cell *cells, const Instruction *in) {
    for (unsigned i = 0; i < in->lanes; i++) {
        const Cell condition = cells[in->a + i];
        if (condition_selects(in->type, condition.value))
            cells[in->dst + i] = cells[in->b + i];
        cells[in->dst + i].marks |= condition.marks;
    }
}

static void fill(Cell *cells, unsigned lanes, Cell cell) {
    for (unsigned i = 0; i < lanes; i++)
        cells[i] = cell;
}

static Touch plain_touch(const Cell *cells, const Instruction *in, ActionKind kind) {
    return (Touch){
        .site = in->site, .address = cells[in->a], .size = in->lanes * in->type->size, .kind = kind};
}

static void read_variable(Machine *m, Cell *cells, const Instruction *in) {
    machine_coverage(m, in->site)->is_reached = true;
    for (unsigned i = 0; i < in->lanes; i++)
        if (cells[i].marks & MARK_BLANK)
            cells[i].marks = note_blank_read(m, NULL, &(Touch){.site = in->site});
}

static inline void execute(Machine *m, Frame *frame, const Instruction *in) {
    Cell *cells = frame->cells;
    switch (in->code) {
    case CODE_CONSTANT:
        cells[in->dst] = (Cell){.value = in->constant};
        break;
    case CODE_UNSET:
        fill(cells + in->dst, in->lanes, (Cell){.marks = MARK_UNSET | (in->operation ? MARK_BLANK : 0)});
        break;
    case CODE_READ:
        read_variable(m, cells + in->a, in);
        break;
    case CODE_MOVE:
        for (unsigned i = 0; i < in->lanes; i++)
            cells[in->dst + i] = cells[in->a + i];
        break;
    case CODE_SPLAT:
        fill(cells + in->dst, in->lanes, cells[in->a]);
        break;
    case CODE_CONVERT:
        convert(cells, in);
        break;
    case CODE_REINTERPRET:
        reinterpret(cells, in);
        break;
    case CODE_UNARY:
        unary(cells, in);
        break;
    case CODE_BINARY:
        binary(m, cells, in);
        break;
    case CODE_PICK:
        pick(cells, in);
        break;
    case CODE_ADVANCE:
        cells[in->a].marks |= cells[in->a].marks & ~cells[in->b].marks & MARK_DATA ? MARK_CURSOR : 0;
        break;
    case CODE_INDEX:
        m->run->is_approximate |= (cells[in->b].marks & MARK_ADDRESS) != 0;
        cells[in->dst] = pointer_advance(cells[in->a], cells[in->b], in->constant.i);
        break;
    case CODE_OFFSET:
        cells[in->dst] = (Cell){{.u = cells[in->a].value.u + in->constant.u}, cells[in->a].marks};
        break;
    case CODE_LOAD:
        machine_load(m, plain_touch(cells, in, ACTION_READ), in->type, cells + in->dst);
        break;
    case CODE_STORE:
        machine_store(m, plain_touch(cells, in, ACTION_WRITE), in->type, cells + in->b);
        break;
    case CODE_COPY:
        machine_copy(m, in->site, cells[in->a], cells[in->b], in->type);
        break;
    case CODE_CLEAR:
        pages_clear(m->pages, cells[in->a].value.u, in->type->size);
        break;
    case CODE_FORGET:
        pages_forget(m->pages, cells[in->a].value.u, in->type->size);
        break;
    case CODE_JUMP:
        frame->next = frame->code + in->target;
        break;
    case CODE_BRANCH:
        branch(m, frame, in);
        break;
    case CODE_SWITCH:
        choose_arm(m, frame, in);
        break;
    case CODE_JOIN:
        mark_dependents(cells, in);
        break;
    case CODE_ITERATE:
        iterate(m, in);
        break;
    case CODE_LEAVE:
        leave_loops(m->item, in->depth);
        forget_data_loop(m->item);
        break;
    case CODE_CALL:
        call(m, in);
        break;
    case CODE_BUILTIN:
        builtin_execute(m, in);
        break;
    case CODE_RETURN:
        give_back(m->item, in);
        break;
    case CODE_STOP:
        m->item->state = ITEM_ABANDONED;
        break;
    }
}

void item_resume(Machine *m, uint64_t last_step) {
    Item *item = m->item;
    Run *run = m->run;
    const bool has_lineage = m->lineage;
    while (item->state == ITEM_READY) {
        Frame *frame = item->frame;
        const Instruction *in = frame->next++;
        run->steps += in->cost;
        if (run->steps > last_step) {
            item->state = ITEM_ABANDONED;
            return;
        }
        execute(m, frame, in);
        if (has_lineage)
            lineage_follow(m, frame, in);
    }
}
