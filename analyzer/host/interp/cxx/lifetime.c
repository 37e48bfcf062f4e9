// Copies and destruction, for objects of any type. In doubt a reference is kept, or the handle escapes.
#include "analyzer/host/interp/cxx/library.h"

// Past this many, a sequence's elements are not visited one by one.
enum { MAX_VISITED_ELEMENTS = 64 };

// The word of a vector that is zero while it surely owns its memory.
enum { VECTOR_MAY_BE_MOVED = 2 };

// Library classes whose state is their real fields.
#define TRANSPARENT "cl::*,std::pair,std::array"

static bool is_transparent(const Type *type) {
    return type->kind == TYPE_RECORD && !type->record->is_union &&
           (!type_is_library_class(type) || is_class(type, TRANSPARENT));
}

static bool is_wrapper(const Type *type) {
    return type_is_library_class(type) && wrapper_kind(type);
}

// Whether copying its bytes copies it, and ending it does nothing.
static bool is_plain(const Type *type) {
    if (type->kind == TYPE_ARRAY)
        return is_plain(type->element);
    if (type->kind != TYPE_RECORD)
        return true;
    if (type_is_library_class(type) || type->record->destructor)
        return false;
    for (unsigned i = 0; i < type->record->field_count; i++)
        if (!is_plain(type->record->fields[i].type))
            return false;
    return true;
}

static void let_escape(const Use *use, Value address, const Type *type) {
    memory_expose(&use->machine->memory, value_narrow(address, type), REACH_READS);
}

static void take_ownership(const Use *use, Value address, const Type *type);

typedef void Visit(const Use *use, Value address, const Type *type);

static void visit_elements(const Use *use, Visit *visit, Value data, int64_t count, const Type *element) {
    if (is_plain(element))
        return;
    if (count > MAX_VISITED_ELEMENTS) {
        memory_expose(&use->machine->memory, data, REACH_READS);
        return;
    }
    for (int64_t i = 0; i < count; i++)
        visit(use, value_advance(data, value_integer(i), (int64_t)element->size), element);
}

void sequence_copy(const Use *use, Value target, Value data, Value count, const Type *element) {
    Machine *machine = use->machine;
    if (value_is_zero(count)) {
        sequence_set(machine, target, value_integer(0), count);
        return;
    }
    const int64_t size =
        value_count(word_arithmetic(BINARY_MUL, count, value_integer((int64_t)element->size)));
    const Value copy = allocate_elements(machine, size, value_unknown(), element);
    if (size < UNBOUNDED)
        memory_write(&machine->memory, copy, size, memory_read(&machine->memory, data, size));
    else
        memory_expose(&machine->memory, data, REACH_READS);
    visit_elements(use, take_ownership, copy, value_count(count), element);
    sequence_set(machine, target, copy, count);
}

// The object at `address` has just been copied bit by bit.
static void take_ownership(const Use *use, Value address, const Type *type) {
    Machine *machine = use->machine;
    if (is_plain(type) || !value_is_address(address))
        return;
    if (type->kind == TYPE_ARRAY) {
        visit_elements(use, take_ownership, address, (int64_t)type->count, type->element);
    } else if (type->record->destructor) { // Its copy constructor, which was passed over, may retain.
        let_escape(use, address, type);
    } else if (is_wrapper(type)) {
        wrapper_retain(use, wrapper_kind(type), word_get(machine, address, 0));
    } else if (is_class(type, "std::basic_string")) {
        g_auto(TextBuilder) builder = text_builder();
        string_read(machine, argument_at(address, type), &builder);
        string_set(machine, address, &builder);
    } else if (is_class(type, "std::vector")) {
        sequence_copy(use, address, word_get(machine, address, 0), word_get(machine, address, 1),
                      element_of(type));
    } else if (is_class(type, MAPS)) { // The two would share their entries.
        memory_expose(&machine->memory, word_get(machine, address, 0), REACH_WRITES);
        word_set(machine, address, 1, value_unknown());
    }
    for (unsigned i = 0; is_transparent(type) && !type->record->destructor && i < type->record->field_count;
         i++)
        take_ownership(use, value_field_at(address, &type->record->fields[i]), type->record->fields[i].type);
}

// A move inside a library or of a whole class is followed as a copy. The original may then free nothing.
static void doubt_ownership(const Use *use, Value address, const Type *type) {
    if (is_class(type, "std::vector"))
        word_set(use->machine, address, VECTOR_MAY_BE_MOVED, value_unknown());
    for (unsigned i = 0; is_transparent(type) && i < type->record->field_count; i++)
        doubt_ownership(use, value_field_at(address, &type->record->fields[i]), type->record->fields[i].type);
}

void object_copy(const Use *use, Value target, Value source, const Type *type) {
    Machine *machine = use->machine;
    if (is_wrapper(type)) {
        const Value handle = wrapper_get(machine, argument_at(source, type));
        wrapper_retain(use, wrapper_kind(type), handle);
        wrapper_set(machine, target, wrapper_kind(type), handle);
    } else if (target.kind == VALUE_POINTER) {
        const Value value = argument_value(machine, argument_at(source, type));
        homes_note_store(machine, target.home, type, value);
        memory_store(&machine->memory, target, type, value);
        take_ownership(use, target, type);
        doubt_ownership(use, source, type);
    } else {
        let_escape(use, source, type);
    }
}

// Whatever is not handed over is copied, which keeps more references than a move would, but never fewer.
void object_move(const Use *use, Value target, Value source, const Type *type) {
    Memory *memory = &use->machine->memory;
    if (!value_is_address(target) || !value_is_address(source) || !is_class(type, "std::vector")) {
        object_copy(use, target, source, type);
        return;
    }
    memory_store(memory, target, type, memory_load(memory, source, type));
    sequence_set(use->machine, source, value_integer(0), value_integer(0));
}

void object_assign(const Use *use, Value target, Value source, const Type *type, Transfer *transfer) {
    Memory *memory = &use->machine->memory;
    const Value old = memory_allocate(&use->machine->memory, (int64_t)type->size, value_unknown());
    memory_store(memory, old, type, memory_load(memory, target, type));
    transfer(use, target, source, type);
    if (type_is_library_class(type))
        object_destroy(use, old, type);
    else
        let_escape(use, old, type);
    memory_close(memory, old.pointer.block);
}

static void call_with(const Use *use, const Function *function, Value argument) {
    const Expr operand = {.kind = EXPR_OPAQUE, .type = type_void()};
    const Expr *const operands[] = {&operand};
    const Expr expr = {.kind = EXPR_CALL,
                       .type = type_void(),
                       .loc = use->call->site->loc,
                       .call = {.function = function, .args = operands, .count = 1}};
    CallSite *site = arena_copy(use->machine->arena, use->call->site, 1, sizeof *site);
    site->callee = function->name;
    machine_invoke(use->machine, function,
                   &(Call){.expr = &expr, .site = site, .args = &argument, .count = 1});
}

static void free_memory(const Use *use, Value pointer) {
    static const Function free_function = {.name = "free"};
    if (value_is_address(pointer))
        call_with(use, &free_function, pointer);
}

void object_destroy(const Use *use, Value address, const Type *type) {
    Machine *machine = use->machine;
    if (is_plain(type) || !value_is_address(address))
        return;
    if (type->kind == TYPE_ARRAY) {
        visit_elements(use, object_destroy, address, (int64_t)type->count, type->element);
    } else if (type->record->destructor) {
        call_with(use, type->record->destructor, value_narrow(address, type));
    } else if (is_wrapper(type)) {
        wrapper_release(use, wrapper_kind(type), word_get(machine, address, 0));
        word_set(machine, address, 0, value_integer(0));
    } else if (is_class(type, "std::vector")) {
        visit_elements(use, object_destroy, word_get(machine, address, 0),
                       value_count(word_get(machine, address, 1)), element_of(type));
        if (value_is_zero(word_get(machine, address, VECTOR_MAY_BE_MOVED)))
            free_memory(use, word_get(machine, address, 0));
        sequence_set(machine, address, value_integer(0), value_integer(0));
    }
    for (unsigned i = is_transparent(type) ? type->record->field_count : 0; i-- > 0;)
        object_destroy(use, value_field_at(address, &type->record->fields[i]), type->record->fields[i].type);
}

void object_delete(const Use *use, Argument pointer) {
    if (!value_is_address(pointer.value) || pointer.type->kind != TYPE_POINTER)
        return;
    // What `new` made may be of a derived class, or an array.
    const Type *made = pointer.value.pointer.pointee;
    const Type *type = made && made->kind == TYPE_RECORD ? made : pointer.type->element;
    if (pointer.value.pointer.block->size == (int64_t)type->size)
        object_destroy(use, pointer.value, type);
    else if (!is_plain(type))
        memory_expose(&use->machine->memory, pointer.value, REACH_READS);
    free_memory(use, pointer.value);
}
