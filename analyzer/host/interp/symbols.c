// Gives each unknown integer that is computed from symbols a symbol of its own, by value numbering: the same
// operation on the same operands gets the same one.
#include "analyzer/host/interp/memory.h"

static guint hash_operand(const SizeTerm *term) {
    return term->kind == SIZE_CONSTANT ? g_int64_hash(&term->constant) : term->symbol;
}

static guint hash_operation(const void *key) {
    enum { PRIME = 1000003 };
    const SizeTerm *term = key;
    return ((hash_operand(term->operation.lhs) * PRIME) + hash_operand(term->operation.rhs)) * PRIME +
           term->operation.op;
}

static bool same_operand(const SizeTerm *a, const SizeTerm *b) {
    return a->symbol == b->symbol && (a->symbol || a->constant == b->constant);
}

static gboolean same_operation(const void *key, const void *other) {
    const SizeTerm *a = key, *b = other;
    return a->operation.op == b->operation.op && same_operand(a->operation.lhs, b->operation.lhs) &&
           same_operand(a->operation.rhs, b->operation.rhs);
}

static SizeTerm *keep(Memory *memory, SizeTerm term) {
    memory->spent_bytes += sizeof term;
    return arena_copy(memory->lasting, &term, 1, sizeof term);
}

static SizeTerm *add_symbol(Memory *memory, SizeTerm term) {
    term.symbol = memory->terms->len + 1;
    SizeTerm *kept = keep(memory, term);
    g_ptr_array_add(memory->terms, kept);
    return kept;
}

void symbols_init(Memory *memory) {
    memory->terms = arena_ptr_array(memory->arena);
    memory->operations = arena_hash_table(memory->arena, hash_operation, same_operation);
}

uint32_t symbol_new(Memory *memory) {
    return add_symbol(memory, (SizeTerm){.kind = SIZE_SYMBOL, .node_count = 1})->symbol;
}

void symbol_suggest_name(Memory *memory, uint32_t symbol, const char *name) {
    SizeTerm *term = symbol ? memory->terms->pdata[symbol - 1] : NULL;
    if (term && term->kind == SIZE_SYMBOL && !term->name)
        term->name = arena_strdup(memory->lasting, name);
}

const SizeTerm *symbol_term(const Memory *memory, uint32_t symbol) {
    return symbol ? memory->terms->pdata[symbol - 1] : NULL;
}

uint32_t symbol_of_operation(Memory *memory, BinaryOp op, Value lhs, Value rhs) {
    const SizeTerm lhs_number = size_term_constant(lhs.number.i),
                   rhs_number = size_term_constant(rhs.number.i);
    const SizeTerm *left = lhs.kind == VALUE_NUMBER ? &lhs_number : symbol_term(memory, lhs.symbol);
    const SizeTerm *right = rhs.kind == VALUE_NUMBER ? &rhs_number : symbol_term(memory, rhs.symbol);
    if (!size_term_has_operator(op) || !left || !right || !(left->symbol || right->symbol))
        return 0;
    // `n * sizeof(char)` and `0 + n` are `n`.
    const int64_t identity = op == BINARY_MUL || op == BINARY_DIV ? 1 : 0;
    if (!right->symbol && right->constant == identity && op != BINARY_AND && op != BINARY_REM)
        return left->symbol;
    if (!left->symbol && left->constant == identity && (op == BINARY_ADD || op == BINARY_MUL))
        return right->symbol;

    SizeTerm term = {.kind = SIZE_OPERATION,
                     .node_count = left->node_count + right->node_count + 1,
                     .operation = {op, left, right}};
    if (term.node_count > MAX_SIZE_TERM_NODES)
        return 0;
    SizeTerm *known = g_hash_table_lookup(memory->operations, &term);
    if (!known) {
        term.operation.lhs = left->symbol ? left : keep(memory, *left);
        term.operation.rhs = right->symbol ? right : keep(memory, *right);
        known = add_symbol(memory, term);
        g_hash_table_add(memory->operations, known);
    }
    return known->symbol;
}
