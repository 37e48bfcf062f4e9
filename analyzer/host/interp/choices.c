#include "analyzer/host/interp/choices.h"

#include "analyzer/host/signature_stability.h"

#include <string.h>

enum {
    MAX_PICKED = 64,       // A `switch` with more arms than this is a table, which points_to.c follows.
    MAX_PICKED_NAMES = 16, // More are the names of errors or of types, not of one kernel's variants.
    MAX_LOST_TEXTS = 64,   // A source is picked shortly before it is used, so only the latest count.
    MAX_NAME_LENGTH = 255, // That of a file.
};

typedef struct {
    ObjectKind kind;
    GArray *members; // Of Handle.
    bool is_open, is_launched;
    bool is_looped; // A member was made in a loop that is being widened, where picks would grow without end.
} HandleFacts;

// A string that paths disagreed on when they met.
typedef struct {
    const Text *text;
    unsigned pick;
} LostText;

struct Choices {
    Arena *arena;
    GHashTable *facts; // From Handle to HandleFacts.
    GArray *kernels;
    GArray *lost_texts;      // Since the last program was made.
    GHashTable *stray_users; // Of Function: the entry points that set arguments of unknown kernels.
    const Function *entry;
    // Each is a count of picks: those made before a path split off that has used a kernel and ended; before
    // the condition of the latest use of a kernel; and the one that the model has.
    unsigned ended_split, used_split, told_split;
};

static HandleFacts *facts_of(const Choices *choices, Handle handle) {
    return g_hash_table_lookup(choices->facts, GSIZE_TO_POINTER(handle));
}

static HandleFacts *add_facts(Choices *choices, Handle handle, ObjectKind kind) {
    HandleFacts *facts = ARENA_NEW(choices->arena, HandleFacts);
    *facts = (HandleFacts){.kind = kind, .members = arena_array(choices->arena, sizeof(Handle))};
    g_hash_table_insert(choices->facts, GSIZE_TO_POINTER(handle), facts);
    return facts;
}

ObjectKind choices_kind(const Choices *choices, Handle handle) {
    const HandleFacts *facts = facts_of(choices, handle);
    return facts ? facts->kind : OBJECT_NONE;
}

const GArray *choices_members(const Choices *choices, Handle handle) {
    return facts_of(choices, handle)->members;
}

bool choices_is_open(const Choices *choices, Handle handle) {
    const HandleFacts *facts = facts_of(choices, handle);
    return !facts || facts->is_open;
}

const GArray *choices_launched(const Choices *choices) {
    return choices->kernels;
}

bool choices_have_stray_args(const Choices *choices) {
    return g_hash_table_size(choices->stray_users) > 0;
}

// ---- Kernels and programs

static bool has_member(const HandleFacts *facts, Handle member) {
    for (unsigned i = 0; i < facts->members->len; i++)
        if (g_array_index(facts->members, Handle, i) == member)
            return true;
    return false;
}

// `part` is NULL for an object that is not known.
static bool covers(const HandleFacts *whole, const HandleFacts *part) {
    for (unsigned i = 0; part && i < part->members->len; i++)
        if (!has_member(whole, g_array_index(part->members, Handle, i)))
            return false;
    return whole->is_open || (part && !part->is_open);
}

// `pick` is its number, or 0.
static Handle choose(Machine *machine, const Handle *handles, unsigned count, unsigned pick) {
    const Handle choice = ++machine->last_handle;
    HandleFacts *facts = add_facts(machine->choices, choice, OBJECT_NONE);
    g_autofree Operand *items = g_new0(Operand, count);
    for (unsigned i = 0; i < count; i++) {
        const HandleFacts *part = facts_of(machine->choices, handles[i]);
        facts->is_open |= !part || part->is_open;
        if (!part)
            continue;
        items[i] = operand_of_handle(handles[i]);
        facts->kind = part->kind;
        facts->is_looped |= part->is_looped;
        for (unsigned j = 0; j < part->members->len; j++)
            if (!has_member(facts, g_array_index(part->members, Handle, j)))
                g_array_append_val(facts->members, g_array_index(part->members, Handle, j));
    }
    machine->memory.steps += facts->members->len;
    const Operand list = {.kind = OPERAND_LIST, .list = {.items = items, .count = count}};
    if (pick)
        machine_emit(machine, &api_pick, (Operand[]){operand_of_number(pick), list}, choice, NULL);
    else
        machine_emit(machine, &api_choose, &list, choice, NULL);
    return choice;
}

Handle choices_one_of(Machine *machine, const GArray *handles) {
    return choose(machine, &g_array_index(handles, Handle, 0), handles->len, 0);
}

static Value join_handles(Machine *machine, Value a, Value b) {
    const HandleFacts *ours = a.kind == VALUE_HANDLE ? facts_of(machine->choices, a.handle) : NULL;
    const HandleFacts *theirs = b.kind == VALUE_HANDLE ? facts_of(machine->choices, b.handle) : NULL;
    if (!ours)
        return theirs ? join_handles(machine, b, a) : value_unknown();
    // A kernel's index is negative where there is none.
    const bool is_none = b.kind == VALUE_NUMBER && (int32_t)b.number.i < 0;
    if (!is_none && (theirs ? theirs->kind != ours->kind : b.kind != VALUE_UNKNOWN))
        return value_unknown();
    // A program that may be any other is better taken as not known, so that its kernels are found by name.
    if (!theirs && (ours->kind == OBJECT_PROGRAM || machine->python))
        return value_unknown();
    a.may_be_null = b.may_be_null = a.may_be_null || b.may_be_null || !theirs;
    if (is_none || covers(ours, theirs))
        return a;
    if (theirs && covers(theirs, ours))
        return b;
    if (theirs && (ours->members->len + theirs->members->len > MAX_PICKED ||
                   (machine->widening_loops > 0 && (ours->is_looped || theirs->is_looped))))
        return value_unknown();
    const Handle handles[] = {a.handle, theirs ? b.handle : 0};
    a.handle = choose(machine, handles, G_N_ELEMENTS(handles), ++machine->memory.pick_count);
    if (machine->python)
        python_pick(machine, a.handle, handles[0]);
    return a;
}

// ---- Names
// `fast ? "blur_fast" : "blur"` is a token, which to all but clCreateKernel is a pointer that is not known.

typedef struct {
    GArray *literals; // Of Value.
    unsigned pick;    // The earliest.
} NamePick;

static const char name_pick_kind;

static const NamePick *name_pick_of(Value value) {
    return value.kind == VALUE_TOKEN && value.token.kind == &name_pick_kind ? value.token.data : NULL;
}

static bool is_name(Value value) {
    const Block *block = value_is_address(value) && value.pointer.offset == 0 ? value.pointer.block : NULL;
    return block ? block->is_constant && block->text && block->text->length > 0 &&
                       block->text->length <= MAX_NAME_LENGTH &&
                       strspn(block->text->bytes, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_") ==
                           block->text->length
                 : name_pick_of(value) != NULL;
}

static void add_names(NamePick *into, Value value) {
    const NamePick *names = name_pick_of(value);
    into->pick = names ? MIN(into->pick, names->pick) : into->pick;
    for (unsigned i = 0; i < (names ? names->literals->len : 1); i++) {
        const Value literal = names ? g_array_index(names->literals, Value, i) : value;
        unsigned at = 0;
        while (at < into->literals->len &&
               g_array_index(into->literals, Value, at).pointer.block != literal.pointer.block)
            at++;
        if (at == into->literals->len)
            g_array_append_val(into->literals, literal);
    }
}

static Value join_names(Machine *machine, Value a, Value b) {
    g_autoptr(GArray) literals = g_array_new(FALSE, FALSE, sizeof(Value));
    NamePick joined = {.literals = literals, .pick = machine->memory.pick_count + 1};
    add_names(&joined, a);
    add_names(&joined, b);
    if (name_pick_of(a) && name_pick_of(a)->literals->len == literals->len)
        return a;
    if (literals->len > MAX_PICKED_NAMES)
        return value_unknown();
    machine->memory.pick_count++;
    joined.literals = arena_own(machine->memory.arena, g_array_ref(literals), (GDestroyNotify)g_array_unref);
    return value_token(&name_pick_kind, arena_copy(machine->memory.arena, &joined, 1, sizeof joined));
}

static Value join_references(Value a, Value b, void *machine) {
    if (a.kind == VALUE_HANDLE || b.kind == VALUE_HANDLE)
        return join_handles(machine, a, b);
    return is_name(a) && is_name(b) ? join_names(machine, a, b) : value_unknown();
}

// The count of picks that had been made at the latest condition whose other side has not come back.
static unsigned current_split(const Machine *machine) {
    unsigned split = machine->choices->ended_split;
    for (unsigned i = 0; i < machine->memory.states->len; i++) {
        const State *other = machine->memory.states->pdata[i];
        if (other != machine->memory.state)
            split = MAX(split, other->split);
    }
    return split;
}

bool choices_create_each(Machine *machine, const ApiCall *row, const Call *call, Value *result) {
    const int position = row->makes == OBJECT_KERNEL ? api_position(row, ROLE_NAME) : -1;
    const NamePick *names = position >= 0 ? name_pick_of(call->args[position]) : NULL;
    if (!names || names->pick <= current_split(machine))
        return false;
    g_autofree Value *args = g_memdup2(call->args, call->count * sizeof(Value));
    g_autofree Handle *kernels = g_new(Handle, names->literals->len);
    Call each = *call;
    each.args = args;
    for (unsigned i = 0; i < names->literals->len; i++) {
        args[position] = g_array_index(names->literals, Value, i);
        memory_open(&machine->memory, args[position].pointer.block,
                    value_text(args[position].pointer.block->text));
        opencl_call(machine, row->name, &each, result);
        kernels[i] = result->handle;
        memory_expose(&machine->memory, value_handle(kernels[i]), EXPOSED_TO_READS);
    }
    result->handle = choose(machine, kernels, names->literals->len, names->pick);
    return true;
}

// ---- Sources
// The strings that a source is made from are not followed in twos. Instead, those that are lost where paths
// meet are kept, and offered to the next program whose source is not known.

static const Text *text_of(const Machine *machine, const State *state, Value value) {
    if (machine->python)
        return python_text_of(machine, value);
    if (value_is_address(value) && value.pointer.block->text)
        return value.pointer.block->text;
    const Cells cells = value_is_address(value) ? state_cells(state, value.pointer.block) : (Cells){0};
    if (cells.count > 0)
        value = cells.items[0].value;
    return value.kind == VALUE_TEXT && value.run.start == 0 ? value.run.text : NULL;
}

static void keep_lost_text(const State *state, Value value, void *data) {
    Machine *machine = data;
    GArray *texts = machine->choices->lost_texts;
    const Text *text = text_of(machine, state, value);
    if (!text || text->length == 0)
        return;
    if (texts->len == MAX_LOST_TEXTS)
        g_array_remove_index(texts, 0);
    const LostText lost = {.text = text, .pick = ++machine->memory.pick_count};
    g_array_append_val(texts, lost);
}

// The kernels that `text` holds, or those of the file that it names, with or without its suffix; or NULL.
static const Text *source_meant_by(Machine *machine, const Text *text) {
    if (text_is_complete(text) && seems_to_hold_kernel(text->bytes))
        return text;
    if (text->length > MAX_NAME_LENGTH || strpbrk(text->bytes, " \n"))
        return NULL;
    g_autofree char *path = g_strconcat(text->bytes, strchr(text->bytes, '.') ? "" : ".cl", NULL);
    const Text *file = machine_read_file(machine, path);
    return file && seems_to_hold_kernel(file->bytes) ? file : NULL;
}

static void offer_lost_texts(Machine *machine, const ApiEvent *creation) {
    GArray *texts = machine->choices->lost_texts;
    const Operand *given = event_operand(creation, ROLE_SOURCE);
    g_autoptr(GArray) sources = g_array_new(FALSE, FALSE, sizeof(Operand));
    unsigned first_pick = 0;
    for (unsigned i = 0; i < texts->len && !(given->kind == OPERAND_TEXT && text_is_complete(given->text));
         i++) {
        const LostText *lost = &g_array_index(texts, LostText, i);
        const Operand source = operand_of_text(source_meant_by(machine, lost->text));
        if (source.kind != OPERAND_TEXT)
            continue;
        g_array_append_val(sources, source);
        first_pick = first_pick ? first_pick : lost->pick;
    }
    g_array_set_size(texts, 0);
    if (sources->len == 0)
        return;
    const Operand operands[] = {
        operand_of_handle(creation->result),
        operand_of_number(first_pick),
        {.kind = OPERAND_LIST, .list = {.items = &g_array_index(sources, Operand, 0), .count = sources->len}},
    };
    machine_emit(machine, &api_pick_source, operands, 0, creation->site);
}

// ---- Events

Choices *choices_new(Machine *machine) {
    Arena *arena = machine->memory.arena;
    Choices *choices = ARENA_NEW(arena, Choices);
    *choices = (Choices){
        .arena = arena,
        .facts = arena_hash_table(arena, NULL, NULL),
        .kernels = arena_array(arena, sizeof(Handle)),
        .lost_texts = arena_array(arena, sizeof(LostText)),
        .stray_users = arena_hash_table(arena, NULL, NULL),
    };
    machine->memory.join_references = join_references;
    machine->memory.on_lost = keep_lost_text;
    return choices;
}

void choices_begin_entry(Choices *choices, const Function *entry) {
    choices->entry = entry;
    g_array_set_size(choices->lost_texts, 0);
    g_hash_table_remove(choices->stray_users, entry);
}

// Any condition that was met after a pick, and whose other side has not come back, may go with that pick.
void choices_before_event(Machine *machine, const ApiEvent *event) {
    Choices *choices = machine->choices;
    const ApiAction action = event->call->action;
    const bool sets_arg = action == API_SET_ARG || action == API_SET_SVM_ARG;
    if (!sets_arg && action != API_COUNT_ARGS && action != API_LAUNCH)
        return;
    if (sets_arg && choices_is_open(choices, event_handle(event, ROLE_SUBJECT)))
        g_hash_table_add(choices->stray_users, (Function *)choices->entry);
    const HandleFacts *subject = facts_of(choices, event_handle(event, ROLE_SUBJECT));
    for (unsigned i = 0; action == API_LAUNCH && subject && i < subject->members->len; i++) {
        const Handle member = g_array_index(subject->members, Handle, i);
        if (!facts_of(choices, member)->is_launched)
            g_array_append_val(choices->kernels, member);
        facts_of(choices, member)->is_launched = true;
    }
    choices->used_split = current_split(machine);
    if (choices->used_split != choices->told_split)
        machine_emit(machine, &api_split, (Operand[]){operand_of_number(choices->used_split)}, 0, NULL);
    choices->told_split = choices->used_split;
}

void choices_after_event(Machine *machine, const ApiEvent *event) {
    const ObjectKind kind = event->call->makes;
    if (!event->result || (kind != OBJECT_KERNEL && kind != OBJECT_PROGRAM))
        return;
    HandleFacts *facts = add_facts(machine->choices, event->result, kind);
    facts->is_looped = machine->widening_loops > 0;
    g_array_append_val(facts->members, event->result);
    if (event_has(event, ROLE_SOURCE))
        offer_lost_texts(machine, event);
}

// A path that gives up without using a kernel, as a failed assertion does, says nothing of those that go on.
void choices_end_path(Machine *machine) {
    Choices *choices = machine->choices;
    const State *state = machine->memory.state;
    if (state && machine->memory.live_states > 1 && choices->used_split >= state->split)
        choices->ended_split = MAX(choices->ended_split, state->split);
}
