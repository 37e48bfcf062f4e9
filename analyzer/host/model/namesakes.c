// Tells apart the project's kernels of one name, for a program whose source is not known. Each kind of
// evidence keeps the kernels that it speaks for, if there are any. What is left is only wrong if it is for
// all.
#include "analyzer/frontend/lexer.h"
#include "analyzer/host/model/internal.h"
#include "analyzer/host/signature_stability.h"

#include <string.h>

typedef struct {
    const CallSite *site;      // Where the kernel is made.
    const GPtrArray *siblings; // The names of the kernels made from its program; or NULL.
} NamesakeQuery;

// Higher is nearer, and 0 says nothing.
typedef unsigned NamesakeEvidence(const NamesakeQuery *query, const Source *file);

// How many of the last components of `path` some text spells, as `"audio/gain.cl"` spells two.
static unsigned spelt_components(const char *text, size_t length, const char *path) {
    unsigned count = 0;
    for (const char *tail = path + strlen(path); tail > path; count++) {
        for (tail--; tail > path && tail[-1] != '/';)
            tail--;
        const char *at = text;
        while ((at = g_strstr_len(at, text + length - at, tail)) && at > text &&
               (lex_is_word_char(at[-1]) || at[-1] == '-'))
            at++;
        if (!at)
            break;
    }
    return count;
}

// `load_kernel("gain.cl", "gain")`
static unsigned is_named_in_call(const NamesakeQuery *query, const Source *file) {
    unsigned most = 0;
    for (const CallSite *site = query->site; site; site = site->caller)
        if (site->loc.source && site->loc.source->line_count > 0)
            most = MAX(most, spelt_components(site->loc.source->text + site->loc.begin,
                                              site->loc.end - site->loc.begin, file->path));
    return most;
}

// The same program also gives "mute", which only one of the files has.
static unsigned has_siblings(const NamesakeQuery *query, const Source *file) {
    for (unsigned i = 0; query->siblings && i < query->siblings->len; i++)
        if (count_declarations(file, query->siblings->pdata[i]) == 0)
            return 0;
    return 1;
}

// `#include "gain.cl.h"`, or a path that is put together in a way that was not followed.
static unsigned is_named_in_host(const NamesakeQuery *query, const Source *file) {
    unsigned most = 0;
    for (const CallSite *site = query->site; site; site = site->caller)
        if (site->loc.source && site->loc.source->line_count > 0)
            most = MAX(most, spelt_components(site->loc.source->text, site->loc.source->length, file->path));
    return most;
}

// Each tool of a repository keeps its kernels under its own folder. A host that names several of the files
// may use any of them.
static unsigned shared_folders(const NamesakeQuery *query, const Source *file) {
    const CallSite *site = query->site;
    while (site->caller && site->caller->loc.source)
        site = site->caller;
    if (!site->loc.source || is_named_in_host(query, file) > 0)
        return 0;
    g_autofree char *host = g_canonicalize_filename(site->loc.source->path, NULL);
    g_autofree char *kernel = g_canonicalize_filename(file->path, NULL);
    unsigned count = 0;
    for (size_t i = 0; host[i] && host[i] == kernel[i]; i++)
        count += host[i] == '/';
    return count;
}

void namesakes_narrow(GPtrArray *signatures, const CallSite *site, const GPtrArray *siblings) {
    static NamesakeEvidence *const nearest_first[] = {is_named_in_call, has_siblings, is_named_in_host,
                                                      shared_folders};
    const NamesakeQuery query = {.site = site, .siblings = siblings};
    g_autofree unsigned *scores = g_new(unsigned, signatures->len + 1);
    for (size_t kind = 0; kind < G_N_ELEMENTS(nearest_first) && signatures->len > 1; kind++) {
        unsigned best = 0;
        for (unsigned i = 0; i < signatures->len; i++) {
            scores[i] = nearest_first[kind](&query, ((const Signature *)signatures->pdata[i])->build->source);
            best = MAX(best, scores[i]);
        }
        for (unsigned i = signatures->len; i-- > 0;)
            if (scores[i] < best)
                g_ptr_array_remove_index(signatures, i);
    }
}
