// Finds a call's row, and holds what the rows share.
#include "analyzer/host/interp/cxx/library.h"

#include "analyzer/host/interp/frameworks/libraries.h"
#include "analyzer/ir/cxx_operations.h"

#include <string.h>

bool list_has(const char *list, const char *name) {
    // Each call of a library meets a hundred lists, most of which these two searches rule out.
    if (!strstr(list, name) && !strchr(list, '*'))
        return false;
    for (const char *item = list; *item;) {
        const size_t length = strcspn(item, ",");
        const bool is_prefix = item[length - 1] == '*' && length > 1 && !g_str_has_prefix(item, "operator");
        if (strncmp(item, name, length - is_prefix) == 0 && (is_prefix || !name[length]))
            return true;
        item += length + (item[length] == ',');
    }
    return false;
}

bool is_class(const Type *type, const char *names) {
    return type_is_library_class(type) && list_has(names, type->record->name);
}

bool is_member(const CxxCall *cxx, const char *names) {
    return list_has(names, cxx->member);
}

const Type *element_of(const Type *type) {
    if (type->kind == TYPE_ARRAY)
        return type->element;
    return type->record && type->record->argument_count > 0 ? type->record->arguments[0] : type_void();
}

CxxArgument argument_at(Value address, const Type *type) {
    return (CxxArgument){.value = address, .type = type, .is_place = true};
}

CxxArgument cxx_argument(const CxxCall *cxx, unsigned position) {
    return position < cxx->count ? cxx->args[position]
                                 : (CxxArgument){.value = value_integer(0), .type = type_word()};
}

Value argument_value(Machine *machine, CxxArgument argument) {
    if (!argument.is_place || argument.type->kind == TYPE_ARRAY)
        return argument.value;
    const Value value = memory_load_named(&machine->memory, argument.value, argument.type);
    const bool is_known = value.kind != VALUE_UNKNOWN && value.kind != VALUE_UNSET;
    return is_known || !argument.value.location.object || !handle_kind(argument.type)
               ? value
               : points_to_load(machine, argument.value.location, argument.type);
}

Value cxx_value(const CxxCall *cxx, unsigned position) {
    return argument_value(cxx->machine, cxx_argument(cxx, position));
}

Value word_get(Machine *machine, Value object, int64_t index) {
    const Value word = memory_load_word(&machine->memory, object, index);
    return word.kind == VALUE_UNSET ? value_unknown() : word;
}

// An object that is not known is left alone: a store there would make all exposed memory unknown.
void word_set(Machine *machine, Value object, int64_t index, Value value) {
    if (object.kind == VALUE_POINTER)
        memory_store_word(&machine->memory, object, index, value);
    else
        memory_expose(&machine->memory, value, EXPOSED_TO_READS);
}

Value word_arithmetic(BinaryOp op, Value lhs, Value rhs) {
    return value_binary(op, type_int(WORD_BYTES, true), lhs, rhs);
}

Value allocate_elements(Machine *machine, Value size, Value fill, const Type *element) {
    Value data = memory_allocate_computed(&machine->memory, size, fill);
    data.pointer.pointee = element->size > 1 ? element : NULL;
    return data;
}

Value result_storage(const CxxCall *cxx) {
    return memory_allocate(&cxx->machine->memory, (int64_t)cxx->result->size, value_integer(0));
}

Value result_in(const CxxCall *cxx, Value storage) {
    const Value value = memory_load(&cxx->machine->memory, storage, cxx->result);
    memory_close(&cxx->machine->memory, storage.pointer.block);
    return value;
}

Value result_of_word(const CxxCall *cxx, Value word) {
    const Value storage = result_storage(cxx);
    word_set(cxx->machine, storage, 0, word);
    return result_in(cxx, storage);
}

bool give_first(const CxxCall *cxx, Value *result) {
    *result = cxx->args[0].value;
    return true;
}

bool give_unknown(const CxxCall *cxx, Value *result) {
    (void)cxx;
    *result = value_unknown();
    return true;
}

static bool run_row(const char *owner, const CxxCall *cxx, Value *result) {
    static const CxxRow *const tables[] = {cxx_binding_rows, cxx_string_edit_rows, cxx_string_rows,
                                           cxx_stream_rows,  cxx_container_rows,   cxx_callable_rows};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        for (const CxxRow *row = tables[i]; row->run; row++)
            if (cxx->count >= row->least_args && list_has(row->owners, owner) && is_member(cxx, row->members))
                return row->run(cxx, result);
    return library_run(owner, cxx, result);
}

static void expose_all(const CxxCall *cxx, const CxxArgument *args, unsigned count) {
    for (unsigned i = 0; i < count; i++)
        memory_expose(&cxx->machine->memory, args[i].value, EXPOSED_TO_WRITES);
}

void construct(const CxxCall *cxx, Value address, const Type *type, const CxxArgument *args, unsigned count) {
    Machine *machine = cxx->machine;
    Memory *memory = &machine->memory;
    if (count == 1 && args[0].is_place && type_equal(args[0].type, type)) {
        object_copy(cxx, address, args[0].value, type);
        return;
    }
    if (count == 1 && arithmetic_type(type)) {
        const Value given = argument_value(machine, args[0]);
        const Value value = arithmetic_type(args[0].type) ? value_convert(args[0].type, type, given) : given;
        points_to_store(machine, address.location, type, value);
        memory_store(memory, address, type, value);
        return;
    }
    const bool starts_empty = type_is_library_class(type) || arithmetic_type(type);
    memory_write(memory, address, (int64_t)type->size, starts_empty ? value_integer(0) : value_unknown());

    const Function *constructor = cxx_callback(cxx);
    if (constructor && !g_str_has_suffix(constructor->name, "operator()") && type->kind == TYPE_RECORD &&
        type_equal(constructor->variables[0]->type->element, type)) {
        cxx_call_back(cxx, constructor, value_narrow(address, type), args, count);
        return;
    }
    g_autofree CxxArgument *all = g_new(CxxArgument, count + 1);
    all[0] = argument_at(address, type);
    for (unsigned i = 0; i < count; i++)
        all[i + 1] = args[i];
    const CxxCall inner = {machine, cxx->call, CONSTRUCTOR, type_void(), all, count + 1, true};
    Value ignored;
    if (count > 0 && !(type_is_library_class(type) && run_row(type->record->name, &inner, &ignored)))
        expose_all(cxx, all, count + 1);
}

// Intrinsics

static bool run_intrinsic(const CxxCall *cxx, Value *result) {
    const CxxArgument object = cxx->args[0];
    if (is_member(cxx, CXX_CONSTRUCT)) {
        construct(cxx, object.value, object.type, cxx->args + 1, cxx->count - 1);
    } else if (is_member(cxx, CXX_COPY)) {
        object_copy(cxx, object.value, cxx->args[1].value, object.type);
    } else if (is_member(cxx, CXX_MOVE)) {
        object_move(cxx, object.value, cxx->args[1].value, object.type);
    } else if (is_member(cxx, CXX_ASSIGN)) {
        object_assign(cxx, object.value, cxx->args[1].value, object.type, object_copy);
    } else if (is_member(cxx, CXX_MOVE_ASSIGN)) {
        object_assign(cxx, object.value, cxx->args[1].value, object.type, object_move);
    } else if (is_member(cxx, CXX_DESTROY)) {
        object_destroy(cxx, object.value, object.type);
    } else if (is_member(cxx, CXX_DELETE)) {
        object_delete(cxx, object);
    } else if (is_member(cxx, CXX_CAPTURE)) {
        *result = closure_capture(cxx);
    } else if (is_member(cxx, CXX_END)) {
        *result = sequence_end(cxx->machine, object);
    } else {
        return false;
    }
    return true;
}

// Calls

static unsigned gather_arguments(const Call *call, CxxArgument *args) {
    unsigned count = 0;
    for (unsigned i = 0; i < call->count; i++) {
        const Expr *expr = call->expr->call.args[i];
        const Type *type = expr->type->is_reference ? expr->type->element : expr->type;
        if (i == 0 || !is_class(type, "std::allocator"))
            args[count++] = (CxxArgument){call->args[i], type, expr->type->is_reference, expr};
    }
    return count;
}

// Where the function's own name starts. A conversion's name may hold a qualified type.
static const char *member_name(const char *name) {
    const char *keyword = strstr(name, "::operator");
    const char *colon = keyword ? keyword + 1 : strrchr(name, ':');
    return colon ? colon + 1 : name;
}

static bool call_library(Machine *machine, const Function *function, const Call *call, Value *result) {
    const char *member = member_name(function->name);
    const bool is_intrinsic = g_str_has_prefix(function->name, "__") && member == function->name;
    if (function->body || function->loc.source || (member == function->name && !is_intrinsic) ||
        !call->expr || call->expr->call.count != call->count)
        return false;
    g_autofree CxxArgument *args = g_new0(CxxArgument, call->count + 1);
    CxxCall cxx = {
        machine, call, member, call->expr->type, args, gather_arguments(call, args), function->is_method};
    *result = value_unknown();
    if (is_intrinsic)
        return cxx.count > 0 && run_intrinsic(&cxx, result);

    if (function->is_method && cxx.count == 0)
        return false;

    // A method belongs to its object's class, whichever base declares it.
    g_autofree char *scope = g_strndup(function->name, member - function->name - 2);
    if (function->is_method && g_str_equal(member_name(scope), member)) {
        cxx.member = CONSTRUCTOR;
        if (args[0].value.kind == VALUE_POINTER)
            memory_write(&machine->memory, args[0].value, (int64_t)args[0].type->size, value_integer(0));
    }
    const bool has_class = function->is_method && type_is_library_class(args[0].type);
    return run_row(has_class ? args[0].type->record->name : scope, &cxx, result);
}

static bool is_binding(const Function *function) {
    return (!function->loc.source && g_str_has_prefix(function->name, "cl::")) || library_has_call(function);
}

const LibraryModel cxx_model = {.call = call_library, .leads_to_api = is_binding};
