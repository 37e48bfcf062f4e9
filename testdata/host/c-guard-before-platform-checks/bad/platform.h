#if !defined(__unix) && !defined(__APPLE__)
#error This system is not supported
#endif
#if defined(__clang__) && __clang_major__ < 4
#error This compiler is too old
#endif
