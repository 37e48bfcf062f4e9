#include "runner/trial/pinned.h"

#include "analyzer/ir/eval.h"
#include "runner/data/room.h"

#include <string.h>

enum { FILLER_LOW = 1, FILLER_HIGH = 7 };

Pinned pinned_new(Arena *arena, const Function *kernel) {
    const Pinned pinned = {
        .arena = arena,
        .kernel = arena_copy(arena, kernel, 1, sizeof *kernel),
        .spec = arena_copy(arena, kernel->spec, 1, sizeof *kernel->spec),
        .args = ARENA_ARRAY(arena, ArgSpec, kernel->param_count),
    };
    for (unsigned i = 0; i < kernel->spec->arg_count; i++)
        pinned.args[i] = kernel->spec->args[i];
    pinned.kernel->spec = pinned.spec;
    pinned.spec->args = pinned.args;
    return pinned;
}

void pinned_set_arg(const Pinned *pinned, ArgSpec arg) {
    unsigned at = 0;
    while (at < pinned->spec->arg_count && pinned->args[at].param != arg.param)
        at++;
    pinned->args[at] = arg;
    pinned->spec->arg_count += at == pinned->spec->arg_count;
}

static const Expr *constant_of(const Pinned *pinned, const Type *type, Scalar value) {
    const Expr expr = {.kind = EXPR_CONST, .type = type, .constant = value};
    return arena_copy(pinned->arena, &expr, 1, sizeof expr);
}

void pinned_set_number(const Pinned *pinned, const Variable *param, Scalar value) {
    pinned_set_arg(pinned, (ArgSpec){.param = param, .value = constant_of(pinned, param->type, value)});
}

const Expr *pinned_count(const Pinned *pinned, uint64_t count) {
    return constant_of(pinned, type_int(8, true), (Scalar){.u = count});
}

// Files

// A vector of three is three numbers in a file, and four in a buffer.
static const char *copy_elements(Arena *arena, const NpyArray *array, const Type *element, uint64_t max_bytes,
                                 NpyArray *copy) {
    const Type *lane = type_lane(element);
    const bool has_numbers = array->type && type_is_number(lane);
    const bool is_padded =
        type_lane_count(element) == 3 && array->rank > 1 && array->shape[array->rank - 1] == 4;
    const uint64_t lanes = is_padded ? 4 : type_lane_count(element);
    if (has_numbers ? array->count % lanes != 0 : array->size % element->size != 0)
        return "it does not hold a whole number of them";
    *copy = (NpyArray){.count = has_numbers ? array->count / lanes : array->size / element->size,
                       .bytes = array->bytes};
    if (!has_numbers)
        return NULL;
    copy->size = copy->count * element->size;
    if (copy->size > max_bytes)
        return arena_printf(
            arena, "they need %" G_GUINT64_FORMAT " bytes, and there is memory for %" G_GUINT64_FORMAT,
            copy->size, max_bytes);
    uint8_t *bytes = arena_alloc(arena, copy->count, element->size);
    copy->bytes = bytes;
    for (uint64_t i = 0; i < array->count; i++)
        if (!npy_convert(array, i, lane, bytes + i / lanes * element->size + i % lanes * lane->size))
            return arena_printf(arena, "item %" G_GUINT64_FORMAT " does not fit", i);
    return NULL;
}

// With `arg in = random[n]` in the file and `--arg in=@data.npy`, `n` is the array's length.
static void adopt_length(const Pinned *pinned, const Expr *count, uint64_t length) {
    const Variable *param = count && count->kind == EXPR_LOAD && count->operand->kind == EXPR_VARIABLE
                                ? count->operand->variable
                                : NULL;
    if (param && type_is_integer(param->type) && length <= scalar_highest(param->type).u &&
        !kernel_arg_spec(pinned->kernel, param))
        pinned_set_number(pinned, param, (Scalar){.u = length});
}

// This and the next take what they hold from `room`.
static const NpyArray *load_array(Arena *arena, const char *path, uint64_t *room, const char **problem) {
    const NpyArray *array = npy_load(arena, path, *room, problem);
    *room -= array ? array->size : 0;
    return array;
}

// Gives the problem, or NULL.
static const char *read_buffer_file(const Pinned *pinned, ArgSpec *arg, uint64_t *room) {
    const char *problem = NULL;
    const NpyArray *array = load_array(pinned->arena, arg->path, room, &problem);
    if (!array)
        return problem;
    // `void *` takes the bytes as they are.
    NpyArray source = *array, *elements = ARENA_NEW(pinned->arena, NpyArray);
    source.type = arg->param->type->element->size ? array->type : NULL;
    if ((problem = copy_elements(pinned->arena, &source, param_element(arg->param), *room, elements)))
        return arena_printf(pinned->arena, "%s cannot give the %s values of '%s': %s", arg->path,
                            param_element(arg->param)->spelling, arg->param->name, problem);
    *room -= elements->size;
    adopt_length(pinned, arg->replaced_count, elements->count);
    arg->array = elements;
    arg->count = pinned_count(pinned, elements->count);
    return NULL;
}

const Function *kernel_with_files(Arena *arena, const Function *kernel, const char **problem) {
    const Pinned pinned = pinned_new(arena, kernel);
    const LaunchSpec *spec = kernel->spec;
    ArgSpec *objects = arena_copy(arena, spec->object_args, spec->object_arg_count, sizeof *objects);
    pinned.spec->object_args = objects;
    uint64_t room = memory_room() / 2; // The trials need as much again.
    *problem = NULL;
    for (unsigned i = 0; i < spec->arg_count && !*problem; i++)
        if (pinned.args[i].kind == ARG_FILE && !pinned.args[i].array)
            *problem = read_buffer_file(&pinned, &pinned.args[i], &room);
    for (unsigned i = 0; i < spec->object_arg_count && !*problem; i++)
        if (objects[i].kind == ARG_FILE && !objects[i].array)
            objects[i].array = load_array(arena, objects[i].path, &room, problem);
    return *problem ? NULL : pinned.kernel;
}

// Witnesses

static Launch complete_launch(Arena *arena, const Function *kernel, const Launch *known) {
    Launch launch = *known;
    launch.dimensions = MAX(launch.dimensions, 1);
    for (unsigned d = 0; d < MAX_DIMENSIONS; d++) {
        launch.local_size[d] = MAX(launch.local_size[d], 1);
        launch.global_size[d] = MAX(launch.global_size[d], launch.local_size[d]);
    }
    launch.args = arena_copy(arena, known->args, known->arg_count, sizeof *known->args);
    for (unsigned i = 0; i < kernel->param_count; i++) {
        const Type *type = kernel->variables[i]->type;
        if (!param_is_value(kernel->variables[i]))
            continue;
        uint8_t *bytes = arena_alloc(arena, type->size, 1);
        if (launch.args[i].value)
            memcpy(bytes, launch.args[i].value, MIN(launch.args[i].size, type->size));
        else
            contents_fill_plain(type, i, bytes);
        launch.args[i] = (LaunchArg){.value = bytes, .size = type->size};
    }
    return launch;
}

static uint64_t witness_length(const Witness *witness, const Variable *param, const Trial *sized,
                               bool keeps_size) {
    uint64_t bytes = witness->launch.args[param->index].size;
    if (!keeps_size || bytes == 0)
        bytes = MAX(bytes, sized ? sized->launch.args[param->index].size
                                 : trial_guessed_bytes(&witness->launch, param));
    for (size_t i = 0; i < witness->data_count; i++)
        if (witness->data[i].param == param->index)
            bytes = MAX(bytes, witness->data[i].offset + witness->data[i].size);
    const uint64_t size = param_element(param)->size;
    return bytes / size + (bytes % size != 0);
}

static int compare_patches(const void *a, const void *b) {
    const BytePatch *x = a, *y = b;
    const int order = strcmp(x->name, y->name);
    return order ? order : (x->offset > y->offset) - (x->offset < y->offset);
}

// The witness's data, and the vectors and structs that `--arg` is not used for.
static GArray *witness_patches(Arena *arena, const Function *kernel, const Witness *witness,
                               const Launch *launch) {
    GArray *patches = arena_array(arena, sizeof(BytePatch));
    for (const WitnessDatum *datum = witness->data; datum && datum < witness->data + witness->data_count;
         datum++) {
        const Variable *param = kernel->variables[datum->param];
        if (param_is_buffer(param))
            g_array_append_vals(patches, &(BytePatch){param->name, datum->offset, datum->size, datum->bytes},
                                1);
    }
    for (unsigned i = 0; i < kernel->param_count; i++) {
        const Variable *param = kernel->variables[i];
        if (param_is_value(param) && !type_is_number(param->type))
            g_array_append_vals(patches,
                                &(BytePatch){param->name, 0, param->type->size, launch->args[i].value}, 1);
    }
    g_array_sort(patches, compare_patches);
    return patches;
}

Trial *pinned_trial(Arena *arena, const Function *kernel, const Witness *witness, bool keeps_sizes,
                    uint64_t seed, TrialLimits *limits, const char **problem) {
    if (!(kernel = kernel_with_files(arena, kernel, problem)))
        return NULL;
    const Launch launch = complete_launch(arena, kernel, &witness->launch);

    const Trial *sized = trial_new(arena, kernel, &launch, limits, problem);
    const Pinned pinned = pinned_new(arena, kernel);
    for (unsigned i = 0; i < kernel->param_count; i++) {
        const Variable *param = kernel->variables[i];
        if (param->type->kind != TYPE_POINTER)
            continue;
        pinned_set_arg(&pinned,
                       (ArgSpec){
                           .param = param,
                           .kind = param_is_buffer(param) ? ARG_RANDOM : ARG_LOCAL,
                           .low = pinned_count(&pinned, FILLER_LOW),
                           .high = pinned_count(&pinned, FILLER_HIGH),
                           .count = pinned_count(&pinned, witness_length(witness, param, sized, keeps_sizes)),
                       });
    }
    const GArray *patches = witness_patches(arena, kernel, witness, &launch);
    Trial *trial = trial_new(arena, pinned.kernel, &launch, limits, problem);
    if (!trial || !trial_fill(trial, arena, seed, SIGNS_MIXED, problem) ||
        !trial_patch(trial, arena, (const BytePatch *)patches->data, patches->len, problem))
        return NULL;
    trial->witness_data = patches;
    return trial;
}
