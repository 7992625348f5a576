/// @file
/// The version of llas. CMake and the Conan recipe read it from here.
#pragma once

/// The three parts of the version. They are macros so that `#if` can test them.
///@{
#define LLAS_VERSION_MAJOR 0
#define LLAS_VERSION_MINOR 1
#define LLAS_VERSION_PATCH 0
///@}
