#include "analyzer/kernel/witness/machine/numbers.h"

static const Field *widest_field(const Record *record) {
    const Field *widest = &record->fields[0];
    for (unsigned i = 1; i < record->field_count; i++)
        if (record->fields[i].type->size > widest->type->size)
            widest = &record->fields[i];
    return widest;
}

void visit_numbers(const Type *type, uint64_t offset, NumberVisitor visit, void *data) {
    if (type->size == 0)
        return;
    if (type->kind == TYPE_RECORD && type->record->is_union && type->record->field_count) {
        visit_numbers(widest_field(type->record)->type, offset, visit, data);
    } else if (type->kind == TYPE_RECORD) {
        for (unsigned i = 0; i < type->record->field_count; i++)
            visit_numbers(type->record->fields[i].type, offset + type->record->fields[i].offset, visit, data);
    } else if (type->kind == TYPE_ARRAY || type->kind == TYPE_VECTOR) {
        for (uint64_t i = 0; i < type->count; i++)
            visit_numbers(type->element, offset + i * type->element->size, visit, data);
    } else {
        visit(cell_type(type), offset, data);
    }
}
