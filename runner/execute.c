#include "runner/execute.h"

#include "analyzer/ir/eval.h"
#include "runner/space.h"

#include <string.h>

// Poison follows every global buffer. A small overrun then harms nothing, does the same in every run, and is
// seen if it writes.
enum { MARGIN_BYTES = 4096 };
enum { MAX_PATTERN_BYTES = 128, MAX_IMAGE_SIDE = 2048, MAX_VOLUME_SIDE = 128 };

// The numbers of CL/cl.h, which clcheck itself is built without.
enum {
    OPENCL_RGBA = 0x10B5,
    OPENCL_SIGNED_INT32 = 0x10D9,
    OPENCL_UNSIGNED_INT32 = 0x10DC,
    OPENCL_FLOAT = 0x10DE,
    OPENCL_ADDRESS_CLAMP_TO_EDGE = 0x1131,
    OPENCL_FILTER_NEAREST = 0x1140,
};

typedef struct {
    const char *name;
    uint64_t type;
    unsigned dimensions;
} ImageKind;

static const ImageKind image_kinds[] = {
    {"image1d_t", 0x10F4, 1},
    {"image2d_t", 0x10F1, 2},
    {"image3d_t", 0x10F2, 3},
};

typedef struct {
    Device *device;
    Arena *arena;
    Trial *trial;
    Execution execution;
} Executor;

static const ImageKind *image_kind(const Type *type) {
    for (size_t i = 0; type->kind == TYPE_IMAGE && i < G_N_ELEMENTS(image_kinds); i++)
        if (g_str_equal(image_kinds[i].name, type->image_name))
            return &image_kinds[i];
    return NULL;
}

const char *execute_obstacle(Arena *arena, const Function *kernel) {
    for (unsigned i = 0; i < kernel->param_count; i++) {
        const Variable *param = kernel->variables[i];
        const TypeKind kind = param->type->kind;
        if (!param_is_value(param) && kind != TYPE_POINTER && kind != TYPE_SAMPLER &&
            !image_kind(param->type))
            return arena_printf(arena, "clcheck cannot make the `%s` that '%s' needs", param->type->spelling,
                                param->name);
    }
    return NULL;
}

static bool perform(Executor *executor, Message step) {
    executor->execution.record = device_step(executor->device, executor->arena, step);
    return record_is_done(executor->execution.record);
}

// The length of a pattern that makes up all of `bytes`, or 0.
static uint64_t pattern_length(const uint8_t *bytes, uint64_t size) {
    for (uint64_t length = 1; length <= MAX_PATTERN_BYTES && length < size && size % length == 0; length *= 2)
        if (memcmp(bytes, bytes + length, size - length) == 0)
            return length;
    return 0;
}

// Constant memory is too scarce for a margin, and cannot be written.
static uint64_t margin_of(const Variable *param) {
    return param->type->space == SPACE_CONSTANT ? 0 : MARGIN_BYTES;
}

static bool make_buffer(Executor *executor, const Variable *param) {
    const unsigned slot = param->index;
    const uint8_t *bytes = executor->trial->contents[slot].before;
    const Span data = {0, executor->trial->launch.args[slot].size};
    const Span margin = {data.size, margin_of(param)};
    const Span whole = {0, MAX(data.size + margin.size, 1)};
    const uint64_t pattern = pattern_length(bytes, data.size);
    const uint8_t poison = POISON_BYTE;
    return perform(executor, step_of(STEP_BUFFER, slot, &whole, sizeof whole, NULL, 0)) &&
           perform(executor, pattern ? step_of(STEP_FILL, slot, &data, sizeof data, bytes, pattern)
                                     : step_of(STEP_WRITE, slot, &data, sizeof data, bytes, data.size)) &&
           perform(executor, step_of(STEP_FILL, slot, &margin, sizeof margin, &poison, 1));
}

// Large enough for a work-item a pixel, and for any argument that may be its width or height.
static uint64_t image_side(const Trial *trial, const ImageKind *kind, unsigned d) {
    if (d >= kind->dimensions)
        return 0;
    const uint64_t most = kind->dimensions == 3 ? MAX_VOLUME_SIDE : MAX_IMAGE_SIDE;
    uint64_t side = MAX(trial->launch.global_size[d], 2);
    for (unsigned i = 0; i < trial->kernel->param_count; i++) {
        const Type *type = trial->kernel->variables[i]->type;
        if (type_is_integer(type) && trial->launch.args[i].value)
            side = MAX(side, MIN(scalar_load(type, trial->launch.args[i].value).u, most));
    }
    return side;
}

static bool make_image(Executor *executor, const Variable *param) {
    const Trial *trial = executor->trial;
    const ImageKind *kind = image_kind(param->type);
    const char *call = trial->hints->image_call ? trial->hints->image_call : "";
    const bool is_integer = g_str_has_suffix(call, "i"), is_unsigned = g_str_has_suffix(call, "ui");
    const ImageLayout layout = {
        .type = kind->type,
        .channel_order = OPENCL_RGBA,
        .channel_type = is_unsigned  ? OPENCL_UNSIGNED_INT32
                        : is_integer ? OPENCL_SIGNED_INT32
                                     : OPENCL_FLOAT,
        .width = image_side(trial, kind, 0),
        .height = image_side(trial, kind, 1),
        .depth = image_side(trial, kind, 2),
    };
    const Type *channel = is_integer ? type_int(4, false) : type_float(4);
    const uint64_t count = 4 * layout.width * MAX(layout.height, 1) * MAX(layout.depth, 1);
    uint8_t *pixels = arena_alloc(executor->arena, count, channel->size);
    contents_fill_random(channel, count, &(Randomness){.stream = param->index, .signs = SIGNS_POSITIVE},
                         pixels);
    return perform(executor,
                   step_of(STEP_IMAGE, param->index, &layout, sizeof layout, pixels, count * channel->size));
}

static bool make_sampler(Executor *executor, const Variable *param) {
    const SamplerModes modes = {false, OPENCL_ADDRESS_CLAMP_TO_EDGE, OPENCL_FILTER_NEAREST};
    return perform(executor, step_of(STEP_SAMPLER, param->index, &modes, sizeof modes, NULL, 0));
}

// A parameter's object has the slot of the same number.
static bool make_argument(Executor *executor, const Variable *param, Argument *argument, GByteArray *values) {
    const LaunchArg *arg = &executor->trial->launch.args[param->index];
    if (param_is_value(param)) {
        *argument = (Argument){.kind = ARGUMENT_VALUE, .size = arg->size};
        g_byte_array_append(values, arg->value, (guint)arg->size);
        return true;
    }
    if (param->type->kind == TYPE_POINTER && !param_is_buffer(param)) {
        *argument = (Argument){.kind = ARGUMENT_LOCAL, .size = MAX(arg->size, 1)};
        return true;
    }
    *argument = (Argument){.kind = ARGUMENT_SLOT, .slot = param->index};
    if (param_is_buffer(param))
        return make_buffer(executor, param);
    return param->type->kind == TYPE_IMAGE ? make_image(executor, param) : make_sampler(executor, param);
}

static bool launch_kernel(Executor *executor, unsigned program) {
    const Function *kernel = executor->trial->kernel;
    Argument *arguments = ARENA_ARRAY(executor->arena, Argument, kernel->param_count);
    g_autoptr(GByteArray) values = g_byte_array_new();
    for (unsigned i = 0; i < kernel->param_count; i++)
        if (!make_argument(executor, kernel->variables[i], &arguments[i], values))
            return false;

    const Launch *launch = &executor->trial->launch;
    Grid grid = {.dimensions = launch->dimensions};
    memcpy(grid.global_size, launch->global_size, sizeof grid.global_size);
    memcpy(grid.local_size, launch->local_size, sizeof grid.local_size);
    Message step = step_of(STEP_LAUNCH, program, &grid, sizeof grid, kernel->name, strlen(kernel->name));
    message_set(&step, 2, arguments, kernel->param_count * sizeof *arguments);
    message_set(&step, 3, values->data, values->len);
    const bool is_done = perform(executor, step);
    executor->execution.was_launched = executor->execution.record->header.kind != RECORD_REFUSED;
    return is_done;
}

static bool read_buffer(Executor *executor, const Variable *param) {
    const uint64_t size = executor->trial->launch.args[param->index].size;
    const Span span = {0, size + margin_of(param)};
    if (!perform(executor, step_of(STEP_READ, param->index, &span, sizeof span, NULL, 0)))
        return false;
    const uint8_t *bytes = executor->execution.record->parts[0];
    g_assert(executor->execution.record->header.sizes[0] == span.size);
    executor->trial->contents[param->index].after = bytes;

    for (uint64_t at = size; at < span.size && !executor->execution.overrun; at++) {
        if (bytes[at] != POISON_BYTE) {
            executor->execution.overrun = param;
            executor->execution.overrun_index = at / param_element(param)->size;
        }
    }
    return true;
}

Execution execute_trial(Device *device, Arena *arena, unsigned program, Trial *trial) {
    Executor executor = {.device = device, .arena = arena, .trial = trial};
    if (!launch_kernel(&executor, program))
        return executor.execution;
    const Message *launch = executor.execution.record;
    for (unsigned i = 0; i < trial->kernel->param_count; i++)
        if (param_is_buffer(trial->kernel->variables[i]) &&
            !read_buffer(&executor, trial->kernel->variables[i]))
            return executor.execution;
    executor.execution.record = launch;
    return executor.execution;
}
