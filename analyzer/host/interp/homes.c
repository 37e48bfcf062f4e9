#include "analyzer/host/interp/machine.h"

// What is known of one home.
typedef struct {
    Home home;
    GArray *kernels;   // Of Operand.
    bool is_spoiled;   // Something that is not known was stored there.
    GPtrArray *askers; // Of Function: the entry points that loaded from it in vain.
} Tenancy;

struct Homes {
    Arena *arena;
    GHashTable *by_home;  // From Home to Tenancy.
    GPtrArray *tenancies; // The same, in the order in which they were met.
    bool is_settled;
};

static unsigned hash_home(const void *key) {
    const Home *home = key;
    return g_direct_hash(home->holder) ^ g_int64_hash(&home->offset);
}

static gboolean equal_homes(const void *a, const void *b) {
    return home_equal(*(const Home *)a, *(const Home *)b);
}

Homes *homes_new(Arena *arena) {
    Homes *homes = ARENA_NEW(arena, Homes);
    *homes = (Homes){
        .arena = arena,
        .by_home = arena_hash_table(arena, hash_home, equal_homes),
        .tenancies = arena_ptr_array(arena),
    };
    return homes;
}

static Tenancy *tenancy_of(Homes *homes, Home home) {
    Tenancy *tenancy = g_hash_table_lookup(homes->by_home, &home);
    if (!tenancy) {
        tenancy = ARENA_NEW(homes->arena, Tenancy);
        *tenancy = (Tenancy){
            .home = home,
            .kernels = arena_array(homes->arena, sizeof(Operand)),
            .askers = arena_ptr_array(homes->arena),
        };
        g_hash_table_insert(homes->by_home, &tenancy->home, tenancy);
        g_ptr_array_add(homes->tenancies, tenancy);
    }
    return tenancy;
}

void homes_note_store(Machine *machine, Home home, const Type *type, Value value) {
    if (!home.holder || handle_kind(type) != OBJECT_KERNEL || value_is_zero(value) ||
        machine->homes->is_settled)
        return;
    Tenancy *tenancy = tenancy_of(machine->homes, home);
    const Operand kernel = {.kind = OPERAND_HANDLE, .handle = value.handle};
    if (value.kind == VALUE_HANDLE && home.offset != ANY_OFFSET)
        g_array_append_val(tenancy->kernels, kernel);
    else
        tenancy->is_spoiled = true;
}

static bool can_answer(const Homes *homes, const Tenancy *tenancy) {
    const Home anywhere = {.holder = tenancy->home.holder, .offset = ANY_OFFSET};
    const Tenancy *unplaced = g_hash_table_lookup(homes->by_home, &anywhere);
    return tenancy->kernels->len > 0 && !tenancy->is_spoiled && !(unplaced && unplaced->is_spoiled);
}

static const Function *entry_point(const Frame *frame) {
    return frame->caller ? entry_point(frame->caller) : frame->function;
}

Value homes_recall(Machine *machine, Home home, const Type *type) {
    if (handle_kind(type) != OBJECT_KERNEL || !machine->frame)
        return value_unknown();
    Tenancy *tenancy = tenancy_of(machine->homes, home);
    if (!machine->homes->is_settled)
        g_ptr_array_add(tenancy->askers, (Function *)entry_point(machine->frame));
    if (!machine->homes->is_settled || !can_answer(machine->homes, tenancy))
        return value_unknown();

    const Operand choices = {
        .kind = OPERAND_LIST,
        .list = {.items = &g_array_index(tenancy->kernels, Operand, 0), .count = tenancy->kernels->len},
    };
    Value kernel = value_handle(++machine->last_handle);
    kernel.may_be_null = true;
    machine->memory.steps += choices.list.count;
    machine_emit(machine, &api_recall, &choices, kernel.handle, NULL);
    return kernel;
}

const GPtrArray *homes_settle(Homes *homes) {
    GPtrArray *entries = arena_ptr_array(homes->arena);
    for (unsigned i = 0; i < homes->tenancies->len; i++) {
        const Tenancy *tenancy = homes->tenancies->pdata[i];
        for (unsigned j = 0; can_answer(homes, tenancy) && j < tenancy->askers->len; j++)
            if (!g_ptr_array_find(entries, tenancy->askers->pdata[j], NULL))
                g_ptr_array_add(entries, tenancy->askers->pdata[j]);
    }
    homes->is_settled = true;
    return entries;
}
