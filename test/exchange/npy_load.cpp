// load_npy on files that NumPy wrote, and on damaged ones.
#include "files.hpp"

#include <complex>
#include <random>

namespace npy_test {

struct Converter {
    std::string type;
    void (*load_and_save)(const al::Queue& queue, const fs::path& from, const fs::path& to);
};

template <class T>
Converter converter(const char* type) {
    return {type, [](const al::Queue& queue, const fs::path& from, const fs::path& to) {
                al::save_npy(queue, to, al::load_npy<T>(queue, from));
            }};
}

TEST_CASE("load_npy converts between any two of NumPy's types, unless that could lose something") {
    const Converter all[] = {converter<bool>("bool"),
                             converter<std::int8_t>("int8"),
                             converter<std::int16_t>("int16"),
                             converter<std::int32_t>("int32"),
                             converter<std::int64_t>("int64"),
                             converter<std::uint8_t>("uint8"),
                             converter<std::uint16_t>("uint16"),
                             converter<std::uint32_t>("uint32"),
                             converter<std::uint64_t>("uint64"),
                             converter<al::Half>("float16"),
                             converter<float>("float32"),
                             converter<double>("float64"),
                             converter<long double>("longdouble"),
                             converter<al::Complex<float>>("complex64"),
                             converter<al::Complex<double>>("complex128"),
                             converter<std::complex<long double>>("clongdouble")};
    const Folder folder;
    const al::Queue queue = test::queue();
    numpy::run(R"(
def sample(dtype):
    if dtype.kind == 'b':
        return rng.random(40) < 0.5
    if dtype.kind in 'iu':
        info = np.iinfo(dtype)
        return np.append(rng.integers(info.min, info.max, 40, dtype), np.array([info.min, info.max], dtype))
    info = np.finfo(dtype)
    edges = np.array([info.max, info.min, info.smallest_subnormal, -0.0, np.inf, np.nan], info.dtype)
    return np.append(rng.normal(size=40).astype(info.dtype) / 3, edges).view(dtype)

def is_exact(source, target):  # NumPy also calls it safe to round 64-bit integers
    rounds = source.kind in 'iu' and target.kind in 'fc' and np.finfo(target).nmant + 1 < 8 * source.itemsize - 1
    return np.can_cast(source, target) and not rounds

def is_same(got, expected):
    parts = [a.view(a.real.dtype) for a in (got, expected)]
    return got.dtype == expected.dtype and np.array_equal(*parts, equal_nan=True)
)");
    for (const Converter& from : all) {
        numpy::run("x = sample(np.dtype('" + from.type + "'))\n" +
                   "np.save(folder / 'little.npy', x)\nnp.save(folder / 'big.npy', x.astype(x.dtype.newbyteorder()))");
        for (const Converter& to : all) {
            INFO(from.type << " to " << to.type);
            const auto convert = [&](const char* name) { to.load_and_save(queue, folder / name, folder / "out.npy"); };
            if (!numpy::holds("is_exact(x.dtype, np.dtype('" + to.type + "'))")) {
                test::check_error([&] { convert("big.npy"); }, {"load_npy", "big.npy", "without loss"});
                continue;
            }
            for (const char* name : {"little.npy", "big.npy"}) {
                convert(name);
                CHECK(numpy::holds("is_same(np.load(folder / 'out.npy'), x.astype('" + to.type + "'))"));
                fs::remove(folder / "out.npy");
            }
        }
    }
}

TEST_CASE("load_npy takes each version, order and byte order, in one piece or in many") {
    const Folder folder;
    const al::Queue queue = test::queue(al::async);
    numpy::run(R"(
def write(x, order, dtype, version):
    (folder / 'x.npy').unlink(missing_ok=True)
    with open(folder / 'x.npy', 'wb') as file:
        np.lib.format.write_array(file, x.astype(dtype, order), (version, 0))
)");
    int turn = 0;
    for (const std::string shape : {"3, 4, 5", "1, 1, 1", "7, 1, 130", "0, 3, 2", "4, 0, 2", "32, 32, 67",
                                    "300007, 1, 2", "2, 1, 150001", "5003, 2, 67", "3, 1501, 70", "90, 70, 50"}) {
        numpy::run("x = rng.integers(-2**31, 2**31, (" + shape + "))");
        for (const std::string order : {"C", "F"}) {
            const std::string type = std::array{"<f8", ">i4", ">f8", "<i4", "<f8"}[turn % 5];
            const std::string version = std::to_string(turn++ % 3 + 1);
            INFO(shape << " " << order << " " << type << " " << version);
            numpy::run(al::detail::concat("write(x, '", order, "', '", type, "', ", version, ")"));
            CHECK_NUMPY(al::load_npy<double, 3>(queue, folder / "x.npy"), "x.astype(float)");
        }
    }
}

// A file of version 1.0 with this dictionary, and then the doubles 1 to 6.
std::string file_with(const std::string& dictionary) {
    const double values[] = {1, 2, 3, 4, 5, 6};
    return std::string("\x93NUMPY\1\0", 8) + static_cast<char>(dictionary.size() % 256) +
           static_cast<char>(dictionary.size() / 256) + dictionary +
           std::string(reinterpret_cast<const char*>(values), sizeof values);
}

std::string file_with(const std::string& type, const std::string& shape) {
    return file_with("{'descr': " + type + ", 'fortran_order': False, 'shape': " + shape + ", }\n");
}

TEST_CASE("load_npy takes the headers of Python 2 and of other writers, scalars, and any byte as a bool") {
    const Folder folder;
    const al::Queue queue = test::queue();
    for (const std::string& bytes :
         {file_with("'<f8'", "(1L, 2L, 3L)"), file_with("u'=f8'", "( 1,2 , 3, )"), file_with("'f8'", "(1, 2, 2)"),
          file_with(R"({"shape":(3,1,2),"fortran_order":True,"descr":"<f8"})")}) {
        write(folder / "x.npy", bytes);
        CHECK_NUMPY(al::load_npy<double, 3>(queue, folder / "x.npy"), "np.load(folder / 'x.npy')");
    }
    numpy::run("np.save(folder / 'x.npy', np.float32(2.5))");
    CHECK_NUMPY(al::load_npy<double>(queue, folder / "x.npy"), "[2.5]");
    test::check_error([&] { al::load_npy<double, 3>(queue, folder / "x.npy"); }, {"shape () has the rank 0, not 3"});

    numpy::run("np.save(folder / 'x.npy', np.array([0, 1, 2, 128, 255], 'u1').view(bool))");
    CHECK_NUMPY(al::load_npy<double>(queue, folder / "x.npy"), "[0., 1., 1., 1., 1.]");
    al::save_npy(queue, folder / "y.npy", al::load_npy<bool>(queue, folder / "x.npy"));
    CHECK(is_saved_as("y.npy", "[False, True, True, True, True]"));
}

TEST_CASE("load_npy names what is wrong with a file, before it allocates") {
    const Folder folder;
    const al::Queue queue = test::queue();
    const auto check_path = [&](const fs::path& path, std::string_view cause) {
        queue.device().release_memory();
        const al::Index allocations = queue.device().memory_stats().system_allocations;
        test::check_error([&] { al::load_npy<double, 3>(queue, path); }, {"load_npy", path.native(), cause});
        CHECK(queue.device().memory_stats().system_allocations == allocations);
    };
    const auto check_bytes = [&](const std::string& bytes, std::string_view cause) {
        write(folder / "x.npy", bytes);
        check_path(folder / "x.npy", cause);
    };
    const auto check_array = [&](const std::string& array, std::string_view cause) {
        numpy::run("np.save(folder / 'x.npy', " + array + ")");
        check_path(folder / "x.npy", cause);
    };
    check_path(folder / "absent.npy", "No such file");
    check_path(folder / ".", "a folder");
    check_array("np.zeros((2, 3))", "its shape (2, 3) has the rank 2, not 3");
    check_array("np.zeros((2, 3, 1), int)", "int64, which does not convert to float64");
    check_array("np.array([[[{}]]])", "Python objects");
    check_array("np.array([[['text']]])", "strings");
    check_array("np.zeros((1, 1, 1), 'M8[ns]')", "dates");
    check_array("np.zeros((1, 1, 1), [('\\u03b1', 'f8')])", "structured records");
    numpy::run("np.savez(folder / 'x.npz', np.zeros(3))");
    check_path(folder / "x.npz", "zip archive");

    check_bytes("", "empty");
    check_bytes("1,2,3\n", "not a .npy file");
    const std::string good = file_with("'<f8'", "(1, 2, 3)");
    for (std::size_t size = 1; size < good.size(); size += 3) check_bytes(good.substr(0, size), "truncated");
    check_bytes(std::string(good).replace(6, 1, "\4"), "version is 4.0");
    check_bytes(std::string("\x93NUMPY\2\0\1\0\1\0", 12) + std::string(70000, ' '), "65537 bytes, above 64 KiB");
    check_bytes(std::string("\x93NUMPY\3\0\xff\xff\xff\xff", 12), "above 64 KiB");
    check_bytes(file_with("'<f8'", "(1000, 1000, 1000)"), "takes 8000000000 bytes, and it has 48");
    check_bytes(file_with("'<f8'", "(4294967296, 4294967296, 1)"), "too large for 64 bits");
    check_bytes(file_with("'|u1'", "(0, 4611686018427387904, 1)"), "too large for 64 bits");
    check_bytes(file_with("'<f8'", "(1, 1, 99999999999999999999)"), "too large for 64 bits");
    check_bytes(file_with("'<f8'", "(1, -2, -3)"), "negative");
    check_bytes(file_with("'<f8'", "(6)"), "expected ','");
    check_bytes(file_with("'<f8'", "(1, 2, 3.0)"), "malformed");
    check_bytes(file_with("'<f3'", "(1, 2, 3)"), "'<f3', is unknown");
    check_bytes(file_with("''", "(1, 2, 3)"), "'', is unknown");
    check_bytes(file_with("{'descr': '<f8', 'shape': (1, 2, 3)}"), "lacks the key 'fortran_order'");
    check_bytes(file_with("'<f8', 'descr': '<f4'", "(1, 2, 3)"), "repeated key, 'descr'");
}

TEST_CASE("a mutated header is an Error, or loads as it does in NumPy") {
    const Folder folder;
    const al::Queue queue = test::queue();
    const std::string seeds[] = {file_with("'<f8'", "(1, 2, 3)"), file_with("'>i2'", "(2L, 3L, 4L)"),
                                 file_with("{'shape': (3, 2, 2), 'descr': '<f4', 'fortran_order': True}")};
    const std::string words[] = {"0", "1", "2",  "4", "9999999999", "-", ",", " ", "\n", "(", ")", "[", "{", "}",
                                 ":", "'", "\"", "L", "u",          "<", ">", "|", "i",  "f", "c", "b", "O", "True"};
    std::mt19937 random(17);
    int loaded = 0;
    for (int trial = 0; trial < 2000; ++trial) {
        std::string bytes = seeds[random() % std::size(seeds)];
        for (auto edits = 1 + random() % 2; edits > 0; --edits) {
            const std::size_t place = random() % (bytes.size() - 48);
            const std::string word = random() % 4 == 0 ? std::string(random() % 2, static_cast<char>(random()))
                                                       : words[random() % std::size(words)];
            const std::size_t size = bytes.size();
            bytes.replace(place, random() % 2, word);
            if (place >= 10) bytes[8] = static_cast<char>(bytes[8] + bytes.size() - size);
        }
        write(folder / "x.npy", bytes);
        INFO(trial << ": " << bytes.substr(10, bytes.size() - 58));
        al::Array<double, 3> values;
        const std::string error = test::error_of([&] { values = al::load_npy<double, 3>(queue, folder / "x.npy"); });
        if (!error.empty()) {
            CHECK(error.starts_with("anylane: load_npy of "));
            continue;
        }
        // Python is stricter about line ends, leading zeros and the prefix of a string.
        numpy::run("try: x = np.load(folder / 'x.npy').astype(float)\nexcept Exception: x = None");
        if (numpy::holds("x is None")) continue;
        CHECK_NUMPY(values, "x");
        ++loaded;
    }
    CHECK(loaded > 50);
}

}  // namespace npy_test
