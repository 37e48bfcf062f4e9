// Python's operators. They are named as in its `ast`.
#include "analyzer/host/interp/python/python.h"

#include <math.h>

typedef enum {
    OP_ADD,
    OP_SUB,
    OP_MULT,
    OP_DIV,
    OP_FLOOR_DIV,
    OP_MOD,
    OP_POW,
    OP_SHL,
    OP_SHR,
    OP_AND,
    OP_OR,
    OP_XOR,
    OP_LT,
    OP_LE,
    OP_GT,
    OP_GE,
    OP_EQ,
    OP_NE,
    OP_IS,
    OP_IS_NOT,
    OP_IN,
    OP_NOT_IN,
    OP_OTHER
} Operator;

static Operator find_operator(const char *name) {
    static const char *const names[OP_OTHER] = {
        "Add",    "Sub", "Mult", "Div", "FloorDiv", "Mod", "Pow",   "LShift", "RShift", "BitAnd", "BitOr",
        "BitXor", "Lt",  "LtE",  "Gt",  "GtE",      "Eq",  "NotEq", "Is",     "IsNot",  "In",     "NotIn"};
    Operator op = OP_ADD;
    while (op < OP_OTHER && !g_str_equal(names[op], name))
        op++;
    return op;
}

static Truth negate_if(bool is_negated, Truth truth) {
    return is_negated && truth != TRUTH_UNKNOWN ? py_holds(truth == TRUTH_FALSE) : truth;
}

static bool power(int64_t base, int64_t exponent, int64_t *result) {
    *result = 1;
    for (int64_t i = 0; i < exponent && i < 64; i++)
        if (__builtin_mul_overflow(*result, base, result))
            return false;
    return exponent < 64;
}

// False if the result does not fit, or is an error.
static bool on_integers(Operator op, int64_t a, int64_t b, int64_t *result) {
    if (op == OP_ADD)
        return !__builtin_add_overflow(a, b, result);
    if (op == OP_SUB)
        return !__builtin_sub_overflow(a, b, result);
    if (op == OP_MULT)
        return !__builtin_mul_overflow(a, b, result);
    if (op == OP_POW)
        return power(a, b, result);
    if (op == OP_SHL)
        return b >= 0 && b < 63 && !__builtin_mul_overflow(a, (int64_t)1 << b, result);
    if (op == OP_SHR) {
        *result = a >> CLAMP(b, 0, 63);
        return b >= 0;
    }
    if (op == OP_FLOOR_DIV || op == OP_MOD) {
        if (b <= 0)
            return false;
        const bool rounds_down = a % b < 0;
        *result = op == OP_MOD ? a % b + rounds_down * b : a / b - rounds_down;
        return true;
    }
    const int64_t bits[] = {a & b, a | b, a ^ b};
    *result = bits[op - OP_AND];
    return true;
}

static double on_reals(Operator op, double a, double b) {
    const double results[] = {[OP_ADD] = a + b,
                              [OP_SUB] = a - b,
                              [OP_MULT] = a * b,
                              [OP_DIV] = a / b,
                              [OP_FLOOR_DIV] = floor(a / b),
                              [OP_MOD] = NAN,
                              [OP_POW] = pow(a, b)};
    return op <= OP_POW ? results[op] : NAN;
}

static bool is_real(const Object *number) {
    return number->sort == SORT_FLOAT || (number->dtype && number->dtype->kind == TYPE_FLOAT);
}

static Value on_numbers(Python *python, Operator op, const Object *a, const Object *b) {
    const bool is_known = a->has_number && b->has_number;
    if (op == OP_POW && !(b->has_number && b->real >= 0) && !is_known)
        return value_unknown();
    if (is_real(a) || is_real(b) || op == OP_DIV || (op == OP_POW && b->real < 0)) {
        const double real = is_known ? on_reals(op, a->real, b->real) : NAN;
        return isfinite(real) ? py_float(python, real) : py_some(python, SORT_FLOAT);
    }
    int64_t integer = 0;
    return is_known && on_integers(op, a->integer, b->integer, &integer) ? py_int(python, integer)
                                                                         : py_some(python, SORT_INT);
}

// A NumPy scalar keeps a whole value that its type surely holds, even where that type is not known.
static Value on_numpy(Python *python, const char *name, const Object *a, const Object *b) {
    const Value result = py_array_arithmetic(python, name, a, b);
    const Operator op = find_operator(name);
    int64_t integer = 0;
    if (op > OP_XOR || !a->has_number || !b->has_number ||
        !py_integer(python, on_numbers(python, op, a, b), &integer))
        return result;
    const Type *narrowest = !a->dtype || (b->dtype && b->dtype->size < a->dtype->size) ? b->dtype : a->dtype;
    if (integer < 0 || integer > (narrowest && narrowest->size < sizeof(int32_t) ? INT8_MAX : INT32_MAX))
        return result;
    return py_cast(python, py_object(python, result)->dtype, py_int(python, integer));
}

static Truth order(Operator op, const Object *a, const Object *b) {
    const bool holds[] = {a->real<b->real, a->real <= b->real, a->real> b->real, a->real >= b->real};
    return a->has_number && b->has_number ? py_holds(holds[op - OP_LT]) : TRUTH_UNKNOWN;
}

static Truth is_same(const Python *python, Value left, Value right) {
    const Sort a = py_exactly(python, left)->sort, b = py_exactly(python, right)->sort;
    if (a == SORT_UNKNOWN || b == SORT_UNKNOWN || a == SORT_EXTERNAL || b == SORT_EXTERNAL)
        return TRUTH_UNKNOWN;
    if (a == SORT_NONE || b == SORT_NONE)
        return py_holds(a == b);
    return a == SORT_BOOL && b == SORT_BOOL ? py_equal(python, left, right) : TRUTH_UNKNOWN;
}

static Truth contains(Python *python, Value container, Value item) {
    const Sort sort = py_sort(python, container);
    if (py_chars(python, container) && py_chars(python, item))
        return py_holds(strstr(py_chars(python, container), py_chars(python, item)));
    if (sort != SORT_TUPLE && sort != SORT_LIST && sort != SORT_DICT)
        return TRUTH_UNKNOWN;
    const Items items = py_items(python, container);
    Truth found = items.is_open ? TRUTH_UNKNOWN : TRUTH_FALSE;
    for (unsigned i = 0; i < items.count && found != TRUTH_TRUE; i++)
        if (py_equal(python, items.items[i], item) != TRUTH_FALSE)
            found = py_equal(python, items.items[i], item);
    return found;
}

static bool is_sequence(Sort sort) {
    return sort == SORT_TUPLE || sort == SORT_LIST;
}

// `first` followed by `times` copies of `second`.
static Value chain(Python *python, Sort sort, Items first, Items second, int64_t times) {
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(Value));
    const bool is_lost =
        first.is_open || times < 0 || times * second.count > MAX_ITEMS || (second.is_open && times != 1);
    g_array_append_vals(all, first.items, first.count);
    if (is_lost)
        py_expose_items(python, second);
    for (int64_t i = 0; !is_lost && second.count > 0 && i < times; i++)
        g_array_append_vals(all, second.items, second.count);
    const Items items = {(const Value *)(const void *)all->data, all->len, is_lost || second.is_open};
    return sort == SORT_LIST ? py_list(python, items) : py_tuple(python, items);
}

static Value on_others(Python *python, Operator op, Value left, Value right) {
    const Object *a = py_object(python, left), *b = py_object(python, right);
    const Args both = {.positional = {(Value[]){left, right}, 2, false}};
    if (op == OP_ADD && (a->sort == SORT_STR || b->sort == SORT_STR))
        return py_concatenate(python, left, right);
    if (op == OP_MOD && a->sort == SORT_STR)
        return py_percent(python, py_text(python, left), right);
    if (op == OP_DIV && (a->sort == SORT_PATH || b->sort == SORT_STR))
        return py_call(python, py_external(python, "pathlib.Path"), &both);
    if (op == OP_ADD && is_sequence(a->sort))
        return chain(python, a->sort, py_items(python, left), py_items(python, right), 1);
    if (op == OP_MULT && is_sequence(a->sort))
        return chain(python, a->sort, (Items){0}, py_items(python, left), py_count_of(python, right));
    if (op == OP_MULT && is_sequence(b->sort))
        return chain(python, b->sort, (Items){0}, py_items(python, right), py_count_of(python, left));
    py_expose_items(python, both.positional);
    return value_unknown();
}

static bool is_plain_number(Sort sort) {
    return sort >= SORT_BOOL && sort <= SORT_FLOAT;
}

Value py_binary(Python *python, const char *operator, Value left, Value right) {
    const Operator op = find_operator(operator);
    const Object *a = py_object(python, left), *b = py_object(python, right);
    const bool are_plain = is_plain_number(a->sort) && is_plain_number(b->sort);
    const bool are_known = a->has_number && b->has_number && a->sort <= SORT_NUMPY && b->sort <= SORT_NUMPY;
    if (op == OP_IS || op == OP_IS_NOT)
        return py_bool(python, negate_if(op == OP_IS_NOT, is_same(python, left, right)));
    if (op == OP_IN || op == OP_NOT_IN)
        return py_bool(python, negate_if(op == OP_NOT_IN, contains(python, right, left)));
    if ((op == OP_EQ || op == OP_NE) && py_equal(python, left, right) != TRUTH_UNKNOWN)
        return py_bool(python, negate_if(op == OP_NE, py_equal(python, left, right)));
    if (op >= OP_LT && op <= OP_GE && are_known)
        return py_bool(python, order(op, a, b));
    if (are_plain)
        return op <= OP_XOR ? on_numbers(python, op, a, b) : value_unknown();
    const bool has_numpy = a->sort == SORT_NUMPY || b->sort == SORT_NUMPY;
    if (has_numpy && a->sort <= SORT_NUMPY && b->sort <= SORT_NUMPY)
        return on_numpy(python, operator, a, b);
    return op >= OP_LT && op <= OP_NE ? value_unknown() : on_others(python, op, left, right);
}

Value py_update(Python *python, const char *operator, Value left, Value right) {
    const Object *target = py_object(python, left);
    if (target->sort == SORT_LIST) {
        const char *method = find_operator(operator) == OP_ADD ? "extend" : "__imul__";
        py_call(python, py_method(python, left, method), &(Args){.positional = {&right, 1, false}});
        return left;
    }
    if (target->sort != SORT_NUMPY || target->shape.rank == 0 || target->may_be_scalar)
        return py_binary(python, operator, left, right);
    py_touch(python, py_object(python, right), &api_host_read);
    py_touch(python, target, &api_host_write);
    return left;
}

Value py_unary(Python *python, const char *operator, Value operand) {
    const Object *object = py_object(python, operand);
    if (g_str_equal(operator, "Not"))
        return py_bool(python, negate_if(true, py_truth(python, operand)));
    if (object->sort == SORT_NUMPY)
        return py_array_arithmetic(python, "Add", object, object);
    if (!is_plain_number(object->sort))
        return on_others(python, OP_OTHER, operand, py_none());
    if (g_str_equal(operator, "UAdd"))
        return operand;
    return py_binary(python, "Sub", py_int(python, g_str_equal(operator, "Invert") ? -1 : 0), operand);
}
