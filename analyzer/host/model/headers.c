// The embedded headers of clCompileProgram: programs that another includes by name.
#include "analyzer/host/model/internal.h"

#include <string.h>

// Real programs have a few. It ends a cycle, which only the headers' own guards would.
enum { MAX_INCLUSIONS = 256 };

typedef struct {
    const HostModel *model;
    const Operand *headers;
    char **names;
    GRegex *include;
    GHashTable *skipped; // Of HostObject: the headers that are being embedded, or that say `#pragma once`.
    unsigned inclusions;
    TextBuilder *out;
} Embedder;

static void embed_source(Embedder *embedder, const Text *source);

static void embed_header(Embedder *embedder, Handle handle) {
    HostObject *header = model_find(embedder->model, handle, OBJECT_PROGRAM);
    if (!header || ++embedder->inclusions > MAX_INCLUSIONS) {
        text_append_hole(embedder->out);
        return;
    }
    if (!g_hash_table_add(embedder->skipped, header))
        return;
    const Text text = text_view(&header->program.source);
    embed_source(embedder, &text);
    text_append_computed(embedder->out, "\n", 1, (Loc){0});
    if (!strstr(text.bytes, "pragma once"))
        g_hash_table_remove(embedder->skipped, header);
}

// The position of the first header of that name, or -1.
static int header_named(const Embedder *embedder, const char *name) {
    for (unsigned i = 0; i < embedder->headers->list.count && embedder->names[i]; i++)
        if (g_str_equal(embedder->names[i], name))
            return (int)i;
    return -1;
}

static void embed_source(Embedder *embedder, const Text *source) {
    g_autoptr(GMatchInfo) match = NULL;
    size_t copied = 0;
    for (g_regex_match(embedder->include, source->bytes, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, 1);
        const int position = name && *name ? header_named(embedder, name) : -1;
        if (name && *name && position < 0)
            continue; // It is a file.
        int begin = 0;
        int end = 0;
        g_match_info_fetch_pos(match, 0, &begin, &end);
        text_append(embedder->out, source, copied, (size_t)begin - copied);
        copied = (size_t)end;
        if (position >= 0)
            embed_header(embedder, operand_handle(&embedder->headers->list.items[position]));
    }
    text_append(embedder->out, source, copied, source->length - copied);
}

void model_embed_headers(const HostModel *model, const ApiEvent *event, const Text *source,
                         TextBuilder *out) {
    const Operand *headers = event_operand(event, ROLE_OBJECTS),
                  *names = event_operand(event, ROLE_HEADER_NAMES);
    if (headers->kind != OPERAND_LIST || names->kind != OPERAND_TEXT || !text_is_complete(names->text)) {
        text_append_hole(out);
        return;
    }
    g_auto(GStrv) lines = g_strsplit(names->text->bytes, "\n", -1);
    // `#pragma once` goes too, since a compiler warns of it outside a header.
    g_autoptr(GRegex) include =
        g_regex_new("^[ \\t]*#[ \\t]*(?:include[ \\t]*[\"<]([^\">\\n]+)[\">]|pragma once\\b)",
                    G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GHashTable) skipped = g_hash_table_new(NULL, NULL);
    embed_source(&(Embedder){model, headers, lines, include, skipped, 0, out}, source);
}
