// cli/check/project_files.h: the rest of a host's project: its headers, its kernel files and its helpers.
// Nothing is listed, read or parsed until the analysis asks for it.
#pragma once

#include "cli/check/job.h"

typedef struct ProjectFiles ProjectFiles;

// It ends with the job.
ProjectFiles *project_files_new(const Job *job);

const char *project_files_root(const ProjectFiles *project);
// How to read the host file at `path`.
FrontendOptions project_files_frontend(ProjectFiles *project, const char *path);
HostProject project_files_for_host(ProjectFiles *project);
// Adds a `not-checked` finding if a file that was asked for had to be left out.
void project_files_report_cutoff(const ProjectFiles *project, const Source *host, Report *report);
// Whether it is such a finding, which bears on the host's kernels as much as on the host.
bool project_files_is_cutoff(const Finding *finding);
