// runner/ensure/builtin.c: built-in functions in an `ensure`, with the errors that the specification allows
// them.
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

static void bound_function(const Evaluation *evaluation, const Expr *call, const Value *args, Value *value) {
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

static bool evaluate_lanewise(Evaluation *evaluation, const Expr *call, unsigned lane, Value *value) {
    const Type *type = type_lane(call->type);
    const BuiltinOp op = call->builtin.builtin->op;
    Value args[MAX_PURE_ARGUMENTS];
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

// The lanes of a geometric function's arguments.
typedef struct {
    const Precision *precision;
    unsigned count;
    Real a[MAX_LANES], b[MAX_LANES];
} Vectors;

static bool read_vectors(Evaluation *evaluation, const Expr *call, Vectors *vectors) {
    vectors->precision = evaluation_precision(evaluation, type_lane(call->type));
    vectors->count = type_lane_count(call->builtin.args[0]->type);
    for (unsigned lane = 0; lane < vectors->count; lane++) {
        Value a, b;
        if (!evaluate_with_bounds(evaluation, call->builtin.args[0], lane, &a) ||
            !evaluate_with_bounds(evaluation, call->builtin.args[call->builtin.count - 1], lane, &b))
            return false;
        vectors->a[lane] = a.real;
        vectors->b[lane] = b.real;
    }
    return true;
}

static void add_product(const Vectors *vectors, Real *sum, const Real *a, const Real *b) {
    const Real product = real_multiply(vectors->precision, a, b);
    real_add(sum, &product);
}

// The specification bounds `dot` and `cross` by a count of epsilons times the largest lane squared.
static Real allow_epsilons(const Vectors *vectors, const Real *result, unsigned epsilons) {
    double largest = 0;
    for (unsigned lane = 0; lane < vectors->count; lane++)
        largest = fmax(largest, fmax(fabs(vectors->a[lane].exact), fabs(vectors->b[lane].exact)));
    const double allowed = largest * largest * epsilons * 2 * vectors->precision->roundoff;
    return real_near(result->exact, real_error(vectors->precision, result) + allowed);
}

static Real dot_product(const Vectors *vectors) {
    Real sum = real_known(0);
    for (unsigned lane = 0; lane < vectors->count; lane++)
        add_product(vectors, &sum, &vectors->a[lane], &vectors->b[lane]);
    return allow_epsilons(vectors, &sum, 2 * vectors->count - 1);
}

static Real cross_product(const Vectors *vectors, unsigned lane) {
    Real sum = real_known(0);
    if (lane == 3)
        return sum;
    const unsigned next = (lane + 1) % 3, last = (lane + 2) % 3;
    const Real negated = real_negate(&vectors->a[last]);
    add_product(vectors, &sum, &vectors->a[next], &vectors->b[last]);
    add_product(vectors, &sum, &negated, &vectors->b[next]);
    return allow_epsilons(vectors, &sum, 3);
}

// Of `a`. A length is off by no more than the length of its lanes' errors.
static Real vector_length(const Vectors *vectors, double ulps) {
    double length = 0, error = 0;
    for (unsigned lane = 0; lane < vectors->count; lane++) {
        length = hypot(length, vectors->a[lane].exact);
        error = hypot(error, real_error(vectors->precision, &vectors->a[lane]));
    }
    return real_near(length, error + real_ulps(vectors->precision, length + error, ulps));
}

static Real vector_distance(Vectors *vectors, double ulps) {
    for (unsigned lane = 0; lane < vectors->count; lane++) {
        const Real negated = real_negate(&vectors->b[lane]);
        real_add(&vectors->a[lane], &negated);
    }
    return vector_length(vectors, ulps);
}

static Real normalized_lane(const Vectors *vectors, unsigned lane, double ulps) {
    const Real length = vector_length(vectors, 0);
    if (length.exact == 0)
        return vectors->a[lane];
    const double exact = vectors->a[lane].exact / length.exact;
    const double passed_on =
        (real_error(vectors->precision, &vectors->a[lane]) + fabs(exact) * length.error) / length.exact;
    return real_near(exact, passed_on + real_ulps(vectors->precision, exact, ulps));
}

static bool evaluate_geometric(Evaluation *evaluation, const Expr *call, unsigned lane, Value *value) {
    const Builtin *builtin = call->builtin.builtin;
    Vectors vectors = {0};
    if (!read_vectors(evaluation, call, &vectors))
        return false;
    if (builtin->op == OP_DOT)
        value->real = dot_product(&vectors);
    else if (builtin->op == OP_CROSS)
        value->real = cross_product(&vectors, lane);
    else if (builtin->op == OP_LENGTH)
        value->real = vector_length(&vectors, builtin->ulps + 0.5 * vectors.count);
    else if (builtin->op == OP_DISTANCE)
        value->real = vector_distance(&vectors, builtin->ulps + 2.0 * vectors.count);
    else
        value->real = normalized_lane(&vectors, lane, builtin->ulps + vectors.count);
    value->scalar = scalar_normalize(type_lane(call->type), (Scalar){.f = value->real.exact});
    value->is_wide = false;
    return true;
}

// `any` and `all` look at top bits, even of a scalar.
static bool evaluate_vote(Evaluation *evaluation, const Expr *call, Value *value) {
    const bool wanted = call->builtin.builtin->op == OP_ANY;
    bool is_found = false;
    for (unsigned lane = 0; !is_found && lane < type_lane_count(call->builtin.args[0]->type); lane++) {
        if (!evaluate(evaluation, call->builtin.args[0], lane, value))
            return false;
        is_found = (value->scalar.i < 0) == wanted;
    }
    *value = (Value){.scalar.u = is_found == wanted};
    return true;
}

// `shuffle(x, mask)` and `shuffle2(x, y, mask)`.
static bool evaluate_shuffle(Evaluation *evaluation, const Expr *call, unsigned lane, Value *value) {
    const unsigned sources = call->builtin.count - 1, width = type_lane_count(call->builtin.args[0]->type);
    if (!evaluate(evaluation, call->builtin.args[sources], lane, value))
        return false;
    const unsigned chosen = (unsigned)(value->scalar.u % ((uint64_t)sources * width));
    return evaluate(evaluation, call->builtin.args[chosen / width], chosen % width, value);
}

bool evaluate_builtin(Evaluation *evaluation, const Expr *call, unsigned lane, Value *value) {
    const Builtin *builtin = call->builtin.builtin;
    if (builtin->kind == BUILTIN_WORK_ITEM) {
        value->is_wide = false;
        return eval_in_launch(call, evaluation->launch, &value->scalar) ||
               EVALUATION_FAIL(evaluation, "calls '%s', whose value is not known", call->builtin.name);
    }
    if (!(builtin->flags & BUILTIN_MIXES_LANES))
        return evaluate_lanewise(evaluation, call, lane, value);
    if (builtin->op == OP_ANY || builtin->op == OP_ALL)
        return evaluate_vote(evaluation, call, value);
    if (builtin->op == OP_SHUFFLE)
        return evaluate_shuffle(evaluation, call, lane, value);
    if (type_lane(call->type)->kind == TYPE_FLOAT)
        return evaluate_geometric(evaluation, call, lane, value);
    return EVALUATION_FAIL(evaluation, "calls '%s', which cannot be evaluated", call->builtin.name);
}
