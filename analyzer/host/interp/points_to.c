// A flow-insensitive, field-based points-to analysis of kernel handles, for the loads that memory cannot
// answer. A kernel is often made in one entry point and used in another, through a global or a field; or
// picked from several by an index or a condition that is not known. So each variable and field keeps the set
// of kernels that were ever stored in it. Unlike Andersen's analysis it solves no constraints: the sets fill
// as the interpreter runs, and the entry points that loaded too early are run once more.
#include "analyzer/host/interp/machine.h"

#include <string.h>

enum { MAX_STORES = 256 };

typedef struct {
    int64_t offset;
    Handle kernel; // 0 for something that is not known.
} StoredKernel;

// A load that memory could not answer.
typedef struct {
    int64_t offset;
    const Function *entry;
    Handle answer;          // It is given again, so that one run of an entry point sees one kernel.
    unsigned run, revision; // When it was given.
} UnresolvedLoad;

// What is known of one variable or field.
typedef struct {
    const char *name; // NULL if no other file can name it.
    bool is_local, is_parameter;
    GArray *stores, *loads;
    unsigned revision;
} AbstractObject;

struct PointsTo {
    Arena *arena;
    GHashTable *by_declaration; // From a Variable or a Field to its AbstractObject.
    GHashTable *by_name;        // The same for fields, which each unit declares anew.
    GPtrArray *objects;         // In the order in which they were met.
    const Function *entry;
    unsigned run;
    bool is_second_pass;
};

PointsTo *points_to_new(Arena *arena) {
    PointsTo *points_to = ARENA_NEW(arena, PointsTo);
    *points_to = (PointsTo){
        .arena = arena,
        .by_declaration = arena_hash_table(arena, NULL, NULL),
        .by_name = arena_hash_table(arena, g_str_hash, g_str_equal),
        .objects = arena_ptr_array(arena),
    };
    return points_to;
}

void points_to_begin_entry(PointsTo *points_to, const Function *entry) {
    points_to->entry = entry;
    points_to->run++;
}

static AbstractObject *add_object(PointsTo *points_to, const void *declaration, AbstractObject facts) {
    AbstractObject *object = arena_copy(points_to->arena, &facts, 1, sizeof facts);
    object->stores = arena_array(points_to->arena, sizeof(StoredKernel));
    object->loads = arena_array(points_to->arena, sizeof(UnresolvedLoad));
    g_ptr_array_add(points_to->objects, object);
    g_hash_table_insert(points_to->by_declaration, (void *)declaration, object);
    return object;
}

// A kernel, or an object that starts with one, as a wrapper in C++ does; or an array of either.
static bool may_hold_kernels(const Type *type) {
    if (handle_kind(type) != OBJECT_NONE)
        return handle_kind(type) == OBJECT_KERNEL;
    if (type->kind == TYPE_ARRAY || (type->kind == TYPE_POINTER && type->element->kind == TYPE_POINTER))
        return may_hold_kernels(type->element);
    if (type_is_library_class(type) && g_str_has_prefix(type->record->name, "std::") &&
        type->record->argument_count > 0)
        return may_hold_kernels(type->record->arguments[0]);
    return type->kind == TYPE_RECORD && g_str_has_prefix(type->record->name, "cl::");
}

AbstractLocation location_of_variable(PointsTo *points_to, const Variable *variable) {
    if (!may_hold_kernels(variable->type))
        return (AbstractLocation){0};
    const AbstractObject *object = g_hash_table_lookup(points_to->by_declaration, variable);
    const AbstractObject facts = {
        .name = variable->symbol ? variable->name : NULL,
        .is_local = variable->storage != STORAGE_STATIC,
        .is_parameter = variable->storage == STORAGE_PARAMETER,
    };
    return (AbstractLocation){.object = object ? object : add_object(points_to, variable, facts)};
}

AbstractLocation location_of_field(PointsTo *points_to, const Type *record, const Field *field) {
    if (!may_hold_kernels(field->type))
        return (AbstractLocation){0};
    AbstractObject *object = g_hash_table_lookup(points_to->by_declaration, field);
    if (object)
        return (AbstractLocation){.object = object};
    const char *tag = record->kind == TYPE_RECORD ? record->record->name : "";
    char *name = arena_printf(points_to->arena, "%s.%s", tag, field->name);
    object = *tag ? g_hash_table_lookup(points_to->by_name, name) : NULL;
    if (!object)
        object = add_object(points_to, field, (AbstractObject){.name = field->name});
    g_hash_table_insert(points_to->by_name, name, object);
    g_hash_table_insert(points_to->by_declaration, (Field *)field, object);
    return (AbstractLocation){.object = object};
}

AbstractLocation location_behind(AbstractLocation location, const Type *type) {
    const AbstractObject *object = location.object;
    const bool is_array = type->kind == TYPE_POINTER && handle_kind(type->element) == OBJECT_KERNEL;
    return object && is_array && !object->is_parameter && location.offset == 0 ? location
                                                                               : (AbstractLocation){0};
}

void points_to_kill(AbstractLocation location) {
    AbstractObject *object = (AbstractObject *)location.object;
    if (object && object->is_local) {
        g_array_set_size(object->stores, 0);
        object->revision++;
    }
}

void points_to_store(Machine *machine, AbstractLocation location, const Type *type, Value value) {
    AbstractObject *object = (AbstractObject *)location.object;
    if (!object || handle_kind(type) != OBJECT_KERNEL || value_is_zero(value) || value.kind == VALUE_UNSET ||
        !machine->memory.state)
        return;
    object->revision++;
    if ((machine->points_to->is_second_pass && !object->is_local) || object->stores->len > MAX_STORES)
        return;
    StoredKernel store = {.offset = location.offset, .kernel = value.kind == VALUE_HANDLE ? value.handle : 0};
    if (object->stores->len == MAX_STORES)
        store = (StoredKernel){.offset = ANY_OFFSET};
    g_array_append_val(object->stores, store);
}

// Of Operand: the kernels that may be at `offset`. None if that is not known.
static GArray *find_kernels(const AbstractObject *object, int64_t offset) {
    GArray *kernels = g_array_new(FALSE, FALSE, sizeof(Operand));
    for (unsigned i = 0; i < object->stores->len; i++) {
        const StoredKernel *store = &g_array_index(object->stores, StoredKernel, i);
        if (store->offset != offset && store->offset != ANY_OFFSET && offset != ANY_OFFSET)
            continue;
        if (!store->kernel)
            return g_array_set_size(kernels, 0);
        const Operand kernel = operand_of_handle(store->kernel);
        g_array_append_val(kernels, kernel);
    }
    return kernels;
}

static UnresolvedLoad *find_load(const PointsTo *points_to, AbstractObject *object, int64_t offset) {
    for (unsigned i = object->loads->len; i-- > 0;) {
        UnresolvedLoad *load = &g_array_index(object->loads, UnresolvedLoad, i);
        if (load->entry == points_to->entry && load->offset == offset)
            return load;
    }
    const UnresolvedLoad load = {.offset = offset, .entry = points_to->entry};
    g_array_append_val(object->loads, load);
    return &g_array_index(object->loads, UnresolvedLoad, object->loads->len - 1);
}

// 0 if the object cannot tell.
static Handle answer(Machine *machine, const AbstractObject *object, int64_t offset) {
    g_autoptr(GArray) kernels = find_kernels(object, offset);
    machine->memory.steps += object->stores->len;
    if (kernels->len == 0)
        return 0;
    const Operand choices = {
        .kind = OPERAND_LIST,
        .list = {.items = &g_array_index(kernels, Operand, 0), .count = kernels->len},
    };
    const Handle kernel = ++machine->last_handle;
    machine_emit(machine, &api_choose, &choices, kernel, NULL);
    return kernel;
}

Value points_to_load(Machine *machine, AbstractLocation location, const Type *type) {
    PointsTo *points_to = machine->points_to;
    AbstractObject *object = (AbstractObject *)location.object;
    if (!object || handle_kind(type) != OBJECT_KERNEL || !machine->memory.state)
        return value_unknown();
    UnresolvedLoad *load = find_load(points_to, object, location.offset);
    // Until all entry points have been seen, only `main` and a function's own variables have no past.
    if (!points_to->is_second_pass && !machine->is_in_main && !object->is_local)
        return value_unknown();
    if (!load->answer || load->run != points_to->run || load->revision != object->revision) {
        load->answer = answer(machine, object, location.offset);
        load->run = points_to->run;
        load->revision = object->revision;
    }
    Value kernel = value_handle(load->answer);
    kernel.may_be_null = true;
    return load->answer ? kernel : value_unknown();
}

static bool can_answer(const AbstractObject *object, const UnresolvedLoad *load) {
    g_autoptr(GArray) kernels = find_kernels(object, load->offset);
    return kernels->len > 0;
}

static void add_alternative(GString *pattern, const char *before, const char *name, const char *after) {
    const char *colon = strrchr(name, ':');
    g_autofree char *word = g_regex_escape_string(colon ? colon + 1 : name, -1);
    g_autofree char *alternative = g_strconcat(before, "\\b", word, "\\b", after, NULL);
    if (*word && !strstr(pattern->str, alternative))
        g_string_append_printf(pattern, "%s%s", pattern->len > 0 ? "|" : "", alternative);
}

char *points_to_writers_pattern(const PointsTo *points_to) {
    GString *pattern = g_string_new(NULL);
    for (unsigned i = 0; i < points_to->objects->len; i++) {
        const AbstractObject *object = points_to->objects->pdata[i];
        for (unsigned j = 0; j < object->loads->len; j++) {
            const UnresolvedLoad *load = &g_array_index(object->loads, UnresolvedLoad, j);
            if (load->answer || can_answer(object, load))
                continue;
            if (object->is_parameter && load->entry->symbol && strcmp(load->entry->name, "main") != 0) {
                add_alternative(pattern, "", load->entry->name, "\\s*\\(");
            } else if (object->name) {
                add_alternative(pattern, "", object->name, "(?:\\[[^;\\n]*\\])?\\s*=[^=]");
                add_alternative(pattern, "&[\\w.>(-]*", object->name, "");
            }
        }
    }
    return g_string_free(pattern, pattern->len == 0);
}

const GPtrArray *points_to_end_first_pass(PointsTo *points_to) {
    GPtrArray *entries = arena_ptr_array(points_to->arena);
    for (unsigned i = 0; i < points_to->objects->len; i++) {
        const AbstractObject *object = points_to->objects->pdata[i];
        for (unsigned j = 0; !object->is_local && j < object->loads->len; j++) {
            const UnresolvedLoad *load = &g_array_index(object->loads, UnresolvedLoad, j);
            if (!load->answer && can_answer(object, load) && !g_ptr_array_find(entries, load->entry, NULL))
                g_ptr_array_add(entries, (Function *)load->entry);
        }
    }
    points_to->is_second_pass = true;
    return entries;
}
