// analyzer/builds/evidence.h: what a project's text says of how a kernel file is built, the nearest first.
#pragma once

#include "analyzer/builds/kernel_text.h"
#include "analyzer/builds/option_groups.h"

typedef struct {
    const Source *source;
    OptionSyntax syntax;
} EvidenceSource;

// The paths are as shown to the user, and each list ends with NULL.
typedef struct {
    const GArray *sources; // Of EvidenceSource: the hosts and build files for which evidence_may_be_in holds.
    const char *const *kernel_files, *const *headers;
    GHashTable *option_macros; // As option_macros_add gives them. Their users are among the sources too.
} ProjectText;

// Whether a host or a build file with these bytes may have something to say. It is quick, and errs towards
// yes.
bool evidence_may_be_in(const char *text);

typedef struct ProjectEvidence ProjectEvidence;
ProjectEvidence *evidence_new(Arena *arena, KernelTexts *texts, ProjectText project);

typedef enum {
    NEARNESS_BESIDE,    // A host names the file or one of its kernels close by.
    NEARNESS_SAME_HOST, // It does so elsewhere; or it is a build file of the kernel's folder, or of one
                        // above.
    NEARNESS_FAR,
} Nearness;

typedef struct {
    const OptionGroup *group;
    Nearness nearness;
    unsigned unusual_types;  // How far its types are from `float`.
    unsigned folders, lines; // Between it and the kernel file, and between it and a mention of that.
} RankedGroup;

// What bears on one kernel file.
typedef struct FileEvidence FileEvidence;
FileEvidence *evidence_for(Arena *arena, ProjectEvidence *evidence, const KernelText *file);

// Of RankedGroup: all of them, the best first.
const GArray *evidence_groups(const FileEvidence *evidence);
// Where a host gives `name` to something that may make an option of it; or no place.
Loc evidence_of_helper(const FileEvidence *evidence, const char *name);

typedef struct {
    const KernelText *text;
    bool has_kernels;
    Loc joined_at; // Where the project names it together with the file; or no place.
} Prelude;

// Of Prelude: the files that define `name` and may be put in front of this one, the best first.
GArray *evidence_preludes(FileEvidence *evidence, const char *name);
// Of paths: the folders in which `#include` would find `header`, the nearest first.
GPtrArray *evidence_folders(const FileEvidence *evidence, const char *header);
// Whether another kernel file has an `#include` of this one.
bool evidence_is_included(FileEvidence *evidence);
