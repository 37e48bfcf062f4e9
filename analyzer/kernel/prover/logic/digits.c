#include "analyzer/kernel/prover/logic/digits.h"

#include "analyzer/kernel/prover/logic/bounds.h"
#include "analyzer/kernel/prover/logic/operations.h"
#include "analyzer/kernel/prover/logic/rewrite.h"
#include "analyzer/kernel/prover/logic/unpacking.h"

// Few tensors have a higher rank, and the orders of more axes are too many to search.
enum { MAX_AXES = 6 };
// A padded stride such as `left + w + right` is at first an axis for each addend.
enum { MAX_UNITS = 3 * MAX_AXES };
// The tracer counts the versions of an argument from 0, and never gets this far.
enum { SIGN_VERSION_BIT = 30 };

typedef struct {
    const Monomial *unit; // The factor by which its addends were gathered.
    const Term *stride, *digit;
    // `digit < counts[0]` and `-digit < counts[1]`, if `bounds` holds. All are NULL if it has no bounds.
    const Term *counts[2];
    const Cond *bounds;
} Axis;

// `0 <= inner.digit + axes[0].stride * axes[0].digit + ... <= width`
typedef struct {
    Logic *logic;
    GPtrArray *facts;    // Of Cond: the other conjuncts, to take bounds from.
    const Cond *rest;    // All of those.
    const Cond *premise; // Under which the sum equals the one that was given.
    const Term *whole;
    int64_t width;
    DigitReading reading;
    SymbolSet *guarded; // In READING_GUARDED: what the facts have in addends that vary.
    bool has_tails;     // In READING_TAILS: the axes or their bounds may differ from the plain ones.

    Axis inner, axes[MAX_UNITS];
    unsigned count;
} DigitSum;

static void digit_sum_clear(DigitSum *sum) {
    g_clear_pointer(&sum->facts, g_ptr_array_unref);
    g_clear_pointer(&sum->guarded, symbol_set_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DigitSum, digit_sum_clear)

// ---- Finding the sum

// Sizes that ids and counters are made with belong to the digit, and so does the count of a loop's rounds.
static bool is_of_stride(const DigitSum *sum, const Symbol *factor, Depends of_addend) {
    if (varies(factor->depends) || (sum->guarded && symbol_set_has(sum->guarded, factor)))
        return false;
    if (factor->kind == SYMBOL_GLOBAL_SIZE)
        return !(of_addend & ON_LOOPS);
    if (factor->kind == SYMBOL_MINIMUM)
        return varies(of_addend);
    return factor->kind != SYMBOL_LOCAL_SIZE && factor->kind != SYMBOL_GROUP_COUNT &&
           factor->kind != SYMBOL_SUB_GROUP;
}

// The factors of `monomial` that make a stride, or NULL.
static const Monomial *unit_of(const DigitSum *sum, const Monomial *monomial) {
    const Depends depends = term_monomial(sum->logic, monomial)->depends;
    const Term *unit = term_constant(sum->logic, 1);
    for (unsigned i = 0; i < monomial->degree; i++)
        if (is_of_stride(sum, monomial->factors[i], depends))
            unit = term_mul(sum->logic, unit, monomial->factors[i]->term);
    return unit->count ? unit->addends[0].monomial : NULL;
}

// `c ? stride : 0`, which a step under a test leaves behind, is `stride * (c ? 1 : 0)`.
static const Term *expose_choices(Logic *logic, const Term *term) {
    const Term *exposed = term;
    for (unsigned i = 0; i < term->count; i++) {
        const Symbol *choice = term->addends[i].monomial->factors[0];
        if (term->addends[i].monomial->degree > 1 || choice->kind != SYMBOL_CHOICE ||
            !varies(choice->depends))
            continue;
        const Term *gap = term_sub(logic, choice->args[0], choice->args[1]);
        if (term_is_constant(gap) || varies(gap->depends))
            continue;
        const Term *value =
            term_add(logic, choice->args[1], term_mul(logic, gap, term_truth(logic, choice->cond)));
        exposed =
            term_add(logic, exposed,
                     term_scale(logic, term_sub(logic, value, choice->term), term->addends[i].coefficient));
    }
    return exposed;
}

static bool has_stride(const DigitSum *sum, const Term *term) {
    for (unsigned i = 0; varies(term->depends) && i < term->count; i++)
        if (unit_of(sum, term->addends[i].monomial))
            return true;
    return false;
}

// Takes an equation, or two neighbouring inequalities that leave a term few values, out of the conjuncts.
static bool find_sum(DigitSum *sum, const Cond *cond) {
    Logic *logic = sum->logic;
    GPtrArray *facts = sum->facts = g_ptr_array_new();
    cond_flatten(cond, COND_AND, facts);
    for (unsigned i = 0; i < facts->len && !sum->whole; i++) {
        const Cond *fact = facts->pdata[i], *next = i + 1 < facts->len ? facts->pdata[i + 1] : cond_true;
        const Term *width = fact->kind == COND_ZERO ? term_constant(logic, 0) : NULL;
        if (fact->kind == COND_NON_NEGATIVE && next->kind == COND_NON_NEGATIVE)
            width = term_add(logic, fact->term, next->term);
        if (!width || !term_is_constant(width) || !interval_within(width->range, (Interval){0, INT32_MAX}) ||
            !has_stride(sum, fact->term))
            continue;
        sum->premise = cond_true;
        sum->whole = term_fold_divisions(logic, expose_choices(logic, fact->term), &sum->premise);
        sum->width = width->constant;
        g_ptr_array_remove_range(facts, i, fact->kind == COND_ZERO ? 1 : 2);
    }
    sum->rest = cond_true;
    for (unsigned i = 0; sum->whole && i < facts->len; i++)
        sum->rest = cond_and(logic, sum->rest, facts->pdata[i]);
    return sum->whole != NULL;
}

// ---- Its axes

static bool divides(Logic *logic, const Monomial *factor, const Monomial *multiple) {
    const Term *rest = NULL;
    term_divide(logic, term_monomial(logic, multiple), factor, &rest);
    return rest->count == 0;
}

// Whether `fact` bounds something that varies by an argument that is also a stride.
static bool is_tail_test(const DigitSum *sum, const Cond *fact) {
    if (!varies(fact->depends) || (fact->kind != COND_NON_NEGATIVE && fact->kind != COND_ZERO))
        return false;
    g_autoptr(SymbolSet) used = symbol_set_new();
    symbol_set_add_term(used, fact->term);
    for (unsigned i = 0; i < sum->whole->count; i++) {
        const Monomial *unit = unit_of(sum, sum->whole->addends[i].monomial);
        for (unsigned j = 0; unit && j < unit->degree; j++)
            if (symbol_set_has(used, unit->factors[j]))
                return true;
    }
    return false;
}

// Bounds come from the earliest fact that fits, but the tests of a tail follow that of the launch's size, and
// each is stricter than the last.
static bool put_tail_tests_first(DigitSum *sum) {
    bool has_moved = false;
    for (unsigned i = 1; i < sum->facts->len; i++) {
        if (!is_tail_test(sum, sum->facts->pdata[i]))
            continue;
        has_moved = true;
        g_ptr_array_insert(sum->facts, 0, g_ptr_array_steal_index(sum->facts, i));
    }
    return has_moved;
}

// False if the sum's reading is no other than the plain one.
static bool begin_reading(DigitSum *sum) {
    Logic *logic = sum->logic;
    if (sum->reading == READING_TAILS) {
        sum->has_tails = put_tail_tests_first(sum);
        return true;
    }
    if (sum->reading == READING_IN_GROUP) {
        const unsigned count = sum->facts->len;
        for (unsigned i = count; i-- > 0 && !(sum->whole->depends & ON_GROUP);)
            if (((const Cond *)sum->facts->pdata[i])->depends & ON_GROUP)
                g_ptr_array_remove_index(sum->facts, i);
        return sum->facts->len < count;
    }
    if (sum->reading != READING_GUARDED)
        return sum->reading == READING_PLAIN ||
               term_varying_part(logic, sum->whole)->count < sum->whole->count;
    sum->guarded = symbol_set_new();
    for (unsigned i = 0; i < sum->facts->len; i++) {
        const Cond *fact = sum->facts->pdata[i];
        if (fact->kind == COND_NON_NEGATIVE)
            symbol_set_add_term(sum->guarded, term_varying_part(logic, fact->term));
    }
    for (unsigned i = 0; i < sum->whole->count; i++) {
        const Monomial *monomial = sum->whole->addends[i].monomial;
        if (unit_of(sum, monomial) != unit_of(&(DigitSum){.logic = logic}, monomial))
            return true;
    }
    return false;
}

// The axis that takes `addend`. That is the inner one if it has no stride, and NULL if there are too many.
static Axis *axis_for(DigitSum *sum, Addend addend) {
    Logic *logic = sum->logic;
    const bool joins_an_axis =
        sum->reading != READING_SHIFTS && !varies(term_monomial(logic, addend.monomial)->depends);
    const Monomial *unit = unit_of(sum, addend.monomial);
    Axis *best = NULL;
    for (Axis *axis = sum->axes; unit && axis < sum->axes + sum->count; axis++)
        if (axis->unit == unit || (joins_an_axis && divides(logic, axis->unit, unit)))
            best = !best || axis->unit->degree > best->unit->degree ? axis : best;
    if (best || !unit || joins_an_axis)
        return best ? best : &sum->inner;
    if (sum->count == MAX_UNITS)
        return NULL;
    sum->axes[sum->count] =
        (Axis){.unit = unit, .stride = term_monomial(logic, unit), .digit = term_constant(logic, 0)};
    return &sum->axes[sum->count++];
}

// Moves a whole multiple of `axis`'s digit out of `other`'s: the stride of `y * w + 2 * y` is `w + 2`.
static void absorb(Logic *logic, Axis *axis, Axis *other) {
    const Term *moving = term_varying_part(logic, axis->digit);
    for (unsigned i = 0; moving->count && i < other->digit->count; i++) {
        if (other->digit->addends[i].monomial != moving->addends[0].monomial)
            continue;
        const int64_t multiple = other->digit->addends[i].coefficient / moving->addends[0].coefficient;
        if (term_sub(logic, other->digit, term_scale(logic, moving, multiple))->count + moving->count !=
            other->digit->count)
            return;
        other->digit = term_sub(logic, other->digit, term_scale(logic, axis->digit, multiple));
        axis->stride = term_add(logic, axis->stride, term_scale(logic, other->stride, multiple));
        return;
    }
}

static void bound_axis(const DigitSum *sum, Axis *axis) {
    Logic *logic = sum->logic;
    const Term *sides[] = {axis->digit, term_scale(logic, axis->digit, -1)};
    const Term *most[] = {guess_upper_bound(logic, sum->facts, sides[0]),
                          guess_upper_bound(logic, sum->facts, sides[1])};
    if (!most[0] || !most[1])
        return;
    axis->bounds = cond_and(logic, cond_le(logic, sides[0], most[0]), cond_le(logic, sides[1], most[1]));
    for (unsigned i = 0; i < 2; i++)
        axis->counts[i] = term_offset(logic, most[i], 1);
}

// Lower for an axis that is likelier to be an inner one: authors give those to the first dimension, to the
// work-items of a group, and to the low digits of an unpacked index.
static unsigned outwardness(Logic *logic, const Axis *axis) {
    if (!axis->bounds || !varies(axis->digit->depends))
        return axis->bounds ? UINT_MAX - 1 : UINT_MAX;
    g_autoptr(SymbolSet) used = symbol_set_new();
    symbol_set_add_term(used, axis->digit);
    unsigned dimension = 0;
    for (unsigned i = 0; i < used->symbols->len; i++) {
        const Symbol *symbol = used->symbols->pdata[i];
        if (symbol_kind_is_id(symbol->kind))
            dimension = MAX(dimension, symbol->tag);
    }
    const Term *lead = term_monomial(logic, axis->digit->addends[axis->digit->count - 1].monomial);
    const Term *start = unpacked_digit(logic, lead).start;
    const unsigned place = start->count ? 1 + start->addends[0].monomial->degree : start->constant > 1;
    const bool is_of_groups = !(axis->digit->depends & (ON_ITEM | ON_LOOPS));
    return (dimension * 2 + is_of_groups) * (MAX_DEGREE + 2) + place;
}

static bool lies_within(Logic *logic, const Axis *a, const Axis *b) {
    if (divides(logic, a->unit, b->unit) || divides(logic, b->unit, a->unit))
        return a->unit->degree < b->unit->degree;
    const unsigned first = outwardness(logic, a), second = outwardness(logic, b);
    return first != second ? first < second : a->unit->id < b->unit->id;
}

static int64_t digit_content(const Axis *axis) {
    return greatest_common_divisor(term_content(axis->digit), axis->digit->constant);
}

// The part of an axis's content that the strides made of its unit have too. The rest is the size of a block.
static int64_t shared_content(const DigitSum *sum, const Axis *axis) {
    int64_t content = digit_content(axis);
    for (const Axis *outer = sum->axes; outer < sum->axes + sum->count; outer++)
        if (divides(sum->logic, axis->unit, outer->unit))
            content = greatest_common_divisor(content, digit_content(outer) * term_content(outer->stride));
    return digit_content(axis) ? content : 0;
}

static bool split_into_axes(DigitSum *sum) {
    Logic *logic = sum->logic;
    sum->inner =
        (Axis){.stride = term_constant(logic, 1), .digit = term_constant(logic, sum->whole->constant)};

    // The addends that vary make the axes, and the others then join them.
    const Term *varying = term_varying_part(logic, sum->whole);
    const Term *parts[] = {varying, term_sub(logic, sum->whole, varying)};
    for (unsigned p = 0; p < 2; p++) {
        for (unsigned i = 0; i < parts[p]->count; i++) {
            Axis *axis = axis_for(sum, parts[p]->addends[i]);
            if (!axis)
                return false;
            const Term *addend = term_from_addends(logic, &parts[p]->addends[i], 1, 0);
            axis->digit = term_add(logic, axis->digit,
                                   axis->unit ? term_divide(logic, addend, axis->unit, NULL) : addend);
        }
    }

    // Each stride takes all that it can, so that its digit moves in steps of one.
    for (unsigned i = 0; i < sum->count; i++) {
        Axis *axis = &sum->axes[i];
        const int64_t content =
            sum->reading == READING_TAILS ? shared_content(sum, axis) : digit_content(axis);
        if (content == 0)
            continue;
        sum->has_tails |= content != digit_content(axis);
        axis->digit = term_reduce(logic, axis->digit, content, axis->digit->constant / content);
        axis->stride = term_scale(logic, axis->stride, content);
        absorb(logic, axis, &sum->inner);
        for (unsigned j = i + 1; j < sum->count; j++)
            absorb(logic, axis, &sum->axes[j]);
    }
    if (sum->reading == READING_TAILS && !sum->has_tails)
        return false;
    for (unsigned i = sum->count; i-- > 0;)
        if (sum->axes[i].digit == term_constant(logic, 0))
            sum->axes[i] = sum->axes[--sum->count];
    if (sum->count > MAX_AXES)
        return false;
    for (unsigned i = sum->count; i-- > 0;)
        bound_axis(sum, &sum->axes[i]);
    bound_axis(sum, &sum->inner);

    for (unsigned i = 0; i < sum->count; i++) {
        for (unsigned j = i + 1; j < sum->count; j++) {
            if (lies_within(logic, &sum->axes[j], &sum->axes[i])) {
                const Axis outer = sum->axes[i];
                sum->axes[i] = sum->axes[j];
                sum->axes[j] = outer;
            }
        }
    }
    return sum->count > 0 && sum->inner.bounds;
}

// ---- The lemma

// That `outer`'s stride passes all that the axes up to `axis` add up to, if the same holds of theirs.
// Those add up to less than `stride * counts[0]`, and to more than `width - stride * counts[1]`.
static const Cond *leaves_room(const DigitSum *sum, const Axis *axis, const Axis *outer) {
    Logic *logic = sum->logic;
    const Term *stride = axis->stride, *outer_stride = outer->stride;
    // A stride that leaves room is positive, so it can be cancelled.
    const int64_t scale = greatest_common_divisor(term_content(stride), stride->constant);
    for (unsigned i = 0; i < stride->count; i++) {
        const Term *factor = term_reduce(logic, stride, scale, stride->constant / scale);
        const Term *ratio = term_divide(logic, outer_stride, stride->addends[i].monomial, NULL);
        if (term_mul(logic, factor, ratio) == outer_stride) {
            outer_stride = ratio;
            stride = term_constant(logic, scale);
        }
    }
    const Term *above = term_mul(logic, stride, axis->counts[0]);
    const Term *below =
        term_mul(logic, stride, term_offset(logic, axis->counts[1], axis->unit ? 0 : sum->width));
    return cond_and(logic, cond_le(logic, above, outer_stride), cond_le(logic, below, outer_stride));
}

static const Cond *digits_are_zero(const DigitSum *sum) {
    Logic *logic = sum->logic;
    const Term *inner = sum->inner.digit;
    const Cond *above = cond_non_negative(logic, inner);
    const Cond *below = cond_le(logic, inner, term_constant(logic, sum->width));
    const bool is_equation = above->kind == COND_NON_NEGATIVE && below->kind == COND_NON_NEGATIVE &&
                             term_scale(logic, above->term, -1) == below->term;
    const Cond *zeros = is_equation ? cond_zero(logic, above->term) : cond_and(logic, above, below);
    for (unsigned i = 0; i < sum->count; i++)
        zeros = cond_and(logic, zeros, cond_zero(logic, sum->axes[i].digit));
    return zeros;
}

// ---- The order of the axes

// A search for the order that leaves the fewest side conditions unproved, by branch and bound.
typedef struct {
    const DigitSum *sum;
    Refutes refutes;
    void *data;
    const SymbolSet *known; // What the facts speak of.
    const Cond *unproved;   // In the best order so far, or NULL.
    unsigned limit;         // An order must leave fewer than this.
} OrderSearch;

static bool is_implied(const OrderSearch *search, const Cond *cond) {
    Logic *logic = search->sum->logic;
    if (cond->kind == COND_AND)
        return is_implied(search, cond->left) && is_implied(search, cond->right);
    if (cond == cond_true || cond == cond_false || g_ptr_array_find(search->sum->facts, cond, NULL))
        return cond != cond_false;
    for (unsigned i = 0; cond->term && i < cond->term->count; i++) {
        const Monomial *monomial = cond->term->addends[i].monomial;
        const Symbol *symbol = monomial->factors[0];
        if (monomial->degree == 1 && symbol->kind == SYMBOL_PARAMETER && symbol->range.low < 1 &&
            !symbol_set_has(search->known, symbol))
            return false;
    }
    return search->refutes(cond_and(logic, cond_not(logic, cond), search->sum->rest), true, search->data);
}

// Puts the axes that are not `placed` after `axis`. `unproved` has `count` conditions.
static void search_orders(OrderSearch *search, const Axis *axis, unsigned placed, const Cond *unproved,
                          unsigned count) {
    const DigitSum *sum = search->sum;
    if (placed == (1U << sum->count) - 1) {
        search->unproved = unproved;
        search->limit = count;
    }
    for (unsigned i = 0; i < sum->count && axis->bounds && count < search->limit; i++) {
        const Cond *room = placed & 1U << i ? cond_false : leaves_room(sum, axis, &sum->axes[i]);
        if (room == cond_false)
            continue;
        const bool is_known = is_implied(search, room);
        if (count + !is_known < search->limit && (!is_known || is_implied(search, axis->bounds)))
            search_orders(search, &sum->axes[i], placed | 1U << i,
                          is_known ? unproved : cond_and(sum->logic, unproved, room), count + !is_known);
    }
}

// `cond` with the digits of its first sum in place of that, or NULL. It follows from `cond` if `room` is
// NULL. Else what it asks of the strides is added to `*room`, and the bounds of the digits are taken on
// trust.
static const Cond *split_sum(Logic *logic, const Cond *cond, DigitReading reading, OrderSearch search,
                             const Cond **room) {
    g_auto(DigitSum) sum = {.logic = logic, .reading = reading};
    if (!find_sum(&sum, cond) || !begin_reading(&sum) || !split_into_axes(&sum))
        return NULL;
    g_autoptr(SymbolSet) known = symbol_set_new();
    symbol_set_add_cond(known, sum.rest);
    search.sum = &sum;
    search.known = known;
    search.limit = room ? sum.count + 1 : 1;
    for (unsigned i = 0; room && i <= sum.count; i++) {
        Axis *axis = i < sum.count ? &sum.axes[i] : &sum.inner;
        axis->bounds = axis->bounds ? cond_true : NULL;
    }
    search_orders(&search, &sum.inner, 0, cond_true, 0);
    if (!search.unproved || !(room || is_implied(&search, sum.premise)))
        return NULL;
    if (room)
        *room = cond_and(logic, *room, search.unproved);
    return cond_and(logic, digits_are_zero(&sum), sum.rest);
}

// A digit that a guard bounds as a whole is a sum of its own.
static const Cond *split_sums(Logic *logic, const Cond *cond, DigitReading reading, OrderSearch search,
                              const Cond **room) {
    const Cond *split = split_sum(logic, cond, reading, search, room);
    for (unsigned i = 0; split && reading == READING_GUARDED && i < MAX_AXES; i++) {
        const Cond *finer = split_sum(logic, split, READING_PLAIN, search, room);
        if (!finer)
            break;
        split = finer;
    }
    return split;
}

// `cond`, with the signs that it gives to arguments in their ranges. That makes C's divisions plain ones, and
// spares each side condition a case for each of them.
static const Cond *with_signs_in_ranges(Logic *logic, const Cond *cond) {
    g_autoptr(GPtrArray) facts = g_ptr_array_new();
    g_autoptr(Rewrite) narrowed = rewrite_new(logic);
    cond_flatten(cond, COND_AND, facts);
    for (int least = 0; least <= 1; least++) {
        for (unsigned i = 0; i < facts->len; i++) {
            const Cond *fact = facts->pdata[i];
            const Symbol *symbol = fact->kind == COND_NON_NEGATIVE ? term_sole_symbol(fact->term) : NULL;
            if (!symbol || symbol->kind != SYMBOL_PARAMETER ||
                fact->term != term_offset(logic, symbol->term, -least))
                continue;
            Symbol narrower = *symbol;
            narrower.version |= 1U << (SIGN_VERSION_BIT + least);
            narrower.range = interval_meet(symbol->range, INTERVAL_FROM(least));
            rewrite_bind(narrowed, symbol, term_symbol(logic, &narrower));
        }
    }
    return rewrite_cond(narrowed, cond);
}

bool digits_refute(Logic *logic, const Cond *cond, Refutes refutes, void *data) {
    g_auto(DigitSum) any = {.logic = logic};
    if (!find_sum(&any, cond))
        return false;
    cond = with_signs_in_ranges(logic, cond);
    if (cond == cond_false)
        return true;
    for (DigitReading reading = 0; reading < READING_COUNT; reading++) {
        const Cond *split =
            split_sums(logic, cond, reading, (OrderSearch){.refutes = refutes, .data = data}, NULL);
        if (split && refutes(split, false, data))
            return true;
    }
    return false;
}

const Cond *digits_room(Logic *logic, const Cond *cond, DigitReading reading, Refutes refutes, void *data) {
    const Cond *room = cond_true;
    return split_sums(logic, cond, reading, (OrderSearch){.refutes = refutes, .data = data}, &room) ? room
                                                                                                    : NULL;
}
