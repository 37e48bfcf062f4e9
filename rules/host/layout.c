#include "rules/host/layout.h"

#include <inttypes.h>

static const Type *innermost(const Type *type) {
    while (type->kind == TYPE_ARRAY)
        type = type->element;
    return type;
}

// The host's vector types, such as cl_float4, are unions of several views of one array.
static const Type *array_behind(const Type *type) {
    const Record *record = type->record;
    return record->is_union && record->field_count > 1 && g_str_equal(record->fields[0].name, "s") &&
                   record->fields[0].type->kind == TYPE_ARRAY
               ? record->fields[0].type
               : NULL;
}

static bool is_struct(const Type *type) {
    return type->kind == TYPE_RECORD && !type->record->is_union && type->record->field_count > 0;
}

static bool scalars_agree(const Type *a, const Type *b) {
    // The host keeps `half` in 16-bit integers.
    return a->size == 1 || b->size == 1 || (a->size == b->size && (a->kind == b->kind || a->size == 2));
}

// The one kind of number that `type` is made of, or NULL.
static const Type *sole_scalar(const Type *type) {
    type = type_lane(innermost(type));
    if (type->kind != TYPE_RECORD)
        return type_is_number(type) && type->size > 0 ? type : NULL;
    if (type->record->is_union)
        return array_behind(type) ? sole_scalar(array_behind(type)) : NULL;
    const Type *sole = NULL;
    for (unsigned i = 0; i < type->record->field_count; i++) {
        const Type *scalar =
            type->record->fields[i].is_bit_field ? NULL : sole_scalar(type->record->fields[i].type);
        if (!scalar || (sole && (sole->size != scalar->size || sole->kind != scalar->kind)))
            return NULL;
        sole = scalar;
    }
    return sole;
}

static const Field *field_named(const Record *record, const char *name) {
    for (unsigned i = 0; *name && i < record->field_count; i++)
        if (g_str_equal(record->fields[i].name, name))
            return &record->fields[i];
    return NULL;
}

static const Field *field_at(const Record *record, uint64_t offset) {
    for (unsigned i = 0; i < record->field_count; i++)
        if (offset - record->fields[i].offset < record->fields[i].type->size)
            return &record->fields[i];
    return NULL;
}

static bool is_padding(const Field *field) {
    return g_regex_match_simple("^_*(pad(ding)?|dummy|unused|reserved|fill(er)?)[_0-9]*$", field->name,
                                G_REGEX_CASELESS, 0);
}

// Fields are paired by name, and where the two sides name them differently, by place.
static bool field_agrees(const Field *device, const Record *host, const Field **partner) {
    const Field *namesake = field_named(host, device->name);
    *partner = namesake ? namesake : field_at(host, device->offset);
    if (!*partner || device->is_bit_field || (*partner)->is_bit_field || is_padding(device))
        return true;
    if (!namesake)
        return is_padding(*partner) || !sole_scalar(device->type) || !sole_scalar((*partner)->type) ||
               scalars_agree(sole_scalar(device->type), sole_scalar((*partner)->type));
    if (namesake->offset != device->offset)
        return false;
    if (type_is_number(namesake->type) && type_is_number(device->type) &&
        namesake->type->size != device->type->size)
        return false;
    // A vector of three may be three numbers on the host, so long as the next field is in its place.
    return device->type->kind == TYPE_VECTOR && is_struct(namesake->type) && sole_scalar(namesake->type)
               ? scalars_agree(sole_scalar(namesake->type), device->type->element)
               : layout_match(namesake->type, device->type).verdict == LAYOUT_AGREES;
}

static LayoutMatch match_structs(const Type *host, const Type *device) {
    LayoutMatch match = {.verdict = LAYOUT_FIELDS_DIFFER, .host = host, .device = device};
    for (unsigned i = 0; i < device->record->field_count; i++) {
        match.device_field = &device->record->fields[i];
        if (!field_agrees(match.device_field, host->record, &match.host_field))
            return match;
    }
    return (LayoutMatch){.verdict = host->size == device->size ? LAYOUT_AGREES : LAYOUT_FIELDS_DIFFER,
                         .host = host,
                         .device = device};
}

static bool is_comparable(const Type *type) {
    return type && innermost(type)->size > 0;
}

LayoutMatch layout_match(const Type *host, const Type *device) {
    if (!is_comparable(host) || !is_comparable(device))
        return (LayoutMatch){0};
    host = innermost(host);
    device = innermost(device);
    if (is_struct(host) && is_struct(device))
        return match_structs(host, device);

    const Type *host_scalar = sole_scalar(host);
    const Type *device_scalar = sole_scalar(device);
    if (host_scalar && device_scalar && !scalars_agree(host_scalar, device_scalar))
        return (LayoutMatch){.verdict = LAYOUT_SCALARS_DIFFER, .host = host_scalar, .device = device_scalar};
    if (is_struct(host) && host_scalar && type_lane_count(device) == 3 &&
        host->size == 3 * device->element->size)
        return (LayoutMatch){.verdict = LAYOUT_FIELDS_DIFFER, .host = host, .device = device};
    return (LayoutMatch){0};
}

char *layout_describe(const LayoutMatch *match) {
    const Field *host = match->host_field;
    const Field *device = match->device_field;
    if (!host || !device)
        return g_strdup_printf("the host's %s takes %" PRIu64 " bytes, but the kernel's %s takes %" PRIu64,
                               match->host->spelling, match->host->size, match->device->spelling,
                               match->device->size);
    return g_strdup_printf(
        "the host has '%s %s' at offset %" PRIu64 ", but the kernel has '%s %s' at offset %" PRIu64,
        host->type->spelling, host->name, host->offset, device->type->spelling, device->name, device->offset);
}
