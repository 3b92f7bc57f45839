// load_npy and save_npy beside plain reads and writes of the same bytes, through the page cache of the folder TMPDIR.
#include "peers/npy.hpp"
#include "support/contest.hpp"

#include <anylane/npy.hpp>

#include <cstdlib>
#include <cstring>
#include <memory>
#include <random>

namespace {

namespace al = anylane;
namespace fs = std::filesystem;

std::span<char> bytes_of(al::Array<float, 2>& array) {
    return {reinterpret_cast<char*>(array.data()), static_cast<std::size_t>(array.size()) * sizeof(float)};
}

// Seeded values, the header that NumPy gives them, and a folder that goes with the contest.
struct Data {
    explicit Data(al::Index rows) : values(queue, {rows, 1024}) {
        std::mt19937 random(static_cast<unsigned>(rows));
        for (float& value : std::span(values.data(), static_cast<std::size_t>(values.size())))
            value = std::uniform_real_distribution<float>(-1, 1)(random);
        header += "{'descr': '<f4', 'fortran_order': False, 'shape': (" + std::to_string(rows) + ", 1024), }";
        header.resize(127, ' ');
        header += '\n';
        if (mkdtemp(folder.data()) == nullptr) throw std::runtime_error("cannot make " + folder);
    }
    Data(const Data&) = delete;
    Data& operator=(const Data&) = delete;
    ~Data() {
        std::error_code ignored;
        fs::remove_all(folder, ignored);
    }

    std::string path() const { return folder + "/values.npy"; }

    bool is_in(al::Array<float, 2>& array) {
        return array.shape() == values.shape() &&
               std::memcmp(array.data(), values.data(), bytes_of(values).size()) == 0;
    }

    bool is_in_file() {
        std::string bytes(fs::file_size(path()), ' ');
        return peers::read_with_posix(path(), 0, bytes) &&
               bytes == header + std::string(bytes_of(values).data(), bytes_of(values).size());
    }

    al::Queue queue{al::device("serial")};
    al::Array<float, 2> values;
    std::string header{"\x93NUMPY\1\0\x76\0", 10};
    std::string folder = fs::temp_directory_path() / "anylane-XXXXXX";
};

bench::Contest prepare_load(al::Index rows) {
    const auto data = std::make_shared<Data>(rows);
    peers::write_with_posix(data->path(), data->header, bytes_of(data->values));
    const auto loaded = std::make_shared<al::Array<float, 2>>();
    const auto load = [=] {
        *loaded = al::Array<float, 2>();  // so that, like a peer, each run writes the same memory
        *loaded = al::load_npy<float, 2>(data->queue, data->path());
    };
    bench::Contest contest{{"anylane", load, [=] { return data->is_in(*loaded); }},
                           {},
                           static_cast<double>(bytes_of(data->values).size()),
                           "B"};
    for (const auto read : {peers::read_with_stdio, peers::read_with_posix}) {
        const auto room = std::make_shared<al::Array<float, 2>>(data->queue, data->values.shape());
        contest.peers.push_back({read == peers::read_with_stdio ? "plain/stdio" : "plain/posix",
                                 [=] { read(data->path(), data->header.size(), bytes_of(*room)); },
                                 [=] { return data->is_in(*room); }});
    }
    return contest;
}

// Before each run, the file is removed, or with `replaces` is one of the same size with other values.
bench::Contest prepare_save(al::Index rows, bool replaces) {
    const auto data = std::make_shared<Data>(rows);
    const auto check = [=] { return data->is_in_file(); };
    bench::Contest contest{{"anylane", [=] { al::save_npy(data->path(), data->values); }, check},
                           {},
                           static_cast<double>(bytes_of(data->values).size()),
                           "B"};
    for (const auto write : {peers::write_with_stdio, peers::write_with_posix})
        contest.peers.push_back({write == peers::write_with_stdio ? "plain/stdio" : "plain/posix",
                                 [=] { write(data->path(), data->header, bytes_of(data->values)); }, check});
    contest.set_up = [=, zeros = std::string(replaces ? bytes_of(data->values).size() : 0, '\0')] {
        fs::remove(data->path());
        if (replaces) peers::write_with_posix(data->path(), data->header, zeros);
    };
    return contest;
}

bool add_all() {
    for (const al::Index mebibytes : {4, 128}) {
        const std::string size = "/" + std::to_string(mebibytes) + "MiB";
        const al::Index rows = mebibytes * 256;
        bench::add("load" + size, 0.9, [=] { return prepare_load(rows); });
        bench::add("save/new" + size, 0.9, [=] { return prepare_save(rows, false); });
        bench::add("save/replace" + size, 0.9, [=] { return prepare_save(rows, true); });
    }
    return true;
}

const bool registered = add_all();

}  // namespace
