// Passes only with the device, the order and the argument that its registration asks for.
#include "count.hpp"

#include <cstdlib>
#include <string>

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): an exception fails the test
    if (argc != 2) return EXIT_FAILURE;
    const anylane::Queue queue{anylane::default_device()};
    anylane::Array<int> out{queue, 2};
    count_threads(queue, std::stoi(argv[1]), out.view());
    const bool is_right = queue.device().name() == "sim64" && anylane::download(out) == std::vector{96, 0};
    return is_right ? EXIT_SUCCESS : EXIT_FAILURE;
}
