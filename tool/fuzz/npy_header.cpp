// A libFuzzer target: any start of a .npy file is an Error, or a header that is written and read back the same.
//
//   clang++ -std=c++20 -O1 -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all -I include
//       tool/fuzz/npy_header.cpp -o fuzz && ./fuzz -max_total_time=60 <a folder of .npy files>
#include <anylane/npy/header.hpp>

#include <cstdlib>

namespace {

namespace npy = anylane::detail::npy;

npy::Header header_of(std::string_view file) {
    const std::string where;
    const npy::Preamble preamble = npy::parse_preamble(file.substr(0, npy::longest_preamble), where);
    return npy::HeaderParser(file.substr(preamble.begin, preamble.length), where).parse();
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
    npy::Header header;
    try {
        header = header_of({data, size});
    } catch (const anylane::Error&) {
        return 0;
    }
    const npy::Header again = header_of(npy::format_header(header.type, header.shape));
    if (again.type != header.type || again.shape != header.shape) std::abort();
    return 0;
}
