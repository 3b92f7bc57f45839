// The half of units.cpp that is compiled without OpenMP, and for one instruction set.
#ifndef ANYLANE_NO_DISPATCH
#define ANYLANE_NO_DISPATCH
#endif
#include <anylane/algorithm/fill.hpp>
#include <anylane/array/transfer.hpp>
#include <anylane/runtime.hpp>

namespace al = anylane;

std::string plain_default_device() { return al::default_device().name(); }

std::string plain_instruction_set() { return al::device("serial").info().instruction_set; }

void plain_fill(const al::Queue& queue, al::Array<int>& array, int value) { al::fill(queue, array, value); }

std::vector<int> plain_download(const al::Array<int>& array) { return al::download(array); }
