// Gives back the macros that push_macros.hpp set aside.

#pragma pop_macro("I")
#pragma pop_macro("complex")

#pragma pop_macro("Above")
#pragma pop_macro("Always")
#pragma pop_macro("Below")
#pragma pop_macro("Bool")
#pragma pop_macro("Complex")
#pragma pop_macro("False")
#pragma pop_macro("None")
#pragma pop_macro("NoValue")
#pragma pop_macro("Status")
#pragma pop_macro("Success")
#pragma pop_macro("True")
#pragma pop_macro("Unsorted")

#pragma pop_macro("far")
#pragma pop_macro("interface")
#pragma pop_macro("max")
#pragma pop_macro("min")
#pragma pop_macro("near")
