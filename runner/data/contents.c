#include "runner/data/contents.h"

#include "analyzer/ir/eval.h"

// A product of two narrow integers should fit their type, though they are summed as `int`.
enum { LARGEST_CHAR = 11, LARGEST_INTEGER = 100 };
// A range that is cut to one sign stops this much short of zero, as a share of its other end.
static const double nearest_to_zero = 0x1p-10;

typedef Scalar (*NumberGenerator)(const Type *type, void *state);

// Gives every number in a value of this type. A union is filled as its first member.
static void generate(const Type *type, NumberGenerator next, void *state, uint8_t *bytes) {
    if (type_is_number(type)) {
        scalar_store(type, next(type, state), bytes);
    } else if (type->kind == TYPE_VECTOR || type->kind == TYPE_ARRAY) {
        for (uint64_t i = 0; i < type->count; i++)
            generate(type->element, next, state, bytes + i * type->element->size);
    } else if (type->kind == TYPE_RECORD) {
        const Record *record = type->record;
        for (unsigned i = 0; i < (record->is_union ? MIN(record->field_count, 1) : record->field_count); i++)
            generate(record->fields[i].type, next, state, bytes + record->fields[i].offset);
    }
}

static void generate_all(const Type *element, uint64_t count, NumberGenerator next, void *state,
                         uint8_t *bytes) {
    for (uint64_t i = 0; i < count; i++)
        generate(element, next, state, bytes + i * element->size);
}

typedef struct {
    const RandomSpec *asked;
    GRand *source;
    uint64_t count;
    bool depends_on_signs;
} RandomSource;

static Scalar draw_between(RandomSource *random, const Type *type, Scalar low, Scalar high) {
    if (type->kind == TYPE_FLOAT) {
        const double share = g_rand_double(random->source);
        return (Scalar){.f = CLAMP(low.f * (1 - share) + high.f * share, low.f, high.f)};
    }
    const uint64_t span = high.u - low.u + 1;
    uint64_t bits = g_rand_int(random->source);
    if (span == 0 || span > UINT16_MAX)
        bits = bits << 32 | g_rand_int(random->source);
    return (Scalar){.u = low.u + (span ? bits % span : bits)};
}

static Scalar draw_in_range(const Type *type, void *state) {
    RandomSource *random = state;
    const RandomSpec *asked = random->asked;
    const bool is_real = type->kind == TYPE_FLOAT;
    Scalar low = eval_convert(asked->low_type, type, asked->low);
    Scalar high = eval_convert(asked->high_type, type, asked->high);
    if (is_real ? low.f < 0 && high.f > 0 : type->is_signed && low.i < 0 && high.i > 0) {
        random->depends_on_signs = true;
        if (asked->signs == SIGNS_NEGATIVE)
            high = is_real ? (Scalar){.f = low.f * nearest_to_zero} : (Scalar){.i = -1};
        else if (asked->signs == SIGNS_POSITIVE)
            low = is_real ? (Scalar){.f = high.f * nearest_to_zero} : (Scalar){.i = 1};
    }
    return draw_between(random, type, low, high);
}

static Scalar draw_magnitude(RandomSource *random, const Type *type) {
    // The geometric mean of this range is close to 1, so that long products stay finite too.
    if (type->kind == TYPE_FLOAT)
        return draw_between(random, type, (Scalar){.f = 0.25}, (Scalar){.f = 2});

    const uint64_t largest = type->kind == TYPE_BOOL ? 1 : type->size == 1 ? LARGEST_CHAR : LARGEST_INTEGER;
    const uint64_t budget = type->size == 8 ? largest : INT32_MAX / random->count;
    return draw_between(random, type, (Scalar){.u = 1}, (Scalar){.u = CLAMP(budget, 1, largest)});
}

static Scalar draw_small(const Type *type, void *state) {
    RandomSource *random = state;
    const Scalar magnitude = draw_magnitude(random, type);
    if (type->kind != TYPE_FLOAT && !type->is_signed)
        return magnitude;
    random->depends_on_signs = true;
    const Signs signs = random->asked->signs;
    const bool is_negative = signs == SIGNS_MIXED ? g_rand_boolean(random->source) : signs == SIGNS_NEGATIVE;
    return is_negative ? eval_unary(UNARY_NEGATE, type, magnitude) : magnitude;
}

bool contents_fill_random(const Type *element, uint64_t count, const RandomSpec *spec, uint8_t *bytes) {
    const guint32 seed[] = {(guint32)spec->seed, (guint32)(spec->seed >> 32), spec->stream, spec->signs,
                            (guint32)count};
    g_autoptr(GRand) source = g_rand_new_with_seed_array(seed, G_N_ELEMENTS(seed));
    RandomSource random = {spec, source, count * type_lane_count(element), false};
    generate_all(element, count, spec->low_type ? draw_in_range : draw_small, &random, bytes);
    return random.depends_on_signs;
}

static Scalar next_count(const Type *type, void *state) {
    Scalar *counter = state;
    const Scalar value = eval_convert(type_int(8, false), type, *counter);
    counter->u++;
    return value;
}

void contents_fill_iota(const Type *element, uint64_t count, uint8_t *bytes) {
    generate_all(element, count, next_count, &(Scalar){0}, bytes);
}

static Scalar next_plain(const Type *type, void *state) {
    // None is 0 or 1, which would hide a missing term or factor, and all are exact even in `half`.
    static const double reals[] = {0.75, 1.5, 0.375, 1.25, 0.625, 1.75, 0.875};
    static const uint64_t integers[] = {3, 5, 7, 2};
    const unsigned turn = (*(unsigned *)state)++;
    return type->kind == TYPE_FLOAT ? (Scalar){.f = reals[turn % G_N_ELEMENTS(reals)]}
                                    : (Scalar){.u = integers[turn % G_N_ELEMENTS(integers)]};
}

void contents_fill_plain(const Type *type, unsigned variant, uint8_t *bytes) {
    generate(type, next_plain, &variant, bytes);
}

bool contents_are_poison(const uint8_t *bytes, uint64_t size) {
    for (uint64_t i = 0; i < size; i++)
        if (bytes[i] != POISON_BYTE)
            return false;
    return true;
}
