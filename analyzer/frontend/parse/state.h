// analyzer/frontend/parse/state.h: what parse.c, locations.c and headers.c share.
#pragma once

#include "analyzer/frontend/parse/parse.h"

// One of clang's locations in our terms.
typedef struct {
    Loc loc;  // Empty, but for a location in a macro's body, where it is that macro's use.
    Loc use;  // Where the outermost macro around the location starts, or no place.
    Loc body; // Where it is written in a macro's body, or no place.
} ResolvedLocation;

typedef struct {
    CXSourceLocation location;
    ResolvedLocation resolved;
} CachedLocation;

enum { CACHED_LOCATIONS = 4 };

struct Parse {
    Arena *arena;
    const Source *source;
    const char *main_path; // As clang is given it.
    const GPtrArray *args;
    GArray *unsaved;       // Of CXUnsavedFile: the files whose text clang takes from us.
    GHashTable *header_at; // Display path to Source.
    CompileBudget budget;
    const Dialect *dialect; // NULL for a host.
    bool is_host;
    bool needs_rerun;
    bool keeps_record; // Of what the preprocessor did. It costs time.

    // From the last run of clang.
    CXTranslationUnit clang;
    GPtrArray *included;   // Of CXFile.
    GHashTable *source_of; // CXFile to Source, for the user's files.
    GPtrArray *headers;
    GArray *errors, *syntax_errors;

    // Answers that are kept for the next to ask.
    GHashTable *macro_names;
    CachedLocation cached_locations[CACHED_LOCATIONS]; // A ring.
    unsigned cached_location_count;
    Loc last_use;
};

// headers.c

// Has clang read `source` from us, not from the disk, in a run that it asks for.
void parse_supply_file(Parse *parse, const char *path, const Source *source);
// Spares a second run for those that clang cannot read as they are.
void parse_load_forced_includes(Parse *parse);
// Loads the user's files among those that the last run included. It may ask for another run.
bool parse_load_headers(Parse *parse, const char *main_path, GError **error);
