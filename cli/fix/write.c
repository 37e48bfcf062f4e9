// Turns the edits of a file into its new bytes, or into a diff.
#include "analyzer/core/error.h"
#include "cli/fix/fix.h"
#include "cli/output/output.h"

#include <string.h>
#include <unistd.h>

enum { CONTEXT_LINES = 3 };

static char *encode(const Source *source, size_t *length) {
    return g_convert(source->text, source->length, source->encoding, "UTF-8", NULL, length, NULL);
}

static bool refuse_to_fix(const Source *source, const char *cause, GError **error) {
    g_set_error(error, CLCHECK_ERROR, CLCHECK_ERROR_INPUT, "%s: not fixed, since %s", source->path, cause);
    return false;
}

static bool apply(const FileFix *fix, GError **error) {
    g_autoptr(Arena) arena = arena_new();
    const Source *old = fix->source;
    g_autofree char *bytes = NULL;
    size_t length = 0, old_length = 0, new_length = 0;
    if (!g_file_get_contents(old->path, &bytes, &length, error))
        return false;
    const Source *present = source_decode(arena, old->path, bytes, length, NULL);
    if (!present || !g_str_equal(present->text, old->text))
        return refuse_to_fix(old, "it changed while it was checked", error);

    // What lies around the text, such as a byte-order mark, stays as it is.
    g_autofree char *old_text = encode(old, &old_length);
    g_autofree char *new_text = encode(edits_apply(arena, old, fix->edits), &new_length);
    const char *start = old_text && new_text ? memmem(bytes, length, old_text, old_length) : NULL;
    if (!start)
        return refuse_to_fix(old, "its encoding could not be kept", error);
    g_autoptr(GString) content = g_string_new_len(bytes, (gssize)length);
    g_string_erase(content, start - bytes, (gssize)old_length);
    g_string_insert_len(content, start - bytes, new_text, (gssize)new_length);
    return output_write(old->path, -1, content, error);
}

void fixes_apply(const GPtrArray *fixes, Report *report) {
    for (unsigned i = 0; i < fixes->len; i++) {
        const FileFix *fix = fixes->pdata[i];
        const char *path = fix->source->path;
        g_autoptr(GError) error = NULL;
        if (apply(fix, &error))
            report_add_notice(report, path,
                              arena_printf(report->arena, "%s: fixed %u finding%s", path, fix->finding_count,
                                           fix->finding_count == 1 ? "" : "s"));
        else
            report_add_failure(report, path, error->message);
    }
}

// Whole lines of the old text, from `first` to `last`, and the number of lines that their edits add.
typedef struct {
    uint32_t first, last;
    uint32_t added;
} Change;

typedef struct {
    GString *out;
    const Source *old, *new;
    uint32_t added; // By the changes so far.
} Diff;

static uint32_t count_lines(const Source *source) {
    return source->line_count - (source->line_starts[source->line_count - 1] == source->length);
}

static GArray *list_changes(Arena *arena, const FileFix *fix) {
    GArray *changes = arena_array(arena, sizeof(Change));
    for (unsigned i = 0; i < fix->edits->len; i++) {
        const Edit *edit = &g_array_index(fix->edits, Edit, i);
        Change change = {source_line_at(fix->source, edit->begin), source_line_at(fix->source, edit->end), 0};
        change.added = source_from_text(arena, "", edit->text, strlen(edit->text))->line_count - 1 -
                       (change.last - change.first);
        Change *previous = changes->len ? &g_array_index(changes, Change, changes->len - 1) : NULL;
        if (previous && previous->last >= change.first)
            *previous = (Change){previous->first, change.last, previous->added + change.added};
        else
            g_array_append_val(changes, change);
    }
    return changes;
}

static const char *whole_line(const Source *source, uint32_t line, size_t *length) {
    const uint32_t begin = source->line_starts[line - 1];
    *length = (line < source->line_count ? source->line_starts[line] : source->length) - begin;
    return source->text + begin;
}

// From `first` up to `end`.
static void write_lines(GString *out, char sign, const Source *source, uint32_t first, uint32_t end) {
    for (uint32_t line = first; line < end; line++) {
        g_string_append_c(out, sign);
        if (line == 1 && source->has_bom && g_str_equal(source->encoding, "UTF-8"))
            g_string_append_unichar(out, 0xFEFF);
        size_t length = 0;
        const char *text = whole_line(source, line, &length);
        g_string_append_len(out, text, (gssize)length);
        if (out->str[out->len - 1] != '\n')
            g_string_append(out, line < count_lines(source) ? "\n" : "\n\\ No newline at end of file\n");
    }
}

// An edit that adds a line starts at the end of the line before, which it leaves as it is.
static bool keeps_first_line(const Diff *diff, const Change *change) {
    size_t old_length = 0, new_length = 0;
    const char *old = whole_line(diff->old, change->first, &old_length);
    const char *new = whole_line(diff->new, change->first + diff->added, &new_length);
    return old_length == new_length && memcmp(old, new, old_length) == 0;
}

static void write_hunk(Diff *diff, const Change *changes, unsigned count) {
    const uint32_t first = changes[0].first - MIN(changes[0].first - 1, CONTEXT_LINES);
    const Change *final = &changes[count - 1];
    const uint32_t end = MIN(final->last + CONTEXT_LINES, count_lines(diff->old)) + 1;
    uint32_t added = 0;
    for (unsigned i = 0; i < count; i++)
        added += changes[i].added;
    g_string_append_printf(diff->out, "@@ -%u,%u +%u,%u @@\n", first, end - first, first + diff->added,
                           end - first + added);
    uint32_t line = first;
    for (const Change *change = changes; change <= final; change++) {
        const uint32_t from = change->first + keeps_first_line(diff, change);
        write_lines(diff->out, ' ', diff->old, line, from);
        line = change->last + 1;
        write_lines(diff->out, '-', diff->old, from, line);
        write_lines(diff->out, '+', diff->new, from + diff->added, line + diff->added + change->added);
        diff->added += change->added;
    }
    write_lines(diff->out, ' ', diff->old, line, end);
}

static void write_hunks(GString *out, const FileFix *fix) {
    g_autoptr(Arena) arena = arena_new();
    Diff diff = {out, fix->source, edits_apply(arena, fix->source, fix->edits), 0};
    const GArray *list = list_changes(arena, fix);
    const Change *changes = &g_array_index(list, Change, 0);
    for (unsigned first = 0, end = 1; first < list->len; first = end++) {
        while (end < list->len && changes[end].first - changes[end - 1].last <= 2 * CONTEXT_LINES + 1)
            end++;
        write_hunk(&diff, changes + first, end - first);
    }
}

// As git writes it, for `patch` to read a name with odd characters in it.
static void write_name(GString *out, const char *marker, const char *side, const char *path) {
    g_autofree char *escaped = g_strescape(path, NULL);
    if (g_str_equal(escaped, path))
        g_string_append_printf(out, "%s %s/%s%s\n", marker, side, path, strchr(path, ' ') ? "\t" : "");
    else
        g_string_append_printf(out, "%s \"%s/%s\"\n", marker, side, escaped);
}

static void show_on_terminal(const Printer *printer, const char *diff) {
    g_auto(GStrv) lines = g_strsplit(diff, "\n", -1);
    for (char **line = lines; line[1]; line++) {
        const Style style = **line == '+' ? STYLE_GREEN : **line == '-' ? STYLE_RED : STYLE_PLAIN;
        g_auto(GStrv) parts = g_strsplit(g_strchomp(*line), "\t", -1);
        for (char **part = parts; *part; part++) {
            g_string_append(printer->out, part == parts ? "" : "\t");
            printer_text(printer, style, "%s", *part);
        }
        printer_end_line(printer);
    }
}

static void write_diff(const Printer *printer, const FileFix *fix, bool is_for_terminal) {
    g_autoptr(GString) diff = g_string_new(NULL);
    write_name(diff, "---", "a", fix->source->path);
    write_name(diff, "+++", "b", fix->source->path);
    write_hunks(diff, fix);
    if (is_for_terminal) {
        show_on_terminal(printer, diff->str);
        return;
    }
    // A patch has to match the file's bytes, but `patch` cannot work on UTF-16 at all.
    const char *encoding = fix->source->encoding;
    g_autofree char *encoded = g_str_has_prefix(encoding, "UTF-")
                                   ? NULL
                                   : g_convert(diff->str, -1, encoding, "UTF-8", NULL, NULL, NULL);
    g_string_append(printer->out, encoded ? encoded : diff->str);
}

void fixes_show(const Printer *printer, const Options *options, const GPtrArray *fixes, Report *report) {
    unsigned left = report->findings->len;
    for (unsigned i = 0; i < fixes->len; i++) {
        const FileFix *fix = fixes->pdata[i];
        write_diff(printer, fix, printer->has_color || (!options->output && isatty(STDOUT_FILENO)));
    }
    for (unsigned i = 0; i < report->findings->len; i++)
        left -= ((const Finding *)report->findings->pdata[i])->fix != NULL;
    if (left > 0)
        report_add_notice(report, "",
                          arena_printf(report->arena, "%u finding%s no fix; check without --diff to see",
                                       left, left == 1 ? " has" : "s have"));
}
