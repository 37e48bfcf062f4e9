#include "runner/data/params.h"

bool param_is_value(const Variable *param) {
    const TypeKind kind = param->type->kind;
    return type_is_number(param->type) || kind == TYPE_VECTOR || kind == TYPE_RECORD;
}

bool param_is_buffer(const Variable *param) {
    return param->type->kind == TYPE_POINTER && param->type->space != SPACE_LOCAL;
}

bool param_is_local_pointer(const Variable *param) {
    return param->type->kind == TYPE_POINTER && param->type->space == SPACE_LOCAL;
}

const Type *param_element(const Variable *param) {
    return param->type->element->size ? param->type->element : type_int(1, false);
}

const ArgSpec *kernel_arg_spec(const Function *kernel, const Variable *param) {
    for (unsigned i = 0; i < kernel->spec->arg_count; i++)
        if (kernel->spec->args[i].param == param)
            return &kernel->spec->args[i];
    for (unsigned i = 0; i < kernel->spec->object_arg_count; i++)
        if (kernel->spec->object_args[i].param == param)
            return &kernel->spec->object_args[i];
    return NULL;
}
