// A flow-insensitive, field-based points-to analysis of kernels and programs, for the loads that memory
// cannot answer. A kernel is often made in one entry point and used in another, through a global or a field;
// or taken from a table by an index that is not known. So each variable and field keeps the set of handles
// that were ever stored in it. A short access path keeps a set of its own, which tells `a.blur.kernel` from
// `a.sharpen.kernel`. Unlike Andersen's analysis it solves no constraints: the sets fill as the interpreter
// runs, and the entry points that loaded too early are run again.
#include "analyzer/host/interp/points_to.h"

#include <string.h>

enum {
    MAX_STORES = 1024,  // More than the kernels of any one table that we know of.
    MAX_PATH_DEPTH = 3, // As in `context->stage.wrapper.handle`. It ends the paths into a linked list.
    MAX_TYPE_DEPTH = 6, // The same, with room for arrays, containers and pointers between the fields.
    MAX_PASSES = 4,     // The first; then programs, the kernels made from them, and copies of those.
};

typedef struct {
    Handle kernel;
    AbstractLocation place; // In a variable or a field, and not in a path.
    unsigned depth;         // Of the frame that may return its index.
} TabledKernel;

static unsigned hash_path(const void *key) {
    const AbstractObject *path = key;
    return g_direct_hash(path->holder) * 31 + g_direct_hash(path->field) + (unsigned)path->holder_offset;
}

static gboolean are_same_path(const void *left, const void *right) {
    const AbstractObject *a = left, *b = right;
    return a->holder == b->holder && a->field == b->field && a->holder_offset == b->holder_offset;
}

PointsTo *points_to_new(Arena *arena) {
    PointsTo *points_to = ARENA_NEW(arena, PointsTo);
    *points_to = (PointsTo){
        .arena = arena,
        .by_declaration = arena_hash_table(arena, NULL, NULL),
        .by_name = arena_hash_table(arena, g_str_hash, g_str_equal),
        .paths = arena_hash_table(arena, hash_path, are_same_path),
        .holding_types = arena_hash_table(arena, NULL, NULL),
        .objects = arena_ptr_array(arena),
        .tabled = arena_array(arena, sizeof(TabledKernel)),
        .units = arena_ptr_array(arena),
        .to_follow = arena_ptr_array(arena),
        .followed = arena_hash_table(arena, g_str_hash, g_str_equal),
        .own_entries = arena_hash_table(arena, NULL, NULL),
        .searches = arena_hash_table(arena, g_str_hash, g_str_equal),
        .completed = arena_hash_table(arena, NULL, NULL),
        .skipped = arena_hash_table(arena, NULL, NULL),
        .exposed = arena_hash_table(arena, NULL, NULL),
        .unrecorded = arena_hash_table(arena, NULL, NULL),
    };
    return points_to;
}

void points_to_add_unit(PointsTo *points_to, const Unit *unit) {
    g_ptr_array_add(points_to->units, (Unit *)unit);
}

// ---- Types

static bool is_followed(ObjectKind kind) {
    return kind == OBJECT_KERNEL || kind == OBJECT_PROGRAM;
}

static bool is_users_record(const Type *type) {
    return type->kind == TYPE_RECORD && !type_is_library_class(type);
}

static bool is_hash_table(const Type *type) {
    return type->kind == TYPE_POINTER && type->element->spelling &&
           g_str_has_suffix(type->element->spelling, "GHashTable");
}

// The user's structs are looked into only with `in_records`, and behind a pointer only with `behind` too.
static bool holds(const Type *type, unsigned depth, bool in_records, bool behind) {
    if (handle_kind(type) != OBJECT_NONE)
        return is_followed(handle_kind(type));
    if (depth == 0 || is_hash_table(type))
        return depth > 0;
    if (type->kind == TYPE_ARRAY || type->kind == TYPE_POINTER)
        return (type->kind == TYPE_ARRAY || behind || !is_users_record(type->element)) &&
               holds(type->element, depth - 1, in_records, behind);
    if (type->kind != TYPE_RECORD)
        return false;
    const Record *record = type->record;
    if (type_is_library_class(type)) {
        // The second argument is a map's value, or a pair's.
        for (unsigned i = 0; g_str_has_prefix(record->name, "std::") && i < MIN(record->argument_count, 2);
             i++)
            if (holds(record->arguments[i], depth - 1, in_records, behind))
                return true;
        return !g_str_has_prefix(record->name, "std::") &&
               (strstr(record->name, "ernel") || strstr(record->name, "rogram"));
    }
    for (unsigned i = 0; in_records && i < record->field_count; i++)
        if (holds(record->fields[i].type, depth - 1, in_records, behind && depth > MAX_TYPE_DEPTH / 2))
            return true;
    return g_str_equal(record->name, "_cl_kernel") || g_str_equal(record->name, "_cl_program");
}

typedef enum {
    HOLDS_NOT_ASKED,
    HOLDS_NOTHING,
    HOLDS_BEHIND_POINTER,
    HOLDS_IN_FIELDS,
    HOLDS_ITSELF
} HandleHolding;

static HandleHolding holding_of(PointsTo *points_to, const Type *type) {
    if (type->kind != TYPE_POINTER && type->kind != TYPE_ARRAY && type->kind != TYPE_RECORD)
        return HOLDS_NOTHING;
    HandleHolding holding = GPOINTER_TO_UINT(g_hash_table_lookup(points_to->holding_types, type));
    if (holding != HOLDS_NOT_ASKED)
        return holding;
    holding = !holds(type, MAX_TYPE_DEPTH, true, true)    ? HOLDS_NOTHING
              : holds(type, MAX_TYPE_DEPTH, false, false) ? HOLDS_ITSELF
              : holds(type, MAX_TYPE_DEPTH, true, false)  ? HOLDS_IN_FIELDS
                                                          : HOLDS_BEHIND_POINTER;
    g_hash_table_insert(points_to->holding_types, (Type *)type, GUINT_TO_POINTER(holding));
    return holding;
}

bool points_to_holds_handles(PointsTo *points_to, const Type *type) {
    return holding_of(points_to, type) >= HOLDS_IN_FIELDS;
}

static bool may_hold_indices(const PointsTo *points_to, const Type *type) {
    return points_to->has_indices &&
           (type->kind == TYPE_ARRAY ? may_hold_indices(points_to, type->element) : type->kind == TYPE_INT);
}

// ---- Locations

static AbstractObject *add_object(PointsTo *points_to, AbstractObject facts) {
    AbstractObject *object = arena_copy(points_to->arena, &facts, 1, sizeof facts);
    object->stores = arena_array(points_to->arena, sizeof(StoredHandle));
    object->loads = arena_array(points_to->arena, sizeof(UnresolvedLoad));
    g_ptr_array_add(points_to->objects, object);
    return object;
}

AbstractLocation location_of_variable(PointsTo *points_to, const Variable *variable) {
    // A function's own structs come and go, and their fields stand for them.
    const bool is_local = variable->storage != STORAGE_STATIC;
    const HandleHolding holding = holding_of(points_to, variable->type);
    if (is_local ? holding != HOLDS_ITSELF
                 : holding == HOLDS_NOTHING && !may_hold_indices(points_to, variable->type))
        return (AbstractLocation){0};
    AbstractObject *object = g_hash_table_lookup(points_to->by_declaration, variable);
    if (!object) {
        object =
            add_object(points_to, (AbstractObject){.name = variable->name,
                                                   .is_public = variable->symbol,
                                                   .is_local = is_local,
                                                   .is_parameter = variable->storage == STORAGE_PARAMETER});
        g_hash_table_insert(points_to->by_declaration, (Variable *)variable, object);
    }
    return (AbstractLocation){.object = object};
}

static bool is_in_header(const PointsTo *points_to, Loc loc) {
    for (unsigned i = 0; i < points_to->units->len; i++) {
        const Source *source = ((const Unit *)points_to->units->pdata[i])->source;
        const char *suffix = strrchr(source->path, '.');
        if (source == loc.source)
            return suffix && suffix[1] == 'h';
    }
    return true;
}

static AbstractObject *object_of_field(PointsTo *points_to, const Type *record, const Field *field) {
    AbstractObject *object = g_hash_table_lookup(points_to->by_declaration, field);
    if (object)
        return object;
    // Two files may each have a struct of their own under one tag.
    const bool is_public = is_in_header(points_to, field->loc);
    const char *tag = record->kind == TYPE_RECORD ? record->record->name : "";
    char *key = *tag || !field->loc.source
                    ? arena_printf(points_to->arena, "%s.%s", tag, field->name)
                    : arena_printf(points_to->arena, "%u.%s", field->loc.begin, field->name);
    object = is_public ? g_hash_table_lookup(points_to->by_name, key) : NULL;
    if (!object)
        object = add_object(points_to, (AbstractObject){.name = field->name, .is_public = is_public});
    if (is_public)
        g_hash_table_insert(points_to->by_name, key, object);
    g_hash_table_insert(points_to->by_declaration, (Field *)field, object);
    return object;
}

static AbstractObject *path_to(PointsTo *points_to, AbstractObject *holder, int64_t offset,
                               AbstractObject *field) {
    AbstractObject key = {.name = field->name,
                          .is_public = field->is_public,
                          .holder = holder,
                          .field = field,
                          .holder_offset = offset,
                          .depth = holder->depth + 1};
    AbstractObject *path = g_hash_table_lookup(points_to->paths, &key);
    if (!path) {
        key.suffix = holder->suffix ? path_to(points_to, holder->suffix, offset, field) : field;
        path = add_object(points_to, key);
        g_hash_table_add(points_to->paths, path);
    }
    return path;
}

AbstractLocation location_of_field(PointsTo *points_to, AbstractLocation base, const Type *record,
                                   const Field *field) {
    if (holding_of(points_to, field->type) == HOLDS_NOTHING && !may_hold_indices(points_to, field->type))
        return (AbstractLocation){0};
    // Each class that derives from a kernel's wrapper has a kernel of its own.
    if (!*field->name && !base.object && is_users_record(record) && *record->record->name &&
        is_users_record(field->type))
        return (AbstractLocation){.object = object_of_field(points_to, record, field)};
    // A base class lies where its object does, and so does the value of a map's entry.
    if (!*field->name || (type_is_library_class(record) && g_str_equal(field->name, "second") && base.object))
        return base;
    AbstractObject *general = object_of_field(points_to, record, field);
    AbstractObject *holder = (AbstractObject *)base.object;
    if (holder && !location_has_offset(base))
        return (AbstractLocation){.object = general, .offset = base.offset};
    if (!holder || holder->is_local)
        return (AbstractLocation){.object = general};
    return (AbstractLocation){.object =
                                  path_to(points_to, holder->depth < MAX_PATH_DEPTH ? holder : holder->suffix,
                                          base.offset, general)};
}

AbstractLocation location_behind(AbstractLocation location, const Type *type) {
    const AbstractObject *object = location.object;
    if (!object || object->is_parameter || type->kind != TYPE_POINTER || handle_kind(type) != OBJECT_NONE)
        return (AbstractLocation){0};
    // The offsets of an array's elements would be taken for those of the pointer's neighbours.
    if (type->element->kind != TYPE_RECORD && location_has_offset(location) && location.offset != 0)
        location.offset = ANY_OFFSET;
    return location;
}

// Entries lie far enough apart for a value that is an array, and maps in a map far enough for those.
AbstractLocation location_under_key(AbstractLocation map, Value key) {
    enum { ENTRY_BITS = 20, INNER_MAP_FACTOR = 1000003 };
    if (!map.object)
        return map;
    const uint64_t offset = (uint64_t)map.offset * INNER_MAP_FACTOR + ((key.number.u + 1) << ENTRY_BITS);
    map.offset =
        key.kind == VALUE_NUMBER && location_has_offset(map) ? (int64_t)(offset & INT64_MAX / 4) : ANY_OFFSET;
    return map;
}

// ---- Stores

void points_to_kill(AbstractLocation location) {
    AbstractObject *object = (AbstractObject *)location.object;
    if (object && object->is_local) {
        g_array_set_size(object->stores, 0);
        object->is_exposed = false;
        object->revision++;
    }
}

void points_to_add_members(const Machine *machine, GHashTable *set, Handle handle) {
    const GArray *members = choices_kind(machine->choices, handle) == OBJECT_KERNEL
                                ? choices_members(machine->choices, handle)
                                : NULL;
    for (unsigned i = 0; members && i < members->len; i++)
        g_hash_table_add(set, GSIZE_TO_POINTER(g_array_index(members, Handle, i)));
}

static void add_store(Machine *machine, AbstractObject *object, StoredHandle store) {
    for (unsigned i = 0; i < object->stores->len; i++) {
        const StoredHandle *old = &g_array_index(object->stores, StoredHandle, i);
        if (old->offset == store.offset && old->handle == store.handle && old->kind == store.kind &&
            old->entry == store.entry && old->has_path == store.has_path)
            return;
    }
    if (object->stores->len >= MAX_STORES || object->is_exposed)
        points_to_add_members(machine, machine->points_to->exposed, store.handle);
    if (object->stores->len == MAX_STORES)
        store = (StoredHandle){.offset = ANY_OFFSET, .kind = store.kind};
    if (object->stores->len <= MAX_STORES)
        g_array_append_val(object->stores, store);
    object->revision++;
}

static StoredHandle store_at(const Machine *machine, AbstractLocation location, Handle handle,
                             ObjectKind kind) {
    return (StoredHandle){.offset = location_has_offset(location) ? location.offset : ANY_OFFSET,
                          .handle = handle,
                          .kind = kind,
                          .entry = machine->points_to->entry};
}

static void store_handle(Machine *machine, AbstractLocation location, Handle handle, ObjectKind kind) {
    AbstractObject *object = (AbstractObject *)location.object;
    StoredHandle store = store_at(machine, location, handle, kind);
    add_store(machine, object, store);
    store.has_path = true;
    for (AbstractObject *suffix = object->suffix; suffix; suffix = suffix->suffix) {
        // A struct that is filled before it is put in its place is from then on reached by that path.
        for (unsigned i = 0; handle && i < suffix->stores->len; i++) {
            StoredHandle *earlier = &g_array_index(suffix->stores, StoredHandle, i);
            earlier->has_path |= earlier->handle == handle;
        }
        add_store(machine, suffix, store);
    }
}

static void store_aggregate(Machine *machine, AbstractLocation location, const Type *type, Value value);

// Records a handle or a pointer that lies `offset` bytes into an object of `type`, which is copied to
// `location`.
static void store_part(Machine *machine, AbstractLocation location, const Type *type, int64_t offset,
                       Value part) {
    const Handle handle = part.kind == VALUE_HANDLE ? part.handle : 0;
    if (!location.object) {
        points_to_add_members(machine, machine->points_to->unrecorded, handle);
    } else if (type->kind == TYPE_ARRAY && type->element->size > 0) {
        const int64_t inside = offset % (int64_t)type->element->size;
        if (location_has_offset(location))
            location.offset += offset - inside;
        store_part(machine, location, type->element, inside, part);
    } else if (is_users_record(type)) {
        for (unsigned i = 0; i < type->record->field_count; i++) {
            const Field *field = &type->record->fields[i];
            if ((uint64_t)offset - field->offset < field->type->size)
                store_part(machine, location_of_field(machine->points_to, location, type, field), field->type,
                           offset - (int64_t)field->offset, part);
        }
    } else if (handle) {
        if (location_has_offset(location))
            location.offset += offset;
        store_handle(machine, location, handle, choices_kind(machine->choices, handle));
    } else if (type->kind == TYPE_POINTER && is_followed(handle_kind(type->element))) {
        part.location = (AbstractLocation){0}; // That of the field itself, which stands for all structs.
        store_aggregate(machine, location, type, part);
    }
}

// A struct or an array brings its handles along, and so does a pointer to one that has just been filled.
static void store_aggregate(Machine *machine, AbstractLocation location, const Type *type, Value value) {
    AbstractObject *object = (AbstractObject *)location.object;
    const AbstractObject *source = value.location.object;
    int64_t start = 0;
    Cells cells = value.kind == VALUE_CELLS ? value.cells : (Cells){0};
    const Type *pointee = type->kind == TYPE_POINTER ? type->element : NULL;
    // A smart pointer and a vector start with a pointer to their first template argument.
    if (type_is_library_class(type) && type->record->argument_count > 0 && cells.count > 0 &&
        cells.items[0].offset == 0 && value_is_address(cells.items[0].value) &&
        !strstr(type->record->name, "map")) {
        pointee = type->record->arguments[0];
        value = cells.items[0].value;
    }
    if (pointee && value_is_address(value)) {
        cells = state_cells(machine->memory.state, value.pointer.block);
        start = value.pointer.offset;
        type = pointee;
    }
    object->is_mixed |= (source && source != object) || value.kind == VALUE_UNKNOWN;
    const int64_t end = is_users_record(type) ? start + (int64_t)type->size : UNBOUNDED;
    for (const Cell *cell = cells.items; cell != cells.items + cells.count; cell++)
        if (cell->offset >= start && cell->offset < end &&
            (cell->value.kind == VALUE_HANDLE
                 ? choices_kind(machine->choices, cell->value.handle) != OBJECT_NONE
                 : value_is_address(cell->value) && is_users_record(type)))
            store_part(machine, location, type, cell->offset - start, cell->value);
    int64_t known_bytes = 0;
    for (unsigned i = 0; i < cells.count; i++)
        known_bytes += cells.items[i].value.kind != VALUE_UNKNOWN ? cells.items[i].size : 0;
    if (type->kind == TYPE_ARRAY && is_followed(handle_kind(type->element)) &&
        known_bytes < (int64_t)type->size)
        store_handle(machine, (AbstractLocation){object, ANY_OFFSET}, 0, handle_kind(type->element));
    for (unsigned i = 0; source && source != object && i < source->stores->len; i++) {
        const StoredHandle store = g_array_index(source->stores, StoredHandle, i);
        store_handle(machine,
                     (AbstractLocation){object, value.location.offset == 0 ? store.offset : ANY_OFFSET},
                     store.handle, store.kind);
    }
}

void points_to_store(Machine *machine, AbstractLocation location, const Type *type, Value value) {
    PointsTo *points_to = machine->points_to;
    const AbstractObject *object = location.object;
    const Handle handle =
        value.kind == VALUE_HANDLE && choices_kind(machine->choices, value.handle) ? value.handle : 0;
    if (!object && handle && type->kind != TYPE_INT)
        points_to_add_members(machine, points_to->unrecorded, handle);
    if (!object || value_is_zero(value) || value.kind == VALUE_UNSET || !machine->memory.state)
        return;
    if (type->kind == TYPE_INT) {
        if (value.kind != VALUE_NUMBER || value.number.i > 0)
            store_handle(machine, location, handle, OBJECT_KERNEL);
    } else if (!is_followed(handle_kind(type))) {
        store_aggregate(machine, location, type, value);
    } else {
        store_handle(machine, location, handle, handle_kind(type));
        const TabledKernel tabled = {handle,
                                     {object->field ? object->field : object, location.offset},
                                     machine->frame ? machine->frame->depth : 0};
        if (handle && handle_kind(type) == OBJECT_KERNEL && !object->is_local)
            g_array_append_val(points_to->tabled, tabled);
    }
}

void points_to_fill_unseen(Machine *machine, const Type *type) {
    if (holding_of(machine->points_to, type) == HOLDS_NOTHING || handle_kind(type))
        return;
    if (type_is_library_class(type) && type->record->argument_count > 0)
        type = type->record->arguments[0];
    type = type->kind == TYPE_POINTER ? type->element : type;
    for (unsigned i = 0; is_users_record(type) && i < type->record->field_count; i++) {
        const Field *field = &type->record->fields[i];
        if (holding_of(machine->points_to, field->type) == HOLDS_ITSELF)
            store_handle(machine,
                         (AbstractLocation){object_of_field(machine->points_to, type, field), ANY_OFFSET}, 0,
                         OBJECT_KERNEL);
    }
}

// A function that puts a kernel in a table and returns an integer gives that kernel's index. From here on
// the kernel's handle stands for the integer.
static Value index_or(Machine *machine, const Function *function, Value result) {
    GArray *tabled = machine->points_to->tabled;
    const unsigned depth = machine->frame->depth;
    const bool may_be_index = function->result->kind == TYPE_INT && function->result->size > 1 &&
                              !result.status && machine->memory.state && machine->frame->caller;
    // Only `main` knows what a table holds from the start.
    const bool is_known = result.kind == VALUE_NUMBER && !machine->is_in_main;
    g_autoptr(GArray) kernels = g_array_new(FALSE, FALSE, sizeof(Handle));
    const AbstractLocation last = g_array_index(tabled, TabledKernel, tabled->len - 1).place;
    unsigned first = tabled->len;
    for (; first > 0 && g_array_index(tabled, TabledKernel, first - 1).depth >= depth; first--) {
        TabledKernel *entry = &g_array_index(tabled, TabledKernel, first - 1);
        if (entry->place.object == last.object)
            g_array_append_val(kernels, entry->kernel);
        entry->depth = depth - 1;
    }
    // A search for a free slot may have been followed pass by pass, with a store in each.
    const bool is_index =
        is_known ? kernels->len == 1 && result.number.i > 0 && last.offset == result.number.i * WORD_BYTES
                 : result.kind == VALUE_UNKNOWN && (kernels->len > 1 || !location_has_offset(last));
    if (function->result->kind != TYPE_VOID || depth == 0)
        g_array_set_size(tabled, first);
    if (!may_be_index || !is_index || kernels->len == 0)
        return result;
    machine->points_to->has_indices = true;
    result = value_handle(choices_one_of(machine, kernels));
    result.may_be_null = true;
    return result;
}

Value points_to_leave(Machine *machine, const Function *function, Value result) {
    settle_leave(machine, function);
    if (function->loc.source == machine->unit->source)
        g_hash_table_add(machine->points_to->own_entries, (Function *)machine->points_to->entry);
    return machine->points_to->tabled->len > 0 ? index_or(machine, function, result) : result;
}

// ---- Loads

// Of Handle: what may be at `offset`, with a 0 for what is not known.
static GArray *find_handles(const AbstractObject *object, int64_t offset, ObjectKind kind) {
    GArray *handles = g_array_new(FALSE, FALSE, sizeof(Handle));
    bool is_whole = true;
    for (const AbstractObject *holder = object->holder; holder; holder = holder->holder)
        is_whole &= !holder->is_mixed;
    for (unsigned i = 0; is_whole && i < object->stores->len; i++) {
        const StoredHandle *store = &g_array_index(object->stores, StoredHandle, i);
        if (store->kind == kind &&
            (store->offset == offset || store->offset == ANY_OFFSET || offset == ANY_OFFSET))
            g_array_append_val(handles, store->handle);
    }
    if (handles->len > 0 || !object->field)
        return handles;
    g_array_unref(handles);
    return find_handles(object->suffix, offset, kind);
}

static AnswerQuality quality_of(const GArray *handles) {
    unsigned known = 0;
    for (unsigned i = 0; i < handles->len; i++)
        known += g_array_index(handles, Handle, i) != 0;
    return known == 0 ? ANSWER_NONE : known < handles->len ? ANSWER_OPEN : ANSWER_CLOSED;
}

AnswerQuality points_to_quality(const AbstractObject *object, const UnresolvedLoad *load) {
    g_autoptr(GArray) handles = find_handles(object, load->offset, load->kind);
    const AnswerQuality quality = quality_of(handles);
    // An open choice serves only to tell whose arguments may be set.
    return quality == ANSWER_OPEN && load->kind != OBJECT_KERNEL ? ANSWER_NONE : quality;
}

static UnresolvedLoad *find_load(const PointsTo *points_to, AbstractObject *object, int64_t offset,
                                 ObjectKind kind) {
    for (unsigned i = object->loads->len; i-- > 0;) {
        UnresolvedLoad *load = &g_array_index(object->loads, UnresolvedLoad, i);
        if (load->entry == points_to->entry && load->offset == offset && load->kind == kind)
            return load;
    }
    const UnresolvedLoad load = {.offset = offset, .kind = kind, .entry = points_to->entry};
    g_array_append_val(object->loads, load);
    return &g_array_index(object->loads, UnresolvedLoad, object->loads->len - 1);
}

// Whether `index` was made for a kernel of this table, and not for one of another that goes by its indices.
static bool is_index_into(const Machine *machine, const AbstractObject *object, Handle index) {
    if (choices_kind(machine->choices, index) != OBJECT_KERNEL)
        return false;
    const Handle first = g_array_index(choices_members(machine->choices, index), Handle, 0);
    g_autoptr(GArray) handles = find_handles(object, ANY_OFFSET, OBJECT_KERNEL);
    for (unsigned i = 0; i < handles->len; i++)
        if (g_array_index(handles, Handle, i) == first)
            return true;
    return false;
}

static bool has_own_store(const PointsTo *points_to, const AbstractObject *object) {
    for (unsigned i = 0; i < object->stores->len; i++)
        if (g_array_index(object->stores, StoredHandle, i).entry == points_to->entry)
            return true;
    return false;
}

static Value answer_with(Handle handle) {
    Value value = value_handle(handle);
    value.may_be_null = true;
    return handle ? value : value_unknown();
}

Value points_to_load(Machine *machine, AbstractLocation location, const Type *type) {
    PointsTo *points_to = machine->points_to;
    AbstractObject *object = (AbstractObject *)location.object;
    const bool is_index = type->kind == TYPE_INT;
    const ObjectKind kind = is_index ? OBJECT_KERNEL : handle_kind(type);
    if (!object || !is_followed(kind) || !machine->memory.state)
        return value_unknown();
    if (!is_index && kind == OBJECT_KERNEL && location_index(location) &&
        is_index_into(machine, object, location_index(location)))
        return answer_with(location_index(location));
    const int64_t offset = location_has_offset(location) ? location.offset : ANY_OFFSET;
    if (is_index &&
        points_to_quality(object, &(UnresolvedLoad){.offset = offset, .kind = kind}) != ANSWER_CLOSED)
        return value_unknown();

    UnresolvedLoad *load = find_load(points_to, object, offset, kind);
    // Until all entry points have been seen, only `main` and a function's own variables have no past. A
    // program that this one has built will do too, which spares running again all that makes kernels.
    if (points_to->pass == 0 && !machine->is_in_main && !object->is_local &&
        !(kind == OBJECT_PROGRAM && has_own_store(points_to, object)))
        return value_unknown();
    const unsigned revision = object->revision + (object->field ? object->field->revision : 0);
    if (load->run != points_to->run || load->revision != revision) {
        g_autoptr(GArray) handles = find_handles(object, offset, kind);
        machine->memory.steps += handles->len;
        load->quality = points_to_quality(object, load);
        load->answer = load->quality != ANSWER_NONE ? choices_one_of(machine, handles) : 0;
        load->run = points_to->run;
        load->revision = revision;
    }
    return answer_with(load->answer);
}

// ---- Passes

static bool is_stale(const AbstractObject *object, const UnresolvedLoad *load) {
    return !object->is_local && points_to_quality(object, load) > load->quality;
}

// What an entry point could not know before, it may know in this run. If that is a program, the kernels
// that it made without it are made again.
static void forget_stores(PointsTo *points_to, const Function *entry) {
    bool learns_program = false;
    for (unsigned i = 0; i < points_to->objects->len; i++) {
        const AbstractObject *object = points_to->objects->pdata[i];
        for (unsigned j = 0; j < object->loads->len; j++) {
            const UnresolvedLoad *load = &g_array_index(object->loads, UnresolvedLoad, j);
            learns_program |= load->entry == entry && load->kind == OBJECT_PROGRAM && is_stale(object, load);
        }
    }
    for (unsigned i = 0; i < points_to->objects->len; i++) {
        AbstractObject *object = points_to->objects->pdata[i];
        for (unsigned j = object->stores->len; j-- > 0;) {
            const StoredHandle *store = &g_array_index(object->stores, StoredHandle, j);
            if (store->entry == entry && (!store->handle || (learns_program && store->kind == OBJECT_KERNEL)))
                g_array_remove_index(object->stores, j);
        }
    }
}

void points_to_begin_entry(PointsTo *points_to, const Function *entry) {
    points_to->entry = entry;
    points_to->run++;
    g_array_set_size(points_to->tabled, 0);
    if (points_to->pass > 0)
        forget_stores(points_to, entry);
}

const GPtrArray *points_to_next_pass(PointsTo *points_to) {
    static const ObjectKind order[] = {OBJECT_PROGRAM, OBJECT_KERNEL};
    if (++points_to->pass >= MAX_PASSES)
        return NULL;
    GPtrArray *entries = arena_ptr_array(points_to->arena);
    for (size_t turn = points_to->pass == 1 ? 0 : 1; turn < G_N_ELEMENTS(order) && entries->len == 0;
         turn++) {
        for (unsigned i = 0; i < points_to->objects->len; i++) {
            const AbstractObject *object = points_to->objects->pdata[i];
            for (unsigned j = 0; j < object->loads->len; j++) {
                const UnresolvedLoad *load = &g_array_index(object->loads, UnresolvedLoad, j);
                if (load->kind == order[turn] && !g_ptr_array_find(entries, load->entry, NULL) &&
                    is_stale(object, load))
                    g_ptr_array_add(entries, (Function *)load->entry);
            }
        }
    }
    return entries->len > 0 ? entries : NULL;
}
