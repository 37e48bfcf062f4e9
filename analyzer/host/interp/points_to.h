// analyzer/host/interp/points_to.h: the abstract objects of points_to.c, for the two parts that ask which
// other code may use them: sharers.c and settle.c.
#pragma once

#include "analyzer/host/interp/choices.h"

typedef struct {
    int64_t offset;
    Handle handle; // 0 for something that is not known.
    ObjectKind kind;
    const Function *entry;
    bool has_path; // It is in a longer path too.
} StoredHandle;

typedef enum { ANSWER_NONE, ANSWER_OPEN, ANSWER_CLOSED } AnswerQuality;

// A load that memory could not answer.
typedef struct {
    int64_t offset;
    ObjectKind kind;
    const Function *entry;
    AnswerQuality quality;  // Of the latest answer.
    Handle answer;          // It is given again, so that one run of an entry point sees one kernel.
    unsigned run, revision; // When it was given.
} UnresolvedLoad;

// A variable; a field, in whichever struct; or a path, which is a field of what another object holds.
typedef struct AbstractObject AbstractObject;
struct AbstractObject {
    const char *name;
    bool is_public; // Other files can name it.
    bool is_local, is_parameter;
    bool is_mixed;   // It was given a struct or a pointer from elsewhere, so its paths tell only a part.
    bool is_exposed; // Code out of sight can reach what it holds.

    AbstractObject *holder, *field; // Of a path; else NULL.
    AbstractObject *suffix;         // The same path without its first step, which covers more structs.
    int64_t holder_offset;
    unsigned depth; // Its number of holders.

    GArray *stores, *loads;
    unsigned revision;
};

struct PointsTo {
    Arena *arena;
    GHashTable *by_declaration; // From a Variable or a Field to its AbstractObject.
    GHashTable *by_name;        // The same for fields, which each unit declares anew.
    GHashTable *paths;          // Of AbstractObject.
    GHashTable *holding_types;  // From a Type to whether it may hold handles.
    GPtrArray *objects;         // In the order in which they were met.
    const Function *entry;
    unsigned run, pass;

    GArray *tabled;   // Of TabledKernel: those whose index the functions being followed may yet return.
    bool has_indices; // An integer stands for a kernel.

    GPtrArray *units;        // Of Unit: all that are linked.
    GPtrArray *to_follow;    // Of Unit.
    GHashTable *followed;    // The paths of the files that have been looked at for that.
    GHashTable *own_entries; // Of Function: the entry points that lead into the file being checked.
    GHashTable *searches;    // Of strings: what the project has been asked.
    GHashTable *completed;   // Of Function: those that have been followed to their end.
    GHashTable *skipped;     // Of Stmt: those that have been summarized.
    GHashTable *exposed;     // Of Handle: code out of sight may set its arguments.
    GHashTable *unrecorded;  // Of Handle: it is kept in a place that no abstract object stands for.
};

// Whether an object of `type` holds kernels or programs, and not merely a pointer to a struct that does.
bool points_to_holds_handles(PointsTo *points_to, const Type *type);
// How well the stores so far answer `load`.
AnswerQuality points_to_quality(const AbstractObject *object, const UnresolvedLoad *load);
// Adds the members of `handle`, if it is a kernel, to `set`.
void points_to_add_members(const Machine *machine, GHashTable *set, Handle handle);

// sharers.c: the search for the other files that use `object`, by the rarest of the names on its path.
// It finds none if they cannot name it.
UnitSearch sharers_of(const Machine *machine, const AbstractObject *object, NameUse use);
// Whether all of those that mention it have been followed.
bool sharers_are_followed(const Machine *machine, const AbstractObject *object);

// settle.c: `function` has been followed as far as it will be.
void settle_leave(Machine *machine, const Function *function);
