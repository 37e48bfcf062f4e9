#include "runner/live/forms.h"

#include "runner/layer/recording.h"

#include <string.h>

enum { FORM_BITS = 10, MAX_FORM_BYTES = 1024 };

// The calls whose records are the same, but for the bytes of a kernel's argument.
typedef struct {
    const ApiCall *call;
    const CallSite *site;
    Operands *operands;
    const Operand *read; // What that has made of the record.
    CallMemo memo;
    size_t size;
    uint8_t record[MAX_FORM_BYTES]; // `size` bytes, up to those of the argument.
} Form;

struct Forms {
    Arena *arena;
    const HostModel *model;
    Stacks *stacks;
    Operands *operands; // Of the calls that have no form.
    uint64_t habit_count;
    Form *recent[1 << FORM_BITS];
};

Forms *forms_new(Arena *arena, const HostModel *model, Stacks *stacks) {
    Forms *forms = ARENA_NEW(arena, Forms);
    forms->arena = arena;
    forms->model = model;
    forms->stacks = stacks;
    forms->operands = operands_new(arena, model);
    return forms;
}

static const CallSite *read_site(Forms *forms, const ApiCall *call, Reading *record) {
    uint64_t frames[MAX_FRAMES];
    const Blob stack = reading_blob(record);
    if (stack.bytes)
        memcpy(frames, stack.bytes, stack.size);
    return stacks_site(forms->stacks, call->name, frames, stack.size / sizeof *frames);
}

// The argument's bytes end the record of a clSetKernelArg.
static Blob value_in(const ApiCall *call, Reading record) {
    reading_blob(&record);
    for (unsigned i = api_param_count(call); i > 0; i--)
        reading_word(&record);
    return reading_blob(&record);
}

// A cache with one place for each hash, where a new form replaces the old. The product spreads the bits of
// the sum, as in Fibonacci hashing.
static Form *place_of(Forms *forms, Reading key) {
    uint64_t hash = 0;
    while (key.end - key.at >= (ptrdiff_t)sizeof hash)
        hash = (hash << 7 | hash >> 57) + reading_word(&key);
    Form **place = &forms->recent[hash * UINT64_C(0x9e3779b97f4a7c15) >> (64 - FORM_BITS)];
    if (!*place) {
        *place = ARENA_NEW(forms->arena, Form);
        (*place)->operands = operands_new(forms->arena, forms->model);
    }
    return *place;
}

// NULL for a call that is not worth remembering.
static Form *form_of(Forms *forms, const ApiCall *call, Reading record) {
    if (call->action != API_SET_ARG && call->action != API_LAUNCH)
        return NULL;
    const Blob value = call->action == API_SET_ARG ? value_in(call, record) : (Blob){record.end, 0};
    if (!value.bytes || value.bytes - record.at > MAX_FORM_BYTES)
        return NULL;
    const size_t size = (size_t)(value.bytes - record.at);
    Form *form = place_of(forms, (Reading){record.at, value.bytes});
    if (form->call == call && form->size == size && memcmp(form->record, record.at, size) == 0) {
        if (call->action == API_SET_ARG && operands_renew_value(form->operands, call, value))
            form->memo = (CallMemo){.number = ++forms->habit_count};
        return form;
    }
    memcpy(form->record, record.at, size);
    form->size = size;
    form->call = call;
    form->site = read_site(forms, call, &record);
    form->read = operands_read(form->operands, call, &record);
    form->memo = (CallMemo){.number = ++forms->habit_count};
    return form;
}

void forms_read(Forms *forms, Reading record, ApiEvent *event) {
    Form *form = form_of(forms, event->call, record);
    event->site = form ? form->site : read_site(forms, event->call, &record);
    event->operands = form ? form->read : operands_read(forms->operands, event->call, &record);
    event->memo = form ? &form->memo : NULL;
}
