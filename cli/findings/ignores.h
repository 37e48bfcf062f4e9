// cli/findings/ignores.h: notes `ignore` directives where a file is compiled, and applies them at the end.
// One file's directive may silence what another file's job finds, so a job only takes notes. They are kept
// in a Report, as findings of the rules that they name, so that they can leave the worker.
#pragma once

#include "analyzer/core/report.h"
#include "analyzer/ir/unit.h"

// Notes those of the unit and its headers, unless `notes` is NULL.
void ignores_note(Report *notes, const Unit *unit);

// Whether to report that a directive in `file` silenced no finding of `name`, a rule or a group.
typedef struct {
    bool (*is_needless)(const char *file, const char *name, const void *data);
    const void *data;
} UnusedIgnoreTest;

// Removes the findings that are silenced, and appends those of `unused-ignore` unless `test` is NULL.
// A file that no job took notes of is read here. An unknown rule is a failure.
void ignores_apply(Report *notes, const UnusedIgnoreTest *test, Report *report);
