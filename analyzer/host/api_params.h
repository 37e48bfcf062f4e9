// analyzer/host/api_params.h: the preprocessor's loop over the parameters of a row of api.def.
#pragma once

// Gives `each(name, type, role)` for each `(type, role)`, with commas between. The names all differ.
#define FOR_EACH_PARAM(each, ...)                                                                            \
    PARAMS_FIFTEENTH(__VA_ARGS__, PARAMS_14, PARAMS_13, PARAMS_12, PARAMS_11, PARAMS_10, PARAMS_9, PARAMS_8, \
                     PARAMS_7, PARAMS_6, PARAMS_5, PARAMS_4, PARAMS_3, PARAMS_2, PARAMS_1,                   \
                     unused)(each, __VA_ARGS__)

#define UNPARENTHESIZED(...) __VA_ARGS__

#define PARAMS_FIFTEENTH(a, b, c, d, e, f, g, h, i, j, k, l, m, n, chosen, ...) chosen
#define PARAMS_APPLY(each, ...) each(__VA_ARGS__)
#define PARAMS_1(each, param) PARAMS_APPLY(each, p1, UNPARENTHESIZED param)
#define PARAMS_2(each, param, ...) PARAMS_APPLY(each, p2, UNPARENTHESIZED param), PARAMS_1(each, __VA_ARGS__)
#define PARAMS_3(each, param, ...) PARAMS_APPLY(each, p3, UNPARENTHESIZED param), PARAMS_2(each, __VA_ARGS__)
#define PARAMS_4(each, param, ...) PARAMS_APPLY(each, p4, UNPARENTHESIZED param), PARAMS_3(each, __VA_ARGS__)
#define PARAMS_5(each, param, ...) PARAMS_APPLY(each, p5, UNPARENTHESIZED param), PARAMS_4(each, __VA_ARGS__)
#define PARAMS_6(each, param, ...) PARAMS_APPLY(each, p6, UNPARENTHESIZED param), PARAMS_5(each, __VA_ARGS__)
#define PARAMS_7(each, param, ...) PARAMS_APPLY(each, p7, UNPARENTHESIZED param), PARAMS_6(each, __VA_ARGS__)
#define PARAMS_8(each, param, ...) PARAMS_APPLY(each, p8, UNPARENTHESIZED param), PARAMS_7(each, __VA_ARGS__)
#define PARAMS_9(each, param, ...) PARAMS_APPLY(each, p9, UNPARENTHESIZED param), PARAMS_8(each, __VA_ARGS__)
#define PARAMS_10(each, param, ...)                                                                          \
    PARAMS_APPLY(each, p10, UNPARENTHESIZED param), PARAMS_9(each, __VA_ARGS__)
#define PARAMS_11(each, param, ...)                                                                          \
    PARAMS_APPLY(each, p11, UNPARENTHESIZED param), PARAMS_10(each, __VA_ARGS__)
#define PARAMS_12(each, param, ...)                                                                          \
    PARAMS_APPLY(each, p12, UNPARENTHESIZED param), PARAMS_11(each, __VA_ARGS__)
#define PARAMS_13(each, param, ...)                                                                          \
    PARAMS_APPLY(each, p13, UNPARENTHESIZED param), PARAMS_12(each, __VA_ARGS__)
#define PARAMS_14(each, param, ...)                                                                          \
    PARAMS_APPLY(each, p14, UNPARENTHESIZED param), PARAMS_13(each, __VA_ARGS__)
