#include "llas/interop/fmt.hpp"

namespace library = fmt;

#include "formatting_cases.hpp"
