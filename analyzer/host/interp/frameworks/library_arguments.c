// The arguments that a library's objects become.
#include "analyzer/host/constants.h"
#include "analyzer/host/interp/frameworks/helpers.h"
#include "analyzer/host/interp/frameworks/libraries.h"

// The words of an object of FORM_DESCRIBED.
enum { DESCRIBED_PARTS, DESCRIBED_SIZE, DESCRIBED_POINTER };
// What it holds as its number of parts when it is no matrix.
enum { NO_MATRIX = 0 };

// Matrices

// The address of the field that counts a matrix's dimensions.
static Value dimensions_of(Value matrix, const Type *type) {
    for (unsigned i = 0; type->kind == TYPE_RECORD && i < type->record->field_count; i++)
        if (g_str_equal(type->record->fields[i].name, "dims"))
            return value_field_at(matrix, &type->record->fields[i]);
    return value_unknown();
}

bool library_shape(const LibraryCall *row, const CxxCall *cxx, Value *result) {
    Machine *machine = cxx->machine;
    const Value field = dimensions_of(cxx->args[0].value, cxx->args[0].type);
    memory_expose(&machine->memory, cxx->args[0].value, EXPOSED_TO_WRITES);
    if (value_is_address(field))
        memory_store(&machine->memory, field, type_status(),
                     argument_value(machine, *library_argument(row, cxx, ROLE_DIMENSIONS)));
    return give_unknown(cxx, result);
}

// How many arguments a matrix becomes. It is taken to be an image, unless it was made with more dimensions.
static Value count_parts(Machine *machine, Value matrix, const Type *type, Value flags) {
    if (flags.kind != VALUE_NUMBER)
        return value_unknown();
    const int64_t made_with =
        value_count(memory_load(&machine->memory, dimensions_of(matrix, type), type_status()));
    const int64_t dimensions = made_with > 2 && made_with < UNBOUNDED ? 3 : 2;
    // A step for each dimension but the last and an offset, and then a size for each.
    return value_integer(flags.number.u & MATRIX_POINTER_ONLY ? 1
                         : flags.number.u & MATRIX_NO_SIZE    ? 1 + dimensions
                                                              : 1 + 2 * dimensions);
}

bool library_describe(const LibraryCall *row, const CxxCall *cxx, Value *result) {
    Machine *machine = cxx->machine;
    const CxxArgument *matrix = library_argument(row, cxx, ROLE_VALUE);
    const CxxArgument *flags = library_argument(row, cxx, ROLE_FLAGS);
    const CxxArgument *size = library_argument(row, cxx, ROLE_SIZE);
    const CxxArgument *pointer = library_argument(row, cxx, ROLE_POINTER);
    Value parts = value_integer(NO_MATRIX);
    if (matrix) {
        const bool is_pointer = matrix->type->kind == TYPE_POINTER;
        const Value address = is_pointer ? argument_value(machine, *matrix) : matrix->value;
        if (is_pointer && address.kind != VALUE_POINTER)
            parts = value_is_zero(address) ? parts : value_unknown();
        else
            parts = count_parts(machine, address, is_pointer ? matrix->type->element : matrix->type,
                                flags ? argument_value(machine, *flags) : value_integer(row->flags));
    }
    const Value target = library_target(cxx);
    word_set(machine, target, DESCRIBED_PARTS, parts);
    word_set(machine, target, DESCRIBED_SIZE, size ? argument_value(machine, *size) : value_unknown());
    word_set(machine, target, DESCRIBED_POINTER,
             pointer ? argument_value(machine, *pointer) : value_integer(0));
    *result = library_result(cxx, target);
    return true;
}

// Containers

bool library_contain(const LibraryCall *row, const CxxCall *cxx, Value *result) {
    Machine *machine = cxx->machine;
    const Type *element = element_of(cxx->args[0].type);
    const CxxArgument *given = library_argument(row, cxx, ROLE_SIZE);
    const Value count = given ? argument_value(machine, *given) : value_unknown();
    BindingRequest request = library_request(cxx, "clCreateBuffer");
    request_set(&request, ROLE_FLAGS, value_integer(OCL_MEM_READ_WRITE));
    request_set(&request, ROLE_HOST_IN, value_integer(0));
    if (value_count(count) < UNBOUNDED && element->size > 0)
        request_set(&request, ROLE_SIZE,
                    value_integer(MAX(count.number.i, (int64_t)row->least_count) * (int64_t)element->size));
    const Value buffer = request_send(&request);
    if (type_is_number(element)) {
        const Operand operands[] = {operand_of_handle(buffer.handle),
                                    {.kind = OPERAND_MEMORY, .memory.type = element}};
        machine_emit(machine, &api_element_type, operands, 0, cxx->call->site);
    }
    word_set(machine, cxx->args[0].value, 0, buffer);
    word_set(machine, cxx->args[0].value, 1, count);
    return give_unknown(cxx, result);
}

// Setting

// The arguments that one call sets, one after another.
typedef struct {
    const CxxCall *cxx;
    Value kernel, index;
} ArgumentRun;

static void set_next(ArgumentRun *run, Value size, Value pointer) {
    BindingRequest request = library_request(run->cxx, "clSetKernelArg");
    request_set(&request, ROLE_SUBJECT, run->kernel);
    request_set(&request, ROLE_INDEX, run->index);
    request_set(&request, ROLE_SIZE, size);
    request_set(&request, ROLE_VALUE, pointer);
    request_send(&request);
    run->index = run->index.kind == VALUE_NUMBER ? value_integer(run->index.number.i + 1) : value_unknown();
}

static void set_value(ArgumentRun *run, const Type *type, Value value) {
    Machine *machine = run->cxx->machine;
    Value address = memory_allocate(&machine->memory, (int64_t)type->size, value_unknown());
    address.pointer.pointee = type;
    memory_store(&machine->memory, address, type, value);
    set_next(run, value_integer((int64_t)type->size), address);
    memory_close(&machine->memory, address.pointer.block);
}

static void set_matrix(ArgumentRun *run, Value parts) {
    if (parts.kind != VALUE_NUMBER) {
        run->index = value_unknown();
        set_next(run, value_unknown(), value_unknown());
        return;
    }
    set_value(run, wrapper_handle_type(OBJECT_MEM), value_unknown());
    for (int64_t i = 1; i < parts.number.i; i++)
        set_value(run, type_status(), value_unknown());
}

static void set_plain(ArgumentRun *run, CxxArgument argument) {
    Machine *machine = run->cxx->machine;
    const Type *type = argument.type;
    if (type_is_hidden(type) || type->size == 0) // It may be a matrix.
        set_matrix(run, value_unknown());
    else if (wrapper_kind(type))
        set_value(run, wrapper_handle_type(wrapper_kind(type)), wrapper_get(machine, argument));
    else if (type_is_library_class(type) || type->kind == TYPE_ARRAY ||
             (type->kind == TYPE_POINTER && !handle_kind(type)))
        // Such bytes stand for a vector, or for a null buffer.
        set_next(run, value_integer((int64_t)type->size), value_unknown());
    else
        set_value(run, type, argument_value(machine, argument));
}

static void set_object(ArgumentRun *run, CxxArgument argument) {
    Machine *machine = run->cxx->machine;
    const Value first = argument.is_place ? word_get(machine, argument.value, 0) : value_unknown();
    switch (library_argument_form(argument.type)) {
    case FORM_VALUE:
        set_plain(run, argument);
        break;
    case FORM_UNKNOWN:
        set_next(run, value_unknown(), value_unknown());
        break;
    case FORM_MEMORY:
    case FORM_CONTAINER:
        set_value(run, wrapper_handle_type(OBJECT_MEM), first.kind == VALUE_HANDLE ? first : value_unknown());
        break;
    case FORM_SAMPLER:
        set_value(run, wrapper_handle_type(OBJECT_SAMPLER), value_unknown());
        break;
    case FORM_LOCAL: {
        const int64_t size = (int64_t)element_of(argument.type)->size;
        set_next(run, size > 0 ? word_arithmetic(BINARY_MUL, first, value_integer(size)) : value_unknown(),
                 value_integer(0));
        break;
    }
    case FORM_MATRIX:
        set_matrix(run, count_parts(machine, argument.value, argument.type, value_integer(0)));
        break;
    case FORM_DESCRIBED:
        if (first.kind == VALUE_NUMBER && first.number.i == NO_MATRIX)
            set_next(run, word_get(machine, argument.value, DESCRIBED_SIZE),
                     word_get(machine, argument.value, DESCRIBED_POINTER));
        else
            set_matrix(run, first);
        break;
    }
}

// It gives the kernel, or the index of the next argument.
bool library_set(const LibraryCall *row, const CxxCall *cxx, Value *result) {
    Machine *machine = cxx->machine;
    const CxxArgument *index = library_argument(row, cxx, ROLE_INDEX);
    const CxxArgument *pointer = library_argument(row, cxx, ROLE_POINTER);
    ArgumentRun run = {.cxx = cxx,
                       .kernel = wrapper_get(machine, cxx->args[0]),
                       .index = index ? argument_value(machine, *index) : value_integer(0)};
    if (pointer)
        set_next(&run, argument_value(machine, *library_argument(row, cxx, ROLE_SIZE)),
                 argument_value(machine, *pointer));
    for (unsigned i = index ? 2 : 1; i < cxx->count && !pointer; i++)
        set_object(&run, cxx->args[i]);
    *result = cxx->result->is_reference ? cxx->args[0].value : run.index;
    return true;
}
