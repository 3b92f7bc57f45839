#include <anylane/anylane.hpp>
