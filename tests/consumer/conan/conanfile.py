"""Builds and runs ../project on the package that `conan create` has just made."""

from pathlib import Path

from conan import ConanFile
from conan.tools.cmake import CMake, CMakeToolchain, cmake_layout


class Consumer(ConanFile):
    settings = "os", "arch", "compiler", "build_type"
    generators = "CMakeDeps"

    def requirements(self) -> None:
        self.requires(self.tested_reference_str)

    def layout(self) -> None:
        cmake_layout(self, src_folder="../project")

    def generate(self) -> None:
        toolchain = CMakeToolchain(self)
        toolchain.user_presets_path = False  # it would be written among the sources
        toolchain.generate()

    def build(self) -> None:
        cmake = CMake(self)
        cmake.configure()
        cmake.build()

    def test(self) -> None:
        build = Path(self.build_folder)
        cache = (build / "CMakeCache.txt").read_text()
        assert f"llas_DIR:PATH={self.dependencies['llas'].package_folder}/" in cache, "CMake found another llas"
        self.run(f'"{build / "consumer"}"')
