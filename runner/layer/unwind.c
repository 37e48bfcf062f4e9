// Now and then a stack is walked slowly, to learn where its return addresses lie. As long as they lie there
// still, it is the same stack. So the stacks of a loop are soon known, and others cost little.
#include "runner/layer/unwind.h"

#include "runner/layer/capture.h"
#include "runner/layer/writer.h"

#define UNW_LOCAL_ONLY
#include <errno.h>
#include <libunwind.h>

// The interval is prime, so that it keeps step with no likely loop.
enum { CACHED_STACKS = 16, LEARNING_INTERVAL = 61 };

typedef struct {
    const void *base; // The frame of unwind_stack; NULL if the place is free.
    Backtrace frames;
    void *const volatile *slots[MAX_FRAMES]; // Where on the stack each return address lies.
} CachedStack;

typedef struct {
    unsigned misses, generation;
    CachedStack stacks[CACHED_STACKS];
} StackCache;

static _Thread_local StackCache stack_cache;

// Innermost first, since a frame that is still there vouches for the memory of the next.
static bool is_current(const CachedStack *known) {
    for (size_t i = 0; i < known->frames.count; i++)
        if (*known->slots[i] != known->frames.addresses[i])
            return false;
    return true;
}

static bool find_slots(CachedStack *known, unw_context_t *context) {
    unw_cursor_t cursor;
    if (unw_init_local(&cursor, context) != 0)
        return false;
    for (size_t i = 0; i < known->frames.count; i++) {
        unw_save_loc_t saved;
        if (unw_step(&cursor) <= 0 || unw_get_save_loc(&cursor, UNW_REG_IP, &saved) != 0 ||
            saved.type != UNW_SLT_MEMORY)
            return false;
        known->slots[i] = (void *const volatile *)word_pointer(saved.u.addr);
    }
    return is_current(known);
}

const Backtrace *unwind_stack(Backtrace *spare) {
    StackCache *own = &stack_cache;
    const void *base = __builtin_frame_address(0);
    // After a fork, the new ring has to hear of the modules again.
    if (own->generation != writer_generation())
        *own = (StackCache){.generation = writer_generation()};
    for (size_t i = 0; i < CACHED_STACKS; i++)
        if (own->stacks[i].base == base && is_current(&own->stacks[i]))
            return &own->stacks[i].frames;

    const int saved = errno;
    void *addresses[1 + MAX_FRAMES]; // The first is in this function.
    const int depth = unw_backtrace(addresses, 1 + MAX_FRAMES);
    spare->count = depth > 0 ? (size_t)depth - 1 : 0;
    memcpy((void *)spare->addresses, (void *)(addresses + 1), spare->count * sizeof *addresses);
    writer_note_modules(spare->addresses, spare->count);

    unw_context_t context;
    if (++own->misses % LEARNING_INTERVAL == 0 && spare->count > 0 && unw_getcontext(&context) == 0) {
        CachedStack *known = &own->stacks[own->misses / LEARNING_INTERVAL % CACHED_STACKS];
        known->frames = *spare;
        known->base = find_slots(known, &context) ? base : NULL;
    }
    errno = saved;
    return spare;
}
