#include "llas/interop/format.hpp"

namespace library = std;

#include "formatting_cases.hpp"
