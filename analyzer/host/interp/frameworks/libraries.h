// analyzer/host/interp/frameworks/libraries.h: C++ libraries over OpenCL, by the rows of libraries.def.
// Such a library owns the objects that it makes, and looks at the status of each call itself.
#pragma once

#include "analyzer/host/interp/cxx/bindings.h"

typedef enum {
    LIBRARY_FORWARD,         // Makes the call `api`, with each argument in its role.
    LIBRARY_MAKE,            // Makes a program of ROLE_SOURCE, builds it, and makes the kernel ROLE_NAME.
    LIBRARY_SET,             // Sets one argument at ROLE_INDEX, or all that follow the roles from index 0 on.
    LIBRARY_DESCRIBE,        // Makes an object of FORM_DESCRIBED.
    LIBRARY_SHAPE,           // Gives a matrix its number of dimensions.
    LIBRARY_CONTAIN,         // Makes an object of FORM_CONTAINER, with ROLE_SIZE elements.
    LIBRARY_COUNT,           // Gives that number.
    LIBRARY_LEND,            // Gives a way to the container's contents that is not followed.
    LIBRARY_SELF,            // Gives the object, as the wrapper that it starts with.
    LIBRARY_KEEP_SOURCE,     // Makes an object that holds ROLE_SOURCE.
    LIBRARY_EMBEDDED_SOURCE, // The same for the file after which the object's variable is named.
    LIBRARY_KEEP_NUMBERS,    // Makes an object that holds its arguments, a word each.
    LIBRARY_FORMAT,          // Gives the string that `printf` would print.
    LIBRARY_IS_EMPTY,
    LIBRARY_WAIT,
    LIBRARY_ASK, // Changes nothing.
} LibraryAction;

// What an object of a class becomes as a kernel's argument.
typedef enum {
    FORM_VALUE,
    FORM_UNKNOWN, // One argument, of which nothing is known.
    FORM_MEMORY,
    FORM_SAMPLER,
    FORM_LOCAL,     // Local memory for the number of elements that it holds.
    FORM_CONTAINER, // The buffer that it starts with. Its copy has a buffer of its own.
    FORM_MATRIX,    // A buffer, and then `int`s: its steps, its offset and its size in each dimension.
    FORM_DESCRIBED, // A matrix with some of those left out, or a size and a pointer.
} ArgumentForm;

// Their values are those of cv::ocl::KernelArg, whose constructor takes them.
enum { MATRIX_POINTER_ONLY = 16, MATRIX_NO_SIZE = 256 };

enum { MAX_LIBRARY_ROLES = 8 };

typedef struct {
    const char *owners, *members;
    LibraryAction action;
    Role roles[MAX_LIBRARY_ROLES];
    bool is_variadic; // More arguments may follow.

    const char *api;
    bool is_blocking;
    // For each number of dimensions, what the global size is rounded up to where no local size is given. With
    // one, it is rounded up to that.
    uint16_t rounds_to[MAX_DIMENSIONS][MAX_DIMENSIONS];
    bool reads_files;
    const char *folder, *suffix;
    unsigned flags, least_count;
} LibraryCall;

// libraries.c

// False if no row fits.
bool library_run(const char *owner, const CxxCall *cxx, Value *result);
bool library_has_call(const Function *function);
ObjectKind library_wrapper_kind(const Type *type);
ArgumentForm library_argument_form(const Type *type);
// NULL if the row has no such role, or the call leaves it out.
const CxxArgument *library_argument(const LibraryCall *row, const CxxCall *cxx, Role role);
// Where the call is to put the object that it makes, and then its result.
Value library_target(const CxxCall *cxx);
Value library_result(const CxxCall *cxx, Value target);
BindingRequest library_request(const CxxCall *cxx, const char *name);

// library_arguments.c

typedef bool LibraryHandler(const LibraryCall *row, const CxxCall *cxx, Value *result);
LibraryHandler library_set, library_describe, library_shape, library_contain;
