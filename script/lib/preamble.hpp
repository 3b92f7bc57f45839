// What most sources include, for script/tidy to parse once.
#include <anylane/anylane.hpp>
#include <anylane/sort.hpp>

#if CATCH_MAJOR == 2
#include <catch2/catch.hpp>
#endif

#include <algorithm>
#include <chrono>
#include <complex>
#include <functional>
#include <iostream>
#include <map>
#include <random>
#include <sstream>
#include <thread>
