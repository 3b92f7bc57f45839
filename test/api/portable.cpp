// The portable instruction set, which any CPU can run.
#include "check.hpp"

#include <anylane/simd.hpp>

#include <string_view>

namespace al = anylane;

int main() {
    using Isa = al::isa::Portable<16>;
    CHECK(std::string_view(Isa::name) == "portable" && al::isa::Portable<64>::register_bytes == 64);
    CHECK(al::isa::Portable<32>::has_fma == Isa::has_fma);
    const al::Simd<float, 8, Isa> x{0.5F, -1.5F, 2, 3, -4, 5, 6, -7.25F};
    CHECK((x < 0).to_ullong() == 0x92);
    CHECK(al::floor(x).to_string() == "{0,-2,2,3,-4,5,6,-8}");
}
