#include "rules/host/argument.h"

#include "analyzer/host/constants.h"

#include <string.h>

static Passed wanted_by(const Type *type) {
    switch (type->kind) {
    case TYPE_INT:
    case TYPE_FLOAT:
    case TYPE_VECTOR:
    case TYPE_RECORD:
        return PASSED_VALUE;
    case TYPE_POINTER:
        return type->space == SPACE_LOCAL ? PASSED_LOCAL : PASSED_BUFFER;
    case TYPE_IMAGE:
        return PASSED_IMAGE;
    case TYPE_SAMPLER:
        return PASSED_SAMPLER;
    case TYPE_VOID:
    case TYPE_BOOL:
    case TYPE_ARRAY:
    case TYPE_EVENT:
    case TYPE_OPAQUE:
        return PASSED_UNKNOWN;
    }
    g_assert_not_reached();
}

static Passed handle_given(ObjectKind kind, const HostObject *object) {
    static const Passed mem_kinds[] = {[MEM_UNKNOWN] = PASSED_MEM,
                                       [MEM_BUFFER] = PASSED_BUFFER,
                                       [MEM_IMAGE] = PASSED_IMAGE,
                                       [MEM_PIPE] = PASSED_OTHER};
    if (kind == OBJECT_MEM)
        return mem_kinds[object ? object->mem.kind : MEM_UNKNOWN];
    return kind == OBJECT_SAMPLER ? PASSED_SAMPLER : PASSED_OTHER;
}

static bool is_null_word(const ArgumentMatch *argument, const HostMemory *memory) {
    static const uint8_t zeros[sizeof(void *)];
    return memory->bytes && argument->size == sizeof zeros && memcmp(memory->bytes, zeros, sizeof zeros) == 0;
}

static Passed given_by(const ArgumentMatch *argument) {
    const Operand *value = event_operand(argument->event, ROLE_VALUE);
    const HostMemory *memory = &value->memory;
    if (argument->event->call->action == API_SET_SVM_ARG)
        return PASSED_SVM;
    if (value->kind == OPERAND_NULL)
        return argument->size == 0 || argument->size == sizeof(void *) ? PASSED_NULL : PASSED_LOCAL;
    if (value->kind != OPERAND_MEMORY)
        return value->kind == OPERAND_HANDLE ? PASSED_BARE_HANDLE : PASSED_UNKNOWN;
    if ((argument->wanted == PASSED_IMAGE || argument->wanted == PASSED_SAMPLER) &&
        is_null_word(argument, memory))
        return PASSED_NULL;
    if (argument->object || memory->holds)
        return handle_given(argument->object ? argument->object->kind : memory->holds, argument->object);
    // An address that is kept in an integer or a struct is a value, which means something in shared memory.
    const bool is_meant_as_value =
        argument->wanted == PASSED_VALUE && memory->type && memory->type->kind != TYPE_POINTER;
    if (memory->holds_address && !is_meant_as_value)
        return PASSED_HOST_POINTER;
    if (argument->wanted == PASSED_BUFFER && is_null_word(argument, memory))
        return PASSED_NULL;
    return memory->unpassable || (memory->type && memory->type->kind != TYPE_POINTER) ? PASSED_VALUE
                                                                                      : PASSED_UNKNOWN;
}

uint64_t argument_image_type(const Type *type) {
    static const struct {
        const char *name;
        uint64_t type;
    } images[] = {
        {"image1d_t", OCL_MEM_OBJECT_IMAGE1D},
        {"image1d_array_t", OCL_MEM_OBJECT_IMAGE1D_ARRAY},
        {"image1d_buffer_t", OCL_MEM_OBJECT_IMAGE1D_BUFFER},
        {"image2d_t", OCL_MEM_OBJECT_IMAGE2D},
        {"image2d_array_t", OCL_MEM_OBJECT_IMAGE2D_ARRAY},
        {"image3d_t", OCL_MEM_OBJECT_IMAGE3D},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(images); i++)
        if (g_strcmp0(type->image_name, images[i].name) == 0)
            return images[i].type;
    return 0;
}

static bool kind_fits(const ArgumentMatch *argument) {
    const Passed wanted = argument->wanted;
    const Passed given = argument->given;
    if (wanted == PASSED_IMAGE && given == PASSED_IMAGE) {
        const uint64_t type = argument_image_type(argument->param->type);
        return !type || !argument->object->mem.image_type || argument->object->mem.image_type == type;
    }
    if (given == PASSED_MEM)
        return wanted == PASSED_BUFFER || wanted == PASSED_IMAGE;
    if (given == PASSED_NULL)
        return wanted == PASSED_BUFFER || wanted == PASSED_LOCAL;
    if (given == PASSED_SVM)
        return wanted == PASSED_BUFFER;
    // Local memory takes no value at all, whatever that would be.
    const HostMemory *value = event_memory(argument->event, ROLE_VALUE);
    if (given == PASSED_UNKNOWN)
        return wanted != PASSED_LOCAL || !value || !value->address;
    return given == wanted;
}

// `numpy.int32(pair)` fills an `int2`. A binding leaves the room open if it cannot tell that from one number.
static bool may_fill_vector(const ArgumentMatch *argument) {
    const HostMemory *value = event_memory(argument->event, ROLE_VALUE);
    const Type *type = argument->param->type;
    return argument->event->is_managed && value && value->type && argument->available == 0 &&
           type->kind == TYPE_VECTOR && argument->size == type->element->size;
}

static bool size_fits(const ArgumentMatch *argument) {
    if (may_fill_vector(argument))
        return true;
    const bool has_size = event_operand(argument->event, ROLE_SIZE)->kind == OPERAND_NUMBER;
    if (!has_size || argument->wanted == PASSED_LOCAL)
        return !has_size || argument->size > 0;
    return argument->wanted_size == 0 ||
           (argument->size == argument->wanted_size &&
            (argument->available == 0 || argument->available >= argument->size));
}

static ArgumentFault fault_of(const ArgumentMatch *argument) {
    const HostMemory *value = event_memory(argument->event, ROLE_VALUE);
    if (argument->wanted == PASSED_UNKNOWN)
        return ARGUMENT_FITS;
    if (!kind_fits(argument))
        return ARGUMENT_KIND;
    if (argument->match.verdict == LAYOUT_FIELDS_DIFFER)
        return ARGUMENT_LAYOUT;
    if (value && value->unpassable)
        return ARGUMENT_TYPE;
    if (!size_fits(argument))
        return ARGUMENT_SIZE;
    return argument->match.verdict == LAYOUT_SCALARS_DIFFER ? ARGUMENT_TYPE : ARGUMENT_FITS;
}

static ArgumentMatch pair(const HostModel *model, const ApiEvent *event, const Signature *signature,
                          unsigned index) {
    const HostMemory *value = event_memory(event, ROLE_VALUE);
    const Variable *param = signature->kernel->variables[index];
    ArgumentMatch argument = {
        .event = event,
        .kernel = signature->kernel,
        .param = param,
        .index = index,
        .wanted = wanted_by(param->type),
        .object = value ? host_model_object(model, value->handle, OBJECT_NONE) : NULL,
        .available = value ? value->available : 0,
    };
    event_number(event, ROLE_SIZE, &argument.size);
    argument.wanted_size = argument.wanted == PASSED_VALUE ? param->type->size : sizeof(void *);
    argument.given = given_by(&argument);
    if (value && argument.wanted == PASSED_VALUE && argument.given == PASSED_VALUE)
        argument.match = layout_match(value->type, param->type);
    // A struct for a vector, or an int[2] for a long, is only a matter of size.
    const bool are_integers = argument.match.verdict == LAYOUT_SCALARS_DIFFER &&
                              argument.match.host->kind == TYPE_INT &&
                              argument.match.device->kind == TYPE_INT;
    if (are_integers || (argument.match.verdict == LAYOUT_FIELDS_DIFFER && param->type->kind != TYPE_RECORD))
        argument.match = (LayoutMatch){0};
    return argument;
}

// If so, `argument` is that of the first.
static bool is_wrong_for_all(const HostModel *model, const ApiEvent *event, const GPtrArray *signatures,
                             uint64_t index, ArgumentMatch *argument) {
    for (unsigned i = signatures->len; i-- > 0;) {
        const Signature *signature = signatures->pdata[i];
        if (index >= signature->kernel->param_count || !signature->is_stable[index])
            return false;
        *argument = pair(model, event, signature, (unsigned)index);
        if (fault_of(argument) == ARGUMENT_FITS)
            return false;
    }
    return signatures->len > 0;
}

bool argument_has_fault(const HostModel *model, const ApiEvent *event, ArgumentFault fault,
                        ArgumentMatch *argument) {
    uint64_t index = 0;
    if ((event->call->action != API_SET_ARG && event->call->action != API_SET_SVM_ARG) ||
        !event_number(event, ROLE_INDEX, &index))
        return false;
    const HostObject *object = host_model_operand(model, event, ROLE_SUBJECT, OBJECT_KERNEL);
    if (!object || object->kernel.is_miscounted)
        return false;

    unsigned cursor = 0;
    for (const GPtrArray *signatures = NULL; (signatures = host_model_candidates(model, object, &cursor));)
        if (is_wrong_for_all(model, event, signatures, index, argument))
            return fault_of(argument) == fault;
    return false;
}

Finding *argument_report(RuleContext *ctx, const ArgumentMatch *argument, const char *format, ...) {
    FORMAT_MESSAGE(format);
    Finding *finding = host_report(ctx, argument->event, event_site_of_arg(argument->event), argument->index,
                                   "argument %u of '%s', '%s', %s", argument->index, argument->kernel->name,
                                   argument->param->name, message);
    host_relate_param(ctx, finding, argument->kernel, argument->index);
    return finding;
}

// The host's name for a type of numbers.
static char *host_type_name(const Type *type) {
    const Type *lane = type_lane(type);
    const Type *plain =
        lane->kind == TYPE_FLOAT ? type_float(lane->size) : type_int(lane->size, lane->is_signed);
    return type == lane ? g_strdup_printf("cl_%s", plain->spelling)
                        : g_strdup_printf("cl_%s%u", plain->spelling, type_lane_count(type));
}

void argument_help_convert(RuleContext *ctx, Finding *finding, const ArgumentMatch *argument) {
    const Type *type = argument->param->type;
    if (argument->wanted != PASSED_VALUE) {
        rule_help(ctx, finding, "pass the size of the handle, sizeof(%s)",
                  argument->wanted == PASSED_SAMPLER ? "cl_sampler" : "cl_mem");
    } else if (!type_is_number(type_lane(type))) {
        rule_help(ctx, finding, "give the host's struct the same fields, with cl_ types");
    } else if (finding && g_str_has_suffix(finding->position.file, ".py") && type_is_number(type)) {
        rule_help(ctx, finding, "pass it as numpy.%s%u",
                  type->kind == TYPE_FLOAT ? "float"
                  : type->is_signed        ? "int"
                                           : "uint",
                  (unsigned)type->size * 8);
    } else {
        g_autofree char *name = host_type_name(type);
        rule_help(ctx, finding, "copy the value to a %s, and pass that with sizeof(%s)", name, name);
    }
}
