#include "pipe.hpp"

#include <spawn.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cstdio>
#include <sstream>
#include <stdexcept>

namespace numpy {
namespace {

struct Process {
    std::FILE* requests;
    std::FILE* answers;
};

Process start() {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) throw std::runtime_error("no socket for Python");
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    char python[] = ORACLE_PYTHON, script[] = ORACLE_SCRIPT;
    char* arguments[] = {python, script, nullptr};
    const int error = posix_spawn(nullptr, python, &actions, nullptr, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    if (error != 0) throw std::runtime_error("cannot start " ORACLE_PYTHON);
    return {fdopen(ends[0], "w"), fdopen(ends[0], "r")};
}

}  // namespace

Values ask(const char* request, const std::string& text, const Values& values, double tolerance) {
    static const Process python = start();
    std::ostringstream out;
    out << request << ' ' << tolerance << ' ' << (values.type.empty() ? "none" : values.type) << ' ' << text.size()
        << ' ' << values.bytes.size();
    for (const std::int64_t extent : values.shape) out << ' ' << extent;
    out << '\n' << text << values.bytes;
    const std::string message = out.str();
    std::fwrite(message.data(), 1, message.size(), python.requests);
    std::fflush(python.requests);

    char line[256];
    if (std::fgets(line, sizeof line, python.answers) == nullptr) throw std::runtime_error("Python has ended");
    std::istringstream in(line);
    std::string status;
    std::size_t size = 0;
    in >> status >> size;
    Values answer{values.type, {}, std::string(size, '\0')};
    for (std::int64_t extent = 0; in >> extent;) answer.shape.push_back(extent);
    if (std::fread(answer.bytes.data(), 1, size, python.answers) != size || status != "ok")
        throw std::runtime_error(text + ": " + answer.bytes);
    return answer;
}

}  // namespace numpy
