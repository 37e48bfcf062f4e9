// Finds a call's row, and holds what the rows share.
#include "analyzer/host/interp/cxx/library.h"

#include "analyzer/ir/cxx_operations.h"

#include <string.h>

static bool list_has(const char *list, const char *name) {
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

bool is_member(const Use *use, const char *names) {
    return list_has(names, use->member);
}

const Type *element_of(const Type *type) {
    if (type->kind == TYPE_ARRAY)
        return type->element;
    return type->record && type->record->argument_count > 0 ? type->record->arguments[0] : type_void();
}

Argument argument_at(Value address, const Type *type) {
    return (Argument){.value = address, .type = type, .is_place = true};
}

Argument use_argument(const Use *use, unsigned position) {
    return position < use->count ? use->args[position]
                                 : (Argument){.value = value_integer(0), .type = type_word()};
}

Value argument_value(Machine *machine, Argument argument) {
    if (!argument.is_place || argument.type->kind == TYPE_ARRAY)
        return argument.value;
    const Value value = memory_load(&machine->memory, argument.value, argument.type);
    const bool is_known = value.kind != VALUE_UNKNOWN && value.kind != VALUE_UNSET;
    return is_known || !argument.value.home.holder
               ? value
               : homes_recall(machine, argument.value.home, argument.type);
}

Value use_value(const Use *use, unsigned position) {
    return argument_value(use->machine, use_argument(use, position));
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
        memory_expose(&machine->memory, value, REACH_READS);
}

Value word_arithmetic(BinaryOp op, Value lhs, Value rhs) {
    return value_binary(op, type_int(WORD_BYTES, true), lhs, rhs);
}

Value allocate_elements(Machine *machine, int64_t size, Value fill, const Type *element) {
    Value data = memory_allocate(&machine->memory, size, fill);
    data.pointer.pointee = element->size > 1 ? element : NULL;
    return data;
}

Value result_storage(const Use *use) {
    return memory_allocate(&use->machine->memory, (int64_t)use->result->size, value_integer(0));
}

Value result_in(const Use *use, Value storage) {
    const Value value = memory_load(&use->machine->memory, storage, use->result);
    memory_close(&use->machine->memory, storage.pointer.block);
    return value;
}

Value result_of_word(const Use *use, Value word) {
    const Value storage = result_storage(use);
    word_set(use->machine, storage, 0, word);
    return result_in(use, storage);
}

bool give_first(const Use *use, Value *result) {
    *result = use->args[0].value;
    return true;
}

bool give_unknown(const Use *use, Value *result) {
    (void)use;
    *result = value_unknown();
    return true;
}

static bool run_row(const char *owner, const Use *use, Value *result) {
    static const CxxRow *const tables[] = {cxx_binding_rows, cxx_string_rows, cxx_stream_rows,
                                           cxx_container_rows};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        for (const CxxRow *row = tables[i]; row->run; row++)
            if (use->count >= row->least_args && list_has(row->owners, owner) && is_member(use, row->members))
                return row->run(use, result);
    return false;
}

static void expose_all(const Use *use, const Argument *args, unsigned count) {
    for (unsigned i = 0; i < count; i++)
        memory_expose(&use->machine->memory, args[i].value, REACH_WRITES);
}

void construct(const Use *use, Value address, const Type *type, const Argument *args, unsigned count) {
    Machine *machine = use->machine;
    Memory *memory = &machine->memory;
    if (count == 1 && args[0].is_place && type_equal(args[0].type, type)) {
        object_copy(use, address, args[0].value, type);
        return;
    }
    if (count == 1 && arithmetic_type(type)) {
        const Value given = argument_value(machine, args[0]);
        const Value value = arithmetic_type(args[0].type) ? value_convert(args[0].type, type, given) : given;
        homes_note_store(machine, address.home, type, value);
        memory_store(memory, address, type, value);
        return;
    }
    const bool starts_empty = type_is_library_class(type) || arithmetic_type(type);
    memory_write(memory, address, (int64_t)type->size, starts_empty ? value_integer(0) : value_unknown());

    g_autofree Argument *all = g_new(Argument, count + 1);
    all[0] = argument_at(address, type);
    for (unsigned i = 0; i < count; i++)
        all[i + 1] = args[i];
    const Use inner = {machine, use->call, CONSTRUCTOR, type_void(), all, count + 1, true};
    Value ignored;
    if (count > 0 && !(type_is_library_class(type) && run_row(type->record->name, &inner, &ignored)))
        expose_all(use, all, count + 1);
}

// Intrinsics

static bool run_intrinsic(const Use *use, Value *result) {
    const Argument object = use->args[0];
    if (is_member(use, CXX_CONSTRUCT)) {
        construct(use, object.value, object.type, use->args + 1, use->count - 1);
    } else if (is_member(use, CXX_COPY)) {
        object_copy(use, object.value, use->args[1].value, object.type);
    } else if (is_member(use, CXX_MOVE)) {
        object_move(use, object.value, use->args[1].value, object.type);
    } else if (is_member(use, CXX_ASSIGN)) {
        object_assign(use, object.value, use->args[1].value, object.type, object_copy);
    } else if (is_member(use, CXX_MOVE_ASSIGN)) {
        object_assign(use, object.value, use->args[1].value, object.type, object_move);
    } else if (is_member(use, CXX_DESTROY)) {
        object_destroy(use, object.value, object.type);
    } else if (is_member(use, CXX_DELETE)) {
        object_delete(use, object);
    } else if (is_member(use, CXX_END)) {
        *result = sequence_end(use->machine, object);
    } else {
        return false;
    }
    return true;
}

// Calls

static unsigned gather_arguments(const Call *call, Argument *args) {
    unsigned count = 0;
    for (unsigned i = 0; i < call->count; i++) {
        const Expr *expr = call->expr->call.args[i];
        const Type *type = expr->type->is_reference ? expr->type->element : expr->type;
        if (i == 0 || !is_class(type, "std::allocator"))
            args[count++] = (Argument){call->args[i], type, expr->type->is_reference, expr};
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
    g_autofree Argument *args = g_new0(Argument, call->count + 1);
    Use use = {
        machine, call, member, call->expr->type, args, gather_arguments(call, args), function->is_method};
    *result = value_unknown();
    if (is_intrinsic)
        return use.count > 0 && run_intrinsic(&use, result);

    if (function->is_method && use.count == 0)
        return false;

    // A method belongs to its object's class, whichever base declares it.
    g_autofree char *scope = g_strndup(function->name, member - function->name - 2);
    if (function->is_method && g_str_equal(member_name(scope), member)) {
        use.member = CONSTRUCTOR;
        if (args[0].value.kind == VALUE_POINTER)
            memory_write(&machine->memory, args[0].value, (int64_t)args[0].type->size, value_integer(0));
    }
    const bool has_class = function->is_method && type_is_library_class(args[0].type);
    return run_row(has_class ? args[0].type->record->name : scope, &use, result);
}

static bool is_binding(const Function *function) {
    return !function->loc.source && g_str_has_prefix(function->name, "cl::");
}

const Vocabulary vocabulary_cxx = {.call = call_library, .leads_to_api = is_binding};
