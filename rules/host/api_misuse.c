#include "rules/host/example.h"
#include "rules/host/misuse/checks.h"

static const MisuseCheck checks[] = {
    misuse_check_handles,    misuse_check_lists,          misuse_check_properties,
    misuse_check_query,      misuse_check_contexts,       misuse_check_program,
    misuse_check_user_event, misuse_check_creation,       misuse_check_image_creation,
    misuse_check_transfer,   misuse_check_region,         misuse_check_backing,
    misuse_check_mapped_use, misuse_check_mapped_pointer, misuse_check_shared,
    misuse_check_host_array,
};

static void check(RuleContext *ctx, const HostModel *model, const ApiEvent *event) {
    // This rule is for what no other has a name for.
    for (size_t i = 0; i < G_N_ELEMENTS(checks) && !host_model_is_faulty(model); i++)
        checks[i](ctx, model, event);
}

// clang-format off
#define EXAMPLE(type) HOST_EXAMPLE( \
    "    " type " bytes;\n" \
    CALL("clGetDeviceInfo(device, CL_DEVICE_LOCAL_MEM_SIZE, sizeof bytes, &bytes, NULL)"))
// clang-format on

const Rule rule_api_misuse = {
    .id = "api-misuse",
    .severity = SEVERITY_ERROR,
    .check_host = check,
    .summary = "a call that the specification refuses or leaves undefined",
    .explanation =
        "This covers the calls that no other rule does: a malformed list of properties or devices, a string with no terminator, a query of the wrong call or into the wrong variable, objects from different contexts, a kernel from a program that was never built or linked, a wait for a user event that the same thread sets later, a buffer call on an image, a copy onto itself, a pitch that is less than its rows, a fill that does not fit its pattern, a transfer that the buffer's flags forbid, a command on a buffer that is still mapped, a mapped pointer that is used after its unmap, and coarse-grained shared memory that the host uses without a map.",
    .bad = EXAMPLE("cl_uint"),
    .good = EXAMPLE("cl_ulong"),
    .example_language = LANGUAGE_C,
};
