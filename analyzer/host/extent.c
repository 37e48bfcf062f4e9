#include "analyzer/host/extent.h"

#include "analyzer/host/constants.h"

typedef struct {
    Role offset, origin, row_pitch, slice_pitch;
} ExtentRoles;

static const ExtentRoles subject_side = {ROLE_OFFSET, ROLE_ORIGIN, ROLE_ROW_PITCH, ROLE_SLICE_PITCH};
static const ExtentRoles target_side = {ROLE_TARGET_OFFSET, ROLE_TARGET_ORIGIN, ROLE_TARGET_ROW_PITCH,
                                        ROLE_TARGET_SLICE_PITCH};

uint64_t extent_add(uint64_t a, uint64_t b) {
    return a > UINT64_MAX - b ? UINT64_MAX : a + b;
}

static uint64_t multiply(uint64_t a, uint64_t b) {
    return b && a > UINT64_MAX / b ? UINT64_MAX : a * b;
}

static bool read_triple(const ApiEvent *event, Role role, uint64_t *triple) {
    for (unsigned d = 0; d < MAX_DIMENSIONS; d++)
        if (!event_item(event, role, d, &triple[d]))
            return false;
    return true;
}

// `unit` is the number of bytes in one step along a row.
static AccessExtent rectangle(const ApiEvent *event, const ExtentRoles *side, uint64_t unit) {
    uint64_t origin[MAX_DIMENSIONS] = {0};
    uint64_t region[MAX_DIMENSIONS];
    uint64_t row = 0;
    uint64_t slice = 0;
    if ((event_has(event, side->origin) && !read_triple(event, side->origin, origin)) ||
        !read_triple(event, ROLE_REGION, region) || !event_number(event, side->row_pitch, &row) ||
        !event_number(event, side->slice_pitch, &slice) || !unit || !region[0] || !region[1] || !region[2])
        return (AccessExtent){0};

    const uint64_t width = multiply(region[0], unit);
    row = row ? row : width;
    slice = slice ? slice : multiply(region[1], row);
    const uint64_t begin =
        extent_add(origin[0], extent_add(multiply(origin[1], row), multiply(origin[2], slice)));
    const uint64_t to_last_row = extent_add(multiply(region[1] - 1, row), multiply(region[2] - 1, slice));
    const uint64_t first_end = extent_add(begin, width);
    return (AccessExtent){.first = {begin, first_end}, .end = extent_add(first_end, to_last_row)};
}

// A size that is not known is taken to be at least one byte, since nobody means to move none.
static AccessExtent run_from(const ApiEvent *event, uint64_t offset) {
    uint64_t size = 0;
    const bool has_size = event_number(event, ROLE_SIZE, &size);
    return (AccessExtent){.first = {offset, extent_add(offset, has_size ? size : 1)},
                          .end = extent_add(offset, size)};
}

static bool starts_at_zero(const ApiEvent *event, Role role) {
    uint64_t origin[MAX_DIMENSIONS];
    return read_triple(event, role, origin) && (origin[0] | origin[1] | origin[2]) == 0;
}

AccessExtent extent_in_object(const ApiEvent *event, Role role, const MemObject *mem) {
    const ExtentRoles *side = role == ROLE_TARGET ? &target_side : &subject_side;
    uint64_t offset = 0;
    if (mem->kind == MEM_IMAGE)
        return (AccessExtent){.first.end = starts_at_zero(event, side->origin)};
    if (event_has(event, side->row_pitch))
        return rectangle(event, side, 1);
    return event_number(event, side->offset, &offset) ? run_from(event, offset)
                                                      : (AccessExtent){.end = run_from(event, 0).end};
}

AccessExtent extent_in_host(const ApiEvent *event, const MemObject *mem) {
    if (!event_has(event, target_side.row_pitch))
        return run_from(event, 0);
    if (event->call->subject != MEM_IMAGE)
        return rectangle(event, &target_side, 1);
    const AccessExtent pixels = rectangle(event, &target_side, mem ? mem->pixel_size : 0);
    return pixels.end ? pixels : run_from(event, 0);
}

// 0 for a format that is rare or packed.
static uint64_t pixel_size(uint64_t order, uint64_t type) {
    enum { FIRST_ORDER = 0x10B0, FIRST_TYPE = 0x10D0 };
    // CL_R, A, RG, RA, RGB, RGBA, BGRA, ARGB, INTENSITY and LUMINANCE.
    static const uint8_t channels[] = {1, 1, 2, 2, 0, 4, 4, 4, 1, 1};
    // CL_SNORM_INT8 and 16, UNORM likewise, three packed types, the signed and unsigned integers, half and
    // float.
    static const uint8_t bytes[] = {1, 2, 1, 2, 0, 0, 0, 1, 2, 4, 1, 2, 4, 2, 4};
    if (order - FIRST_ORDER >= sizeof channels || type - FIRST_TYPE >= sizeof bytes)
        return 0;
    return (uint64_t)channels[order - FIRST_ORDER] * bytes[type - FIRST_TYPE];
}

static void read_shape(const ApiEvent *event, MemObject *image) {
    // For each type, the items that count its rows and its slices; IMAGE_DESC_TYPE stands for just one.
    static const struct {
        uint64_t type;
        ImageDescField rows, slices;
    } layouts[] = {
        {OCL_MEM_OBJECT_IMAGE1D, IMAGE_DESC_TYPE, IMAGE_DESC_TYPE},
        {OCL_MEM_OBJECT_IMAGE1D_BUFFER, IMAGE_DESC_TYPE, IMAGE_DESC_TYPE},
        {OCL_MEM_OBJECT_IMAGE1D_ARRAY, IMAGE_DESC_ARRAY_SIZE, IMAGE_DESC_TYPE},
        {OCL_MEM_OBJECT_IMAGE2D, IMAGE_DESC_HEIGHT, IMAGE_DESC_TYPE},
        {OCL_MEM_OBJECT_IMAGE2D_ARRAY, IMAGE_DESC_HEIGHT, IMAGE_DESC_ARRAY_SIZE},
        {OCL_MEM_OBJECT_IMAGE3D, IMAGE_DESC_HEIGHT, IMAGE_DESC_DEPTH},
    };
    event_item(event, ROLE_IMAGE_DESC, IMAGE_DESC_TYPE, &image->image_type);
    for (size_t i = 0; i < G_N_ELEMENTS(layouts); i++) {
        if (layouts[i].type != image->image_type)
            continue;
        const ImageDescField items[MAX_DIMENSIONS] = {IMAGE_DESC_WIDTH, layouts[i].rows, layouts[i].slices};
        for (unsigned d = 0; d < MAX_DIMENSIONS; d++)
            if (items[d] == IMAGE_DESC_TYPE)
                image->extent[d] = 1;
            else
                event_item(event, ROLE_IMAGE_DESC, items[d], &image->extent[d]);
    }
}

void extent_describe_image(const ApiEvent *event, MemObject *image) {
    uint64_t order = 0;
    uint64_t type = 0;
    if (event_item(event, ROLE_FORMAT, 0, &order) && event_item(event, ROLE_FORMAT, 1, &type))
        image->pixel_size = pixel_size(order, type);
    if (!event_has(event, ROLE_WIDTH)) {
        read_shape(event, image);
        return;
    }
    const bool is_flat = !event_has(event, ROLE_DEPTH);
    image->image_type = is_flat ? OCL_MEM_OBJECT_IMAGE2D : OCL_MEM_OBJECT_IMAGE3D;
    image->extent[2] = is_flat;
    event_number(event, ROLE_WIDTH, &image->extent[0]);
    event_number(event, ROLE_HEIGHT, &image->extent[1]);
    event_number(event, ROLE_DEPTH, &image->extent[2]);
}

uint64_t extent_of_image(const MemObject *image) {
    return multiply(multiply(image->pixel_size, image->extent[0]),
                    multiply(image->extent[1], image->extent[2]));
}
