#include "analyzer/kernel/witness/triage/lists.h"

#include "analyzer/ir/eval.h"
#include "analyzer/ir/launch_spec.h"
#include "analyzer/ir/walk.h"
#include "analyzer/kernel/witness/machine/shadow.h"

static Taint address_of(const ShadowAccess *record) {
    return record->access.address.taint;
}

// Stores of one value are for other rows to judge.
static bool may_do_harm(const AccessPair *pair) {
    const ShadowAccess *a = pair->earlier, *b = pair->later;
    if (!action_writes(a->access.kind) || !action_writes(b->access.kind))
        return !a->follows_own_write && !b->follows_own_write;
    return a->access.value.value.u != b->access.value.value.u ||
           (a->follows_own_read && b->follows_own_read &&
            (a->access.value.taint & (TAINT_DATA | TAINT_SHARED)));
}

static bool is_stated(const ShadowAccess *record) {
    return !(address_of(record) & TAINT_DATA) ||
           (address_of(record) & (TAINT_STATED | TAINT_INEXACT)) == TAINT_STATED;
}

// `distinct` and `sorted` say nothing of how a list's elements lie beside those of another, or beside the
// ids.
bool meets_on_stated_data(const TriageCase *c) {
    const ShadowAccess *a = c->pair->earlier, *b = c->pair->later;
    return ((address_of(a) | address_of(b)) & TAINT_STATED) && is_stated(a) && is_stated(b) &&
           (!c->run->kernel->spec->list_properties || a->access.site == b->access.site) &&
           may_do_harm(c->pair);
}

// No id goes into the index, not even as a count of rounds, so they meet whatever the data is.
bool shares_one_index(const TriageCase *c) {
    const ShadowAccess *a = c->pair->earlier, *b = c->pair->later;
    const Taint varying = TAINT_IDS | TAINT_OWN_DATA | TAINT_CURSOR | TAINT_ATOMIC | TAINT_SHARED;
    return (address_of(a) & TAINT_DATA) && !((address_of(a) | address_of(b)) & varying) &&
           !(c->run->loop_tests & TAINT_IDS) && c->run->input.data.kind == DATA_VARIED &&
           a->access.site == b->access.site && a->access.kind == ACTION_WRITE &&
           b->access.kind == ACTION_WRITE && may_do_harm(c->pair);
}

// It was read at a place of the work-item's own, and is used as it is.
static bool is_listed(const ShadowAccess *record) {
    return (address_of(record) & (TAINT_DATA | TAINT_OWN_PLACE | TAINT_NARROWED)) ==
           (TAINT_DATA | TAINT_OWN_PLACE);
}

// A counter shows as one only once it has stepped, so the first round of such a loop is given the benefit.
static bool walks_on(const ShadowAccess *record) {
    return (address_of(record) & TAINT_CURSOR) || (record->is_in_data_loop && !record->is_repeat);
}

bool walks_from_listed_offset(const TriageCase *c) {
    const ShadowAccess *a = c->pair->earlier, *b = c->pair->later;
    return is_listed(a) && is_listed(b) && (walks_on(a) || walks_on(b));
}

// What a count goes up by: an integer that is the same for all, or 1 in a floating type.
static bool is_step(const Expr *amount) {
    Scalar value;
    amount = expr_without_casts(amount);
    if (amount->kind == EXPR_LOAD)
        return amount->type->kind == TYPE_INT && amount->operand->kind == EXPR_VARIABLE &&
               amount->operand->variable->storage == STORAGE_PARAMETER;
    return type_is_number(amount->type) && eval_expr(amount, NULL, NULL, &value) &&
           (amount->type->kind != TYPE_FLOAT || value.f == 1);
}

typedef struct {
    const Expr *place;
    bool counts;
} CountSearch;

static bool find_count(const Expr *expr, void *data) {
    CountSearch *search = data;
    if (expr->kind != EXPR_ASSIGN || expr->assign.target != search->place)
        return true;
    const Expr *value = expr_without_casts(expr->assign.value);
    if (expr->assign.is_update)
        search->counts = expr->assign.op <= BINARY_SUB && is_step(value);
    else if (value->kind == EXPR_BINARY && value->binary.op <= BINARY_SUB)
        search->counts =
            (expr_without_casts(value->binary.lhs)->kind == EXPR_LOAD && is_step(value->binary.rhs)) ||
            (expr_without_casts(value->binary.rhs)->kind == EXPR_LOAD && is_step(value->binary.lhs));
    return false;
}

// An update that counts, as `h[v]++`, or gathers what is the work-item's own, as `sum[label[i]] += x[i]`.
static bool expects_repeats(const ShadowAccess *record) {
    if (!shadow_is_data_update(record))
        return false;
    if (record->access.value.taint & (TAINT_IDS | TAINT_OWN_PLACE))
        return true;
    CountSearch search = {record->access.site->expr, false};
    walk_stmt(record->access.site->stmt, &(Visitor){.expr = find_count, .data = &search});
    return search.counts;
}

bool uses_list_of_indices(const TriageCase *c) {
    const ShadowAccess *a = c->pair->earlier, *b = c->pair->later;
    return is_listed(a) && is_listed(b) && !expects_repeats(a) && !expects_repeats(b);
}
