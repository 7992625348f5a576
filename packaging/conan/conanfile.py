"""Packages the headers with llas's own CMake package, which gives the targets that the manual describes."""

import re
from pathlib import Path

from conan import ConanFile
from conan.tools.build import check_min_cppstd
from conan.tools.cmake import CMake, cmake_layout
from conan.tools.files import copy

REPOSITORY = Path(__file__).resolve().parents[2]


class Llas(ConanFile):  # type: ignore[misc, unused-ignore]
    name = "llas"
    description = "Header-only C++20 tensors, linear algebra and training"
    license = "MIT"
    package_type = "header-library"
    settings = "os", "arch", "compiler", "build_type"
    generators = "CMakeToolchain"

    def set_version(self) -> None:
        header = (REPOSITORY / "include/llas/version.hpp").read_text(encoding="utf-8")
        self.version = ".".join(re.findall(r"^#define LLAS_VERSION_\w+ (\d+)$", header, re.MULTILINE))

    def export_sources(self) -> None:
        for pattern in "CMakeLists.txt", "LICENSE", "cmake/*", "include/*", "tools/*":
            copy(self, pattern, REPOSITORY, self.export_sources_folder, excludes="build*")

    def layout(self) -> None:
        cmake_layout(self)

    def validate(self) -> None:
        check_min_cppstd(self, 20)

    def package_id(self) -> None:
        self.info.clear()

    def build(self) -> None:
        options = {f"LLAS_BUILD_{part}": "OFF" for part in ("TESTS", "EXAMPLES", "BENCHMARKS")}
        # It is the project that uses llas which looks for jsoncpp.
        CMake(self).configure(options | {"CMAKE_DISABLE_FIND_PACKAGE_jsoncpp": "ON"})

    def package(self) -> None:
        CMake(self).install()

    def package_info(self) -> None:
        self.cpp_info.bindirs = []
        self.cpp_info.libdirs = []
        self.cpp_info.builddirs = ["share/cmake/llas"]
        self.cpp_info.set_property("cmake_find_mode", "none")
