#if CATCH_MAJOR == 2
#define CATCH_CONFIG_RUNNER
#include <catch2/catch.hpp>
#else
#include <catch2/catch_session.hpp>
#endif

int run_catch(int argc, char** argv) { return Catch::Session().run(argc, argv); }
