// Misuse of the shapes of images, and of the origins, regions and pitches of transfers.
#include "analyzer/host/constants.h"
#include "rules/host/misuse/checks.h"

#include <inttypes.h>

// `width` is in bytes. Each number is 0 if it is not known, and a pitch also if it is left to the driver.
static char *pitch_fault(const char *whose, uint64_t width, uint64_t rows, uint64_t row_pitch,
                         uint64_t slice_pitch) {
    if (row_pitch && row_pitch < width)
        return g_strdup_printf("the %s row pitch is %" PRIu64 " bytes, but a row has %" PRIu64, whose,
                               row_pitch, width);
    const uint64_t row = MAX(row_pitch, width);
    if (slice_pitch && row && slice_pitch / row < rows)
        return g_strdup_printf("the %s slice pitch is %" PRIu64 " bytes, but a slice has %" PRIu64
                               " rows of %" PRIu64,
                               whose, slice_pitch, rows, row);
    return NULL;
}

// 0 if it is not known.
static uint64_t number_at(const ApiEvent *event, Role role) {
    uint64_t number = 0;
    return event_number(event, role, &number) ? number : 0;
}

static uint64_t region_at(const ApiEvent *event, unsigned d) {
    uint64_t length = 0;
    return event_item(event, ROLE_REGION, d, &length) ? length : 0;
}

// ---- Making an image

static bool is_zero(const ApiEvent *event, Role role, ImageDescField field) {
    uint64_t number = 0;
    return extent_image_number(event, role, field, &number) && number == 0;
}

// Whether nothing lies behind the image that could have a pitch.
static bool has_no_memory(const ApiEvent *event) {
    const Operand *desc = event_operand(event, ROLE_IMAGE_DESC);
    const bool has_no_buffer = !event_has(event, ROLE_IMAGE_DESC) ||
                               (desc->kind == OPERAND_LIST && desc->list.count > IMAGE_DESC_MEMORY &&
                                desc->list.items[IMAGE_DESC_MEMORY].kind == OPERAND_NULL);
    return has_no_buffer && event_initial_data(event)->kind == OPERAND_NULL &&
           (!event_has(event, ROLE_PROPERTIES) ||
            event_operand(event, ROLE_PROPERTIES)->kind == OPERAND_NULL);
}

static char *image_fault(const ApiEvent *event) {
    MemObject image = {0};
    uint64_t order = 0;
    uint64_t type = 0;
    extent_describe_image(event, &image);
    if (event_operand(event, ROLE_FORMAT)->kind == OPERAND_NULL ||
        event_operand(event, ROLE_IMAGE_DESC)->kind == OPERAND_NULL)
        return g_strdup("the image's format or its descriptor is null");
    if (event_item(event, ROLE_FORMAT, 0, &order) && event_item(event, ROLE_FORMAT, 1, &type) &&
        (order < OCL_R || type < OCL_SNORM_INT8))
        return g_strdup(
            "an image's format is a channel order, such as CL_RGBA, and then a type, such as CL_FLOAT");
    if (event_item(event, ROLE_IMAGE_DESC, IMAGE_DESC_TYPE, &type) &&
        (type < OCL_MEM_OBJECT_IMAGE2D || type > OCL_MEM_OBJECT_IMAGE1D_BUFFER))
        return g_strdup("the descriptor's image_type is none of the CL_MEM_OBJECT_IMAGE constants");

    const uint64_t kind = image.image_type;
    const bool is_array = kind == OCL_MEM_OBJECT_IMAGE1D_ARRAY || kind == OCL_MEM_OBJECT_IMAGE2D_ARRAY;
    const bool has_height = kind == OCL_MEM_OBJECT_IMAGE2D || kind == OCL_MEM_OBJECT_IMAGE2D_ARRAY ||
                            kind == OCL_MEM_OBJECT_IMAGE3D;
    if (is_zero(event, ROLE_WIDTH, IMAGE_DESC_WIDTH) ||
        (has_height && is_zero(event, ROLE_HEIGHT, IMAGE_DESC_HEIGHT)) ||
        (kind == OCL_MEM_OBJECT_IMAGE3D && is_zero(event, ROLE_DEPTH, IMAGE_DESC_DEPTH)) ||
        (is_array && is_zero(event, ROLE_END, IMAGE_DESC_ARRAY_SIZE)))
        return g_strdup("an image cannot have a size of 0 in a dimension that its type uses");

    uint64_t row_pitch = 0;
    uint64_t slice_pitch = 0;
    extent_image_number(event, ROLE_ROW_PITCH, IMAGE_DESC_ROW_PITCH, &row_pitch);
    if (kind == OCL_MEM_OBJECT_IMAGE2D_ARRAY || kind == OCL_MEM_OBJECT_IMAGE3D)
        extent_image_number(event, ROLE_SLICE_PITCH, IMAGE_DESC_SLICE_PITCH, &slice_pitch);
    if ((row_pitch || slice_pitch) && has_no_memory(event))
        return g_strdup("an image with no host pointer must have pitches of 0");
    return pitch_fault("image's", image.extent[0] * image.pixel_size, image.extent[1], row_pitch,
                       slice_pitch);
}

void misuse_check_image_creation(RuleContext *ctx, const HostModel *model, const ApiEvent *event) {
    (void)model;
    if (event->call->makes != OBJECT_MEM || event->call->subject != MEM_IMAGE || !event_is_traced(event))
        return;
    g_autofree char *fault = image_fault(event);
    if (fault)
        host_report(ctx, event, event->site, 0, "%s", fault);
}

// ---- Transfers

static char *rectangle_fault(const ApiEvent *event, const char *whose, Role row_role, Role slice_role) {
    const uint64_t row = number_at(event, row_role), slice = number_at(event, slice_role);
    char *fault = pitch_fault(whose, region_at(event, 0), region_at(event, 1), row, slice);
    return fault || !row || slice % row == 0
               ? fault
               : g_strdup_printf("the %s slice pitch, %" PRIu64
                                 ", is not a multiple of its row pitch, %" PRIu64,
                                 whose, slice, row);
}

static bool pitches_differ(const ApiEvent *event, Role a, Role b) {
    return number_at(event, a) && number_at(event, b) && number_at(event, a) != number_at(event, b);
}

static char *buffers_fault(const ApiEvent *event, const HostObject *subject, const HostObject *target) {
    const bool is_copy = event->call->action == API_COPY;
    char *fault = rectangle_fault(event, is_copy ? "source's" : "buffer's", ROLE_ROW_PITCH, ROLE_SLICE_PITCH);
    fault = fault ? fault
                  : rectangle_fault(event, is_copy ? "destination's" : "host's", ROLE_TARGET_ROW_PITCH,
                                    ROLE_TARGET_SLICE_PITCH);
    if (fault || !subject || !target || subject->mem.root != target->mem.root)
        return fault;
    // Versions of the specification disagree on whether one of the two may differ.
    if (subject == target && pitches_differ(event, ROLE_ROW_PITCH, ROLE_TARGET_ROW_PITCH) &&
        pitches_differ(event, ROLE_SLICE_PITCH, ROLE_TARGET_SLICE_PITCH))
        return g_strdup("a copy within one buffer must have the same pitches on both sides");
    return extent_rectangles_overlap(event, subject->mem.origin, target->mem.origin)
               ? g_strdup("the copy's source and destination overlap")
               : NULL;
}

static bool boxes_overlap(const ApiEvent *event) {
    for (unsigned d = 0; d < MAX_DIMENSIONS; d++) {
        uint64_t from = 0;
        uint64_t to = 0;
        if (!event_item(event, ROLE_ORIGIN, d, &from) || !event_item(event, ROLE_TARGET_ORIGIN, d, &to) ||
            MAX(from, to) - MIN(from, to) >= MAX(region_at(event, d), 1))
            return false;
    }
    return true;
}

static char *images_fault(const ApiEvent *event, const MemObject *from, const MemObject *to) {
    if (from->format && to->format && from->format != to->format)
        return g_strdup("an image can be copied only to one of the same format");
    // The mip level of an image with three dimensions is a fourth number, which is not read.
    const bool knows_levels = from->mip_levels == 1 || extent_image_rank(from) < MAX_DIMENSIONS;
    return from == to && knows_levels && boxes_overlap(event)
               ? g_strdup("the copy's source and destination overlap")
               : NULL;
}

static char *pixels_fault(const ApiEvent *event, const MemObject *image) {
    const uint64_t slice_pitch = number_at(event, ROLE_TARGET_SLICE_PITCH);
    const bool is_row_array = image->image_type == OCL_MEM_OBJECT_IMAGE1D_ARRAY;
    if (slice_pitch && extent_image_rank(image) < MAX_DIMENSIONS && !is_row_array)
        return g_strdup("the slice pitch must be 0 for an image with one or two dimensions");
    return pitch_fault("host's", region_at(event, 0) * image->pixel_size,
                       is_row_array || !image->image_type ? 1 : region_at(event, 1),
                       number_at(event, ROLE_TARGET_ROW_PITCH), slice_pitch);
}

static char *region_fault(const HostModel *model, const ApiEvent *event) {
    static const Role triples[] = {ROLE_ORIGIN, ROLE_TARGET_ORIGIN, ROLE_REGION};
    for (size_t i = 0; i < G_N_ELEMENTS(triples); i++) {
        const Operand *triple = event_operand(event, triples[i]);
        const char *noun = triples[i] == ROLE_REGION ? "a region" : "an origin";
        if (triple->kind == OPERAND_NULL)
            return g_strdup_printf("%s cannot be null", noun);
        // The bindings fill up a shorter one.
        if (triple->kind == OPERAND_LIST && triple->list.room > 0 && triple->list.room < MAX_DIMENSIONS &&
            !event->is_managed)
            return g_strdup_printf("%s always has 3 numbers, but this has only %u", noun, triple->list.room);
    }
    if (event->call->action == API_MAP && event_operand(event, ROLE_OUT)->kind == OPERAND_NULL)
        return g_strdup("a map of an image needs a place for its row pitch");

    const HostObject *subject = host_model_operand(model, event, ROLE_SUBJECT, OBJECT_MEM);
    const HostObject *target = host_model_operand(model, event, ROLE_TARGET, OBJECT_MEM);
    if (event_has(event, ROLE_ROW_PITCH))
        return buffers_fault(event, subject, target);
    if (subject && event_has(event, ROLE_TARGET_ROW_PITCH))
        return pixels_fault(event, &subject->mem);
    return subject && target ? images_fault(event, &subject->mem, &target->mem) : NULL;
}

void misuse_check_region(RuleContext *ctx, const HostModel *model, const ApiEvent *event) {
    g_autofree char *fault = event_has(event, ROLE_REGION) ? region_fault(model, event) : NULL;
    if (fault)
        host_report(ctx, event, event->site, 0, "%s", fault);
}
