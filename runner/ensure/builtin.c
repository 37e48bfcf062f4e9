// runner/ensure/builtin.c: bounds on the errors of built-in functions in an `ensure`, as the specification
// sets them. The functions' values come from analyzer/ir/eval.h.
#include "analyzer/ir/builtins.h"
#include "analyzer/ir/eval.h"
#include "runner/ensure/evaluation.h"

#include <math.h>

// The specification sets no bound for `native_sin` and its kin, but a check must be able to fail. They get
// that of the `half_` functions, on a result of at least 1 since hardware bounds their absolute error.
enum { UNBOUNDED_ULPS = 8192 };

// The specification's absolute bounds in single precision.
#define MIX_ERROR 1e-3
#define SMOOTHSTEP_ERROR 1e-5

static double allowed_error(const Builtin *builtin, const Precision *precision, double result) {
    const double scale = precision->roundoff / precision_of(sizeof(float))->roundoff;
    if (builtin->op == OP_MIX || builtin->op == OP_SMOOTHSTEP)
        return (builtin->op == OP_MIX ? MIX_ERROR : SMOOTHSTEP_ERROR) * fmin(scale, 1) +
               real_ulps(precision, result, 4);
    if (isinf(builtin->ulps))
        return real_ulps(precision, fmax(fabs(result), 1), UNBOUNDED_ULPS);
    return builtin->ulps > 0 ? real_ulps(precision, result, builtin->ulps) : 0;
}

// How far the result moves when each argument in turn goes to the ends of its own range.
static double passed_on_error(const Expr *call, double *args, const double *errors, double result) {
    double total = 0;
    for (unsigned i = 0; i < call->builtin.count; i++) {
        const double centre = args[i];
        double furthest = 0, moved;
        for (int side = -1; errors[i] > 0 && side <= 1; side += 2) {
            args[i] = centre + side * errors[i];
            if (eval_real_builtin(call, args, &moved))
                furthest = fmax(furthest, fabs(moved - result));
        }
        args[i] = centre;
        total += furthest;
    }
    return total;
}

static void bound_function(const Evaluation *evaluation, const Expr *call, const EnsureValue *args,
                           EnsureValue *value) {
    const Type *type = type_lane(call->type);
    const Precision *precision = evaluation_precision(evaluation, type);
    double centres[MAX_PURE_ARGUMENTS] = {0}, errors[MAX_PURE_ARGUMENTS] = {0}, exact;
    for (unsigned i = 0; i < call->builtin.count; i++) {
        const bool is_float = type_lane(call->builtin.args[i]->type)->kind == TYPE_FLOAT;
        centres[i] = is_float ? args[i].real.exact : (double)args[i].scalar.i;
        errors[i] = is_float ? real_tolerance(precision, &args[i].real) : 0;
    }
    if (call->builtin.builtin->op == OP_CONVERT) {
        value->real = real_near(value->scalar.f,
                                errors[0] > 0 ? errors[0] + real_ulps(precision, value->scalar.f, 1) : 0);
    } else if (eval_real_builtin(call, centres, &exact)) {
        // Rounding may have kept an argument just inside the function's domain.
        exact = isnan(exact) ? value->scalar.f : exact;
        const double passed_on = passed_on_error(call, centres, errors, exact);
        const double error =
            passed_on + allowed_error(call->builtin.builtin, precision, fabs(exact) + passed_on);
        value->real = error > 0 ? real_near(exact, error) : real_known(exact);
    }
}

static bool evaluate_lanewise(Evaluation *evaluation, const Expr *call, unsigned lane, EnsureValue *value) {
    const Type *type = type_lane(call->type);
    const BuiltinOp op = call->builtin.builtin->op;
    EnsureValue args[MAX_PURE_ARGUMENTS];
    Scalar scalars[MAX_PURE_ARGUMENTS] = {0};
    const unsigned count = MIN(call->builtin.count, MAX_PURE_ARGUMENTS);
    for (unsigned i = 0; i < count; i++) {
        if (!evaluate(evaluation, call->builtin.args[i], lane, &args[i]))
            return false;
        scalars[i] = args[i].scalar;
    }
    if (!eval_builtin(call, scalars, &value->scalar))
        return EVALUATION_FAIL(evaluation, "calls '%s', which cannot be evaluated", call->builtin.name);
    value_set_known(evaluation, type, value);
    if (!evaluation_bounds(evaluation, type))
        return true;

    if (op == OP_SELECT && count == 3) {
        *value = args[condition_selects(call->builtin.args[2]->type, scalars[2])];
    } else if (op == OP_MAD && count == 3) {
        value->real = real_multiply(evaluation_precision(evaluation, type), &args[0].real, &args[1].real);
        real_add(&value->real, &args[2].real);
    } else {
        bound_function(evaluation, call, args, value);
    }
    return true;
}

// The arguments of a geometric function.
typedef struct {
    const Precision *precision;
    unsigned count;
    Real a[MAX_LANES], b[MAX_LANES];
} VectorOperands;

static void add_product(const VectorOperands *vectors, Real *sum, const Real *a, const Real *b) {
    const Real product = real_multiply(vectors->precision, a, b);
    real_add(sum, &product);
}

// Of `dot`, or of one of the first three lanes of `cross`. Each is a sum of products, to whose error the
// specification adds a count of epsilons times the largest lane squared.
static double products_error(const VectorOperands *vectors, BuiltinOp op, unsigned lane) {
    Real sum = real_known(0);
    if (op == OP_DOT) {
        for (unsigned i = 0; i < vectors->count; i++)
            add_product(vectors, &sum, &vectors->a[i], &vectors->b[i]);
    } else {
        const unsigned next = (lane + 1) % 3, last = (lane + 2) % 3;
        const Real negated = real_negate(&vectors->a[last]);
        add_product(vectors, &sum, &vectors->a[next], &vectors->b[last]);
        add_product(vectors, &sum, &negated, &vectors->b[next]);
    }
    double largest = 0;
    for (unsigned i = 0; i < vectors->count; i++)
        largest = fmax(largest, fmax(fabs(vectors->a[i].exact), fabs(vectors->b[i].exact)));
    const unsigned epsilons = op == OP_DOT ? 2 * vectors->count - 1 : 3;
    return real_error(vectors->precision, &sum) +
           largest * largest * epsilons * 2 * vectors->precision->roundoff;
}

// Of `length` or `distance`. A length is off by no more than the length of its lanes' errors.
static Real bound_length(const VectorOperands *vectors, BuiltinOp op, double length, double ulps) {
    double error = 0;
    for (unsigned i = 0; i < vectors->count; i++) {
        Real side = vectors->a[i];
        const Real negated = real_negate(&vectors->b[i]);
        if (op == OP_DISTANCE)
            real_add(&side, &negated);
        error = hypot(error, real_error(vectors->precision, &side));
    }
    return real_near(length, error + real_ulps(vectors->precision, length + error, ulps));
}

static bool evaluate_geometric(Evaluation *evaluation, const Expr *call, unsigned lane, EnsureValue *value) {
    const unsigned count = type_lane_count(call->builtin.args[0]->type);
    VectorOperands vectors = {.precision = evaluation_precision(evaluation, type_lane(call->type)),
                              .count = count};
    double a[MAX_LANES] = {0}, b[MAX_LANES] = {0};
    for (unsigned i = 0; i < count; i++) {
        EnsureValue first, last;
        if (!evaluate_with_bounds(evaluation, call->builtin.args[0], i, &first) ||
            !evaluate_with_bounds(evaluation, call->builtin.args[call->builtin.count - 1], i, &last))
            return false;
        vectors.a[i] = first.real;
        vectors.b[i] = last.real;
        a[i] = first.real.exact;
        b[i] = last.real.exact;
    }

    const BuiltinOp op = call->builtin.builtin->op;
    const double ulps = call->builtin.builtin->ulps;
    const double exact = eval_geometric(op, a, b, count, lane);
    if (op == OP_CROSS && lane == 3) {
        value->real = real_known(exact);
    } else if (op == OP_DOT || op == OP_CROSS) {
        value->real = real_near(exact, products_error(&vectors, op, lane));
    } else if (op == OP_LENGTH || op == OP_DISTANCE) {
        value->real = bound_length(&vectors, op, exact, ulps + (op == OP_LENGTH ? 0.5 : 2.0) * count);
    } else {
        // `normalize` divides a lane by the length, and leaves a vector of zeros as it is.
        const Real length = bound_length(&vectors, OP_LENGTH, eval_geometric(OP_LENGTH, a, b, count, 0), 0);
        value->real = vectors.a[lane];
        if (length.exact != 0) {
            const double passed_on =
                (real_error(vectors.precision, &vectors.a[lane]) + fabs(exact) * length.error) / length.exact;
            value->real = real_near(exact, passed_on + real_ulps(vectors.precision, exact, ulps + count));
        }
    }
    value->scalar = scalar_normalize(type_lane(call->type), (Scalar){.f = exact});
    value->is_wide = false;
    return true;
}

// Like `&&` and `||`, this stops at the first lane that decides.
static bool evaluate_any_all(Evaluation *evaluation, const Expr *call, EnsureValue *value) {
    const BuiltinOp op = call->builtin.builtin->op;
    const bool undecided = op == OP_ALL;
    bool holds = undecided;
    for (unsigned lane = 0; holds == undecided && lane < type_lane_count(call->builtin.args[0]->type);
         lane++) {
        if (!evaluate(evaluation, call->builtin.args[0], lane, value))
            return false;
        holds = eval_any_all(op, &value->scalar, 1);
    }
    *value = (EnsureValue){.scalar.u = holds};
    return true;
}

static bool evaluate_shuffle(Evaluation *evaluation, const Expr *call, unsigned lane, EnsureValue *value) {
    if (!evaluate(evaluation, call->builtin.args[call->builtin.count - 1], lane, value))
        return false;
    const Expr *source = eval_shuffle_source(call, value->scalar, &lane);
    return evaluate(evaluation, source, lane, value);
}

bool evaluate_builtin(Evaluation *evaluation, const Expr *call, unsigned lane, EnsureValue *value) {
    const Builtin *builtin = call->builtin.builtin;
    if (builtin->kind == BUILTIN_WORK_ITEM) {
        value->is_wide = false;
        return eval_in_launch(call, evaluation->launch, &value->scalar) ||
               EVALUATION_FAIL(evaluation, "calls '%s', whose value is not known", call->builtin.name);
    }
    if (!(builtin->flags & BUILTIN_MIXES_LANES))
        return evaluate_lanewise(evaluation, call, lane, value);
    if (builtin->op == OP_ANY || builtin->op == OP_ALL)
        return evaluate_any_all(evaluation, call, value);
    if (builtin->op == OP_SHUFFLE)
        return evaluate_shuffle(evaluation, call, lane, value);
    if (type_lane(call->type)->kind == TYPE_FLOAT)
        return evaluate_geometric(evaluation, call, lane, value);
    return EVALUATION_FAIL(evaluation, "calls '%s', which cannot be evaluated", call->builtin.name);
}
