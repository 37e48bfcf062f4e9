// rules/host/misuse/checks.h: the checks that make up api-misuse.
#pragma once

#include "rules/host/finding.h"

typedef void (*MisuseCheck)(RuleContext *ctx, const HostModel *model, const ApiEvent *event);

// objects.c
void misuse_check_handles(RuleContext *ctx, const HostModel *model, const ApiEvent *event);
void misuse_check_contexts(RuleContext *ctx, const HostModel *model, const ApiEvent *event);
void misuse_check_program(RuleContext *ctx, const HostModel *model, const ApiEvent *event);
void misuse_check_user_event(RuleContext *ctx, const HostModel *model, const ApiEvent *event);

// lists.c
void misuse_check_lists(RuleContext *ctx, const HostModel *model, const ApiEvent *event);
void misuse_check_properties(RuleContext *ctx, const HostModel *model, const ApiEvent *event);

// queries.c
void misuse_check_query(RuleContext *ctx, const HostModel *model, const ApiEvent *event);

// memory.c
void misuse_check_host_array(RuleContext *ctx, const HostModel *model, const ApiEvent *event);
void misuse_check_creation(RuleContext *ctx, const HostModel *model, const ApiEvent *event);
void misuse_check_transfer(RuleContext *ctx, const HostModel *model, const ApiEvent *event);
void misuse_check_backing(RuleContext *ctx, const HostModel *model, const ApiEvent *event);
void misuse_check_mapped_use(RuleContext *ctx, const HostModel *model, const ApiEvent *event);
void misuse_check_mapped_pointer(RuleContext *ctx, const HostModel *model, const ApiEvent *event);

// regions.c
void misuse_check_image_creation(RuleContext *ctx, const HostModel *model, const ApiEvent *event);
void misuse_check_region(RuleContext *ctx, const HostModel *model, const ApiEvent *event);

// shared.c
void misuse_check_shared(RuleContext *ctx, const HostModel *model, const ApiEvent *event);
