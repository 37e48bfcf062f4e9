// analyzer/ir/cxx_operations.h: the functions that the lowering of C++ makes up, for the interpreter to carry
// out. Each works on an object of any type, which it takes by reference as its first argument. An object of a
// library's class whose bytes are all zero is one that was constructed with no arguments.
#pragma once

#define CXX_CONSTRUCT "__construct" // A library's object, from the items in braces that follow.
#define CXX_COPY "__copy"           // Constructs it as a copy of the second.
#define CXX_ASSIGN "__assign"       // The same, in place of what it was.
#define CXX_MOVE "__move"           // These two may leave the second empty.
#define CXX_MOVE_ASSIGN "__move_assign"
#define CXX_DESTROY "__destroy"
#define CXX_DELETE "__delete" // Takes a pointer.
#define CXX_END "__end"       // The address past a range's last element.
// The address in a slot of a closure's table. It takes the slot, and then the address of what was captured.
#define CXX_CAPTURE "__capture"
