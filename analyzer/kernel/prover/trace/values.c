// Opaque terms, and how the values of each type are laid out in slots.
#include "analyzer/kernel/prover/trace/wrapping.h"

const Term *opaque_new(Tracer *tracer, Depends depends, Interval range) {
    Term *opaque = ARENA_NEW(tracer->arena, Term);
    *opaque = (Term){.is_opaque = true, .depends = depends & ~(ON_TICKET | ON_HARD), .range = range};
    return opaque;
}

Depends tracer_loops(const Tracer *tracer) {
    return (1U << tracer->loop_count) - 1;
}

const Term *tracer_function(Tracer *tracer, unsigned tag, Parts args, unsigned count, Depends depends,
                            Interval range) {
    const Geometry *geometry = &tracer->trace->geometry;
    const Term *all[MAX_ARGUMENTS];
    for (unsigned i = 0; i < count; i++)
        all[i] = args[i];
    const SubGroups *sub_groups = &geometry->sub_groups;
    if ((depends & ON_LANE) && (depends & ON_SUB_GROUP)) {
        all[count++] = geometry->item;
    } else {
        if (depends & ON_LANE)
            all[count++] = sub_groups->lane;
        if (depends & (ON_SUB_GROUP | ON_SUB_GROUP_SIZE))
            all[count++] = depends & ON_SUB_GROUP ? sub_groups->id : sub_groups->own_size;
    }
    if (depends & ON_GROUP)
        all[count++] = geometry->group;
    for (unsigned i = 0; i < tracer->loop_count; i++)
        if (depends >> i & 1)
            all[count++] = tracer->counters[i];
    const Depends traits = depends & ~(ON_LOOPS | ON_ITEM | ON_GROUP);
    return term_symbol(tracer->logic, &(Symbol){.kind = SYMBOL_FUNCTION,
                                                .tag = tag,
                                                .args = all,
                                                .arg_count = count,
                                                .traits = traits,
                                                .range = range});
}

const Term *opaque_name(Tracer *tracer, const Term *term) {
    if (!term->is_opaque)
        return term;
    if (!term->name)
        ((Term *)term)->name =
            tracer_function(tracer, logic_fresh_tag(tracer->logic), NULL, 0, term->depends, term->range);
    return term->name;
}

const Term *tracer_choose(void *data, const Cond *cond, const Term *a, const Term *b) {
    Tracer *tracer = data;
    if (a == b || cond == cond_true || cond == cond_false)
        return cond == cond_false ? b : a;
    if (!a || !b) {
        // Reading what was never set is undefined, and another rule's concern. Still, the choice shows in it.
        const Term *set = a ? a : b;
        tracer_rely_on(tracer, ASSUMES_VARIABLES_SET);
        if (set->depends & ON_POINTER && !set->is_opaque)
            return set;
        return opaque_new(tracer, set->depends | cond->depends, INTERVAL_ALL);
    }
    const Depends depends = a->depends | b->depends | (cond->depends & ~ON_POINTER);
    const bool is_too_deep =
        MAX(cond->depth, MAX(a->depth, b->depth)) > MAX_USEFUL_DEPTH && !(depends & ON_POINTER);
    if (a->is_opaque || b->is_opaque || is_too_deep)
        return opaque_new(tracer, depends, interval_join(a->range, b->range));
    const Term *either = term_choice(tracer->logic, cond, a, b);
    wrapping_note_parts(tracer, either, a, b);
    return either;
}

Interval type_range(const Type *type) {
    if (type->kind == TYPE_BOOL)
        return (Interval){0, 1};
    if (type->kind != TYPE_INT || type->size >= 4)
        return INTERVAL_ALL;
    const int64_t count = INT64_C(1) << (8 * type->size);
    return type->is_signed ? (Interval){-count / 2, count / 2 - 1} : (Interval){0, count - 1};
}

// 0 if the type is kept in one slot, whole.
static unsigned count_members(Tracer *tracer, const Type *type) {
    uint64_t count = 0;
    if (type->kind == TYPE_VECTOR && type->element->kind == TYPE_INT) {
        count = type->count;
    } else if (type->kind == TYPE_ARRAY && type->count <= MAX_SLOTS_IN_VALUE) {
        count = type_lane(type->element)->kind == TYPE_FLOAT
                    ? 0
                    : type->count * parts_count(tracer, type->element);
    } else if (type->kind == TYPE_RECORD && !type->record->is_union) {
        void *known = NULL;
        if (g_hash_table_lookup_extended(tracer->slot_count, type->record, NULL, &known))
            return GPOINTER_TO_UINT(known);
        for (unsigned i = 0; i < type->record->field_count; i++)
            count += parts_count(tracer, type->record->fields[i].type);
        count = count > MAX_SLOTS_IN_VALUE ? 0 : count;
        g_hash_table_insert(tracer->slot_count, (void *)type->record, GUINT_TO_POINTER((unsigned)count));
    }
    return count > MAX_SLOTS_IN_VALUE ? 0 : (unsigned)count;
}

unsigned parts_count(Tracer *tracer, const Type *type) {
    const unsigned count = count_members(tracer, type);
    return count ? count : 1;
}

bool parts_are_members(Tracer *tracer, const Type *type) {
    return count_members(tracer, type) > 0;
}

const Term **parts_new(Tracer *tracer, const Type *type) {
    return ARENA_ARRAY(tracer->arena, const Term *, parts_count(tracer, type));
}

Parts parts_single(Tracer *tracer, const Term *term) {
    return (Parts)arena_copy(tracer->arena, (const void *)&term, 1, sizeof(Term *));
}

static const Term **fill_with_opaque(Tracer *tracer, const Term **parts, const Type *type, Depends depends) {
    if (!parts_are_members(tracer, type)) {
        const bool is_number = type_is_number(type_lane(type));
        *parts++ = opaque_new(tracer, is_number ? depends & ~ON_POINTER : depends, type_range(type));
    } else if (type->kind == TYPE_RECORD) {
        for (unsigned i = 0; i < type->record->field_count; i++)
            parts = fill_with_opaque(tracer, parts, type->record->fields[i].type, depends);
    } else {
        for (uint64_t i = 0; i < type->count; i++)
            parts = fill_with_opaque(tracer, parts, type->element, depends);
    }
    return parts;
}

Parts parts_opaque(Tracer *tracer, const Type *type, Depends depends) {
    const Term **parts = parts_new(tracer, type);
    fill_with_opaque(tracer, parts, type, depends);
    return parts;
}

Depends parts_depends(Parts parts, unsigned count) {
    Depends depends = 0;
    for (unsigned i = 0; i < count; i++)
        depends |= parts[i] ? parts[i]->depends : 0;
    return depends;
}

const Term *parts_as_stored(Tracer *tracer, const Type *type, Parts parts) {
    // A floating vector whose lanes are all one constant has that constant's term, but not its bytes.
    const unsigned count = parts_count(tracer, type);
    const bool is_whole =
        count == 1 && (parts[0]->is_opaque || type->kind != TYPE_VECTOR || parts[0] == tracer->zero);
    const Term *stored = is_whole ? parts[0] : opaque_new(tracer, parts_depends(parts, count), INTERVAL_ALL);
    return stored->is_opaque && (stored->depends & ON_ITEM) == ON_ITEM ? NULL : opaque_name(tracer, stored);
}

static bool is_laid_out_alike(const Type *a, const Type *b) {
    const Type *x = type_lane(a), *y = type_lane(b);
    if (x->kind == TYPE_INT && y->kind == TYPE_INT && x->size >= 4)
        return x->size == y->size && x->is_signed == y->is_signed && type_lane_count(a) == type_lane_count(b);
    return (a->kind == TYPE_POINTER && b->kind == TYPE_POINTER) || type_equal(a, b);
}

// Steps into the member of `*whole` that holds all the bytes of `*bytes`, if one does.
static bool enter_member(Tracer *tracer, const Type **whole, Interval *bytes, unsigned *first) {
    const Type *member = (*whole)->element;
    int64_t start = 0;
    unsigned skipped = 0;
    if ((*whole)->kind == TYPE_RECORD) {
        const Record *record = (*whole)->record;
        unsigned i = 0;
        for (; i + 1 < record->field_count && (int64_t)record->fields[i + 1].offset <= bytes->low; i++)
            skipped += parts_count(tracer, record->fields[i].type);
        member = record->fields[i].type;
        start = (int64_t)record->fields[i].offset;
    } else {
        const uint64_t index = (uint64_t)bytes->low / MAX(member->size, 1);
        if (index >= (*whole)->count)
            return false;
        skipped = (unsigned)index * parts_count(tracer, member);
        start = (int64_t)(index * member->size);
    }
    if (bytes->high >= start + (int64_t)member->size)
        return false;
    *bytes = (Interval){bytes->low - start, bytes->high - start};
    *whole = member;
    *first += skipped;
    return true;
}

SlotSpan parts_locate(Tracer *tracer, const Type *whole, const Term *offset, const Type *part) {
    SlotSpan span = {0};
    Interval bytes = interval_add(offset->range, (Interval){0, (int64_t)MAX(part->size, 1) - 1});
    do {
        span.is_exact = term_is_constant(offset) && bytes.low == 0 && is_laid_out_alike(whole, part);
    } while (!span.is_exact && bytes.low >= 0 && parts_are_members(tracer, whole) &&
             enter_member(tracer, &whole, &bytes, &span.first));
    span.count = parts_count(tracer, whole);
    span.is_element = !span.is_exact && part->kind == TYPE_INT && span.count > 1 &&
                      whole->kind != TYPE_RECORD && type_equal(whole->element, part);
    return span;
}

Parts parts_extract(Tracer *tracer, Parts parts, SlotSpan span, const Term *offset, const Type *part) {
    const Term **result = parts_new(tracer, part);
    Interval range = {INT64_MAX, INT64_MIN};
    bool is_set = false;
    for (unsigned i = 0; i < span.count; i++) {
        if (span.is_exact)
            result[i] =
                parts[i] ? parts[i] : opaque_new(tracer, ON_ITEM | tracer_loops(tracer), INTERVAL_ALL);
        range = interval_join(range, parts[i] ? parts[i]->range : type_range(part));
        is_set |= parts[i] != NULL;
        if (!parts[i] && !span.is_exact)
            tracer_rely_on(tracer, ASSUMES_VARIABLES_SET);
    }
    const Depends depends = parts_depends(parts, span.count) | offset->depends | (is_set ? 0 : ON_ITEM);
    if (span.is_element)
        result[0] = opaque_new(tracer, depends, interval_meet(range, type_range(part)));
    else if (!span.is_exact)
        fill_with_opaque(tracer, result, part, depends);
    return result;
}
