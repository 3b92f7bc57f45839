// Finding and describing devices.
#include "support/harness.hpp"

#include <cstdlib>
#include <sstream>

namespace device_test {

// Sets ANYLANE_DEVICE for a scope.
class Named {
public:
    explicit Named(const char* name) { setenv(variable, name, 1); }
    Named(const Named&) = delete;
    Named& operator=(const Named&) = delete;
    ~Named() { setenv(variable, before_.c_str(), 1); }

private:
    static constexpr const char* variable = "ANYLANE_DEVICE";
    std::string before_ = al::default_device().name();
};

}  // namespace device_test

TEST_CASE("each device is found by its name, and describes itself") {
    REQUIRE(al::devices().front().name() == "serial");
    for (const al::Device& device : al::devices()) {
        const al::DeviceInfo& info = device.info();
        CHECK(al::device(device.name()) == device);
        CHECK(info.compute_units >= 1);
        CHECK(info.max_threads >= 256);
        CHECK(info.max_shared_bytes >= 32768);
        CHECK(info.memory_bytes > 0);
        CHECK((info.warp_size == 1) == (info.backend == al::Backend::cpu));
        std::ostringstream out;
        out << info;
        CHECK(out.str().starts_with(device.name() + ": " + info.model + ", " + info.instruction_set));
    }
}

TEST_CASE("an unknown device is an error that lists the known ones") {
    for (const char* name : {"gpu", "", "serial ", "cuda:99", "Serial"}) {
        for (const al::Device& known : al::devices())
            test::check_error([&] { al::device(name); }, {'"' + std::string(name) + '"', known.name()});
    }
    if (!ANYLANE_HAS_CUDA) test::check_error([] { al::device("cuda:0"); }, {"nvcc"});
    if (!ANYLANE_HAS_SYCL) test::check_error([] { al::device("sycl:0"); }, {"-fsycl"});
    if (!ANYLANE_HAS_SIM) test::check_error([] { al::device("sim32"); }, {"-DANYLANE_SIM"});
}

TEST_CASE("ANYLANE_DEVICE chooses the default device") {
    {
        const device_test::Named named("serial");
        CHECK(al::default_device().name() == "serial");
    }
    {
        const device_test::Named named("tpu");
        test::check_error([] { al::default_device(); }, {"\"tpu\"", "serial"});
    }
    const device_test::Named none("");
    std::string expected = ANYLANE_HAS_OPENMP ? "openmp" : "serial";
    for (const al::Device& device : al::devices()) {
        if (device.info().backend == al::Backend::sim || !al::detail::state_of(device).is_gpu) continue;
        expected = device.name();
        break;
    }
    CHECK(al::default_device().name() == expected);
}
