// rules/host/argument.h: what the rules about a kernel's arguments share. One argument has one fault.
#pragma once

#include "rules/host/finding.h"
#include "rules/host/layout.h"

typedef enum {
    PASSED_UNKNOWN,
    PASSED_VALUE,
    PASSED_BUFFER,
    PASSED_IMAGE,
    PASSED_SAMPLER,
    PASSED_LOCAL,
    // No parameter takes these as such.
    PASSED_MEM,  // A buffer or an image.
    PASSED_NULL, // A null buffer, or local memory.
    PASSED_SVM,
    PASSED_HOST_POINTER,
    PASSED_BARE_HANDLE,
    PASSED_OTHER, // A pipe, or an object that kernels do not take.
} Passed;

// Where several apply, the first wins.
typedef enum { ARGUMENT_FITS, ARGUMENT_KIND, ARGUMENT_LAYOUT, ARGUMENT_SIZE, ARGUMENT_TYPE } ArgumentFault;

// One call that sets an argument, beside the parameter that receives it.
typedef struct {
    const ApiEvent *event;
    const Function *kernel;
    const Variable *param;
    unsigned index;

    Passed wanted, given;
    const HostObject *object;              // That it gives, or NULL.
    LayoutMatch match;                     // Of a value.
    uint64_t size, wanted_size, available; // Given, and in the variable. Each is 0 if not known.
} ArgumentMatch;

// Whether `event` sets an argument that is wrong for every kernel of some set of candidates, and has
// `fault` for the first of them. If so, `argument` is that one's.
bool argument_has_fault(const HostModel *model, const ApiEvent *event, ArgumentFault fault,
                        ArgumentMatch *argument);

// Reports "argument 2 of 'k', 'n', " and the rest, where the user paired this index with this value, and
// relates the parameter. NULL as for host_report.
Finding *argument_report(RuleContext *ctx, const ArgumentMatch *argument, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

// Helps with a value of the wrong size or type, or a handle of the wrong size.
void argument_help_convert(RuleContext *ctx, Finding *finding, const ArgumentMatch *argument);

// The kind of image that a parameter of `type` takes, as a CL_MEM_OBJECT_ constant, or 0.
uint64_t argument_image_type(const Type *type);
