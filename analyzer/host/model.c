#include "analyzer/host/model.h"

#include <string.h>

enum {
    REMEMBERED_RELEASES = 4096,
    MAX_ARGS = 1024, // No kernel takes more, since CL_DEVICE_MAX_PARAMETER_SIZE bounds their bytes.
};

typedef struct {
    HostWatcher see;
    void *data;
} Watch;

struct HostModel {
    const HostOptions *options;
    Builds *builds;
    GArray *watches;     // Of Watch.
    GHashTable *objects; // From Handle to HostObject, which it owns.

    // A ring of the latest handles to be released.
    Handle released[REMEMBERED_RELEASES];
    size_t release_count;
};

static void object_free(void *data) {
    HostObject *object = data;
    if (object->kind == OBJECT_PROGRAM) {
        text_builder_clear(&object->program.source);
        g_ptr_array_unref(object->program.builds);
    } else if (object->kind == OBJECT_KERNEL) {
        g_free(object->kernel.name);
        g_ptr_array_unref(object->kernel.signatures);
        g_array_unref(object->kernel.args);
    }
    g_free(object);
}

HostModel *host_model_new(Arena *arena, const HostOptions *options) {
    HostModel *model = ARENA_NEW(arena, HostModel);
    model->options = options;
    model->builds = builds_new(arena, options);
    model->watches = arena_array(arena, sizeof(Watch));
    model->objects = arena_own(arena, g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, object_free),
                               (GDestroyNotify)g_hash_table_unref);
    return model;
}

void host_model_watch(HostModel *model, HostWatcher watcher, void *data) {
    const Watch watch = {.see = watcher, .data = data};
    g_array_append_val(model->watches, watch);
}

const HostOptions *host_model_options(const HostModel *model) {
    return model->options;
}

const GPtrArray *host_model_builds(const HostModel *model) {
    return builds_all(model->builds);
}

static HostObject *find(const HostModel *model, Handle handle) {
    return g_hash_table_lookup(model->objects, &handle);
}

static HostObject *find_kind(const HostModel *model, Handle handle, ObjectKind kind) {
    HostObject *object = find(model, handle);
    return object && object->kind == kind ? object : NULL;
}

const HostObject *host_model_object(const HostModel *model, Handle handle, ObjectKind kind) {
    return find_kind(model, handle, kind);
}

unsigned host_model_object_count(const HostModel *model) {
    return g_hash_table_size(model->objects);
}

static HostObject *add_object(HostModel *model, const ApiEvent *event, ObjectKind kind) {
    HostObject *object = g_new0(HostObject, 1);
    object->kind = kind;
    object->handle = event->result;
    object->created_at = event->site;
    object->references = 1;
    if (kind == OBJECT_PROGRAM) {
        object->program = (ProgramObject){.source = text_builder(), .builds = g_ptr_array_new()};
    } else if (kind == OBJECT_KERNEL) {
        object->kernel.signatures = g_ptr_array_new();
        object->kernel.args = g_array_new(FALSE, TRUE, sizeof(KernelArg));
    }
    g_hash_table_replace(model->objects, &object->handle, object);
    return object;
}

static void add_once(GPtrArray *set, const void *item) {
    if (!g_ptr_array_find(set, item, NULL))
        g_ptr_array_add(set, (void *)item);
}

static void add_all(GPtrArray *set, const GPtrArray *items) {
    for (unsigned i = 0; i < items->len; i++)
        add_once(set, items->pdata[i]);
}

static void init_program(ProgramObject *program, const ApiEvent *event) {
    const Operand *source = event_operand(event, ROLE_SOURCE);
    if (source->kind == OPERAND_TEXT)
        text_append(&program->source, source->text, 0, source->text->length);
    else
        text_append_hole(&program->source);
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

static void apply_build(HostModel *model, const ApiEvent *event) {
    static const Text no_options = {.bytes = ""};
    HostObject *program = find_kind(model, event_handle(event, ROLE_SUBJECT), OBJECT_PROGRAM);
    const Operand *options = event_operand(event, ROLE_OPTIONS);
    if (program && options->kind == OPERAND_NULL)
        build_program(model, program, &no_options, event);
    else if (program)
        build_program(model, program, options->kind == OPERAND_TEXT ? options->text : NULL, event);
}

static void bind_kernel(HostModel *model, KernelObject *kernel, const ApiEvent *event) {
    HostObject *parent = find_kind(model, event_handle(event, ROLE_PARENT), OBJECT_PROGRAM);
    if (parent && (parent->has_escaped || parent->program.builds->len == 0))
        build_program(model, parent, NULL, event); // It was built out of sight.

    if (parent && parent->program.builds->len > 0) {
        for (unsigned i = 0; i < parent->program.builds->len; i++) {
            const Build *build = parent->program.builds->pdata[i];
            const Signature *signature = builds_signature(model->builds, build, kernel->name);
            if (signature)
                add_once(kernel->signatures, signature);
        }
    } else if (!parent || !strstr(parent->program.source.bytes->str, kernel->name)) {
        add_all(kernel->signatures, builds_search(model->builds, kernel->name));
    }
}

static void init_kernel(HostModel *model, KernelObject *kernel, const ApiEvent *event) {
    const Operand *name = event_operand(event, ROLE_NAME);
    if (name->kind == OPERAND_TEXT && text_is_complete(name->text)) {
        kernel->name = g_strdup(name->text->bytes);
        bind_kernel(model, kernel, event);
    }
}

static void apply_create(HostModel *model, const ApiEvent *event) {
    if (!event->result)
        return;
    HostObject *object = add_object(model, event, event->call->makes);
    if (object->kind == OBJECT_PROGRAM) {
        init_program(&object->program, event);
    } else if (object->kind == OBJECT_KERNEL) {
        init_kernel(model, &object->kernel, event);
    } else if (object->kind == OBJECT_MEM) {
        event_number(event, ROLE_SIZE, &object->mem.size);
        object->mem.has_flags = event_number(event, ROLE_FLAGS, &object->mem.flags);
    }
}

static void apply_recall(HostModel *model, const ApiEvent *event) {
    const Operand *choices = event_operand(event, ROLE_CHOICES);
    HostObject *object = add_object(model, event, OBJECT_KERNEL);
    object->has_escaped = true;
    for (unsigned i = 0; i < choices->list.count; i++) {
        const HostObject *choice = find_kind(model, choices->list.items[i].handle, OBJECT_KERNEL);
        if (!choice || choice->kernel.signatures->len == 0) {
            g_ptr_array_set_size(object->kernel.signatures, 0);
            return;
        }
        add_all(object->kernel.signatures, choice->kernel.signatures);
    }
}

static void remember_release(HostModel *model, Handle handle) {
    Handle *slot = &model->released[model->release_count++ % REMEMBERED_RELEASES];
    const HostObject *oldest = find(model, *slot);
    if (oldest && oldest->references == 0 && *slot != handle)
        g_hash_table_remove(model->objects, slot);
    *slot = handle;
}

static void apply_reference(HostModel *model, const ApiEvent *event) {
    HostObject *object = find(model, event_handle(event, ROLE_SUBJECT));
    if (!object || object->references == 0)
        return;
    if (!event->is_certain || object->has_escaped)
        object->count_is_open = true;
    if (object->count_is_open)
        return;
    if (event->call->action == API_RETAIN)
        object->references++;
    else if (--object->references == 0)
        remember_release(model, object->handle);
}

static KernelArg arg_of_event(const ApiEvent *event) {
    if (!event->is_certain)
        return (KernelArg){.state = ARG_UNCERTAIN};
    KernelArg arg = {.state = ARG_SET, .site = event->site};
    event_number(event, ROLE_SIZE, &arg.size);
    const Operand *value = event_operand(event, ROLE_VALUE);
    if (value->kind == OPERAND_MEMORY) {
        arg.object = value->memory.handle;
        arg.has_bytes = value->memory.bytes && arg.size <= MAX_ARG_BYTES;
        if (arg.has_bytes)
            memcpy(arg.bytes, value->memory.bytes, arg.size);
    }
    return arg;
}

static void apply_set_arg(HostModel *model, const ApiEvent *event) {
    HostObject *object = find_kind(model, event_handle(event, ROLE_SUBJECT), OBJECT_KERNEL);
    uint64_t index = 0;
    if (!object)
        return;
    if (!event_number(event, ROLE_INDEX, &index)) {
        object->has_escaped = true;
    } else if (index < MAX_ARGS) {
        GArray *args = object->kernel.args;
        g_array_set_size(args, MAX(args->len, (unsigned)index + 1));
        g_array_index(args, KernelArg, index) = arg_of_event(event);
    }
}

static void apply_escape(HostModel *model, const ApiEvent *event) {
    HostObject *object = find(model, event_handle(event, ROLE_SUBJECT));
    if (object)
        object->has_escaped = true;
}

void host_model_apply(HostModel *model, const ApiEvent *event) {
    for (unsigned i = 0; i < model->watches->len; i++) {
        const Watch *watch = &g_array_index(model->watches, Watch, i);
        watch->see(model, event, watch->data);
    }
    switch (event->call->action) {
    case API_CREATE:
        apply_create(model, event);
        break;
    case API_RETAIN:
    case API_RELEASE:
        apply_reference(model, event);
        break;
    case API_BUILD:
        apply_build(model, event);
        break;
    case API_SET_ARG:
    case API_SET_SVM_ARG:
        apply_set_arg(model, event);
        break;
    case API_LAUNCH:
    case API_READ:
    case API_WRITE:
    case API_COPY:
    case API_FILL:
    case API_MAP:
    case API_UNMAP:
    case API_MIGRATE:
    case API_MARKER:
    case API_BARRIER:
        if (event->result)
            add_object(model, event, OBJECT_EVENT);
        break;
    case API_FLUSH:
    case API_FINISH:
    case API_WAIT:
    case API_QUERY:
    case API_COMPILE:
    case API_SIGNAL:
    case API_CALLBACK:
    case API_SVM_ALLOC:
    case API_SVM_FREE:
    case API_OTHER:
    case API_HOST_READ:
    case API_HOST_WRITE:
    case API_HOST_FREE:
    case API_LOSE:
    case API_END:
    case API_DROP_STATUS:
    case API_COUNT_ARGS:
    case API_DESCRIBE:
        break;
    case API_ESCAPE:
        apply_escape(model, event);
        break;
    case API_OFFER:
        builds_offer(model->builds, event_operand(event, ROLE_SOURCE)->text, event->site->loc.source);
        break;
    case API_RECALL:
        apply_recall(model, event);
        break;
    }
}
