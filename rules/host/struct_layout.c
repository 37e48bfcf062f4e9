#include "rules/host/argument.h"
#include "rules/host/contents.h"
#include "rules/host/example.h"

static void check(RuleContext *ctx, const HostModel *model, const ApiEvent *event) {
    ArgumentMatch argument;
    contents_check(ctx, model, event, LAYOUT_FIELDS_DIFFER);
    if (!argument_has_fault(model, event, ARGUMENT_LAYOUT, &argument))
        return;
    g_autofree char *how = layout_describe(&argument.match);
    contents_relate_structs(ctx, argument_report(ctx, &argument, "is laid out differently: %s", how),
                            &argument.match);
}

// clang-format off
#define EXAMPLE(colour) HOST_EXAMPLE( \
    WITH_KERNEL("paint", "struct lamp { int lit; float4 colour; }; kernel void paint(struct lamp l) {}") \
    "    struct { cl_int lit; " colour "; } lamp = {0};\n" \
    CALL("clSetKernelArg(kernel, 0, sizeof lamp, &lamp)"))
// clang-format on

const Rule rule_struct_layout = {
    .id = "struct-layout",
    .severity = SEVERITY_ERROR,
    .check_host = check,
    .summary = "the host and the kernel lay out a struct differently",
    .explanation =
        "A struct that is passed by value or in a buffer must have the same size on both sides, and each field the same offset and type. They part easily: a float4 is aligned to 16 bytes and a float[4] to 4, a float3 takes 16 bytes, and long is not 8 bytes on every host. Declare the host's fields with the cl_ types, in the kernel's order.",
    .bad = EXAMPLE("cl_float colour[4]"),
    .good = EXAMPLE("cl_float4 colour"),
    .example_language = LANGUAGE_C,
};
