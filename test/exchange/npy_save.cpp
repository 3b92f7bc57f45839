// save_npy: the bytes that NumPy would write, and what becomes of a file that was there.
#include "files.hpp"
#include "ordering/held.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>

namespace npy_test {

TEST_CASE("save_npy writes the bytes of np.save, for arrays, slices, expressions, views and scalars") {
    const Folder folder;
    const al::Queue queue = test::queue(al::async);
    const fs::path path = folder / "x.npy";
    for (const std::string shape : {"3, 4, 5", "1, 1, 1", "0, 3, 2", "2, 0, 1000000000000"}) {
        INFO(shape);
        const auto x = numpy::make<double, 3>(queue, "x", "rng.normal(size=(" + shape + "))");
        al::save_npy(path, x);
        CHECK(is_saved_as("x.npy", "x"));
        al::save_npy(path, al::transpose(x));
        CHECK(is_saved_as("x.npy", "x.T"));
        al::save_npy(path, x.slice(al::Slice{.step = -2}));
        CHECK(is_saved_as("x.npy", "x[::-2]"));
        al::save_npy(path, x > 0);
        CHECK(is_saved_as("x.npy", "x > 0"));
    }
    auto x = numpy::make<double, 3>(queue, "x", "rng.normal(size=(3, 4, 5))");
    al::save_npy(path, x.slice(al::Slice{1}));
    CHECK(is_saved_as("x.npy", "x[1:]"));
    al::save_npy(queue, path, x.view().subview({0, 1, 2}, {3, 2, 2}));
    CHECK(is_saved_as("x.npy", "x[:, 1:3, 2:4]"));
    double host[] = {1, 2, 3, 4};
    al::save_npy(queue, path, al::View<double, 3>(host, {2, 1, 2}));
    CHECK(is_saved_as("x.npy", "[[[1., 2.]], [[3., 4.]]]"));
    al::save_npy(path, al::Half(0.1));
    CHECK(is_saved_as("x.npy", "np.float16(0.1)"));
    CHECK(folder.entries() == 1);
}

TEST_CASE("save_npy takes a large array or slice in pieces") {
    const Folder folder;
    const al::Queue queue = test::queue();
    for (const std::string shape : {"2, 1, 400001", "3, 701, 400"}) {
        const auto x = numpy::make<double, 3>(queue, "x", "rng.normal(size=(" + shape + "))");
        al::save_npy(folder / "x.npy", x);
        CHECK(is_saved_as("x.npy", "x"));
        queue.device().release_memory();
        const al::Index cached = queue.device().memory_stats().cached;
        al::save_npy(folder / "x.npy", x.slice(al::all, al::all, al::Slice{.step = -1}));
        CHECK(is_saved_as("x.npy", "x[..., ::-1]"));
        CHECK(queue.device().memory_stats().cached - cached < 4 << 20);
    }
}

TEST_CASE("save_npy keeps links, permissions and pipes, and takes any name") {
    const Folder folder;
    const al::Queue queue = test::queue();
    const auto x = numpy::make<double, 1>(queue, "x", "rng.normal(size=5)");

    const fs::path name = u8"données 数据 😀";
    al::save_npy(folder / name, x);
    CHECK(is_saved_as(name, "x"));
    CHECK_NUMPY(al::load_npy<double>(queue, folder / name), "x");
    al::save_npy(folder / std::string(255, 'n'), x);
    CHECK(is_saved_as(std::string(255, 'n'), "x"));

    fs::create_directory(folder / "inner");
    fs::create_symlink("inner/link", folder / "link");
    fs::create_symlink("../target", folder / "inner/link");
    al::save_npy(folder / "link", 1.0);
    CHECK(is_saved_as("target", "1.0"));
    CHECK(numpy::holds("(folder / 'plain').touch() or (folder / 'plain').stat()[0] == (folder / 'target').stat()[0]"));
    const fs::perms chosen = fs::perms::owner_all | fs::perms::group_write;
    fs::permissions(folder / "target", chosen);
    al::save_npy(folder / "link", x);
    CHECK(is_saved_as("target", "x"));
    CHECK(fs::status(folder / "target").permissions() == chosen);
    CHECK(fs::read_symlink(folder / "link") == "inner/link");
    CHECK(fs::is_symlink(folder / "inner/link"));

    REQUIRE(mkfifo((folder / "pipe").c_str(), 0600) == 0);
    const int reader = open((folder / "pipe").c_str(), O_RDONLY | O_NONBLOCK);
    al::save_npy(folder / "pipe", x);
    std::string piped(128 + 5 * sizeof(double), ' ');
    CHECK(read(reader, piped.data(), piped.size()) == std::ssize(piped));
    close(reader);
    CHECK(piped == bytes_of(folder / "target"));
    test::check_error([&] { al::load_npy<double>(queue, folder / "pipe"); }, {"not a regular file"});
}

// While this lives, a write beyond `bytes` fails as it does on a full disk.
class FileSizeLimit {
public:
    explicit FileSizeLimit(rlim_t bytes) : handler_(std::signal(SIGXFSZ, SIG_IGN)) {
        getrlimit(RLIMIT_FSIZE, &before_);
        const rlimit limit{bytes, before_.rlim_max};
        setrlimit(RLIMIT_FSIZE, &limit);
    }
    FileSizeLimit(const FileSizeLimit&) = delete;
    FileSizeLimit& operator=(const FileSizeLimit&) = delete;
    ~FileSizeLimit() {
        setrlimit(RLIMIT_FSIZE, &before_);
        std::signal(SIGXFSZ, handler_);
    }

private:
    void (*handler_)(int);
    rlimit before_{};
};

TEST_CASE("a save_npy that fails leaves the old file, and nothing else") {
    const Folder folder;
    const al::Queue queue = test::queue(al::async);
    const fs::path path = folder / "x.npy";
    al::save_npy(path, 1.0);
    auto x = numpy::make<double, 3>(queue, "x", "rng.normal(size=(30, 40, 50))");

    SECTION("no room, in a write or when the file is closed") {
        for (const al::Index length : {10, 100'000}) {
            const auto values = numpy::make<double, 1>(queue, "y", "np.ones(" + std::to_string(length) + ")");
            const auto save = [&] {
                const FileSizeLimit limit(150);
                al::save_npy(path, values);
            };
            test::check_error(save, {"save_npy", "x.npy", "cannot write it: File too large"});
        }
    }
    SECTION("failed work, on the array's queue or on another") {
        for (const al::Queue& writer : {queue, test::queue(al::async)}) {
            writer.host([] { throw al::Error("no values"); });
            al::copy(writer, al::Array(x), x);
            test::check_error([&] { al::save_npy(path, x); }, {"no values"});
            test::error_of([&] { writer.wait(); });
        }
    }
    SECTION("failed work on another queue, which has finished already") {
        const al::Queue writer = test::queue(al::async);
        writer.host([] { throw al::Error("no values"); });
        al::copy(writer, al::Array(x), x);
        writer.host([] {});  // by which the runtime learns that a GPU's copy has finished
        CHECK(test::finishes(writer));
        test::check_error([&] { al::save_npy(path, x); }, {"no values"});
        test::error_of([&] { writer.wait(); });
    }
    SECTION("an expression that is stale") {
        const auto positive = x > 0;
        al::copy(queue, al::Array(x), x);
        test::check_error([&] { al::save_npy(path, positive); }, {"save_npy", "was written after"});
    }
    SECTION("a graph's node") {
        const al::Graph graph{queue.device()};
        test::check_error([&] { graph.add([&](al::Queue& own) { al::save_npy(own, path, x); }); }, {"save_npy inside"});
        test::check_error([&] { graph.add([&](al::Queue& own) { al::load_npy<double>(own, path); }); },
                          {"load_npy inside"});
    }
    SECTION("a bad path") {
        test::check_error([&] { al::save_npy(folder / "absent/x.npy", x); }, {"save_npy", "No such file"});
        test::check_error([&] { al::save_npy(folder / "x.npy/x.npy", x); }, {"Not a directory"});
        test::check_error([&] { al::save_npy(folder / ".", x); }, {"a folder"});
        test::check_error([&] { al::save_npy("", x); }, {"names no file"});
        fs::create_symlink("loop", folder / "loop");
        test::check_error([&] { al::save_npy(folder / "loop", x); }, {"symbolic links"});
        fs::remove(folder / "loop");
    }
    if (geteuid() != 0) {
        SECTION("a file that is read-only") {
            fs::permissions(path, fs::perms::owner_read);
            test::check_error([&] { al::save_npy(path, x); }, {"Permission denied"});
        }
    }
    CHECK(is_saved_as("x.npy", "1.0"));
    CHECK(folder.entries() == 1);
}

}  // namespace npy_test
