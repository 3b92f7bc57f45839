// .npy files through each system's own calls.
#include "support/harness.hpp"

#include <anylane/npy.hpp>

namespace platform_files_test {

TEST_CASE("a file with a name in Unicode is saved, replaced and loaded") {
    const al::Queue queue = test::queue();
    std::filesystem::path path = u8"gr\u00fc\u00df \u6570 ";
    path += std::to_string(al::detail::process_id()) + ".npy";
    al::save_npy(path, al::upload(queue, {1}));
    const std::vector values{10, 13, 26};  // the bytes that a text mode would change
    al::save_npy(path, al::upload(queue, values));
    CHECK(al::download(al::load_npy<int>(queue, path)) == values);
    CHECK(std::filesystem::remove(path));
}

}  // namespace platform_files_test
