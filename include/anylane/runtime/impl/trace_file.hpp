// A trace's file, in Chrome's trace format, written as spans end. No two processes write one file.
#pragma once

#include <anylane/backend/system.hpp>
#include <anylane/core/names.hpp>
#include <anylane/runtime/span.hpp>

#include <cerrno>
#include <cstdarg>
#include <cstdlib>
#include <cstring>

ANYLANE_BEGIN_LEAN
namespace anylane::detail {

// A row of the trace viewer. `number` is its position among all tracks, from 1.
struct TraceTrack {
    int number;
    int ordinal;          // among the host's threads, or its device's queues
    DeviceState* device;  // null for a host thread
};

ANYLANE_HOST const char* word_for(Activity activity) {
    static constexpr const char* words[] = {"kernel", "copy", "host", "wait", "memory", "graph", "scope"};
    return words[static_cast<int>(activity)];
}

// A number of thousandths as text, with a point whatever the locale.
struct Thousandths {
    [[gnu::cold, gnu::noinline]] ANYLANE_HOST explicit Thousandths(long long count) {
        std::snprintf(digits, sizeof digits, "%lld.%03lld", count / 1000, count % 1000);
    }

    // In GB/s.
    ANYLANE_HOST Thousandths(Index bytes, Index nanoseconds)
        : Thousandths(static_cast<Index>(1000 * static_cast<double>(bytes) /
                                         static_cast<double>(larger<Index>(1, nanoseconds)))) {}

    char digits[32];
};

class TraceFile {
public:
    // With an empty `path`, nothing is written. A file that cannot be written is reported, and the program continues.
    [[gnu::cold]] ANYLANE_HOST void open(const char* path) {
        if (*path == '\0') return;
        append(wanted_, path);
        is_plain_ = std::strncmp(path, "/dev/", 5) != 0;
        const char* const rank = is_plain_ ? rank_among_several() : nullptr;
        if (!open_as(rank)) open_for_this_process();
    }

    [[gnu::cold]] ANYLANE_HOST void close() {
        write("\n]}\n");
        if (file_ != nullptr && std::fclose(file_) != 0) report();
        file_ = nullptr;
        is_inherited_ = false;
    }

    // `flush` runs before a fork, and `leave_to_parent` in the child, which opens its own file at its first span.
    ANYLANE_HOST void flush() {
        if (file_ != nullptr) std::fflush(file_);
    }
    ANYLANE_HOST void leave_to_parent() {
        if (file_ == nullptr) return;
        std::fclose(file_);
        file_ = nullptr;
        is_inherited_ = is_plain_;
    }

    // Times are in nanoseconds.
    [[gnu::cold]] ANYLANE_HOST void add(const TraceTrack& track, const Label& label, Index start, Index duration) {
        if (is_inherited_) open_for_this_process();
        if (file_ == nullptr) return;
        const int process = track.device != nullptr ? 2 : 1;
        const auto index = static_cast<std::size_t>(track.number);
        while (index >= is_titled_.size()) is_titled_.push_back(false);
        if (!is_titled_[index])
            write(",\n{\"ph\":\"M\",\"pid\":%d,\"tid\":%d,\"name\":\"thread_name\",\"args\":{\"name\":\"%s%s %d\"}}",
                  process, track.number, process == 2 ? track.device->info.name.c_str() : "",
                  process == 2 ? " queue" : "thread", track.ordinal);
        is_titled_[index] = true;

        write(",\n{\"ph\":\"X\",\"pid\":%d,\"tid\":%d,\"name\":%s,\"cat\":\"%s\",\"ts\":%s,\"dur\":%s,"
              "\"args\":{\"detail\":%s",
              process, track.number, quoted(label.name, Syntax::json).c_str(), word_for(label.activity),
              Thousandths(start).digits, Thousandths(duration).digits, quoted(label.detail, Syntax::json).c_str());
        if (label.bytes > 0) write(",\"bytes\":%lld", static_cast<long long>(label.bytes));
        if (label.activity == Activity::copy) write(",\"GB/s\":%s", Thousandths(label.bytes, duration).digits);
        write("}}");
    }

private:
    // The rank that the launcher of Open MPI, MPICH or Slurm has set, or null for a single process.
    ANYLANE_HOST static const char* rank_among_several() {
        static constexpr const char* variables[][2] = {{"OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK"},
                                                       {"PMI_SIZE", "PMI_RANK"},
                                                       {"SLURM_STEP_NUM_TASKS", "SLURM_PROCID"}};
        for (const auto& [size, rank] : variables)
            if (const char* const count = std::getenv(size))
                return std::strcmp(count, "1") != 0 ? std::getenv(rank) : nullptr;
        return nullptr;
    }

    ANYLANE_HOST void open_for_this_process() {
        char id[32];
        std::snprintf(id, sizeof id, "pid%d", process_id());
        is_inherited_ = false;
        if (!open_as(id)) report();
    }

    // Opens the file, with `suffix` before its extension. Returns false if another process is writing that file.
    [[gnu::cold]] ANYLANE_HOST bool open_as(const char* suffix) {
        const char* const whole = wanted_.c_str();
        const char* dot = std::strrchr(whole, '.');
        if (suffix == nullptr || dot == nullptr || std::strpbrk(dot, path_separators) != nullptr)
            dot = whole + wanted_.size();
        path_.clear();
        append(path_, std::string_view(whole, static_cast<std::size_t>(dot - whole)));
        for (const char* part : {".", suffix, dot})
            if (suffix != nullptr) append(path_, part);

        bool is_taken = false;
        file_ = open_as_only_writer(path_.c_str(), !is_plain_, is_taken);
        if (is_taken) return false;
        if (file_ == nullptr) report();
        is_titled_ = {};
        write(R"({"displayTimeUnit":"ns","traceEvents":[
{"ph":"M","pid":1,"tid":0,"name":"process_name","args":{"name":"anylane: host threads"}},
{"ph":"M","pid":2,"tid":0,"name":"process_name","args":{"name":"anylane: queues"}})");
        return true;
    }

    // NOLINTNEXTLINE(modernize-avoid-variadic-functions): compiled once, and its formats are checked
    [[gnu::cold, gnu::format(printf, 2, 3)]] ANYLANE_HOST void write(const char* format, ...) {
        if (file_ == nullptr) return;
        std::va_list values;
        va_start(values, format);
        const int written = std::vfprintf(file_, format, values);
        va_end(values);
        if (written >= 0) return;
        report();
        std::fclose(file_);
        file_ = nullptr;
    }

    [[gnu::cold, gnu::noinline]] ANYLANE_HOST void report() const {
        std::fprintf(stderr, "anylane: cannot write the trace \"%s\": %s; the program goes on without it\n",
                     path_.c_str(), std::strerror(errno));
    }

    std::string wanted_;
    std::string path_;
    std::FILE* file_ = nullptr;
    bool is_plain_ = false;  // the path is not under /dev/
    bool is_inherited_ = false;
    List<bool> is_titled_;  // by track
};

}  // namespace anylane::detail
ANYLANE_END_LEAN
