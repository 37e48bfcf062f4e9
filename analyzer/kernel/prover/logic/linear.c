#include "analyzer/kernel/prover/logic/linear.h"

#include "analyzer/kernel/prover/logic/interval.h"

#include <string.h>

// Dropping a constraint can lose a refutation but never makes one up, so that is what passing a limit does.
enum { MAX_LIVE_ROWS = 400, MAX_ROWS = 4000 };
enum { COST_OF_INEXACTNESS = 64, USUAL_COLUMNS = 32, SUPPORT_BITS = 2048 };
#define MAX_MAGNITUDE (INT64_C(1) << 61)

__extension__ typedef unsigned __int128 Columns;

#define COLUMN(index) ((Columns)1 << (index))

static inline unsigned take_lowest(Columns *columns) {
    const uint64_t low = (uint64_t)*columns, high = (uint64_t)(*columns >> 64);
    *columns &= *columns - 1;
    return low ? __builtin_ctzll(low) : 64 + __builtin_ctzll(high);
}

typedef struct {
    Columns used; // The other cells count as 0, whatever they hold.
    int64_t *cells;
    int64_t constant;
    Reasons reasons;
    bool is_equality, is_normal;
} Row;

// How to get back the value of a column, once those eliminated after it have theirs.
typedef struct {
    enum { STEP_SOLVED, STEP_SHIFTED, STEP_BOUNDED } kind;
    unsigned column;
    const Row *row;
} Elimination;

struct LinearSystem {
    unsigned columns;
    Row rows[MAX_ROWS];
    int64_t *cells;
    size_t cell_capacity;
    unsigned row_count;
    Row *latest;

    Row *live[MAX_LIVE_ROWS];
    unsigned live_count;
    Elimination steps[MAX_ROWS];
    unsigned step_count;

    // A Bloom filter of the columns that inequalities have used. Most rows are parallel to no other.
    uint64_t supports[SUPPORT_BITS / 64];

    Reasons conflict;
    uint64_t work;
};

LinearSystem *linear_new(void) {
    LinearSystem *system = g_new(LinearSystem, 1);
    system->cells = NULL;
    system->cell_capacity = 0;
    return system;
}

void linear_free(LinearSystem *system) {
    g_free(system->cells);
    g_free(system);
}

void linear_reset(LinearSystem *system, unsigned columns) {
    const size_t needed = (size_t)MAX_ROWS * MAX(columns, USUAL_COLUMNS);
    if (needed > system->cell_capacity) {
        g_free(system->cells);
        system->cell_capacity = 2 * needed;
        system->cells = g_new(int64_t, system->cell_capacity);
    }
    system->columns = columns;
    system->row_count = system->live_count = system->step_count = 0;
    system->work = 0;
    memset(system->supports, 0, sizeof system->supports);
}

// The last row is scratch space for what no longer fits.
static Row *new_row(LinearSystem *system) {
    const unsigned index = system->row_count < MAX_ROWS - 1 ? system->row_count++ : MAX_ROWS - 1;
    system->rows[index] = (Row){.cells = system->cells + (size_t)index * system->columns};
    return &system->rows[index];
}

static bool is_full(const LinearSystem *system) {
    return system->row_count == MAX_ROWS - 1 || system->live_count == MAX_LIVE_ROWS;
}

void linear_add(LinearSystem *system, int64_t constant, bool is_equality, Reasons reasons) {
    const bool fits = !is_full(system);
    Row *row = new_row(system);
    row->constant = constant;
    row->is_equality = is_equality;
    row->reasons = reasons;
    if (fits)
        system->live[system->live_count++] = row;
    system->latest = row;
}

void linear_set(LinearSystem *system, unsigned column, int64_t coefficient) {
    system->latest->used |= COLUMN(column);
    system->latest->cells[column] = coefficient;
}

static int64_t cell(const Row *row, unsigned column) {
    return row->used & COLUMN(column) ? row->cells[column] : 0;
}

static void remove_live(LinearSystem *system, unsigned index) {
    system->live[index] = system->live[--system->live_count];
}

static void record(LinearSystem *system, Elimination step) {
    if (system->step_count < MAX_ROWS)
        system->steps[system->step_count++] = step;
}

static bool mix_cells(int64_t *result, int64_t a, int64_t a_factor, int64_t b, int64_t b_factor) {
    return !__builtin_mul_overflow(a, a_factor, &a) && !__builtin_mul_overflow(b, b_factor, &b) &&
           !__builtin_add_overflow(a, b, result) && *result < MAX_MAGNITUDE && *result > -MAX_MAGNITUDE;
}

// `result = a * a_factor + b * b_factor`; false on overflow.
static bool mix_rows(LinearSystem *system, Row *result, const Row *a, int64_t a_factor, const Row *b,
                     int64_t b_factor) {
    system->work++;
    result->reasons = a->reasons | b->reasons;
    result->is_normal = false;
    Columns used = a->used | b->used;
    for (Columns left = used; left;) {
        const unsigned i = take_lowest(&left);
        if (!mix_cells(&result->cells[i], cell(a, i), a_factor, cell(b, i), b_factor))
            return false;
        if (!result->cells[i])
            used &= ~COLUMN(i);
    }
    result->used = used;
    return mix_cells(&result->constant, a->constant, a_factor, b->constant, b_factor);
}

typedef enum { ROW_OPEN, ROW_TRUE, ROW_FALSE } RowState;

static RowState normalize(Row *row) {
    int64_t content = 0;
    for (Columns left = row->used; left && content != 1;) {
        const int64_t coefficient = row->cells[take_lowest(&left)];
        content = content ? greatest_common_divisor(coefficient, content) : ABS(coefficient);
    }
    if (content == 0)
        return (row->is_equality ? row->constant == 0 : row->constant >= 0) ? ROW_TRUE : ROW_FALSE;
    if (content > 1) {
        if (row->is_equality && row->constant % content)
            return ROW_FALSE;
        row->constant = floor_div(row->constant, content);
        for (Columns left = row->used; left;)
            row->cells[take_lowest(&left)] /= content;
    }
    return ROW_OPEN;
}

static bool is_multiple(const Row *a, const Row *b, int64_t sign) {
    for (Columns left = a->used; left;) {
        const unsigned i = take_lowest(&left);
        if (a->cells[i] != sign * b->cells[i])
            return false;
    }
    return true;
}

// Adds `used` to the filter. False if it surely was not there.
static bool note_support(LinearSystem *system, Columns used) {
    const uint64_t bit =
        (((uint64_t)(used >> 64) ^ (uint64_t)used) * UINT64_C(0x9E3779B97F4A7C15) >> 48) % SUPPORT_BITS;
    const bool was_there = system->supports[bit / 64] >> (bit % 64) & 1;
    system->supports[bit / 64] |= UINT64_C(1) << (bit % 64);
    return was_there;
}

// Holds a changed inequality against those parallel to it. ROW_TRUE means that another row now covers it.
static RowState compare_with_parallels(LinearSystem *system, Row *row) {
    for (unsigned i = 0; i < system->live_count; i++) {
        Row *other = system->live[i];
        if (other->used != row->used || !other->is_normal || other->is_equality)
            continue;
        if (is_multiple(row, other, 1)) {
            if (other->constant <= row->constant)
                return ROW_TRUE;
            other->constant = MAX_MAGNITUDE; // Superseded; swept away by tidy.
        } else if (is_multiple(row, other, -1) && row->constant <= -other->constant) {
            row->reasons |= other->reasons;
            if (row->constant < -other->constant)
                return ROW_FALSE;
            row->is_equality = true;
            break;
        }
    }
    return ROW_OPEN;
}

// False if a row cannot hold.
static bool tidy(LinearSystem *system) {
    for (unsigned i = system->live_count; i-- > 0;) {
        Row *row = system->live[i];
        if (row->is_normal)
            continue;
        RowState state = normalize(row);
        if (state == ROW_OPEN && !row->is_equality && note_support(system, row->used))
            state = compare_with_parallels(system, row);
        row->is_normal = true;
        system->work++;
        if (state == ROW_FALSE) {
            system->conflict = row->reasons;
            return false;
        }
        if (state == ROW_TRUE)
            remove_live(system, i);
    }
    for (unsigned i = system->live_count; i-- > 0;)
        if (!system->live[i]->is_equality && system->live[i]->constant >= MAX_MAGNITUDE)
            remove_live(system, i);
    return true;
}

// Takes from each live row the multiple of `source` that its cell in `column` gives, times `sign`.
static void subtract_from_all(LinearSystem *system, const Row *source, unsigned column, int64_t sign) {
    for (unsigned i = system->live_count; i-- > 0;) {
        Row *row = system->live[i];
        if (cell(row, column) && !mix_rows(system, row, row, 1, source, -sign * row->cells[column]))
            remove_live(system, i);
    }
}

static unsigned smallest_column(const Row *row) {
    Columns left = row->used;
    unsigned best = take_lowest(&left);
    while (left) {
        const unsigned i = take_lowest(&left);
        if (ABS(row->cells[i]) <= ABS(row->cells[best]))
            best = i;
    }
    return best;
}

// Solves the equality for a column with coefficient 1. Failing that, it changes variables as Euclid's
// algorithm would, which makes the other coefficients smaller.
static void reduce_equality(LinearSystem *system, unsigned index) {
    const Row *equality = system->live[index];
    const unsigned column = smallest_column(equality);
    const int64_t pivot = equality->cells[column];
    if (ABS(pivot) == 1) {
        remove_live(system, index);
        subtract_from_all(system, equality, column, pivot);
        record(system, (Elimination){STEP_SOLVED, column, equality});
    } else if (is_full(system)) {
        remove_live(system, index);
    } else {
        Row *shift = new_row(system);
        shift->used = equality->used & ~COLUMN(column);
        for (Columns left = shift->used; left;) {
            const unsigned i = take_lowest(&left);
            shift->cells[i] = equality->cells[i] / pivot;
        }
        subtract_from_all(system, shift, column, 1);
        record(system, (Elimination){STEP_SHIFTED, column, shift});
    }
}

static void eliminate(LinearSystem *system, unsigned column) {
    const Row *bounds[MAX_LIVE_ROWS];
    unsigned count = 0;
    for (unsigned i = system->live_count; i-- > 0;) {
        if (system->live[i]->used & COLUMN(column)) {
            bounds[count++] = system->live[i];
            record(system, (Elimination){STEP_BOUNDED, column, system->live[i]});
            remove_live(system, i);
        }
    }
    for (unsigned i = 0; i < count; i++) {
        for (unsigned j = 0; j < count && bounds[i]->cells[column] > 0; j++) {
            if (bounds[j]->cells[column] > 0 || is_full(system))
                continue;
            Row *row = new_row(system);
            if (mix_rows(system, row, bounds[i], -bounds[j]->cells[column], bounds[j],
                         bounds[i]->cells[column]))
                system->live[system->live_count++] = row;
        }
    }
}

typedef struct {
    int lower, upper;
    bool steep_lower, steep_upper; // Some coefficient is not 1.
} Bounds;

static Columns count_bounds(LinearSystem *system, Bounds *bounds) {
    Columns used = 0;
    memset(bounds, 0, system->columns * sizeof *bounds);
    for (unsigned r = 0; r < system->live_count; r++) {
        const Row *row = system->live[r];
        used |= row->used;
        for (Columns left = row->used; left;) {
            const unsigned i = take_lowest(&left);
            bounds[i].lower += row->cells[i] > 0;
            bounds[i].upper += row->cells[i] < 0;
            bounds[i].steep_lower |= row->cells[i] > 1;
            bounds[i].steep_upper |= row->cells[i] < -1;
        }
    }
    system->work += system->live_count / 2;
    return used;
}

// Columns that are bounded on one side only go first, all at once. Of the rest, it prefers one whose
// elimination loses nothing over the integers, and then one that makes few rows.
static void eliminate_next(LinearSystem *system) {
    Bounds bounds[MAX_COLUMNS];
    unsigned best = 0;
    int least = INT_MAX;
    for (Columns left = count_bounds(system, bounds); left;) {
        const unsigned i = take_lowest(&left);
        const Bounds b = bounds[i];
        const int cost =
            (b.lower - 1) * (b.upper - 1) + (b.steep_lower && b.steep_upper ? COST_OF_INEXACTNESS : 0);
        if (!b.lower || !b.upper) {
            eliminate(system, i);
            least = -1;
        } else if (cost < least) {
            best = i;
            least = cost;
        }
    }
    if (least >= 0)
        eliminate(system, best);
}

// The row's value without `column`. It wraps rather than fails, as a solution is only a guess.
static int64_t rest_of(const Elimination *step, const int64_t *solution) {
    uint64_t sum = (uint64_t)step->row->constant;
    for (Columns left = step->row->used & ~COLUMN(step->column); left;) {
        const unsigned i = take_lowest(&left);
        sum += (uint64_t)step->row->cells[i] * (uint64_t)solution[i];
    }
    return CLAMP((int64_t)sum, -MAX_MAGNITUDE, MAX_MAGNITUDE);
}

// Each column starts at 0 and is pushed just inside its bounds, so solutions are small.
static void substitute_back(const LinearSystem *system, int64_t *solution) {
    memset(solution, 0, system->columns * sizeof *solution);
    for (unsigned i = system->step_count; i-- > 0;) {
        const Elimination *step = &system->steps[i];
        const int64_t rest = rest_of(step, solution), pivot = cell(step->row, step->column);
        int64_t *value = &solution[step->column];
        switch (step->kind) {
        case STEP_SOLVED:
            *value = -rest * pivot;
            break;
        case STEP_SHIFTED:
            *value = CLAMP(*value - rest, -MAX_MAGNITUDE, MAX_MAGNITUDE);
            break;
        case STEP_BOUNDED:
            *value = pivot > 0 ? MAX(*value, -floor_div(rest, pivot)) : MIN(*value, floor_div(rest, -pivot));
            break;
        }
    }
}

static bool eliminate_all(LinearSystem *system) {
    while (tidy(system)) {
        unsigned equality = 0;
        while (equality < system->live_count && !system->live[equality]->is_equality)
            equality++;
        if (equality < system->live_count) {
            reduce_equality(system, equality);
            continue;
        }
        if (system->live_count == 0)
            return true;
        eliminate_next(system);
    }
    return false;
}

bool linear_solve(LinearSystem *system, int64_t *solution, Reasons *conflict, uint64_t *steps) {
    const bool is_open = eliminate_all(system);
    if (is_open)
        substitute_back(system, solution);
    else
        *conflict = system->conflict;
    *steps += system->work;
    return is_open;
}
