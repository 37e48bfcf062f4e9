// analyzer/frontend/python/imports.h: which file of the project an `import` means. Nothing is run.
// A module is known by its stem: the absolute path of its package's folder, or of its file without `.py`.
#pragma once

#include "analyzer/core/source.h"

// The stem of what the file `importer` calls `name`, which starts with dots if it is relative. NULL if it is
// not near that file, as an installed library is not.
char *python_find_module(const char *importer, const char *name);
// The same for a module inside the package at `stem`.
char *python_find_submodule(const char *stem, const char *name);
// The file that holds a module's code. NULL for a namespace package.
char *python_module_file(const char *stem);
char *python_module_stem(const char *file);
// The folder of the outermost package around `file`, or else the file's own.
char *python_top_folder(const char *file);

// Whether `source` imports PyOpenCL, or imports from the project what is written with it. It reads only text.
bool python_leads_to_opencl(const Source *source);
