#include "analyzer/kernel/prover/preconditions.h"

#include "analyzer/kernel/prover/logic/operations.h"
#include "analyzer/kernel/prover/trace/sub_groups.h"

enum { MAX_SUBJECTS = 8, MIN_GROUP_SIZE = 4, MAX_GROUP_SIZE = 4096 };

typedef struct {
    Logic *logic;
    const Geometry *geometry;
    const Function *kernel;
    const SymbolSet *used;
    GArray *list;
} Templates;

// ---- Terms as text

static const Variable *parameter_of(const Templates *templates, const Symbol *symbol) {
    return symbol->kind == SYMBOL_PARAMETER ? templates->kernel->variables[symbol->tag / MAX_LANES] : NULL;
}

// Sizes are unsigned, so beside a signed argument they need a cast to mean what they seem to.
static bool append_symbol(const Templates *templates, GString *text, const Symbol *symbol, bool as_signed) {
    const Variable *parameter = parameter_of(templates, symbol);
    const char *query = symbol->kind == SYMBOL_LOCAL_SIZE    ? "get_local_size"
                        : symbol->kind == SYMBOL_GROUP_COUNT ? "get_num_groups"
                        : symbol->kind == SYMBOL_GLOBAL_SIZE ? "get_global_size"
                                                             : NULL;
    if (as_signed && !(parameter && type_lane(parameter->type)->is_signed))
        g_string_append(text, "(int)");
    if (symbol->kind == SYMBOL_SUB_GROUP) {
        g_string_append(text, sub_group_symbol_name(symbol));
        return !(symbol->depends & ON_ITEM);
    }
    if (query)
        g_string_append_printf(text, "%s(%u)", query, symbol->tag);
    else if (parameter && parameter->type->kind == TYPE_VECTOR)
        g_string_append_printf(text, "%s.s%x", parameter->name, symbol->tag % MAX_LANES);
    else if (parameter)
        g_string_append(text, parameter->name);
    return query || parameter;
}

static bool append_monomial(const Templates *templates, GString *text, const Monomial *monomial,
                            bool as_signed) {
    for (unsigned d = 0; d < MAX_DIMENSIONS && monomial->degree == 2; d++) {
        if (term_monomial(templates->logic, monomial) == templates->geometry->global_size[d])
            return append_symbol(templates, text, &(Symbol){.kind = SYMBOL_GLOBAL_SIZE, .tag = d}, as_signed);
    }
    for (unsigned i = 0; i < monomial->degree; i++)
        if (!append_symbol(templates, g_string_append(text, i ? " * " : ""), monomial->factors[i], as_signed))
            return false;
    return true;
}

// NULL unless it is made of sizes and arguments.
static const char *term_text(const Templates *templates, const Term *term, bool as_signed) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (unsigned i = 0; i < term->count; i++) {
        const int64_t coefficient = term->addends[i].coefficient;
        g_string_append(text, coefficient < 0 ? (i ? " - " : "-") : (i ? " + " : ""));
        if (ABS(coefficient) != 1)
            g_string_append_printf(text, "%" G_GINT64_FORMAT " * ", ABS(coefficient));
        if (!append_monomial(templates, text, term->addends[i].monomial, as_signed))
            return NULL;
    }
    if (term->count == 0)
        g_string_append_printf(text, "%" G_GINT64_FORMAT, term->constant);
    else if (term->constant)
        g_string_append_printf(text, " %c %" G_GINT64_FORMAT, term->constant < 0 ? '-' : '+',
                               ABS(term->constant));
    return arena_strdup(templates->logic->arena, text->str);
}

// ---- Kinds of precondition

typedef enum { AT_LEAST, AT_MOST, EQUAL } Relation;

static void add(Templates *templates, Precondition precondition) {
    for (unsigned i = 0; i < templates->list->len; i++)
        if (g_str_equal(g_array_index(templates->list, Precondition, i).text, precondition.text))
            return;
    if (precondition.cond != cond_true && precondition.cond != cond_false)
        g_array_append_val(templates->list, precondition);
}

static void add_relation(Templates *templates, const Symbol *subject, Relation relation, const Term *other,
                         PreconditionKind kind) {
    static const char *const operators[] = {[AT_LEAST] = ">=", [AT_MOST] = "<=", [EQUAL] = "=="};
    Logic *logic = templates->logic;
    const Variable *parameter = parameter_of(templates, subject);
    const bool as_signed = relation != EQUAL && parameter && type_lane(parameter->type)->is_signed;
    const char *left = term_text(templates, subject->term, false),
               *right = term_text(templates, other, as_signed);
    if (!left || !right || term_mentions(other, subject))
        return;
    const Term *excess =
        term_scale(logic, term_sub(logic, subject->term, other), relation == AT_MOST ? -1 : 1);
    add(templates,
        (Precondition){
            .text = arena_printf(logic->arena, "%s %s %s", left, operators[relation], right),
            .cond = relation == EQUAL ? cond_zero(logic, excess) : cond_non_negative(logic, excess),
            .subject = subject,
            .value = relation == EQUAL ? other : NULL,
            .kind = kind,
        });
}

static void add_power_of_two(Templates *templates, const Symbol *subject) {
    Logic *logic = templates->logic;
    const char *name = term_text(templates, subject->term, false);
    const Symbol exponent = {.kind = SYMBOL_FUNCTION,
                             .tag = logic_fresh_tag(logic),
                             .traits = ON_LAUNCH,
                             .range = INTERVAL_FROM(0)};
    const Term *power = term_power_of_two(logic, term_symbol(logic, &exponent));
    const char *is_positive = subject->range.low < 1 ? arena_printf(logic->arena, "%s > 0 && ", name) : "";
    add(templates,
        (Precondition){.text = arena_printf(logic->arena, "%s(%s & (%s - 1)) == 0", is_positive, name, name),
                       .cond = cond_eq(logic, subject->term, power),
                       .subject = subject,
                       .value = power,
                       .kind = PRECONDITION_OTHER});
}

// ---- Strides that must leave room for what lies between their multiples

// The dimension of the ids in `monomial`, or -1.
static int dimension_of(const Monomial *monomial) {
    for (unsigned i = 0; i < monomial->degree; i++) {
        const SymbolKind kind = monomial->factors[i]->kind;
        if (kind == SYMBOL_LOCAL_ID || kind == SYMBOL_GROUP_ID || kind == SYMBOL_GLOBAL_ID)
            return (int)monomial->factors[i]->tag;
    }
    return -1;
}

static bool varies(const Term *term) {
    return term->depends & (ON_ITEM | ON_GROUP | ON_LOOPS);
}

// The largest value of a symbol that starts at 0, from the guard or the launch; NULL if there is none.
static const Term *largest_value(const Templates *templates, const Symbol *symbol, const Cond *guard) {
    Logic *logic = templates->logic;
    const Geometry *g = templates->geometry;
    g_autoptr(GPtrArray) tests = g_ptr_array_new();
    cond_flatten(guard, COND_AND, tests);
    for (unsigned i = 0; i < tests->len; i++) {
        const Cond *test = tests->pdata[i];
        if (test->kind == COND_NON_NEGATIVE && !varies(term_add(logic, test->term, symbol->term)))
            return term_add(logic, test->term, symbol->term);
    }
    const Term *size = symbol->kind == SYMBOL_LOCAL_ID    ? g->local_size[symbol->tag]
                       : symbol->kind == SYMBOL_GROUP_ID  ? g->group_count[symbol->tag]
                       : symbol->kind == SYMBOL_GLOBAL_ID ? g->global_size[symbol->tag]
                                                          : NULL;
    if (symbol->term == g->sub_groups.id || symbol->term == g->sub_groups.lane)
        size = symbol->term == g->sub_groups.id ? g->sub_groups.count : g->sub_groups.size;
    if (size)
        return term_offset(logic, size, -1);
    return symbol->range.high == INT64_MAX ? NULL : term_constant(logic, symbol->range.high);
}

static const Term *span_of(const Templates *templates, Addend addend, const Cond *guard) {
    const Term *span = term_constant(templates->logic, ABS(addend.coefficient));
    for (unsigned i = 0; span && i < addend.monomial->degree; i++) {
        const Symbol *factor = addend.monomial->factors[i];
        const Term *largest = varies(factor->term) ? largest_value(templates, factor, guard) : factor->term;
        span = largest ? term_mul(templates->logic, span, largest) : NULL;
    }
    return span;
}

static bool has_parameter(const Monomial *monomial) {
    for (unsigned i = 0; i < monomial->degree; i++)
        if (monomial->factors[i]->kind == SYMBOL_PARAMETER)
            return true;
    return false;
}

// In `stride * y + rest`, the stride must pass the span of the rest, but for the digits above `y`.
static void add_room_for(Templates *templates, const Symbol *stride, const Event *event) {
    Logic *logic = templates->logic;
    const Term *rest = NULL, *digits = term_divide(logic, event->offset, symbol_monomial(stride), &rest);
    if (!varies(digits))
        return;
    int level = MAX_DIMENSIONS;
    for (unsigned i = 0; i < digits->count; i++)
        if (dimension_of(digits->addends[i].monomial) >= 0)
            level = MIN(level, dimension_of(digits->addends[i].monomial));

    const int64_t unit = term_content(digits);
    const Term *room = term_constant(logic, 0);
    for (unsigned i = 0; i < rest->count; i++) {
        const Addend addend = rest->addends[i];
        const Term *monomial = term_monomial(logic, addend.monomial);
        if (!varies(monomial) || term_divide(logic, digits, addend.monomial, NULL)->constant ||
            (has_parameter(addend.monomial) && dimension_of(addend.monomial) >= level))
            continue;
        const Term *span = span_of(templates, addend, event->guard);
        if (!span)
            return;
        room = term_add(logic, room, span);
    }
    if (term_content(room) % unit == 0)
        add_relation(templates, stride, AT_LEAST,
                     term_reduce(logic, room, unit, floor_div(room->constant, unit) + 1), PRECONDITION_ROOM);
    if (term_content(room) % unit == 0 && term_content(room) > unit)
        add_relation(templates, stride, AT_LEAST, term_reduce(logic, room, unit, 0), PRECONDITION_ROOM);
}

// ---- The list

// A size may be limited to the step that another id, or a counter, takes beside its own id.
static void add_fixed_sizes(Templates *templates, const Symbol *size, const Term *id, const Term *offset,
                            Relation relation) {
    const Symbol *id_symbol = term_as_symbol(id);
    const int64_t unit = id_symbol ? ABS(term_coefficient(offset, id_symbol)) : 0;
    for (unsigned i = 0; unit && i <= offset->count; i++) {
        const int64_t step = ABS(i < offset->count ? offset->addends[i].coefficient : offset->constant);
        const bool is_id =
            i == offset->count || varies(term_monomial(templates->logic, offset->addends[i].monomial));
        if (is_id && step / unit >= MIN_GROUP_SIZE &&
            (size->kind == SYMBOL_GLOBAL_SIZE || step / unit <= MAX_GROUP_SIZE))
            add_relation(templates, size, relation, term_constant(templates->logic, step / unit),
                         PRECONDITION_OTHER);
    }
}

static void add_for_sizes(Templates *templates, const Query *query, Relation relation) {
    const Geometry *g = templates->geometry;
    for (unsigned d = 0; d < MAX_DIMENSIONS; d++) {
        const Symbol *size = term_as_symbol(g->is_flat ? g->global_size[d] : g->local_size[d]);
        for (unsigned i = 0; size && i < 2 && query->events[i]->offset; i++)
            add_fixed_sizes(templates, size, g->is_flat ? g->global_id[d] : g->local_id[d],
                            query->events[i]->offset, relation);
        for (unsigned other = 0; size && relation == EQUAL && other < d; other++)
            if (!term_is_constant(g->local_size[other]))
                add_relation(templates, size, EQUAL,
                             g->is_flat ? g->global_size[other] : g->local_size[other], PRECONDITION_OTHER);
    }
}

static void add_multiple(Templates *templates, const Symbol *subject, const char *text, const Cond *cond) {
    add(templates,
        (Precondition){.text = text, .cond = cond, .subject = subject, .kind = PRECONDITION_OTHER});
}

// The weakest come first: rows of whole sub-groups, limits, and then the sizes that the kernel's constants
// name.
static void add_for_sub_groups(Templates *templates, const Query *query) {
    Logic *logic = templates->logic;
    const Geometry *g = templates->geometry;
    const SubGroups *s = &g->sub_groups;
    if (!s->size)
        return;
    const Symbol *size = term_as_symbol(s->size), *count = term_as_symbol(s->count);
    const Symbol *width = term_as_symbol(g->local_size[0]);
    if (size || width)
        add_multiple(templates, size ? size : width, "get_local_size(0) % get_max_sub_group_size() == 0",
                     sub_groups_divide_rows(logic, g));
    for (unsigned i = 0; i < 2 && query->events[i]->offset; i++) {
        if (size)
            add_fixed_sizes(templates, size, s->lane, query->events[i]->offset, AT_MOST);
        if (count)
            add_fixed_sizes(templates, count, s->id, query->events[i]->offset, AT_MOST);
    }
    if (!size)
        return;
    add_multiple(templates, size,
                 arena_printf(logic->arena, "get_max_sub_group_size() %% %d == 0", SMALLEST_USUAL_SUB_GROUP),
                 sub_groups_have_usual_size(logic, g));
    const uint32_t named = sub_group_hints(templates->kernel).of_ids;
    for (uint32_t value = LARGEST_USUAL_SUB_GROUP; value >= SMALLEST_USUAL_SUB_GROUP; value /= 2) {
        if (!(named & value))
            continue;
        const Term *constant = term_constant(logic, value);
        add_relation(templates, size, EQUAL, constant, PRECONDITION_OTHER);
        add(templates,
            (Precondition){
                .text = arena_printf(logic->arena,
                                     "get_max_sub_group_size() == %u && get_local_size(0) %% %u == 0", value,
                                     value),
                .cond = cond_and(logic, cond_eq(logic, s->size, constant), sub_groups_divide_rows(logic, g)),
                .subject = size,
                .value = constant,
                .kind = PRECONDITION_OTHER});
    }
    add_power_of_two(templates, size);
}

static void add_for_parameter(Templates *templates, const Symbol *parameter, Relation relation) {
    const Geometry *g = templates->geometry;
    for (unsigned d = 0; d < MAX_DIMENSIONS; d++) {
        const Symbol *local_id = term_as_symbol(g->local_id[d]);
        if (local_id && symbol_set_has(templates->used, local_id))
            add_relation(templates, parameter, relation, g->local_size[d], PRECONDITION_OTHER);
    }
    for (unsigned d = 0; d < MAX_DIMENSIONS; d++) {
        const Symbol *id = term_as_symbol(g->is_flat ? g->global_id[d] : g->group_id[d]);
        if (id && symbol_set_has(templates->used, id))
            add_relation(templates, parameter, relation, g->global_size[d], PRECONDITION_OTHER);
    }
}

// The scalar arguments in a query. Those in the violation itself, which may be strides, come first.
typedef struct {
    const Symbol *symbols[MAX_SUBJECTS];
    unsigned count, strides;
} Parameters;

static Parameters gather_symbols(SymbolSet *used, const Query *query) {
    symbol_set_add_cond(used, query->violation);
    const unsigned in_violation = used->symbols->len;
    symbol_set_add_cond(used, query->reachable);
    Parameters parameters = {0};
    for (unsigned i = 0; i < used->symbols->len && parameters.count < MAX_SUBJECTS; i++) {
        const Symbol *symbol = used->symbols->pdata[i];
        if (symbol->kind == SYMBOL_PARAMETER) {
            parameters.symbols[parameters.count++] = symbol;
            parameters.strides += i < in_violation;
        }
    }
    return parameters;
}

static void add_signs(Templates *templates, const Parameters *parameters) {
    for (int64_t least = 0; least <= 1; least++)
        for (unsigned i = 0; i < parameters->count; i++)
            add_relation(templates, parameters->symbols[i], AT_LEAST, term_constant(templates->logic, least),
                         PRECONDITION_SIGN);
}

static void add_room(Templates *templates, const Parameters *parameters, const Query *query) {
    for (unsigned i = 0; i < parameters->strides && query->events[0]->object; i++) {
        add_room_for(templates, parameters->symbols[i], query->events[0]);
        if (query->events[1]->object)
            add_room_for(templates, parameters->symbols[i], query->events[1]);
    }
}

static void add_powers_of_two(Templates *templates) {
    for (unsigned i = 0; i < templates->used->symbols->len; i++) {
        const Symbol *symbol = templates->used->symbols->pdata[i];
        if (symbol->kind == SYMBOL_LOCAL_SIZE || symbol->kind == SYMBOL_PARAMETER)
            add_power_of_two(templates, symbol);
    }
}

// An equation is quick to try, since it takes a symbol out of the query.
static void add_comparisons(Templates *templates, const Parameters *parameters) {
    const Symbol *const *symbols = parameters->symbols;
    for (unsigned i = 0; i < parameters->strides; i++)
        add_for_parameter(templates, symbols[i], EQUAL);
    for (unsigned i = 0; i < parameters->strides; i++) {
        add_for_parameter(templates, symbols[i], AT_LEAST);
        for (unsigned j = 0; j < parameters->count; j++)
            add_relation(templates, symbols[i], AT_LEAST, symbols[j]->term, PRECONDITION_OTHER);
    }
    for (unsigned i = parameters->strides; i < parameters->count; i++)
        add_for_parameter(templates, symbols[i], EQUAL);
}

GArray *preconditions_for(QueryContext *context, const Function *kernel, const Query *query) {
    Logic *logic = context->logic;
    g_autoptr(SymbolSet) used = symbol_set_new();
    const Parameters parameters = gather_symbols(used, query);
    Templates templates = {logic, &context->trace->geometry, kernel, used,
                           arena_array(logic->arena, sizeof(Precondition))};
    add_signs(&templates, &parameters);
    add_room(&templates, &parameters, query);
    add_for_sub_groups(&templates, query);
    add_for_sizes(&templates, query, AT_MOST);
    if ((query->violation->depends | query->reachable->depends) & ON_HARD)
        add_powers_of_two(&templates);
    add_comparisons(&templates, &parameters);
    add_for_sizes(&templates, query, EQUAL);
    return templates.list;
}
