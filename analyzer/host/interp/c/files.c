// Reading files. An open file is a block that holds its position and whether a read has met its end; a
// descriptor is the same pointer.
#include "analyzer/host/interp/c/libc.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>

// Reading a kernel piece by piece earns the steps that it takes, but reading data does not.
enum { MAX_PIECEMEAL_BYTES = 48 << 10, STEPS_PER_PIECE = 128, BYTES_PER_CREDITED_STEP = 8 };

static const Type *position_type(void) {
    return type_int(sizeof(int64_t), true);
}

static const Text *contents_of(Value file) {
    return value_is_address(file) ? file.pointer.block->text : NULL;
}

static Value position_of(Machine *machine, Value file) {
    return contents_of(file) ? memory_load(&machine->memory, file, position_type()) : value_unknown();
}

static Value end_flag(Value file) {
    return value_advance(file, value_integer(1), sizeof(int64_t));
}

static void set_position(Machine *machine, Value file, Value position) {
    if (!contents_of(file))
        return;
    memory_store(&machine->memory, file, position_type(), position);
    memory_store(&machine->memory, end_flag(file), position_type(),
                 position.kind == VALUE_NUMBER ? value_integer(0) : value_unknown());
}

Value libc_open_to_read(Machine *machine, Value path) {
    const Text *contents = machine_file(machine, path);
    if (!contents)
        return value_unknown();
    const Value file = memory_allocate(&machine->memory, 2 * sizeof(int64_t), value_integer(0));
    file.pointer.block->text = contents;
    file.pointer.block->is_kernel_file =
        contents->length <= MAX_PIECEMEAL_BYTES && text_may_hold_kernel(contents);
    return file;
}

Value libc_fopen(Machine *machine, const Call *call) {
    const Value mode = memory_load(&machine->memory, call->args[1], type_int(1, false));
    return value_count(mode) == 'r' ? libc_open_to_read(machine, call->args[0]) : value_unknown();
}

Value libc_open(Machine *machine, const Call *call) {
    const Value flags = call->args[1];
    const bool only_reads = flags.kind == VALUE_NUMBER && (flags.number.u & O_ACCMODE) == O_RDONLY;
    return only_reads ? libc_open_to_read(machine, call->args[0]) : value_unknown();
}

Value libc_lseek(Machine *machine, const Call *call) {
    const Value file = call->args[0];
    const int64_t whence = value_count(call->args[2]);
    Value base = value_unknown();
    if (contents_of(file) && whence == SEEK_SET)
        base = value_integer(0);
    else if (contents_of(file) && whence == SEEK_END)
        base = value_integer((int64_t)contents_of(file)->length);
    else if (whence == SEEK_CUR)
        base = position_of(machine, file);
    const Value position = value_binary(BINARY_ADD, position_type(), base, call->args[1]);
    set_position(machine, file, position);
    return position;
}

Value libc_fseek(Machine *machine, const Call *call) {
    libc_lseek(machine, call);
    return value_integer(0);
}

Value libc_rewind(Machine *machine, const Call *call) {
    set_position(machine, call->args[0], value_integer(0));
    return value_unknown();
}

Value libc_ftell(Machine *machine, const Call *call) {
    return position_of(machine, call->args[0]);
}

void libc_credit_steps(Machine *machine, Value file, int64_t bytes) {
    const uint64_t earned = STEPS_PER_PIECE + (uint64_t)bytes / BYTES_PER_CREDITED_STEP;
    if (file.pointer.block->is_kernel_file && machine->step_credit < MAX_STEP_CREDIT) {
        machine->step_credit += earned;
        machine->step_limit += earned;
    }
}

// -1 if it is not known.
static int64_t bytes_left(Machine *machine, Value file) {
    const int64_t position = value_count(position_of(machine, file));
    return position == UNBOUNDED ? -1 : MAX((int64_t)contents_of(file)->length - position, 0);
}

static void meet_end(Machine *machine, Value file) {
    memory_store(&machine->memory, end_flag(file), position_type(), value_integer(1));
}

// Gives the number of bytes read.
static Value read_bytes(Machine *machine, Value file, Value buffer, Value size) {
    const Text *contents = contents_of(file);
    const int64_t position = value_count(position_of(machine, file));
    if (!contents || position > (int64_t)contents->length || size.kind != VALUE_NUMBER) {
        memory_write(&machine->memory, buffer, value_count(size), value_unknown());
        set_position(machine, file, value_unknown());
        return value_unknown();
    }
    const int64_t count = MIN(value_count(size), (int64_t)contents->length - position);
    Value run = value_text(contents);
    run.run.start = (size_t)position;
    memory_write(&machine->memory, buffer, count, run);
    set_position(machine, file, value_integer(position + count));
    if (count < value_count(size))
        meet_end(machine, file);
    if (count > 0)
        libc_credit_steps(machine, file, position);
    return value_integer(count);
}

Value libc_fread(Machine *machine, const Call *call) {
    const Value size = value_binary(BINARY_MUL, position_type(), call->args[1], call->args[2]);
    machine_host_access(machine, &api_host_write, call->args[0], value_count(size), call->site->loc);
    const Value count = read_bytes(machine, call->args[3], call->args[0], size);
    return value_binary(BINARY_DIV, position_type(), count, call->args[1]);
}

Value libc_read(Machine *machine, const Call *call) {
    return read_bytes(machine, call->args[0], call->args[1], call->args[2]);
}

Value libc_feof(Machine *machine, const Call *call) {
    const Value file = call->args[0];
    return contents_of(file) ? memory_load(&machine->memory, end_flag(file), position_type())
                             : value_unknown();
}

Value libc_getc(Machine *machine, const Call *call) {
    const Value file = call->args[0];
    const int64_t left = bytes_left(machine, file);
    if (left < 0)
        return value_unknown();
    if (left == 0) {
        meet_end(machine, file);
        return value_integer(EOF);
    }
    const Text *contents = contents_of(file);
    const size_t position = contents->length - (size_t)left;
    memory_examine(&machine->memory, contents->bytes + position, 1);
    set_position(machine, file, value_integer((int64_t)position + 1));
    libc_credit_steps(machine, file, 0);
    machine->memory.last_character = value_text(contents);
    machine->memory.last_character.run.start = position;
    return value_integer((uint8_t)contents->bytes[position]);
}

// The length of the next line with its end, or -1 if that is not known.
static int64_t line_length(Machine *machine, Value file) {
    const int64_t left = bytes_left(machine, file);
    if (left <= 0)
        return left;
    const char *line = contents_of(file)->bytes + contents_of(file)->length - left;
    memory_examine(&machine->memory, line, 1);
    return MIN(left, (int64_t)strcspn(line, "\n") + 1);
}

// Gives the number of bytes read, which is 0 only at the end.
static Value read_line(Machine *machine, Value file, Value buffer, int64_t room) {
    const int64_t length = line_length(machine, file);
    if (length < 0 || room < 2 || room == UNBOUNDED) {
        read_bytes(machine, file, buffer, value_unknown());
        return value_unknown();
    }
    const Value count = read_bytes(machine, file, buffer, value_integer(CLAMP(length, 1, room - 1)));
    if (length > 0)
        memory_write(&machine->memory, value_advance(buffer, count, 1), 1, value_integer(0));
    return count;
}

Value libc_fgets(Machine *machine, const Call *call) {
    Value line = call->args[0];
    const Value count = read_line(machine, call->args[2], line, value_count(call->args[1]));
    line.may_be_null |= count.kind != VALUE_NUMBER;
    return value_is_zero(count) ? count : line;
}

Value libc_getline(Machine *machine, const Call *call) {
    const Value line = value_start_of(memory_new_block(&machine->memory, UNBOUNDED), NULL);
    const Value count = read_line(machine, call->args[2], line, UNBOUNDED - 1);
    memory_store(&machine->memory, call->args[0], position_type(), line);
    memory_store(&machine->memory, call->args[1], position_type(), value_unknown());
    return value_is_zero(count) ? value_integer(-1) : count;
}

Value libc_mmap(Machine *machine, const Call *call) {
    const Text *contents = contents_of(call->args[4]);
    if (!contents || !value_is_zero(call->args[5]))
        return value_unknown();
    const Value mapped =
        value_start_of(memory_new_block(&machine->memory, (int64_t)contents->length + 1), NULL);
    memory_write_string(&machine->memory, mapped, contents);
    return mapped;
}

static Value describe_file(Machine *machine, const Call *call, const Text *contents) {
    const Value status = call->args[1];
    const Type *type = status.kind == VALUE_POINTER ? status.pointer.pointee : NULL;
    memory_write(&machine->memory, status, UNBOUNDED, value_unknown());
    if (!contents || !type || type->kind != TYPE_RECORD)
        return value_unknown();
    for (unsigned i = 0; i < type->record->field_count; i++) {
        const Field *field = &type->record->fields[i];
        if (g_str_equal(field->name, "st_size"))
            memory_store(&machine->memory, value_advance(status, value_integer((int64_t)field->offset), 1),
                         field->type, value_integer((int64_t)contents->length));
    }
    return value_integer(0);
}

Value libc_stat(Machine *machine, const Call *call) {
    return describe_file(machine, call, machine_file(machine, call->args[0]));
}

Value libc_fstat(Machine *machine, const Call *call) {
    return describe_file(machine, call, contents_of(call->args[0]));
}
