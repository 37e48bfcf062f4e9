// Handles that stand for one of several kernels or programs, and what all of a program's calls together do
// to the kernels of one name. The latter needs no paths: if just one form of call may ever set a parameter,
// that call must be right for it, whichever conditions pick the kernel.
#include "analyzer/host/model/internal.h"

#include <string.h>

// The calls that may set one index.
typedef struct {
    ApiEvent first;   // It has no `call` if there is none.
    bool is_unjudged; // No rule could hold it against one kernel alone.
    bool has_others;  // Some differ from it in more than their values.
} ArgSetters;

typedef struct {
    GArray *setters; // Of ArgSetters, by index.
    bool is_unsure;  // A call had an index that is not known, or was at fault.
    bool has_gaps;   // A call is in code of which statements were lost, as to an error.
} KernelHistory;

// ---- Choices

static void add_all(GPtrArray *set, const GPtrArray *items) {
    for (unsigned i = 0; i < items->len; i++)
        if (!g_ptr_array_find(set, items->pdata[i], NULL))
            g_ptr_array_add(set, items->pdata[i]);
}

static void add_members(HostObject *choice, const HostObject *part) {
    const Handle *handles = part->members ? &g_array_index(part->members, Handle, 0) : &part->handle;
    for (unsigned i = 0; i < (part->members ? part->members->len : 1); i++) {
        unsigned at = 0;
        while (at < choice->members->len && g_array_index(choice->members, Handle, at) != handles[i])
            at++;
        if (at == choice->members->len)
            g_array_append_val(choice->members, handles[i]);
    }
}

static void add_arrival(GArray **arrivals, const GPtrArray *candidates, uint64_t pick) {
    if (!*arrivals)
        *arrivals = g_array_new(FALSE, FALSE, sizeof(Arrival));
    const Arrival arrival = {.candidates = candidates, .pick = pick};
    g_array_append_val(*arrivals, arrival);
}

void model_add_arrival(HostModel *model, HostObject *object, const GPtrArray *candidates, uint64_t pick) {
    GPtrArray *copy = arena_ptr_array(model->arena);
    add_all(copy, candidates);
    add_arrival(&object->arrivals, copy, pick);
}

// What arrives in a part of a choice arrives in the whole only if that part does.
static void add_arrivals(HostModel *model, HostObject *choice, const HostObject *part,
                         const GPtrArray *candidates, uint64_t pick) {
    for (unsigned i = 0; part->arrivals && i < part->arrivals->len; i++) {
        const Arrival *inner = &g_array_index(part->arrivals, Arrival, i);
        add_arrival(&choice->arrivals, inner->candidates, inner->pick);
    }
    if (pick && !part->arrivals && candidates->len > 0)
        model_add_arrival(model, choice, candidates, pick);
}

static void take_args(KernelObject *choice, const KernelObject *part) {
    g_array_set_size(choice->args, MAX(choice->args->len, part->args->len));
    for (unsigned i = 0; i < part->args->len; i++)
        if (g_array_index(part->args, KernelArg, i).state != ARG_UNSET)
            g_array_index(choice->args, KernelArg, i).state = ARG_UNCERTAIN;
}

void model_choose(HostModel *model, const ApiEvent *event) {
    const Operand *choices = event_operand(event, ROLE_CHOICES);
    uint64_t pick = 0;
    event_number(event, ROLE_INDEX, &pick);
    HostObject *choice = NULL;
    bool is_known = true;
    for (unsigned i = 0; i < choices->list.count; i++) {
        HostObject *part = model_find(model, operand_handle(&choices->list.items[i]), OBJECT_NONE);
        is_known &= part != NULL;
        if (!part)
            continue;
        if (!choice) {
            choice = model_add(model, event, event->result, part->kind);
            choice->members = g_array_new(FALSE, FALSE, sizeof(Handle));
            choice->has_escaped = true;
        }
        add_members(choice, part);
        if (part->kind == OBJECT_KERNEL) {
            const GPtrArray *signatures = part->kernel.signatures;
            is_known &= signatures->len > 0;
            add_all(choice->kernel.signatures, signatures);
            take_args(&choice->kernel, &part->kernel);
            if (pick)
                add_arrivals(model, choice, part, signatures, pick);
        } else if (pick) {
            g_autoptr(GPtrArray) alone = g_ptr_array_new();
            g_ptr_array_add(alone, GSIZE_TO_POINTER(part->handle));
            add_arrivals(model, choice, part, alone, pick);
        }
        part->has_escaped |= part->kind == OBJECT_KERNEL;
    }
    if (choice && choice->kind == OBJECT_PROGRAM)
        text_append_hole(&choice->program.source);
    else if (choice && !is_known)
        g_ptr_array_set_size(choice->kernel.signatures, 0);
}

const GPtrArray *host_model_candidates(const HostModel *model, const HostObject *kernel, unsigned *cursor) {
    if ((*cursor)++ == 0)
        return kernel->kernel.signatures;
    for (; kernel->arrivals && *cursor - 2 < kernel->arrivals->len; ++*cursor) {
        const Arrival *arrival = &g_array_index(kernel->arrivals, Arrival, *cursor - 2);
        if (arrival->pick > model->split)
            return arrival->candidates;
    }
    return NULL;
}

// ---- Histories

// NULL if the kernel has no name.
static KernelHistory *history_of(const HostModel *model, const HostObject *kernel) {
    const char *name = kernel ? kernel->kernel.name : NULL;
    KernelHistory *history = name ? g_hash_table_lookup(model->histories, name) : NULL;
    if (name && !history) {
        history = ARENA_NEW(model->arena, KernelHistory);
        history->setters = arena_own(model->arena, g_array_new(FALSE, TRUE, sizeof(ArgSetters)),
                                     (GDestroyNotify)g_array_unref);
        g_hash_table_insert(model->histories, arena_strdup(model->arena, name), history);
    }
    return history;
}

static ApiEvent copy_event(Arena *arena, const ApiEvent *event) {
    ApiEvent copy = *event;
    Operand *operands = arena_copy(arena, event->operands, api_param_count(event->call), sizeof(Operand));
    uint64_t size = 0;
    for (unsigned i = 0; i < api_param_count(event->call); i++) {
        HostMemory *memory = &operands[i].memory;
        if (operands[i].kind != OPERAND_MEMORY)
            continue;
        memory->bytes = memory->bytes && event_number(event, ROLE_SIZE, &size)
                            ? arena_copy(arena, memory->bytes, 1, size)
                            : NULL;
        // By the time that it is shown again, these two may have been released, or lent to a command.
        memory->handle = 0;
        memory->address = 0;
        memory->unpassable = memory->unpassable ? arena_strdup(arena, memory->unpassable) : NULL;
    }
    copy.operands = operands;
    return copy;
}

static bool have_same_form(const ApiEvent *a, const ApiEvent *b) {
    const HostMemory *ours = event_memory(a, ROLE_VALUE), *theirs = event_memory(b, ROLE_VALUE);
    uint64_t our_size = 0, their_size = 0;
    return a->call == b->call && ours && theirs && event_number(a, ROLE_SIZE, &our_size) &&
           event_number(b, ROLE_SIZE, &their_size) && our_size == their_size && ours->type && theirs->type &&
           type_equal(ours->type, theirs->type) && (!ours->holds || loc_equal(a->site->loc, b->site->loc));
}

static void note_setter(HostModel *model, KernelHistory *history, const ApiEvent *event, bool is_unjudged) {
    uint64_t index = 0;
    history->is_unsure |= !event_number(event, ROLE_INDEX, &index) || index >= MAX_ARGS;
    if (history->is_unsure)
        return;
    g_array_set_size(history->setters, MAX(history->setters->len, (unsigned)index + 1));
    ArgSetters *setters = &g_array_index(history->setters, ArgSetters, index);
    if (setters->first.call)
        setters->has_others |= !have_same_form(&setters->first, event);
    else
        *setters = (ArgSetters){.first = copy_event(model->arena, event), .is_unjudged = is_unjudged};
}

void model_note_use(HostModel *model, const ApiEvent *event) {
    const HostObject *object = model_operand(model, event, ROLE_SUBJECT, OBJECT_KERNEL);
    if (!object || model->options->is_live)
        return;
    const bool is_unjudged = object->arrivals || (object->members && object->members->len > 1);
    for (unsigned i = 0; i < (object->members ? object->members->len : 1); i++) {
        HostObject *kernel =
            model_find(model, object->members ? g_array_index(object->members, Handle, i) : object->handle,
                       OBJECT_KERNEL);
        KernelHistory *history = history_of(model, kernel);
        if (!history)
            continue;
        history->is_unsure |= model->is_faulty || object->kernel.is_miscounted;
        history->has_gaps |= !event_is_traced(event);
        if (event->call->action != API_LAUNCH) {
            note_setter(model, history, event, is_unjudged);
        } else if (!kernel->kernel.launched) {
            kernel->kernel.launched = event->site;
            kernel->kernel.launched_in = event_site_of(event, ROLE_SUBJECT);
        }
    }
}

bool host_model_never_sets(const HostModel *model, const HostObject *kernel, unsigned index) {
    const KernelHistory *history = history_of(model, kernel);
    // With no argument set at all, it is more likely that the handle was mistaken.
    return history && !history->is_unsure && !history->has_gaps && history->setters->len > 0 &&
           (index >= history->setters->len || !g_array_index(history->setters, ArgSetters, index).first.call);
}

static bool all_have_param(const HostObject *kernel, unsigned index) {
    const GPtrArray *signatures = kernel->kernel.signatures;
    for (unsigned i = 0; i < signatures->len; i++)
        if (index >= ((const Signature *)signatures->pdata[i])->kernel->param_count)
            return false;
    return true;
}

void model_settle(HostModel *model, const ApiEvent *event) {
    HostObject *kernel = model_operand(model, event, ROLE_SUBJECT, OBJECT_KERNEL);
    KernelHistory *history = kernel && kernel->kernel.launched ? history_of(model, kernel) : NULL;
    model->split = 0;
    for (unsigned index = 0; history && !history->is_unsure && index < history->setters->len; index++) {
        const ArgSetters *setters = &g_array_index(history->setters, ArgSetters, index);
        if (!setters->is_unjudged || setters->has_others || !all_have_param(kernel, index))
            continue;
        ApiEvent alone = setters->first;
        Operand operands[API_MAX_PARAMS];
        memcpy(operands, alone.operands, api_param_count(alone.call) * sizeof(Operand));
        operands[api_position(alone.call, ROLE_SUBJECT)].handle = kernel->handle;
        alone.operands = operands;
        kernel->count_is_uncertain = true; // It may have been released since.
        model_show_to_watchers(model, &alone);
        history->is_unsure |= model->is_faulty;
    }
    model->is_faulty = false;
}
