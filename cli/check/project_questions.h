// cli/check/project_questions.h: what reading a host asked of its project, so that a later run can ask again.
// The files that the project looks at for an answer stay out of the file trace: only the answer counts.
#pragma once

#include "cli/check/project_files.h"

#define PROJECT_QUESTIONS_TYPE "a(yuayay)"

typedef struct ProjectQuestions ProjectQuestions;

ProjectQuestions *project_questions_new(Arena *arena, ProjectFiles *project);

// As project_files_frontend and project_files_for_host, but each question is noted.
FrontendOptions project_questions_frontend(ProjectQuestions *questions, const char *path);
HostProject project_questions_for_host(ProjectQuestions *questions);

// Floating.
GVariant *project_questions_pack(const ProjectQuestions *questions);
// Whether `project` gives the answers that were packed.
bool project_questions_hold(Arena *arena, ProjectFiles *project, GVariant *packed);
