// cli/check/neighbours.h: the rest of a host's project: its headers, its kernel files and its helpers.
// Nothing is listed, read or parsed until the analysis asks for it.
#pragma once

#include "cli/check/job.h"

typedef struct Neighbours Neighbours;

// It ends with the job.
Neighbours *neighbours_new(const Job *job);

const char *neighbours_root(const Neighbours *neighbours);
// How to read the host file at `path`.
FrontendOptions neighbours_frontend(Neighbours *neighbours, const char *path);
HostProject neighbours_project(Neighbours *neighbours, const Unit *host);
