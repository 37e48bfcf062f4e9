// `std::function`, and the library's other ways to call the user's code.
#include "analyzer/host/interp/cxx/library.h"

// The words of a `std::function`. It has an object only if its function is a method.
enum { FUNCTION_WORD, OBJECT_WORD };

// Past this many, the elements of `std::for_each` are left to code out of sight.
enum { MAX_VISITED_ELEMENTS = 64 };

const Function *cxx_callback(const CxxCall *cxx) {
    const Function *called = cxx->call->expr ? cxx->call->expr->call.function : NULL;
    return called ? called->callback : NULL;
}

static Value new_object(const CxxCall *cxx, CxxArgument given, const Type *type) {
    const Value object =
        allocate_elements(cxx->machine, value_integer((int64_t)type->size), value_unknown(), type);
    construct(cxx, object, type, &given, 1);
    return object;
}

static Value pass(const CxxCall *cxx, CxxArgument given, const Type *type) {
    if (!type->is_reference && type->kind != TYPE_RECORD) {
        const Value value = argument_value(cxx->machine, given);
        return arithmetic_type(given.type) ? value_convert(given.type, type, value) : value;
    }
    if (!type->is_reference)
        return result_in(&(CxxCall){.machine = cxx->machine, .result = type}, new_object(cxx, given, type));
    return given.is_place && type_equal(given.type, type->element) ? given.value
                                                                   : new_object(cxx, given, type->element);
}

Value cxx_call_back(const CxxCall *cxx, const Function *function, Value object, const CxxArgument *args,
                    unsigned count) {
    Machine *machine = cxx->machine;
    // The library's call is gone, so one is made up, as it would be written.
    Expr *expr = ARENA_NEW(machine->memory.arena, Expr);
    const Expr **operands = ARENA_ARRAY(machine->memory.arena, const Expr *, function->param_count);
    *expr = (Expr){.kind = EXPR_CALL,
                   .type = function->result,
                   .loc = cxx->call->site->loc,
                   .call = {.function = function, .args = operands, .count = function->param_count}};
    g_autofree Value *values = g_new(Value, function->param_count + 1);
    for (unsigned i = 0; i < function->param_count; i++) {
        const Type *type = function->variables[i]->type;
        const unsigned position = i - function->is_method;
        operands[i] =
            arena_copy(machine->memory.arena, &(Expr){.kind = EXPR_OPAQUE, .type = type, .loc = expr->loc}, 1,
                       sizeof(Expr));
        values[i] = i < function->is_method ? object
                    : position < count      ? pass(cxx, args[position], type)
                                            : value_unknown();
    }
    CallSite *site = arena_copy(machine->arena, cxx->call->site, 1, sizeof *site);
    site->callee = function->name;
    return machine_invoke(
        machine, function,
        &(Call){.expr = expr, .site = site, .args = values, .count = function->param_count});
}

// What calling `callable` runs, or NULL if that is not known.
static const Function *target_of(const CxxCall *cxx, CxxArgument callable, Value *object) {
    Machine *machine = cxx->machine;
    Value function = callable.value;
    *object = callable.value;
    if (is_class(callable.type, "std::function")) {
        function = word_get(machine, callable.value, FUNCTION_WORD);
        *object = word_get(machine, callable.value, OBJECT_WORD);
    } else if (cxx_callback(cxx)) {
        return cxx_callback(cxx);
    } else if (callable.type->kind == TYPE_POINTER && function.kind != VALUE_FUNCTION) {
        function = argument_value(machine, callable);
        if (function.kind == VALUE_POINTER) { // A closure.
            *object = new_object(cxx, callable, callable.type);
            function = word_get(machine, function, 0);
        }
    }
    // The operands of the API's own calls are read from how they are written.
    return function.kind == VALUE_FUNCTION && (function.function->body || function.function->loc.source)
               ? function.function
               : NULL;
}

static bool call_target(const CxxCall *cxx, CxxArgument callable, const CxxArgument *args, unsigned count,
                        Value *result) {
    Value object;
    const Function *function = target_of(cxx, callable, &object);
    if (!function || function->param_count != function->is_method + count)
        return false;
    *result = cxx_call_back(cxx, function, object, args, count);
    const Type *given = function->result, *wanted = cxx->result;
    if (given->is_reference == wanted->is_reference && arithmetic_type(given) && arithmetic_type(wanted))
        *result = value_convert(given, wanted, *result);
    else if (!type_equal(given, wanted) && cxx->machine->memory.state) {
        memory_expose(&cxx->machine->memory, *result, EXPOSED_TO_READS);
        *result = value_unknown();
    }
    return true;
}

static bool call_first(const CxxCall *cxx, Value *result) {
    return call_target(cxx, cxx->args[0], cxx->args + 1, cxx->count - 1, result);
}

static bool hold(const CxxCall *cxx, Value *result) {
    Machine *machine = cxx->machine;
    const CxxArgument given = cxx_argument(cxx, 1);
    Value object;
    const Function *function = target_of(cxx, given, &object);
    if (!function && (given.is_place || !value_is_zero(given.value)))
        return false;
    if (function && function == cxx_callback(cxx))
        object = new_object(cxx, given, given.type);
    word_set(machine, cxx->args[0].value, FUNCTION_WORD,
             function ? (Value){.kind = VALUE_FUNCTION, .function = function} : value_integer(0));
    word_set(machine, cxx->args[0].value, OBJECT_WORD,
             function && function->is_method ? object : value_integer(0));
    return give_first(cxx, result);
}

static bool is_set(const CxxCall *cxx, Value *result) {
    const bool has_target = word_get(cxx->machine, cxx->args[0].value, FUNCTION_WORD).kind == VALUE_FUNCTION;
    *result = has_target ? value_integer(1) : value_unknown();
    return true;
}

// What a tuple holds is not known, but the function's parameters have the types of its elements.
static bool apply(const CxxCall *cxx, Value *result) {
    Value object;
    const Function *function = target_of(cxx, cxx->args[0], &object);
    if (!function)
        return false;
    memory_expose(&cxx->machine->memory, cxx->args[1].value, EXPOSED_TO_WRITES);
    const Value returned = cxx_call_back(cxx, function, object, NULL, 0);
    *result = type_equal(function->result, cxx->result) ? returned : value_unknown();
    return true;
}

static bool for_each(const CxxCall *cxx, Value *result) {
    const Type *iterator = cxx->args[0].type;
    Value object;
    const Function *function = target_of(cxx, cxx->args[2], &object);
    if (!function || iterator->kind != TYPE_POINTER || cxx->count != 3)
        return false;
    const Value first = cxx_value(cxx, 0);
    const int64_t count = value_count(value_binary(BINARY_SUB, iterator, cxx_value(cxx, 1), first));
    if (count > MAX_VISITED_ELEMENTS)
        return false;
    if (function == cxx_callback(cxx))
        object = new_object(cxx, cxx->args[2], cxx->args[2].type);
    for (int64_t i = 0; i < count && cxx->machine->memory.state; i++) {
        const CxxArgument element = argument_at(
            value_advance(first, value_integer(i), (int64_t)iterator->element->size), iterator->element);
        cxx_call_back(cxx, function, object, &element, 1);
    }
    return give_unknown(cxx, result);
}

Value closure_capture(const CxxCall *cxx) {
    Machine *machine = cxx->machine;
    const Value table = word_get(machine, cxx->args[0].value, 0);
    Value address = word_get(machine, table, cxx->args[1].value.number.i);
    // Where the closure is not known, all that the original was ever given is.
    if (address.kind != VALUE_POINTER)
        address = value_unknown();
    if (!address.location.object || address.kind == VALUE_UNKNOWN)
        address.location = cxx->args[2].value.location;
    return address;
}

const CxxRow cxx_callable_rows[] = {
    {"std::function", CONSTRUCTOR ",operator=", 1, hold},
    {"std::function", "operator()", 1, call_first},
    {"std::function", "operator bool", 1, is_set},
    {"std", "invoke", 1, call_first},
    {"std", "apply", 2, apply},
    {"std", "for_each", 3, for_each},
    {0},
};
