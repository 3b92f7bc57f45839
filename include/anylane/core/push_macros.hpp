// Sets aside the macros of common C headers that take ordinary names. Each public header includes this first and
// pop_macros.hpp last, so neither has a guard.

// <complex.h>
#pragma push_macro("I")
#undef I
#pragma push_macro("complex")
#undef complex

// <X11/Xlib.h>
#pragma push_macro("Above")
#undef Above
#pragma push_macro("Always")
#undef Always
#pragma push_macro("Below")
#undef Below
#pragma push_macro("Bool")
#undef Bool
#pragma push_macro("Complex")
#undef Complex
#pragma push_macro("False")
#undef False
#pragma push_macro("None")
#undef None
#pragma push_macro("NoValue")
#undef NoValue
#pragma push_macro("Status")
#undef Status
#pragma push_macro("Success")
#undef Success
#pragma push_macro("True")
#undef True
#pragma push_macro("Unsorted")
#undef Unsorted

// <windows.h> and much old C
#pragma push_macro("far")
#undef far
#pragma push_macro("interface")
#undef interface
#pragma push_macro("max")
#undef max
#pragma push_macro("min")
#undef min
#pragma push_macro("near")
#undef near
