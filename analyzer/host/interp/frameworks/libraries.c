#include "analyzer/host/interp/frameworks/libraries.h"

#include "analyzer/host/interp/c/libc.h"
#include "analyzer/ir/walk.h"

#include <string.h>

enum { MAX_SOURCE_PARTS = 256 };

#define ROLES(...) .roles = {__VA_ARGS__}

static const LibraryCall calls[] = {
#define CALL(classes, names, what, ...)                                                                      \
    {.owners = (classes), .members = (names), .action = (what), __VA_ARGS__},
#include "analyzer/host/interp/frameworks/libraries.def"
};

ObjectKind library_wrapper_kind(const Type *type) {
#define WRAPPER(classes, kind)                                                                               \
    if (is_class(type, classes))                                                                             \
        return kind;
#include "analyzer/host/interp/frameworks/libraries.def"
    return OBJECT_NONE;
}

ArgumentForm library_argument_form(const Type *type) {
#define ARGUMENT(classes, form)                                                                              \
    if (is_class(type, classes))                                                                             \
        return form;
#include "analyzer/host/interp/frameworks/libraries.def"
    return FORM_VALUE;
}

const CxxArgument *library_argument(const LibraryCall *row, const CxxCall *cxx, Role role) {
    for (unsigned i = 0; i < MAX_LIBRARY_ROLES && i < cxx->count; i++)
        if (row->roles[i] == role)
            return &cxx->args[i];
    return NULL;
}

// A constructor and a method such as `create` fill their object, and any other call its result.
static bool fills_object(const CxxCall *cxx) {
    return cxx->is_method && cxx->result->kind != TYPE_RECORD;
}

Value library_target(const CxxCall *cxx) {
    return fills_object(cxx) ? cxx->args[0].value : result_storage(cxx);
}

Value library_result(const CxxCall *cxx, Value target) {
    if (!fills_object(cxx))
        return result_in(cxx, target);
    return cxx->result->kind == TYPE_BOOL ? value_integer(1) : value_unknown();
}

BindingRequest library_request(const CxxCall *cxx, const char *name) {
    BindingRequest request = request_new(cxx, name);
    request.is_checked = true;
    return request;
}

static Value give_object(const CxxCall *cxx, ObjectKind kind, Value handle) {
    const Value target = library_target(cxx);
    const Value old = word_get(cxx->machine, target, 0);
    wrapper_set(cxx->machine, target, kind, handle);
    wrapper_release(cxx, kind, old);
    return library_result(cxx, target);
}

// Programs

static Value keep_string(Machine *machine, const TextBuilder *builder) {
    const Value string = memory_allocate(&machine->memory, UNBOUNDED, value_unknown());
    memory_write_string(&machine->memory, string, memory_keep_text(&machine->memory, builder));
    return string;
}

static void append_file(Machine *machine, const char *path, TextBuilder *builder) {
    const Text *file = machine_read_file(machine, path);
    if (file)
        text_append_all(builder, file);
    else
        text_append_hole(builder);
}

static bool escape_literal(const Expr *expr, void *machine) {
    const Text *text = expr->kind == EXPR_STRING ? machine_literal_text(machine, expr) : NULL;
    if (text && text_may_hold_kernel(text))
        machine_emit(machine, &api_escape_source, &(Operand){.kind = OPERAND_TEXT, .text = text}, 0,
                     machine_site(machine, api_escape_source.name, expr->loc));
    return true;
}

// NULL unless `argument` is written as a variable's name.
static const Variable *variable_of(CxxArgument argument) {
    const Expr *place = argument.expr;
    while (place && (place->kind == EXPR_CAST || place->kind == EXPR_ADDRESS))
        place = place->operand;
    return place && place->kind == EXPR_VARIABLE ? place->variable : NULL;
}

static void read_source(const LibraryCall *row, Machine *machine, CxxArgument source, TextBuilder *builder) {
    const int64_t parts =
        is_class(source.type, "std::vector") ? value_count(sequence_count(machine, source)) : 0;
    if (parts > 0 && parts <= MAX_SOURCE_PARTS) {
        const Type *part = element_of(source.type);
        for (int64_t i = 0; i < parts; i++) {
            const Value at =
                value_advance(sequence_data(machine, source), value_integer(i), (int64_t)part->size);
            read_source(row, machine, argument_at(at, part), builder);
        }
    } else if (source.type->kind == TYPE_RECORD && !is_class(source.type, SEQUENCES)) {
        const Value kept = word_get(machine, source.value, 0);
        memory_read_string(&machine->memory, kept, UNBOUNDED, builder);
        // A global may have changed since it was made, so its first text is only a place to find names in.
        if (!value_is_address(kept) && variable_of(source))
            walk_expr(variable_of(source)->init, &(Visitor){.expr = escape_literal, .data = machine});
    } else if (row->reads_files) {
        g_auto(TextBuilder) path = text_builder();
        string_read(machine, source, &path);
        append_file(machine, path.bytes->str, builder);
    } else {
        string_read(machine, source, builder);
    }
}

static Value source_of(const LibraryCall *row, const CxxCall *cxx) {
    g_auto(TextBuilder) builder = text_builder();
    read_source(row, cxx->machine, *library_argument(row, cxx, ROLE_SOURCE), &builder);
    return keep_string(cxx->machine, &builder);
}

static Value embedded_source(const LibraryCall *row, const CxxCall *cxx) {
    Machine *machine = cxx->machine;
    const char *name = variable_of(cxx->args[0]) ? variable_of(cxx->args[0])->name : "";
    g_auto(TextBuilder) builder = text_builder();
    if (g_str_has_suffix(name, row->suffix)) {
        g_autofree char *path =
            g_strdup_printf("%s%.*s.cl", row->folder, (int)(strlen(name) - strlen(row->suffix)), name);
        append_file(machine, path, &builder);
    } else {
        text_append_hole(&builder);
    }
    const Value holder = memory_allocate(&machine->memory, UNBOUNDED, value_unknown());
    word_set(machine, holder, 0, keep_string(machine, &builder));
    return holder;
}

static Value make(const LibraryCall *row, const CxxCall *cxx) {
    Machine *machine = cxx->machine;
    const CxxArgument *parent = library_argument(row, cxx, ROLE_PARENT);
    const CxxArgument *options = library_argument(row, cxx, ROLE_OPTIONS);
    const CxxArgument *name = library_argument(row, cxx, ROLE_NAME);
    const CxxArgument *log = library_argument(row, cxx, ROLE_OUT);
    Value program = parent ? wrapper_get(machine, *parent) : value_unknown();
    if (!parent) {
        BindingRequest request = library_request(cxx, "clCreateProgramWithSource");
        const Value strings = memory_allocate(&machine->memory, WORD_BYTES, value_unknown());
        word_set(machine, strings, 0, source_of(row, cxx));
        request_set(&request, ROLE_SOURCE_COUNT, value_integer(1));
        request_set(&request, ROLE_SOURCE, strings);
        request_set(&request, ROLE_SOURCE_LENGTHS, value_integer(0));
        program = request_send(&request);
    }
    if (options || (name && !parent)) {
        BindingRequest request = library_request(cxx, "clBuildProgram");
        request_set(&request, ROLE_SUBJECT, program);
        request_set(&request, ROLE_OPTIONS, value_integer(0));
        if (options)
            request_set_argument(&request, ROLE_OPTIONS, *options);
        request_send(&request);
    }
    if (log)
        memory_expose(&machine->memory, log->value, EXPOSED_TO_WRITES);
    if (!name)
        return parent ? value_unknown() : give_object(cxx, OBJECT_PROGRAM, program);
    BindingRequest request = library_request(cxx, "clCreateKernel");
    request_set(&request, ROLE_PARENT, program);
    request_set_argument(&request, ROLE_NAME, *name);
    return give_object(cxx, OBJECT_KERNEL, request_send(&request));
}

// Commands

// Sizes come in an array, in an object that is one, or as a single number, which for a local size may be 0.
static void set_sizes(BindingRequest *request, Role role, CxxArgument sizes) {
    Machine *machine = request->cxx->machine;
    if (sizes.type->kind == TYPE_POINTER || sizes.type->kind == TYPE_ARRAY) {
        request_set(request, role, argument_value(machine, sizes));
        return;
    }
    const Value single = type_is_integer(sizes.type) ? argument_value(machine, sizes) : value_integer(1);
    const bool may_be_absent =
        role == ROLE_LOCAL_SIZE && (single.kind != VALUE_NUMBER || value_is_zero(single));
    request_set(request, role, may_be_absent ? single : argument_address(machine, sizes));
    request_set(request, ROLE_DIMENSIONS, value_integer((int64_t)sizes.type->size / WORD_BYTES));
}

static void round_global_size(const LibraryCall *row, BindingRequest *request) {
    Machine *machine = request->cxx->machine;
    const int64_t dimensions = value_count(request->values[api_position(request->row, ROLE_DIMENSIONS)]);
    const Value global = request->values[api_position(request->row, ROLE_GLOBAL_SIZE)];
    const Value local = request->values[api_position(request->row, ROLE_LOCAL_SIZE)];
    const Value rounded =
        memory_allocate(&machine->memory, (int64_t)MAX_DIMENSIONS * WORD_BYTES, value_unknown());
    for (int64_t i = 0; i < dimensions && dimensions <= MAX_DIMENSIONS; i++) {
        const int64_t size = value_count(word_get(machine, global, i));
        const int64_t step = !value_is_zero(local) ? value_count(word_get(machine, local, i))
                             : size == 1           ? 1
                                                   : row->rounds_to[dimensions - 1][i];
        if (step == 0 || step == UNBOUNDED || local.may_be_null)
            continue;
        word_set(machine, rounded, i,
                 size == UNBOUNDED ? word_arithmetic(BINARY_MUL, value_unknown(), value_integer(step))
                                   : value_integer((size + step - 1) / step * step));
    }
    request_set(request, ROLE_GLOBAL_SIZE, rounded);
}

static Value forward(const LibraryCall *row, const CxxCall *cxx) {
    Machine *machine = cxx->machine;
    BindingRequest request = library_request(cxx, row->api);
    request_set(&request, ROLE_BLOCKING, value_integer(row->is_blocking));
    request_set(&request, ROLE_GLOBAL_OFFSET, value_integer(0));
    for (unsigned i = 0; i < cxx->count; i++) {
        const Role role = row->roles[i];
        const CxxArgument argument = cxx->args[i];
        if (role == ROLE_GLOBAL_OFFSET || role == ROLE_GLOBAL_SIZE || role == ROLE_LOCAL_SIZE) {
            set_sizes(&request, role, argument);
        } else if (role == ROLE_WAIT_LIST) {
            // A list that anything was put in is not known.
            const Value events =
                value_is_zero(word_get(machine, argument.value, 0)) ? value_integer(0) : value_unknown();
            request_set(&request, ROLE_WAIT_COUNT, events);
            request_set(&request, ROLE_WAIT_LIST, events);
        } else if (role != ROLE_OTHER) {
            request_set_argument(&request, role, argument);
        }
    }
    if (row->rounds_to[0][0])
        round_global_size(row, &request);
    if (request.row->makes)
        return give_object(cxx, request.row->makes, request_send(&request));
    if (wrapper_kind(cxx->result) != OBJECT_EVENT) {
        request_send(&request);
        return value_unknown();
    }
    const Value event = result_storage(cxx);
    request_set(&request, ROLE_EVENT_OUT, event);
    request_send(&request);
    return result_in(cxx, event);
}

// Rows

static Value keep_numbers(const CxxCall *cxx) {
    const Value target = library_target(cxx);
    for (unsigned i = cxx->is_method; i < cxx->count; i++)
        word_set(cxx->machine, target, i - cxx->is_method,
                 value_convert(cxx->args[i].type, type_word(), cxx_value(cxx, i)));
    return library_result(cxx, target);
}

static Value format(const CxxCall *cxx) {
    g_auto(TextBuilder) builder = text_builder();
    libc_format(cxx->machine, cxx->call, 0, &builder);
    const Value string = result_storage(cxx);
    string_set(cxx->machine, string, &builder);
    return result_in(cxx, string);
}

static bool run(const LibraryCall *row, const CxxCall *cxx, Value *result) {
    Machine *machine = cxx->machine;
    const Value self = cxx->args[0].value;
    *result = value_unknown();
    switch (row->action) {
    case LIBRARY_FORWARD:
        *result = forward(row, cxx);
        return true;
    case LIBRARY_MAKE:
        *result = make(row, cxx);
        return true;
    case LIBRARY_SET:
        return library_set(row, cxx, result);
    case LIBRARY_DESCRIBE:
        return library_describe(row, cxx, result);
    case LIBRARY_SHAPE:
        return library_shape(row, cxx, result);
    case LIBRARY_CONTAIN:
        return library_contain(row, cxx, result);
    case LIBRARY_COUNT:
        *result = word_get(machine, self, 1);
        return true;
    case LIBRARY_LEND:
        memory_expose(&machine->memory, word_get(machine, self, 0), EXPOSED_TO_READS);
        return true;
    case LIBRARY_SELF:
        return give_first(cxx, result);
    case LIBRARY_KEEP_SOURCE:
        word_set(machine, self, 0, source_of(row, cxx));
        return true;
    case LIBRARY_EMBEDDED_SOURCE:
        *result = embedded_source(row, cxx);
        return true;
    case LIBRARY_KEEP_NUMBERS:
        *result = keep_numbers(cxx);
        return true;
    case LIBRARY_FORMAT:
        *result = is_class(cxx->result, STRINGS) ? format(cxx) : value_unknown();
        return true;
    case LIBRARY_IS_EMPTY:
        *result = value_unary(UNARY_NOT, type_word(), wrapper_get(machine, cxx->args[0]));
        return true;
    case LIBRARY_WAIT:
        return wait_for_events(cxx, result);
    case LIBRARY_ASK:
        return true;
    }
    g_assert_not_reached();
}

static bool has_role(const Type *type, Role role) {
    const bool is_address = type->kind == TYPE_POINTER || type->kind == TYPE_ARRAY;
    if (role_is_handle(role))
        return wrapper_kind(type) != OBJECT_NONE;
    if (role_is_number(role))
        return type_is_integer(type);
    if (role == ROLE_NAME || role == ROLE_OPTIONS)
        return is_address || is_class(type, STRINGS);
    if (role == ROLE_SOURCE)
        return wrapper_kind(type) == OBJECT_NONE;
    return is_address || (role != ROLE_POINTER && role != ROLE_REGION);
}

// Arguments of no interest may be left out at the end, so that one row serves several overloads.
static bool fits(const LibraryCall *row, const CxxCall *cxx) {
    unsigned count = 0;
    for (; count < MAX_LIBRARY_ROLES && row->roles[count] != ROLE_END; count++)
        if (count < cxx->count ? !has_role(cxx->args[count].type, row->roles[count])
                               : row->roles[count] != ROLE_OTHER)
            return false;
    return cxx->count > 0 && (cxx->count <= count || row->is_variadic);
}

bool library_run(const char *owner, const CxxCall *cxx, Value *result) {
    for (size_t i = 0; i < G_N_ELEMENTS(calls); i++)
        if (list_has(calls[i].owners, owner) && is_member(cxx, calls[i].members) && fits(&calls[i], cxx))
            return run(&calls[i], cxx, result);
    return false;
}

bool library_has_call(const Function *function) {
    const char *member = strrchr(function->name, ':');
    if (function->loc.source || !member || member == function->name ||
        g_str_has_prefix(function->name, "std::"))
        return false;
    g_autofree char *owner = g_strndup(function->name, member - function->name - 1);
    const char *name = g_str_has_suffix(owner, member) ? CONSTRUCTOR : member + 1;
    for (size_t i = 0; i < G_N_ELEMENTS(calls); i++) {
        const LibraryAction action = calls[i].action;
        if ((action == LIBRARY_FORWARD || action == LIBRARY_MAKE || action == LIBRARY_SET) &&
            list_has(calls[i].owners, owner) && list_has(calls[i].members, name))
            return true;
    }
    return false;
}
