// Remembers the kernels that were stored in each variable and field, for loads that memory cannot answer.
#include "analyzer/host/interp/machine.h"

#include <string.h>

enum { MAX_TENANTS = 256 };

typedef struct {
    int64_t offset;
    Handle kernel; // 0 for something that is not known.
} Tenant;

// A load that memory could not answer.
typedef struct {
    int64_t offset;
    const Function *entry;
    Handle answer;          // It is given again, so that one run of an entry point sees one kernel.
    unsigned run, revision; // When it was given.
} Question;

// What is known of one variable or field.
typedef struct {
    const char *name; // NULL if no other file can name it.
    bool is_local, is_parameter;
    GArray *tenants, *questions;
    unsigned revision;
} Holder;

struct Homes {
    Arena *arena;
    GHashTable *by_declaration; // From a Variable or a Field to its Holder.
    GHashTable *by_name;        // The same for fields, which each unit declares anew.
    GPtrArray *holders;         // In the order in which they were met.
    const Function *entry;
    unsigned run;
    bool is_settled;
};

Homes *homes_new(Arena *arena) {
    Homes *homes = ARENA_NEW(arena, Homes);
    *homes = (Homes){
        .arena = arena,
        .by_declaration = arena_hash_table(arena, NULL, NULL),
        .by_name = arena_hash_table(arena, g_str_hash, g_str_equal),
        .holders = arena_ptr_array(arena),
    };
    return homes;
}

void homes_begin_entry(Homes *homes, const Function *entry) {
    homes->entry = entry;
    homes->run++;
}

static Holder *add_holder(Homes *homes, const void *declaration, Holder facts) {
    Holder *holder = arena_copy(homes->arena, &facts, 1, sizeof facts);
    holder->tenants = arena_array(homes->arena, sizeof(Tenant));
    holder->questions = arena_array(homes->arena, sizeof(Question));
    g_ptr_array_add(homes->holders, holder);
    g_hash_table_insert(homes->by_declaration, (void *)declaration, holder);
    return holder;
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

Home home_of_variable(Homes *homes, const Variable *variable) {
    if (!may_hold_kernels(variable->type))
        return (Home){0};
    const Holder *holder = g_hash_table_lookup(homes->by_declaration, variable);
    const Holder facts = {
        .name = variable->symbol ? variable->name : NULL,
        .is_local = variable->storage != STORAGE_STATIC,
        .is_parameter = variable->storage == STORAGE_PARAMETER,
    };
    return (Home){.holder = holder ? holder : add_holder(homes, variable, facts)};
}

Home home_of_field(Homes *homes, const Type *record, const Field *field) {
    if (!may_hold_kernels(field->type))
        return (Home){0};
    Holder *holder = g_hash_table_lookup(homes->by_declaration, field);
    if (holder)
        return (Home){.holder = holder};
    const char *tag = record->kind == TYPE_RECORD ? record->record->name : "";
    char *name = arena_printf(homes->arena, "%s.%s", tag, field->name);
    holder = *tag ? g_hash_table_lookup(homes->by_name, name) : NULL;
    if (!holder)
        holder = add_holder(homes, field, (Holder){.name = field->name});
    g_hash_table_insert(homes->by_name, name, holder);
    g_hash_table_insert(homes->by_declaration, (Field *)field, holder);
    return (Home){.holder = holder};
}

Home home_behind(Home home, const Type *type) {
    const Holder *holder = home.holder;
    const bool is_array = type->kind == TYPE_POINTER && handle_kind(type->element) == OBJECT_KERNEL;
    return holder && is_array && !holder->is_parameter && home.offset == 0 ? home : (Home){0};
}

void homes_vacate(Home home) {
    Holder *holder = (Holder *)home.holder;
    if (holder && holder->is_local) {
        g_array_set_size(holder->tenants, 0);
        holder->revision++;
    }
}

void homes_note_store(Machine *machine, Home home, const Type *type, Value value) {
    Holder *holder = (Holder *)home.holder;
    if (!holder || handle_kind(type) != OBJECT_KERNEL || value_is_zero(value) || value.kind == VALUE_UNSET ||
        !machine->memory.state)
        return;
    holder->revision++;
    if ((machine->homes->is_settled && !holder->is_local) || holder->tenants->len > MAX_TENANTS)
        return;
    Tenant tenant = {.offset = home.offset, .kernel = value.kind == VALUE_HANDLE ? value.handle : 0};
    if (holder->tenants->len == MAX_TENANTS)
        tenant = (Tenant){.offset = ANY_OFFSET};
    g_array_append_val(holder->tenants, tenant);
}

// Of Operand: the kernels that may be at `offset`. None if that is not known.
static GArray *find_kernels(const Holder *holder, int64_t offset) {
    GArray *kernels = g_array_new(FALSE, FALSE, sizeof(Operand));
    for (unsigned i = 0; i < holder->tenants->len; i++) {
        const Tenant *tenant = &g_array_index(holder->tenants, Tenant, i);
        if (tenant->offset != offset && tenant->offset != ANY_OFFSET && offset != ANY_OFFSET)
            continue;
        if (!tenant->kernel)
            return g_array_set_size(kernels, 0);
        const Operand kernel = operand_of_handle(tenant->kernel);
        g_array_append_val(kernels, kernel);
    }
    return kernels;
}

static Question *find_question(const Homes *homes, Holder *holder, int64_t offset) {
    for (unsigned i = holder->questions->len; i-- > 0;) {
        Question *question = &g_array_index(holder->questions, Question, i);
        if (question->entry == homes->entry && question->offset == offset)
            return question;
    }
    const Question question = {.offset = offset, .entry = homes->entry};
    g_array_append_val(holder->questions, question);
    return &g_array_index(holder->questions, Question, holder->questions->len - 1);
}

// 0 if the holder cannot tell.
static Handle answer(Machine *machine, const Holder *holder, int64_t offset) {
    g_autoptr(GArray) kernels = find_kernels(holder, offset);
    machine->memory.steps += holder->tenants->len;
    if (kernels->len == 0)
        return 0;
    const Operand choices = {
        .kind = OPERAND_LIST,
        .list = {.items = &g_array_index(kernels, Operand, 0), .count = kernels->len},
    };
    const Handle kernel = ++machine->last_handle;
    machine_emit(machine, &api_recall, &choices, kernel, NULL);
    return kernel;
}

Value homes_recall(Machine *machine, Home home, const Type *type) {
    Homes *homes = machine->homes;
    Holder *holder = (Holder *)home.holder;
    if (!holder || handle_kind(type) != OBJECT_KERNEL || !machine->memory.state)
        return value_unknown();
    Question *question = find_question(homes, holder, home.offset);
    // Until all entry points have been seen, only `main` and a function's own variables have no past.
    if (!homes->is_settled && !machine->is_in_main && !holder->is_local)
        return value_unknown();
    if (!question->answer || question->run != homes->run || question->revision != holder->revision) {
        question->answer = answer(machine, holder, home.offset);
        question->run = homes->run;
        question->revision = holder->revision;
    }
    Value kernel = value_handle(question->answer);
    kernel.may_be_null = true;
    return question->answer ? kernel : value_unknown();
}

static bool can_answer(const Holder *holder, const Question *question) {
    g_autoptr(GArray) kernels = find_kernels(holder, question->offset);
    return kernels->len > 0;
}

static void add_alternative(GString *pattern, const char *before, const char *name, const char *after) {
    const char *colon = strrchr(name, ':');
    g_autofree char *word = g_regex_escape_string(colon ? colon + 1 : name, -1);
    g_autofree char *alternative = g_strconcat(before, "\\b", word, "\\b", after, NULL);
    if (*word && !strstr(pattern->str, alternative))
        g_string_append_printf(pattern, "%s%s", pattern->len > 0 ? "|" : "", alternative);
}

char *homes_makers_pattern(const Homes *homes) {
    GString *pattern = g_string_new(NULL);
    for (unsigned i = 0; i < homes->holders->len; i++) {
        const Holder *holder = homes->holders->pdata[i];
        for (unsigned j = 0; j < holder->questions->len; j++) {
            const Question *question = &g_array_index(holder->questions, Question, j);
            if (question->answer || can_answer(holder, question))
                continue;
            if (holder->is_parameter && question->entry->symbol &&
                strcmp(question->entry->name, "main") != 0) {
                add_alternative(pattern, "", question->entry->name, "\\s*\\(");
            } else if (holder->name) {
                add_alternative(pattern, "", holder->name, "(?:\\[[^;\\n]*\\])?\\s*=[^=]");
                add_alternative(pattern, "&[\\w.>(-]*", holder->name, "");
            }
        }
    }
    return g_string_free(pattern, pattern->len == 0);
}

const GPtrArray *homes_settle(Homes *homes) {
    GPtrArray *entries = arena_ptr_array(homes->arena);
    for (unsigned i = 0; i < homes->holders->len; i++) {
        const Holder *holder = homes->holders->pdata[i];
        for (unsigned j = 0; !holder->is_local && j < holder->questions->len; j++) {
            const Question *question = &g_array_index(holder->questions, Question, j);
            if (!question->answer && can_answer(holder, question) &&
                !g_ptr_array_find(entries, question->entry, NULL))
                g_ptr_array_add(entries, (Function *)question->entry);
        }
    }
    homes->is_settled = true;
    return entries;
}
