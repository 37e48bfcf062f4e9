// A stand-in is at least as long as its file, so a buffer that has room for the one has room for the other.
// Numbers that stem from its length are known by their value. One that only happens to be equal can cost a
// second interpretation, and nothing else.
#include "analyzer/host/stand_ins.h"

#include "analyzer/core/file_trace.h"
#include "analyzer/ir/eval.h"

#include <string.h>

enum {
    SHORTEST_STAND_IN = 1379, // Neither it nor any of its doubles is a number that hosts like.
    LENGTH_CLASSES = 10,      // Each is twice as long. Longer stand-ins would add up past MAX_JOINED_BYTES.
    PLAIN_BYTES = 16,         // Those that are not STAND_IN_BYTE. A file with fewer has no stand-in.
};

// A shape is these, and above them the class of its length, counted from 1.
enum { SHAPE_SAYS_KERNEL = 1, SHAPE_HAS_BRACE = 2, SHAPE_FLAG_BITS = 2 };

struct StandIns {
    Arena *arena;
    GHashTable *files;           // From a stand-in to the Source that it stands for.
    GPtrArray *covered;          // Those Sources.
    GHashTable *slack;           // From a number that stems from lengths to how much less it may really be.
    GHashTable *named, *doubted; // Of those Sources.
    bool is_refuted;
};

StandIns *stand_ins_new(Arena *arena) {
    StandIns *stand_ins = ARENA_NEW(arena, StandIns);
    *stand_ins = (StandIns){.arena = arena,
                            .files = arena_hash_table(arena, NULL, NULL),
                            .covered = arena_ptr_array(arena),
                            .slack = arena_hash_table(arena, NULL, NULL),
                            .named = arena_hash_table(arena, NULL, NULL),
                            .doubted = arena_hash_table(arena, NULL, NULL)};
    return stand_ins;
}

uint32_t stand_in_length(unsigned shape) {
    return (uint32_t)SHORTEST_STAND_IN << (shape >> SHAPE_FLAG_BITS) >> 1;
}

unsigned stand_in_shape(const Source *file) {
    const Text text = {.bytes = file->text, .length = file->length};
    if (file->length < PLAIN_BYTES || !text_is_complete(&text) ||
        !(g_str_has_suffix(file->path, ".cl") || text_may_hold_kernel(&text)))
        return 0;
    const unsigned flags = (strstr(file->text, "kernel") ? SHAPE_SAYS_KERNEL : 0) |
                           (strchr(file->text, '{') ? SHAPE_HAS_BRACE : 0);
    for (unsigned length_class = 1; length_class <= LENGTH_CLASSES; length_class++)
        if (file->length <= stand_in_length(length_class << SHAPE_FLAG_BITS))
            return length_class << SHAPE_FLAG_BITS | flags;
    return 0;
}

const Source *stand_ins_load(StandIns *stand_ins, Arena *arena, const char *path) {
    if (!stand_ins)
        return source_load(arena, path, NULL);
    FileTrace *trace = file_trace_swap(NULL);
    const Source *file = source_load(arena, path, NULL);
    file_trace_swap(trace);
    const unsigned shape = file ? stand_in_shape(file) : 0;
    if (!shape)
        return source_load(arena, path, NULL);

    const uint32_t length = stand_in_length(shape);
    g_autofree char *bytes = g_strnfill(length, STAND_IN_BYTE);
    // Those of two files differ, as the files do.
    g_autofree char *plain =
        g_strdup_printf("%08x %6s%c", g_str_hash(file->path), shape & SHAPE_SAYS_KERNEL ? "kernel" : "",
                        shape & SHAPE_HAS_BRACE ? '{' : ' ');
    memcpy(bytes + (length / 2), plain, PLAIN_BYTES);
    Source *stand_in = source_from_text(stand_ins->arena, file->path, bytes, length);
    g_hash_table_insert(stand_ins->files, stand_in, (Source *)file);
    g_ptr_array_add(stand_ins->covered, (Source *)file);
    stand_ins_see_length(stand_ins, bytes, length);
    return stand_in;
}

const GPtrArray *stand_ins_files(const StandIns *stand_ins) {
    return stand_ins->covered;
}

void stand_ins_refute(StandIns *stand_ins) {
    stand_ins->is_refuted = true;
}

void stand_ins_doubt(StandIns *stand_ins) {
    if (stand_ins->covered->len > 0)
        g_hash_table_add(stand_ins->doubted, stand_ins->covered->pdata[stand_ins->covered->len - 1]);
}

bool stand_ins_are_refuted(const StandIns *stand_ins) {
    for (unsigned i = 0; i < stand_ins->covered->len; i++) {
        const Source *file = stand_ins->covered->pdata[i];
        if (g_hash_table_contains(stand_ins->doubted, file) && !g_hash_table_contains(stand_ins->named, file))
            return true;
    }
    return stand_ins->is_refuted || (stand_ins->covered->len > 0 && g_hash_table_size(stand_ins->named) == 0);
}

// ---- Lengths

// NOLINTBEGIN(performance-no-int-to-ptr): the table holds numbers.
static int64_t slack_of(const StandIns *stand_ins, int64_t number) {
    return number > PLAIN_BYTES
               ? (int64_t)GPOINTER_TO_SIZE(g_hash_table_lookup(stand_ins->slack, GSIZE_TO_POINTER(number)))
               : 0;
}

static void set_slack(StandIns *stand_ins, int64_t number, int64_t slack) {
    if (slack > slack_of(stand_ins, number))
        g_hash_table_insert(stand_ins->slack, GSIZE_TO_POINTER(number), GSIZE_TO_POINTER(slack));
}
// NOLINTEND(performance-no-int-to-ptr)

void stand_ins_see_length(StandIns *stand_ins, const char *bytes, size_t length) {
    if (!stand_ins || slack_of(stand_ins, (int64_t)length) || !memchr(bytes, STAND_IN_BYTE, length))
        return;
    int64_t slack = 0;
    for (size_t i = 0; i < length; i++)
        slack += bytes[i] == STAND_IN_BYTE;
    set_slack(stand_ins, (int64_t)length, slack);
}

bool stand_ins_allow(StandIns *stand_ins, BinaryOp op, int64_t lhs, int64_t rhs) {
    const int64_t left = stand_ins ? slack_of(stand_ins, lhs) : 0,
                  right = stand_ins ? slack_of(stand_ins, rhs) : 0;
    if (!left && !right)
        return true;
    // The same slack means the same length, as in `read != size`.
    if (binary_is_comparison(op))
        return left == right || lhs - left > rhs || rhs - right > lhs;
    if (op == BINARY_MUL || op == BINARY_DIV)
        return rhs == 1 || (op == BINARY_MUL && lhs == 1);
    int64_t result = 0;
    if (op == BINARY_ADD && !__builtin_add_overflow(lhs, rhs, &result) && result > left + right) {
        set_slack(stand_ins, result, left + right);
        return true;
    }
    if (op == BINARY_SUB && left >= right && !__builtin_sub_overflow(lhs, rhs, &result) &&
        result >= left - right) {
        set_slack(stand_ins, result, left - right);
        return true;
    }
    return false;
}

// ---- Events

static bool shows_length(const StandIns *stand_ins, const Operand *operand, uint64_t value_size) {
    if (operand->kind == OPERAND_NUMBER)
        return slack_of(stand_ins, (int64_t)operand->number);
    if (operand->kind == OPERAND_MEMORY) {
        // A string's memory has a NUL too.
        const int64_t available = (int64_t)operand->memory.available;
        int64_t value = 0;
        if (operand->memory.bytes)
            memcpy(&value, operand->memory.bytes, MIN(value_size, sizeof value));
        return slack_of(stand_ins, available) || slack_of(stand_ins, available - 1) ||
               slack_of(stand_ins, value);
    }
    for (unsigned i = 0; operand->kind == OPERAND_LIST && i < operand->list.count; i++)
        if (shows_length(stand_ins, &operand->list.items[i], 0))
            return true;
    return false;
}

static size_t piece_length(const Text *text, uint32_t index) {
    return (index + 1 < text->piece_count ? text->pieces[index + 1].offset : text->length) -
           text->pieces[index].offset;
}

static const Text *with_names(StandIns *stand_ins, Arena *arena, const Text *text) {
    g_auto(TextBuilder) builder = text_builder();
    stand_ins->is_refuted |= text->piece_count == 0;
    for (uint32_t i = 0; i < text->piece_count; i++) {
        const SourcePiece *piece = &text->pieces[i];
        const size_t length = piece_length(text, i);
        const Source *stand_in = piece->origin.source,
                     *file = g_hash_table_lookup(stand_ins->files, stand_in);
        if (file && piece->origin.begin == 0 && length == stand_in->length &&
            memcmp(text->bytes + piece->offset, stand_in->text, length) == 0) {
            text_append_computed(&builder, &(char){STAND_IN_BYTE}, 1, (Loc){.source = file});
            g_hash_table_add(stand_ins->named, (Source *)file);
        } else if (file || memchr(text->bytes + piece->offset, STAND_IN_BYTE, length)) {
            stand_ins->is_refuted = true;
        } else {
            text_append(&builder, text, piece->offset, length);
        }
    }
    return text_finish(arena, &builder);
}

static bool has_stand_in_byte(const Operand *operand) {
    return operand->kind == OPERAND_TEXT &&
           memchr(operand->text->bytes, STAND_IN_BYTE, operand->text->length);
}

static Operand *copy_operands(Arena *arena, ApiEvent *event) {
    Operand *operands = arena_copy(arena, event->operands, api_param_count(event->call), sizeof(Operand));
    event->operands = operands;
    return operands;
}

void stand_ins_to_names(StandIns *stand_ins, Arena *arena, ApiEvent *event) {
    if (g_hash_table_size(stand_ins->files) == 0)
        return;
    uint64_t value_size = 0;
    event_number(event, ROLE_SIZE, &value_size);
    // The analysis counts these itself, so a large host passes through every length.
    const ApiAction action = event->call->action;
    const bool numbers_picks = action == API_CHOOSE || action == API_PICK_SOURCE || action == API_SPLIT;
    for (unsigned i = 0, count = api_param_count(event->call); i < count; i++) {
        const Operand *operand = &event->operands[i];
        const Role role = event->call->params[i];
        if (has_stand_in_byte(operand) && role == ROLE_SOURCE)
            copy_operands(arena, event)[i].text = with_names(stand_ins, arena, operand->text);
        else if (role != ROLE_SOURCE_LENGTHS && !(role == ROLE_INDEX && numbers_picks))
            stand_ins->is_refuted |=
                has_stand_in_byte(operand) || shows_length(stand_ins, operand, value_size);
    }
}

// The length of each string takes in as many of the stand-ins as it has room for.
static void correct_lengths(Arena *arena, Operand *lengths, const GPtrArray *files) {
    Operand *items = arena_copy(arena, lengths->list.items, lengths->list.count, sizeof(Operand));
    lengths->list.items = items;
    for (unsigned i = 0, next = 0; i < lengths->list.count; i++) {
        for (uint64_t room = items[i].kind == OPERAND_NUMBER ? items[i].number : 0; next < files->len;
             next++) {
            const Source *file = files->pdata[next];
            const uint32_t length = stand_in_length(stand_in_shape(file));
            if (length > room)
                break;
            room -= length;
            items[i].number -= length - file->length;
        }
    }
}

void stand_ins_fill_in(Arena *arena, ApiEvent *event) {
    const Operand *source = event_operand(event, ROLE_SOURCE);
    if (!has_stand_in_byte(source))
        return;
    const Text *text = source->text;
    g_auto(TextBuilder) builder = text_builder();
    GPtrArray *files = arena_ptr_array(arena);
    for (uint32_t i = 0; i < text->piece_count; i++) {
        const SourcePiece *piece = &text->pieces[i];
        if (text->bytes[piece->offset] == STAND_IN_BYTE) {
            g_ptr_array_add(files, (Source *)piece->origin.source);
            text_append_all(&builder, text_of_source(arena, piece->origin.source));
        } else {
            text_append(&builder, text, piece->offset, piece_length(text, i));
        }
    }
    Operand *operands = copy_operands(arena, event);
    operands[api_position(event->call, ROLE_SOURCE)].text = text_finish(arena, &builder);
    if (event_operand(event, ROLE_SOURCE_LENGTHS)->kind == OPERAND_LIST)
        correct_lengths(arena, &operands[api_position(event->call, ROLE_SOURCE_LENGTHS)], files);
}
