// The model's shared virtual memory: its allocations, and whether the coarse-grained ones are mapped.
#include "analyzer/host/constants.h"
#include "analyzer/host/model/internal.h"

// Stands for a size that is not known. An interpreter puts its allocations at least this far apart.
#define LARGEST_ALLOCATION ((uint64_t)1 << 40)

static HostObject *shared_at(const HostModel *model, uint64_t address) {
    GTreeNode *after = g_tree_upper_bound(model->shared_starts, key_of(address));
    GTreeNode *node = after ? g_tree_node_previous(after) : g_tree_node_last(model->shared_starts);
    HostObject *object = model_find(model, node ? GPOINTER_TO_SIZE(g_tree_node_key(node)) : 0, OBJECT_SVM);
    return object && address - object->handle < object->shared.size ? object : NULL;
}

const HostObject *host_model_shared_at(const HostModel *model, uint64_t address) {
    return shared_at(model, address);
}

// A queue may free it unseen, so it never counts as leaked.
void model_allocate_shared(HostModel *model, const ApiEvent *event) {
    if (!event->address)
        return;
    HostObject *object = model_add(model, event, event->address, OBJECT_SVM);
    uint64_t flags = 0;
    object->is_managed = true;
    object->shared = (SharedObject){
        .size = LARGEST_ALLOCATION,
        .follows_maps = event_number(event, ROLE_FLAGS, &flags) && !(flags & OCL_MEM_SVM_FINE_GRAIN_BUFFER) &&
                        !model->is_faulty,
        .mapping.made.is_certain = true, // Whoever has the pointer comes after its making.
    };
    event_number(event, ROLE_SIZE, &object->shared.size);
    g_tree_insert(model->shared_starts, key_of(event->address), NULL);
}

static void free_at(HostModel *model, const ApiEvent *event, uint64_t address) {
    model_count_reference(model, model_find(model, address, OBJECT_SVM), event);
    if (event->is_certain)
        g_tree_remove(model->shared_starts, key_of(address));
}

void model_free_shared(HostModel *model, const ApiEvent *event) {
    const HostMemory *pointer = event_memory(event, ROLE_POINTER);
    if (pointer)
        free_at(model, event, pointer->address);
}

bool host_model_knows_mapping(const HostModel *model, const HostObject *shared, const ApiEvent *event) {
    return shared->shared.follows_maps && shared->references > 0 && !model->has_lost_shared_maps &&
           event_is_traced(event) && event_follows(event, shared->shared.mapping.made);
}

// Only one mapping at a time is followed.
static void map_or_unmap(HostModel *model, const ApiEvent *event) {
    const HostMemory *pointer = event_memory(event, ROLE_POINTER);
    HostObject *object = pointer ? shared_at(model, pointer->address) : NULL;
    model->has_lost_shared_maps |= !pointer || !pointer->address;
    if (!object)
        return;
    SharedObject *shared = &object->shared;
    const bool maps = event->call->action == API_MAP;
    const bool has_failed = model->options->is_live && !event->is_certain;
    shared->follows_maps =
        host_model_knows_mapping(model, object, event) && shared->is_mapped != maps && !has_failed;
    shared->is_mapped = maps;
    shared->mapping = (Mapping){.made = event_point(event), .address = pointer->address};
    event_number(event, ROLE_SIZE, &shared->mapping.size);
    shared->mapping.has_flags = event_number(event, ROLE_FLAGS, &shared->mapping.flags);
}

void model_use_shared(HostModel *model, const ApiEvent *event) {
    const ApiAction action = event->call->action;
    if ((action == API_MAP || action == API_UNMAP) && !event_has(event, ROLE_SUBJECT))
        map_or_unmap(model, event);
    // With a callback, it is that which frees them.
    if (action != API_QUEUED_FREE || event_operand(event, ROLE_CALLBACK)->kind != OPERAND_NULL)
        return;
    const Operand *list = event_operand(event, ROLE_OBJECTS);
    for (unsigned i = 0; list->kind == OPERAND_LIST && i < list->list.count; i++)
        free_at(model, event, operand_handle(&list->list.items[i]));
}
