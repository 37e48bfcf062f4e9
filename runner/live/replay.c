// A call becomes an event when it returns, since only then is its result known. That is before the program
// can use the result in any thread. A release is sent at once, as another thread may be given the same
// address.
#include "runner/live/replay.h"

#include "runner/layer/recording.h"
#include "runner/live/call_cache.h"

#include <string.h>

enum { MAX_EXTENSIONS = 32, MAX_OPEN_CALLS = 4096 };

static const Branch only_path;

typedef struct {
    uint64_t thread, number;
    const ApiCall *call;
    GByteArray *record;
    bool is_sent;
} OpenCall;

struct Replay {
    Arena *arena;
    ApiSink sink;
    Stacks *stacks;
    CallCache *cache;
    GByteArray *unread;
    GPtrArray *calls; // Of OpenCall: the first `open_count`, oldest first, and then spare ones.
    unsigned open_count;
    GPtrArray *extensions;
    uint64_t call_count, call_number;
    uint64_t first_thread;
    bool is_broken, has_threads, was_killed;
};

Replay *replay_new(Arena *arena, const HostModel *model, ApiSink sink) {
    Replay *replay = ARENA_NEW(arena, Replay);
    Stacks *stacks = stacks_new(arena);
    *replay = (Replay){
        .arena = arena,
        .sink = sink,
        .stacks = stacks,
        .cache = call_cache_new(arena, model, stacks),
        .unread = arena_own(arena, g_byte_array_new(), (GDestroyNotify)g_byte_array_unref),
        .calls = arena_ptr_array(arena),
        .extensions = arena_ptr_array(arena),
    };
    return replay;
}

static void send_pseudo_call(const Replay *replay, const ApiCall *call, Operand operand) {
    static const CallSite nowhere = {.callee = "exit"};
    replay->sink.take(
        &(ApiEvent){
            .call = call, .operands = &operand, .site = &nowhere, .is_certain = true, .branch = &only_path},
        replay->sink.data);
}

// A bit for each kind of object that an extension's function may make. The first row that fits counts.
static unsigned kinds_made_by(const char *name) {
    static const struct {
        const char *pattern;
        unsigned kinds;
    } makers[] = {
        {"clEnqueue*", 1U << OBJECT_EVENT},
        {"clCreateEvent*", 1U << OBJECT_EVENT},
        {"clCreateCommandQueue*", 1U << OBJECT_QUEUE},
        {"clCreateProgram*", 1U << OBJECT_PROGRAM},
        // No function of the core API takes these.
        {"clCreateCommandBuffer*", 0},
        {"clCreateSemaphore*", 0},
        {"clCreateSubDevices*", 0},
        {"clCreateBuffer*", 1U << OBJECT_MEM},
        {"clCreateImage*", 1U << OBJECT_MEM},
        {"clCreateFrom*", 1U << OBJECT_MEM},
        {"clImport*", 1U << OBJECT_MEM},
        {"clCreate*", ~0U},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(makers); i++)
        if (g_pattern_match_simple(makers[i].pattern, name))
            return makers[i].kinds;
    return 0;
}

// The program has a function that goes straight to the driver.
static void note_extension(Replay *replay, const Operand *asked) {
    if (asked->kind != OPERAND_TEXT)
        return;
    g_autofree char *name = g_utf8_make_valid(asked->text->bytes, -1);
    if (kinds_made_by(name))
        send_pseudo_call(replay, &api_bypass, operand_of_number(kinds_made_by(name)));
    if (g_str_has_prefix(name, "clEnqueue") && replay->extensions->len < MAX_EXTENSIONS &&
        !g_ptr_array_find_with_equal_func(replay->extensions, name, g_str_equal, NULL))
        g_ptr_array_add(replay->extensions, arena_strdup(replay->arena, name));
}

// What a call that failed, or has not returned, has done is open.
static void send_call(Replay *replay, OpenCall *open, bool is_certain, uint64_t value, Handle event) {
    if (open->is_sent)
        return;
    open->is_sent = true;
    const ApiCall *call = open->call;
    const bool returns_memory = call->action == API_SVM_ALLOC ||
                                (call->action == API_MAP && api_position(call, ROLE_STATUS_OUT) >= 0);
    replay->call_number = open->number;
    ApiEvent made = {.call = call,
                     .result = call->makes != OBJECT_NONE ? value : event,
                     .address = returns_memory ? value : 0,
                     .is_certain = is_certain,
                     .is_stuck = replay->was_killed && !replay->has_threads,
                     .branch = &only_path};
    call_cache_read(replay->cache, (RecordCursor){open->record->data, open->record->data + open->record->len},
                    &made);
    replay->sink.take(&made, replay->sink.data);
    if (call->action == API_LOOK_UP && value)
        note_extension(replay, event_operand(&made, ROLE_NAME));
}

static OpenCall *latest_call(const Replay *replay, uint64_t thread, unsigned *index) {
    for (*index = replay->open_count; (*index)-- > 0;)
        if (((OpenCall *)replay->calls->pdata[*index])->thread == thread)
            return replay->calls->pdata[*index];
    return NULL;
}

static OpenCall *open_new_call(Replay *replay) {
    if (replay->open_count == replay->calls->len) {
        OpenCall *made = ARENA_NEW(replay->arena, OpenCall);
        made->record =
            arena_own(replay->arena, g_byte_array_sized_new(256), (GDestroyNotify)g_byte_array_unref);
        g_ptr_array_add(replay->calls, made);
    }
    return replay->calls->pdata[replay->open_count++];
}

static bool take_call(Replay *replay, const CallRecordHeader *header, RecordCursor record) {
    size_t count = 0;
    const ApiCall *calls = api_all(&count);
    const Blob stack = cursor_blob(&(RecordCursor){record.at, record.end});
    if (header->call >= count || !stack.bytes || stack.size > MAX_FRAMES * sizeof(uint64_t) ||
        replay->open_count == MAX_OPEN_CALLS)
        return false;
    if (replay->call_count == 0)
        replay->first_thread = header->thread;
    replay->has_threads |= header->thread != replay->first_thread;
    // A call from within a call comes from a callback, such as the one that follows a build.
    unsigned index = 0;
    OpenCall *outer = latest_call(replay, header->thread, &index);
    if (outer && outer->call->makes == OBJECT_NONE && !api_is_command(outer->call))
        send_call(replay, outer, true, 0, 0);

    const ApiCall *call = &calls[header->call];
    OpenCall *open = open_new_call(replay);
    *open = (OpenCall){
        .thread = header->thread,
        .number = ++replay->call_count,
        .call = call,
        .record = g_byte_array_set_size(open->record, (unsigned)(record.end - record.at)),
    };
    memcpy(open->record->data, record.at, open->record->len);
    // What a signal sets off in other threads is recorded before it returns, too.
    if (call->action == API_RELEASE || call->action == API_SVM_FREE || call->action == API_SIGNAL ||
        call->action == API_CALLBACK)
        send_call(replay, open, true, 0, 0);
    return true;
}

static void take_return(Replay *replay, const CallRecordHeader *header, RecordCursor *cursor) {
    unsigned index = 0;
    OpenCall *open = latest_call(replay, header->thread, &index);
    if (!open)
        return;
    const bool succeeded = cursor_word(cursor) == 0;
    const uint64_t value = cursor_word(cursor);
    send_call(replay, open, succeeded, succeeded ? value : 0, cursor_word(cursor));
    if (index != --replay->open_count)
        g_ptr_array_add(replay->calls, g_ptr_array_steal_index(replay->calls, index));
}

static void take_module(Replay *replay, RecordCursor *cursor) {
    const uint64_t start = cursor_word(cursor), end = cursor_word(cursor), bias = cursor_word(cursor);
    const Blob blob = cursor_blob(cursor);
    g_autofree char *path = blob.bytes ? g_strndup((const char *)blob.bytes, blob.size) : NULL;
    if (path && g_path_is_absolute(path))
        stacks_add_module(replay->stacks, path, start, end, bias);
}

static bool take_record(Replay *replay, const CallRecordHeader *header, RecordCursor cursor) {
    switch ((CallRecordKind)header->kind) {
    case RECORD_MODULE:
        take_module(replay, &cursor);
        return true;
    case RECORD_CALL:
        return take_call(replay, header, cursor);
    case RECORD_RETURN:
        take_return(replay, header, &cursor);
        return true;
    }
    return false;
}

bool replay_feed(Replay *replay, const uint8_t *bytes, size_t size) {
    if (replay->is_broken)
        return false;
    GByteArray *unread = g_byte_array_append(replay->unread, bytes, (unsigned)size);
    size_t used = 0;
    while (!replay->is_broken && unread->len - used >= sizeof(CallRecordHeader)) {
        CallRecordHeader header;
        memcpy(&header, unread->data + used, sizeof header);
        replay->is_broken = header.size < sizeof header || header.size > MAX_RECORD_BYTES;
        if (replay->is_broken || header.size > unread->len - used)
            break;
        const uint8_t *start = unread->data + used;
        replay->is_broken =
            !take_record(replay, &header, (RecordCursor){start + sizeof header, start + header.size});
        used += header.size;
    }
    if (used)
        g_byte_array_remove_range(unread, 0, (unsigned)used);
    return !replay->is_broken;
}

void replay_finish(Replay *replay, bool ended_normally) {
    replay->was_killed = !ended_normally && !replay->is_broken;
    for (unsigned i = 0; i < replay->open_count; i++)
        send_call(replay, replay->calls->pdata[i], false, 0, 0);
    replay->call_number = 0;
    if (ended_normally && !replay->is_broken)
        send_pseudo_call(replay, &api_end, (Operand){0});
}

uint64_t replay_call_number(const Replay *replay) {
    return replay->call_number;
}

const GPtrArray *replay_extensions(const Replay *replay) {
    return replay->extensions;
}
