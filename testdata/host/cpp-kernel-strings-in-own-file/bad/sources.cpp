#include "engine.h"

std::string Sources::common = "typedef float real;\n";
std::string Sources::accumulate = Sources::common + R"(kernel void accumulate(global real *sums, int count, int step) {})";
std::string Sources::invert = Sources::common + R"(kernel void invert(global real *sums, long count) {})";
