#include "cli/fix/diff.h"

#include "cli/fix/fix.h"
#include "cli/output/output.h"

#include <string.h>
#include <unistd.h>

#define UTF8_BYTE_ORDER_MARK "\xEF\xBB\xBF"

enum { CONTEXT_LINES = 3 };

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
            g_string_append(out, UTF8_BYTE_ORDER_MARK);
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

// Tabs and page breaks stay.
static void show_lines(const Printer *printer, const char *diff) {
    g_auto(GStrv) lines = g_strsplit(diff, "\n", -1);
    for (char **line = lines; line[1]; line++) {
        const Style style = **line == '+' ? STYLE_GREEN : **line == '-' ? STYLE_RED : STYLE_PLAIN;
        for (const char *at = *line; *at;) {
            const size_t length = strcspn(at, "\t\f"), spaces = strspn(at + length, "\t\f");
            printer_text(printer, style, "%.*s", (int)length, at);
            g_string_append_len(printer->out, at + length, (gssize)spaces);
            at += length + spaces;
        }
        printer_end_line(printer);
    }
}

// Without what only records how the file was saved.
static char *visible_text(const GString *diff) {
    g_autoptr(GRegex) saved_form =
        g_regex_new("\\r(?=\\n)|(?<=\\n[-+ ])" UTF8_BYTE_ORDER_MARK, G_REGEX_RAW, 0, NULL);
    return g_regex_replace_literal(saved_form, diff->str, (gssize)diff->len, 0, "", 0, NULL);
}

static bool is_escaped_diff(const char *diff) {
    g_autoptr(GString) shown = g_string_new(NULL);
    show_lines(&(Printer){.out = shown}, diff);
    return g_str_equal(shown->str, diff);
}

// A patch has to match the file's bytes, but `patch` cannot work on UTF-16 at all.
static void write_exactly(GString *out, const char *diff, const char *encoding) {
    g_autofree char *encoded =
        g_str_has_prefix(encoding, "UTF-") ? NULL : g_convert(diff, -1, encoding, "UTF-8", NULL, NULL, NULL);
    g_string_append(out, encoded ? encoded : diff);
}

static void write_diff(const Printer *printer, const Options *options, const FileFix *fix, Report *report) {
    const char *path = fix->source->path;
    g_autoptr(GString) diff = g_string_new(NULL);
    write_name(diff, "---", "a", path);
    write_name(diff, "+++", "b", path);
    write_hunks(diff, fix);

    g_autofree char *visible = visible_text(diff);
    if (printer->has_color || (!options->output && isatty(STDOUT_FILENO))) {
        show_lines(printer, visible);
    } else if (output_is_file(options->output) || is_escaped_diff(visible)) {
        write_exactly(printer->out, diff->str, fix->source->encoding);
    } else {
        show_lines(printer, visible);
        report_add_notice(report, path,
                          arena_printf(report->arena,
                                       "%s: its diff is shown with escapes; -o FILE gives one that applies",
                                       path));
    }
}

void fixes_show(const Printer *printer, const Options *options, const GPtrArray *fixes, Report *report) {
    for (unsigned i = 0; i < fixes->len; i++)
        write_diff(printer, options, fixes->pdata[i], report);
    unsigned left = 0;
    for (unsigned i = 0; i < report->findings->len; i++) {
        const Finding *finding = report->findings->pdata[i];
        left += !finding->fix &&
                (finding->severity != SEVERITY_NOTE || !g_str_equal(finding->rule, rule_not_checked.id));
    }
    if (left > 0)
        report_add_notice(report, "",
                          arena_printf(report->arena, "%u finding%s no fix; check without --diff to see",
                                       left, left == 1 ? " has" : "s have"));
}
