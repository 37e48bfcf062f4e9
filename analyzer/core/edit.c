#include "analyzer/core/edit.h"

#include <string.h>

GArray *edits_new(Arena *arena) {
    return arena_array(arena, sizeof(Edit));
}

GArray *edits_copy(Arena *arena, const GArray *edits) {
    return g_array_append_vals(edits_new(arena), edits->data, edits->len);
}

static int64_t growth_of(const Edit *edit) {
    return (int64_t)strlen(edit->text) - (edit->end - edit->begin);
}

bool edits_add(Arena *arena, GArray *edits, Edit edit) {
    int64_t shift = 0;
    unsigned index = 0;
    for (; index < edits->len; index++) {
        Edit *old = &g_array_index(edits, Edit, index);
        const int64_t begin = old->begin + shift, end = begin + (int64_t)strlen(old->text);
        if (edit.end < begin)
            break;
        if (edit.begin >= begin && edit.end <= end) {
            old->text = arena_printf(arena, "%.*s%s%s", (int)(edit.begin - begin), old->text, edit.text,
                                     old->text + (edit.end - begin));
            return true;
        }
        if (edit.begin <= end)
            return false;
        shift += growth_of(old);
    }
    const Edit added = {(uint32_t)(edit.begin - shift), (uint32_t)(edit.end - shift),
                        arena_strdup(arena, edit.text)};
    g_array_insert_val(edits, index, added);
    return true;
}

static int compare_edits(const void *left, const void *right) {
    const Edit *a = left, *b = right;
    return (a->begin > b->begin) - (a->begin < b->begin);
}

GArray *edits_merge(Arena *arena, const GArray *some, const GArray *others) {
    GArray *merged = g_array_append_vals(edits_copy(arena, some), others->data, others->len);
    g_array_sort(merged, compare_edits);
    for (unsigned i = merged->len; i-- > 1;) {
        const Edit *first = &g_array_index(merged, Edit, i - 1), *second = first + 1;
        if (first->begin == second->begin && first->end == second->end &&
            g_str_equal(first->text, second->text))
            g_array_remove_index(merged, i);
        else if (first->end >= second->begin)
            return NULL;
    }
    return merged;
}

uint32_t edits_origin(const GArray *edits, uint32_t offset) {
    int64_t shift = 0;
    for (unsigned i = 0; i < edits->len; i++) {
        const Edit *edit = &g_array_index(edits, Edit, i);
        if (offset < edit->begin + shift)
            break;
        shift += growth_of(edit);
        if (offset < edit->end + shift)
            return edit->begin;
    }
    return (uint32_t)(offset - shift);
}

Source *edits_apply(Arena *arena, const Source *source, const GArray *edits) {
    g_autoptr(GString) text = g_string_new_len(source->text, source->length);
    for (unsigned i = edits->len; i-- > 0;) {
        const Edit *edit = &g_array_index(edits, Edit, i);
        g_string_erase(text, edit->begin, edit->end - edit->begin);
        g_string_insert(text, edit->begin, edit->text);
    }
    Source *edited = source_from_text(arena, source->path, text->str, text->len);
    edited->encoding = source->encoding;
    edited->has_bom = source->has_bom;
    return edited;
}
