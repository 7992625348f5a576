/// @file
/// The version of llas. CMake and the Conan recipe read it from here.
#pragma once

// NOLINTBEGIN(modernize-macro-to-enum): `#if` can test only macros
#define LLAS_VERSION_MAJOR 0
#define LLAS_VERSION_MINOR 1
#define LLAS_VERSION_PATCH 0
// NOLINTEND(modernize-macro-to-enum)
