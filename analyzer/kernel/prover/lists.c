#include "analyzer/kernel/prover/lists.h"

#include "analyzer/ir/launch_spec.h"

// The pairs grow with the square of this. Two work-items that each read a row's two ends need four.
enum { MAX_ELEMENTS = 12 };

// Whether `symbol` is an element of the buffer, read as the type that it is declared with.
static bool is_element_of(const SymbolicObject *object, const Symbol *symbol) {
    const Type *type = object->variable->type;
    return object->contents_tag && type->kind == TYPE_POINTER && type->element->kind == TYPE_INT &&
           symbol->kind == SYMBOL_FUNCTION && symbol->tag == object_contents_tag(object, type->element);
}

static const Cond *pair_facts(Logic *logic, const SymbolicObject *list, const Symbol *a, const Symbol *b) {
    const Term *here = a->args[0], *there = b->args[0];
    const bool is_distinct = list->properties & LIST_DISTINCT;
    if (!(list->properties & LIST_SORTED) || (is_distinct && list->variable->type->element->size < 4))
        return cond_or(logic, cond_eq(logic, here, there), cond_ne(logic, a->term, b->term));
    // A load that is not made may lie before the buffer, where a rising list would run out of values.
    const Cond *(*precedes)(Logic *, const Term *, const Term *) = is_distinct ? cond_lt : cond_le;
    const Cond *a_first = cond_and(logic, cond_lt(logic, here, there),
                                   is_distinct ? cond_non_negative(logic, here) : cond_true);
    const Cond *b_first = cond_and(logic, cond_lt(logic, there, here),
                                   is_distinct ? cond_non_negative(logic, there) : cond_true);
    return cond_and(logic, cond_implies(logic, a_first, precedes(logic, a->term, b->term)),
                    cond_implies(logic, b_first, precedes(logic, b->term, a->term)));
}

const Cond *with_list_facts(const Trace *trace, const Cond *cond) {
    if (!trace->reads_lists || !(cond->depends & ON_DATA))
        return cond;
    g_autoptr(SymbolSet) used = symbol_set_new();
    symbol_set_add_cond(used, cond);
    for (unsigned i = 0; i < trace->objects->len; i++) {
        const SymbolicObject *object = trace->objects->pdata[i];
        const Symbol *elements[MAX_ELEMENTS];
        unsigned count = 0;
        for (unsigned k = 0; object->properties && k < used->symbols->len && count < MAX_ELEMENTS; k++) {
            if (!is_element_of(object, used->symbols->pdata[k]))
                continue;
            elements[count] = used->symbols->pdata[k];
            for (unsigned earlier = 0; earlier < count; earlier++)
                cond = cond_and(trace->logic, cond,
                                pair_facts(trace->logic, object, elements[earlier], elements[count]));
            count++;
        }
    }
    return cond;
}

GPtrArray *lists_in_query(const Trace *trace, const Query *query) {
    GPtrArray *lists = arena_ptr_array(trace->logic->arena);
    g_autoptr(SymbolSet) used = symbol_set_new();
    if (query->violation->depends & ON_DATA)
        symbol_set_add_cond(used, query->violation);
    for (unsigned i = 0; i < trace->objects->len; i++) {
        const SymbolicObject *object = trace->objects->pdata[i];
        bool is_list = false;
        for (unsigned k = 0; k < used->symbols->len; k++) {
            const Symbol *symbol = used->symbols->pdata[k];
            is_list |= is_element_of(object, symbol) && symbol->depends & (ON_ITEM | ON_GROUP);
        }
        if (is_list)
            g_ptr_array_add(lists, (void *)object->variable);
    }
    return lists;
}
