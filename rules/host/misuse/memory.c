// Misuse of buffers, images and their mappings.
#include "analyzer/host/constants.h"
#include "analyzer/host/extent.h"
#include "rules/host/misuse/checks.h"

#include <inttypes.h>

enum {
    LEAST_ALIGNMENT = 64, // CL_DEVICE_MEM_BASE_ADDR_ALIGN is at least the size of an int16.
    LARGEST_PATTERN = 128,
};

static bool is_zero(const ApiEvent *event, Role role) {
    uint64_t number = 0;
    return event_number(event, role, &number) && number == 0;
}

void misuse_check_host_array(RuleContext *ctx, const HostModel *model, const ApiEvent *event) {
    (void)model;
    const Role role = event_has(event, ROLE_HOST_OUT) ? ROLE_HOST_OUT : ROLE_HOST_IN;
    const HostMemory *memory = api_is_call(event->call) ? event_memory(event, role) : NULL;
    if (!memory || !memory->unpassable)
        return;
    Finding *finding = host_report(ctx, event, event_site_of(event, role), 0,
                                   "PyOpenCL refuses this call, which is given %s", memory->unpassable);
    rule_help(ctx, finding,
              "give it a buffer on the device's side, and on the host's a contiguous array, as "
              "numpy.ascontiguousarray makes");
}

void misuse_check_creation(RuleContext *ctx, const HostModel *model, const ApiEvent *event) {
    if (event->call->makes != OBJECT_MEM)
        return;
    const HostObject *parent = host_model_operand(model, event, ROLE_PARENT, OBJECT_MEM);
    uint64_t origin = 0;
    uint64_t size = 1;
    event_item(event, ROLE_RANGE, 0, &origin);
    event_item(event, ROLE_RANGE, 1, &size);
    if (is_zero(event, ROLE_SIZE) || size == 0)
        host_report(ctx, event, event_site_of(event, ROLE_SIZE), 0, "a buffer cannot have a size of 0");
    else if (parent && (parent->mem.is_sub_buffer || parent->mem.kind != MEM_BUFFER))
        host_relate_creation(
            ctx, host_report(ctx, event, event->site, 0, "a sub-buffer can be made only from a whole buffer"),
            parent);
    else if (origin % LEAST_ALIGNMENT != 0)
        rule_help(ctx,
                  host_report(ctx, event, event_site_of(event, ROLE_RANGE), 0,
                              "the sub-buffer starts at byte %" PRIu64 ", which is not aligned on any device",
                              origin),
                  "start it at a multiple of CL_DEVICE_MEM_BASE_ADDR_ALIGN, which counts bits");
}

static const char *form_fault(const ApiEvent *event) {
    uint64_t pattern = 1;
    uint64_t offset = 0;
    uint64_t size = 0;
    event_number(event, ROLE_PATTERN_SIZE, &pattern);
    event_number(event, ROLE_OFFSET, &offset);
    event_number(event, ROLE_SIZE, &size);
    if (pattern == 0 || pattern > LARGEST_PATTERN || (pattern & (pattern - 1)) != 0)
        return "a fill's pattern must have 1, 2, 4, 8, 16, 32, 64 or 128 bytes";
    if (offset % pattern != 0 || size % pattern != 0)
        return "a fill's offset and size must be multiples of its pattern's size";
    for (unsigned d = 0; d < MAX_DIMENSIONS; d++)
        if (event_item(event, ROLE_REGION, d, &size) && size == 0)
            return "a region cannot be 0 in any dimension; one that is not used must be 1";
    if (event->call->action == API_MAP && is_zero(event, ROLE_SIZE))
        return "a map cannot have a size of 0";
    if (event_operand(event, ROLE_HOST_IN)->kind == OPERAND_NULL ||
        event_operand(event, ROLE_POINTER)->kind == OPERAND_NULL ||
        event_operand(event, ROLE_HOST_OUT)->kind == OPERAND_NULL ||
        event_operand(event, ROLE_PATTERN)->kind == OPERAND_NULL)
        return "the transfer's host pointer is null";
    return NULL;
}

static const char *host_access_fault(const ApiEvent *event, const MemObject *mem) {
    const ApiAction action = event->call->action;
    uint64_t map = 0;
    event_number(event, ROLE_FLAGS, &map);
    const bool reads = action == API_READ || map & OCL_MAP_READ;
    const bool writes = action == API_WRITE || map & MAP_WRITE_FLAGS;
    if (mem->flags & OCL_MEM_HOST_NO_ACCESS && (reads || writes))
        return "the host uses memory that was created with CL_MEM_HOST_NO_ACCESS";
    if (mem->flags & OCL_MEM_HOST_WRITE_ONLY && reads)
        return "the host reads memory that was created with CL_MEM_HOST_WRITE_ONLY";
    if (mem->flags & OCL_MEM_HOST_READ_ONLY && writes)
        return "the host writes memory that was created with CL_MEM_HOST_READ_ONLY";
    return NULL;
}

static const char *object_fault(const ApiEvent *event, const HostObject *object, MemKind wanted) {
    if (wanted == MEM_UNKNOWN || object->mem.kind == wanted)
        return host_access_fault(event, &object->mem);
    return wanted == MEM_BUFFER ? "this call takes a buffer, and is given another kind of object"
                                : "this call takes an image, and is given another kind of object";
}

static bool copies_onto_itself(const QueuedCommand *copy) {
    const CommandAccess *accesses = (const CommandAccess *)(void *)copy->accesses->data;
    return copy->call->action == API_COPY && copy->accesses->len == 2 && copy->call->subject != MEM_IMAGE &&
           accesses[0].root == accesses[1].root && byte_ranges_overlap(accesses[0].span, accesses[1].span);
}

void misuse_check_transfer(RuleContext *ctx, const HostModel *model, const ApiEvent *event) {
    static const Role roles[] = {ROLE_SUBJECT, ROLE_TARGET};
    if (!api_is_command(event->call) || !api_lends_memory(event->call))
        return;
    const char *fault = copies_onto_itself(order_next(host_model_order(model)))
                            ? "the copy's source and destination overlap"
                            : form_fault(event);
    if (fault)
        host_report(ctx, event, event->site, 0, "%s", fault);
    for (size_t i = 0; i < G_N_ELEMENTS(roles) && !fault; i++) {
        const HostObject *object = host_model_operand(model, event, roles[i], OBJECT_MEM);
        fault = object ? object_fault(event, object,
                                      roles[i] == ROLE_TARGET ? event->call->target : event->call->subject)
                       : NULL;
        if (fault)
            host_relate_creation(ctx, host_report(ctx, event, event_site_of(event, roles[i]), 0, "%s", fault),
                                 object);
    }
}

// What the command does that the mapping forbids, or NULL.
static const char *forbidden_use(const HostModel *model, const CommandAccess *access, const MemObject *mem,
                                 const Mapping *mapping) {
    const ByteRange span = {extent_add(mapping->span.begin, mem->origin),
                            extent_add(mapping->span.end, mem->origin)};
    if (!byte_ranges_overlap(span, access->span) || (access->kernel && mem->is_used_in_parts))
        return NULL;
    const MemoryUse use = host_model_use(model, access);
    if (use == USE_WRITE)
        return "written";
    return use == USE_READ && mapping->flags & MAP_WRITE_FLAGS ? "read" : NULL;
}

static void check_access(RuleContext *ctx, const HostModel *model, const ApiEvent *event,
                         const CommandAccess *access, Handle handle) {
    const HostObject *object = host_model_object(model, handle, OBJECT_MEM);
    for (unsigned i = 0; object && !object->has_escaped && i < object->mem.mappings->len; i++) {
        const Mapping *mapping = &g_array_index(object->mem.mappings, Mapping, i);
        const char *use =
            event_follows(event, mapping->made) ? forbidden_use(model, access, &object->mem, mapping) : NULL;
        if (!use || !host_is_new_cause(ctx, mapping->made.site))
            continue;
        Finding *finding = host_report(ctx, event, event_site_of(event, ROLE_SUBJECT), 0,
                                       "the %s is %s by this %s while it is still mapped",
                                       object_noun(object), use, access->kernel ? "launch" : "command");
        host_relate(ctx, finding, mapping->made.site, "it is mapped here");
        if (access->kernel)
            host_relate_param(ctx, finding, access->kernel, access->param);
        rule_help(ctx, finding, "unmap it first; each map needs its own unmap");
    }
}

static void check_unmap(RuleContext *ctx, const HostModel *model, const ApiEvent *event) {
    const HostObject *object = host_model_operand(model, event, ROLE_SUBJECT, OBJECT_MEM);
    if (!object || object->has_escaped || object->mem.has_lost_mappings || object->mem.mappings->len > 0)
        return;
    Finding *finding = host_report(ctx, event, event_site_of(event, ROLE_SUBJECT), 0,
                                   "the %s is unmapped, but is not mapped", object_noun(object));
    host_relate(ctx, finding, object->mem.unmapped.made.site, "its last mapping ends here");
}

void misuse_check_mapped_use(RuleContext *ctx, const HostModel *model, const ApiEvent *event) {
    const QueuedCommand *command = order_next(host_model_order(model));
    if (!api_is_command(event->call) || !event_is_traced(event) || command->is_gated)
        return;
    if (event->call->action == API_UNMAP)
        check_unmap(ctx, model, event);
    // Programs map one region several times over, and drivers count the maps.
    for (unsigned i = 0; event->call->action != API_MAP && i < command->accesses->len; i++) {
        const CommandAccess *access = &g_array_index(command->accesses, CommandAccess, i);
        check_access(ctx, model, event, access, access->object);
        if (access->root != access->object)
            check_access(ctx, model, event, access, access->root);
    }
}

void misuse_check_mapped_pointer(RuleContext *ctx, const HostModel *model, const ApiEvent *event) {
    const ApiAction action = event->call->action;
    if (action != API_HOST_READ && action != API_HOST_WRITE)
        return;
    const HostMemory *memory = event_memory(event, ROLE_HOST_IN);
    const Mapping *mapping = NULL;
    const HostObject *object = memory ? host_model_mapped_at(model, memory->address, &mapping) : NULL;
    // With CL_MEM_USE_HOST_PTR the pointer leads into the host's own array.
    if (!object || !event_follows(event, mapping->made) || object->mem.flags & OCL_MEM_USE_HOST_PTR)
        return;
    const bool has_ended = mapping == &object->mem.unmapped;
    const bool is_read_only = mapping->has_flags && mapping->flags == OCL_MAP_READ;
    if ((!has_ended && !(action == API_HOST_WRITE && is_read_only)) ||
        !host_is_new_cause(ctx, mapping->made.site))
        return;
    Finding *finding =
        host_report(ctx, event, event->site, 0, "%s",
                    has_ended ? "this pointer is used after it was unmapped"
                              : "this writes through a pointer that is mapped only for reading");
    host_relate(ctx, finding, mapping->made.site, "it is %s here", has_ended ? "unmapped" : "mapped");
}

void misuse_check_backing(RuleContext *ctx, const HostModel *model, const ApiEvent *event) {
    const GArray *accesses = order_next(host_model_order(model))->accesses;
    for (unsigned i = 0; api_is_command(event->call) && i < accesses->len; i++) {
        const HostObject *object =
            host_model_object(model, g_array_index(accesses, CommandAccess, i).root, OBJECT_MEM);
        const ProgramPoint freed = object ? object->mem.backing_freed : (ProgramPoint){0};
        if (!freed.site || !event_follows(event, freed) || !host_is_new_cause(ctx, object->created.site))
            continue;
        Finding *finding =
            host_report(ctx, event, event_site_of(event, ROLE_SUBJECT), 0,
                        "the %s lives in host memory that has been freed", object_noun(object));
        host_relate_creation(ctx, finding, object);
        host_relate(ctx, finding, freed.site, "that memory is freed, or goes out of scope, here");
        rule_help(
            ctx, finding,
            "keep the memory for as long as the object is used, or create it with CL_MEM_COPY_HOST_PTR");
    }
}
