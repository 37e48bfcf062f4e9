// The model's programs and kernels: what they are built from, and the arguments that they are given.
#include "analyzer/host/model/internal.h"

#include <string.h>

enum { MAX_ARGS = 1024 }; // No kernel takes more, since CL_DEVICE_MAX_PARAMETER_SIZE bounds their bytes.

static void add_once(GPtrArray *set, const void *item) {
    if (!g_ptr_array_find(set, item, NULL))
        g_ptr_array_add(set, (void *)item);
}

static void add_all(GPtrArray *set, const GPtrArray *items) {
    for (unsigned i = 0; i < items->len; i++)
        add_once(set, items->pdata[i]);
}

static void link_programs(HostModel *model, ProgramObject *program, const Operand *inputs) {
    for (unsigned i = 0; i < inputs->list.count; i++) {
        const HostObject *input = model_find(model, operand_handle(&inputs->list.items[i]), OBJECT_PROGRAM);
        if (!input || input->has_escaped || input->program.builds->len == 0) {
            g_ptr_array_set_size(program->builds, 0);
            return;
        }
        add_all(program->builds, input->program.builds);
    }
}

void model_init_program(HostModel *model, HostObject *object, const ApiEvent *event) {
    ProgramObject *program = &object->program;
    const Operand *source = event_operand(event, ROLE_SOURCE);
    const Operand *inputs = event_operand(event, ROLE_OBJECTS);
    program->may_be_built = !event_has(event, ROLE_SOURCE);
    if (source->kind == OPERAND_TEXT)
        text_append_all(&program->source, source->text);
    else
        text_append_hole(&program->source);
    if (inputs->kind == OPERAND_LIST)
        link_programs(model, program, inputs);
}

static void build_program(HostModel *model, HostObject *object, const Text *options, const ApiEvent *event) {
    const Text source = text_view(&object->program.source);
    if (!text_is_complete(&source))
        return;
    if (event->is_certain)
        g_ptr_array_set_size(object->program.builds, 0);
    add_once(object->program.builds,
             builds_compile(model->builds, &source, options, event->site->loc.source));
}

void model_build(HostModel *model, const ApiEvent *event) {
    HostObject *object = model_operand(model, event, ROLE_SUBJECT, OBJECT_PROGRAM);
    if (!object)
        return;
    object->program.may_be_built = true;
    object->program.has_unseen_build = false;
    if (event->call->action == API_COMPILE && event_operand(event, ROLE_OBJECTS)->kind != OPERAND_NULL)
        text_append_hole(&object->program.source); // It includes other programs, which are not followed.
    else
        build_program(model, object, event_options(event), event);
}

// A build that could not be loaded may have any kernel, so then none is known.
static void bind_to_builds(HostModel *model, KernelObject *kernel, const GPtrArray *builds) {
    for (unsigned i = 0; i < builds->len; i++) {
        const Build *build = builds->pdata[i];
        if (!build->unit) {
            g_ptr_array_set_size(kernel->signatures, 0);
            return;
        }
        const Signature *signature = builds_signature(model->builds, build, kernel->name);
        if (signature)
            add_once(kernel->signatures, signature);
    }
}

static void bind_kernel(HostModel *model, KernelObject *kernel, const ApiEvent *event) {
    HostObject *parent = model_operand(model, event, ROLE_PARENT, OBJECT_PROGRAM);
    ProgramObject *program = parent ? &parent->program : NULL;
    if (program && !program->has_unseen_build && (parent->has_escaped || program->builds->len == 0)) {
        build_program(model, parent, NULL, event);
        program->has_unseen_build = true;
    }
    if (program && program->builds->len > 0)
        bind_to_builds(model, kernel, program->builds);
    else if (!program || !strstr(program->source.bytes->str, kernel->name))
        add_all(kernel->signatures, builds_search(model->builds, kernel->name));
}

static void clone_kernel(HostObject *clone, const HostObject *original) {
    clone->has_escaped = original->has_escaped;
    clone->kernel.name = g_strdup(original->kernel.name);
    clone->kernel.has_faulty_call = original->kernel.has_faulty_call;
    clone->kernel.has_unknown_index = original->kernel.has_unknown_index;
    add_all(clone->kernel.signatures, original->kernel.signatures);
    g_array_append_vals(clone->kernel.args, original->kernel.args->data, original->kernel.args->len);
    for (unsigned i = 0; i < clone->kernel.args->len; i++)
        g_array_index(clone->kernel.args, KernelArg, i).is_fresh = false;
}

void model_init_kernel(HostModel *model, HostObject *object, const ApiEvent *event) {
    const HostObject *original = model_operand(model, event, ROLE_PARENT, OBJECT_KERNEL);
    const Operand *name = event_operand(event, ROLE_NAME);
    if (original) {
        clone_kernel(object, original);
    } else if (name->kind == OPERAND_TEXT && text_is_complete(name->text)) {
        object->kernel.name = g_strdup(name->text->bytes);
        bind_kernel(model, &object->kernel, event);
    }
}

static KernelArg *arg_slot(KernelObject *kernel, unsigned index) {
    g_array_set_size(kernel->args, MAX(kernel->args->len, index + 1));
    return &g_array_index(kernel->args, KernelArg, index);
}

void model_choose(HostModel *model, const ApiEvent *event) {
    const Operand *choices = event_operand(event, ROLE_CHOICES);
    HostObject *object = model_add(model, event, event->result, OBJECT_KERNEL);
    object->has_escaped = true;
    for (unsigned i = 0; i < choices->list.count; i++) {
        HostObject *choice = model_find(model, choices->list.items[i].handle, OBJECT_KERNEL);
        if (!choice || choice->kernel.signatures->len == 0) {
            g_ptr_array_set_size(object->kernel.signatures, 0);
            return;
        }
        choice->has_escaped = true;
        add_all(object->kernel.signatures, choice->kernel.signatures);
        for (unsigned index = 0; index < choice->kernel.args->len; index++)
            if (arg_slot(&choice->kernel, index)->state != ARG_UNSET)
                arg_slot(&object->kernel, index)->state = ARG_UNCERTAIN;
    }
}

void model_count_args(HostModel *model, const ApiEvent *event) {
    HostObject *object = model_operand(model, event, ROLE_SUBJECT, OBJECT_KERNEL);
    if (object)
        object->kernel.is_miscounted = model->is_faulty;
}

static KernelArg arg_of_event(const ApiEvent *event) {
    KernelArg arg = {.state = event_is_traced(event) ? ARG_SET : ARG_UNCERTAIN,
                     .set = event_point(event),
                     .written_in = event_site_of_arg(event),
                     .memo = event->memo ? event->memo->number : 0,
                     .is_fresh = true};
    const HostMemory *pointer = event_memory(event, ROLE_POINTER);
    const HostMemory *value = event_memory(event, ROLE_VALUE);
    event_number(event, ROLE_SIZE, &arg.size);
    if (pointer) {
        arg.object = pointer->address;
        arg.size = pointer->available;
    } else if (value) {
        arg.object = value->handle;
        arg.symbol = value->symbol;
        arg.has_bytes = value->bytes && arg.size <= MAX_ARG_BYTES;
        if (arg.has_bytes)
            memcpy(arg.bytes, value->bytes, arg.size);
    }
    return arg;
}

void model_set_arg(HostModel *model, const ApiEvent *event) {
    HostObject *object = model_operand(model, event, ROLE_SUBJECT, OBJECT_KERNEL);
    uint64_t index = 0;
    if (!object)
        return;
    KernelObject *kernel = &object->kernel;
    const bool is_faulty = model->is_faulty || kernel->is_miscounted;
    kernel->has_faulty_call |= is_faulty;
    kernel->arg_changes++;
    kernel->has_unknown_index |= !event_number(event, ROLE_INDEX, &index);
    if (kernel->has_unknown_index || index >= MAX_ARGS)
        return;

    KernelArg *slot = arg_slot(kernel, (unsigned)index);
    const KernelArg arg = is_faulty ? (KernelArg){.state = ARG_FAULTY} : arg_of_event(event);
    // Where paths are not known, arg-unset asks for a second sign before it believes this.
    const bool follows = !event_is_traced(event) || event_follows(event, slot->set);
    if (slot->is_fresh && arg.is_fresh && follows && !loc_equal(slot->written_in->loc, arg.written_in->loc))
        kernel->repeated =
            (RepeatedArg){.first = slot->written_in, .second = arg.written_in, .index = (unsigned)index};
    *slot = arg;
}

void model_use_args(HostModel *model, const ApiEvent *event) {
    HostObject *object = model_operand(model, event, ROLE_SUBJECT, OBJECT_KERNEL);
    if (!object)
        return;
    object->kernel.repeated = (RepeatedArg){0};
    object->kernel.is_miscounted = false;
    for (unsigned i = 0; i < object->kernel.args->len; i++)
        arg_slot(&object->kernel, i)->is_fresh = false;
}
