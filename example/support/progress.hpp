// Shows on stderr how far a long run has come.
#pragma once

#include <unistd.h>

#include <chrono>
#include <cstdint>
#include <cstdio>

namespace example {

/// Silent for the first second. Then a terminal gets one line that is kept up to date, and erased at the end, and a log
/// gets a line every five seconds.
class Progress {
public:
    /// `unit` names what is counted, as in "step", and outlives this object.
    Progress(const char* unit, std::int64_t total) : unit_(unit), total_(total) {}
    Progress(const Progress&) = delete;
    Progress& operator=(const Progress&) = delete;
    ~Progress() {
        if (shown_ && terminal_) std::fputs("\r\033[K", stderr);
    }

    /// `done` counts work that has finished, so wait for the queue first.
    void show(std::int64_t done) {
        const double now = seconds();
        if (now < next_ || done <= 0) return;
        next_ = now + (terminal_ ? 0.2 : 5);
        shown_ = true;
        std::fprintf(stderr, "%s%s %lld of %lld, about %.0f s left%s", terminal_ ? "\r" : "", unit_,
                     static_cast<long long>(done), static_cast<long long>(total_),
                     now * static_cast<double>(total_ - done) / static_cast<double>(done), terminal_ ? "\033[K" : "\n");
    }

    /// The time since this object was made.
    double seconds() const { return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count(); }

private:
    const char* unit_;
    std::int64_t total_;
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
    double next_ = 1;
    bool terminal_ = isatty(STDERR_FILENO) != 0;
    bool shown_ = false;
};

}  // namespace example
