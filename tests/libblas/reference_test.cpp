// The library against the reference, on sizes beyond those of Netlib's testers.
#include <dlfcn.h>
#include <doctest/doctest.h>

#include <array>
#include <complex>
#include <cstring>
#include <filesystem>
#include <string>
#include <tuple>
#include <vector>

#ifdef _OPENMP
#include <omp.h>
#endif

#include "support/random.hpp"

namespace testing {
namespace {

/// A routine's parameters, a letter each:
///   t, y, h  a transposition: any, that of syrk, that of herk
///   u, d, s  uplo, diag, side
///   n, k     a size, a number of diagonals
///   a, r     a factor, a real factor
///   M, F, B, P  any array; a full, banded or packed triangle with a strong diagonal
///   l, i     a leading dimension, an increment
struct Signature {
  std::string real_name;
  std::string complex_name;
  std::string parameters;
};

const Signature signatures[] = {
    {"axpy", "axpy", "naMiMi"},         {"swap", "swap", "nMiMi"},
    {"scal", "scal", "naMi"},           {"copy", "copy", "nMiMi"},
    {"gemv", "gemv", "tnnaMlMiaMi"},    {"gbmv", "gbmv", "tnnkkaMlMiaMi"},
    {"symv", "hemv", "unaMlMiaMi"},     {"sbmv", "hbmv", "unkaMlMiaMi"},
    {"spmv", "hpmv", "unaMMiaMi"},      {"trmv", "trmv", "utdnMlMi"},
    {"tbmv", "tbmv", "utdnkMlMi"},      {"tpmv", "tpmv", "utdnMMi"},
    {"trsv", "trsv", "utdnFlMi"},       {"tbsv", "tbsv", "utdnkBlMi"},
    {"tpsv", "tpsv", "utdnPMi"},        {"ger", "geru", "nnaMiMiMl"},
    {"", "gerc", "nnaMiMiMl"},          {"syr", "her", "unrMiMl"},
    {"spr", "hpr", "unrMiM"},           {"syr2", "her2", "unaMiMiMl"},
    {"spr2", "hpr2", "unaMiMiM"},       {"gemm", "gemm", "ttnnnaMlMlaMl"},
    {"symm", "symm", "sunnaMlMlaMl"},   {"", "hemm", "sunnaMlMlaMl"},
    {"syrk", "syrk", "uynnaMlaMl"},     {"", "herk", "uhnnrMlrMl"},
    {"syr2k", "syr2k", "uynnaMlMlaMl"}, {"", "her2k", "uhnnaMlMlrMl"},
    {"trmm", "trmm", "sutdnnaMlMl"},    {"trsm", "trsm", "sutdnnaFlMl"}};

/// Random arguments. Every array has room for a square of the largest size.
template <class T>
struct Arguments {
  struct Argument {
    char letter = 0;
    int integer = 0;
    std::vector<T> values;
  };
  std::array<Argument, 13> all;
  std::string text;

  Arguments(const std::string& parameters, int largest, Random& random) {
    const int ld = largest + 3;
    for (std::size_t place = 0; place < parameters.size(); ++place) {
      auto& [letter, integer, values] = all[place];
      const char kind = parameters[place];
      const auto up_to = [&](Index most) { return static_cast<int>(random.between(1, most)); };
      if (kind == 't') letter = random.pick({'N', 'T', 'C'});
      if (kind == 'y') letter = random.pick({'N', 'T'});
      if (kind == 'h') letter = random.pick({'N', 'C'});
      if (kind == 'u') letter = random.pick({'U', 'L'});
      if (kind == 'd') letter = random.pick({'N', 'U'});
      if (kind == 's') letter = random.pick({'L', 'R'});
      if (kind == 'n') integer = random.pick({largest, up_to(largest), up_to(9)});
      if (kind == 'k') integer = random.pick({up_to(largest / 2), up_to(4)}) - 1;
      if (kind == 'l') integer = ld;
      if (kind == 'i') integer = random.pick({1, 1, 1, -1, 2, -3});
      if (kind == 'a' || kind == 'r')
        values = {random.pick({T{0}, T{1}, random.value<T>(), random.value<T>()})};
      if (kind < 'a') values.resize(std::size_t{1} * ld * ld);
      for (std::size_t i = 0; kind < 'a' && i < values.size(); ++i) values[i] = random.value<T>();
      if (kind < 'a' && kind != 'M') strengthen_diagonal(values, kind, ld);
      if (values.empty())
        text += ' ' + (letter != 0 ? std::string{letter} : std::to_string(integer));
    }
  }

  void strengthen_diagonal(std::vector<T>& a, char scheme, Index ld) const {
    for (T& value : a) value /= static_cast<float>(ld);
    const bool upper = all[0].letter == 'U';
    const Index n = all[3].integer;
    for (Index j = 0; j < (scheme == 'P' ? n : ld); ++j) {
      const Index packed = upper ? j * (j + 3) / 2 : j * n - j * (j - 1) / 2;
      const Index banded = j * ld + (upper ? all[4].integer : 0);
      T& diagonal = a[scheme == 'P' ? packed : scheme == 'B' ? banded : j * ld + j];
      diagonal = diagonal * (static_cast<T>(ld) / T{4}) + T{1};
    }
  }

  /// All arrays after the call. A routine ignores the addresses beyond its last parameter.
  std::vector<T> results_of(void* routine) const {
    auto copy = all;
    std::array<void*, 13> addresses{};
    for (std::size_t i = 0; i < copy.size(); ++i) {
      auto& [letter, integer, values] = copy[i];
      addresses[i] = !values.empty() ? static_cast<void*>(values.data())
                     : letter != 0   ? static_cast<void*>(&letter)
                                     : &integer;
    }
    std::apply(
        [&](auto... each) { reinterpret_cast<void (*)(decltype(each)...)>(routine)(each...); },
        addresses);
    std::vector<T> results;
    for (const Argument& argument : copy)
      results.insert(results.end(), argument.values.begin(), argument.values.end());
    return results;
  }
};

void use_threads([[maybe_unused]] int count) {
#ifdef _OPENMP
  omp_set_num_threads(count);
#endif
}

TEST_CASE_TEMPLATE("routines agree with the reference, in the same bits at any thread count" *
                       doctest::skip(!std::filesystem::exists(REFERENCE_BLAS)),
                   T, float, double, std::complex<float>, std::complex<double>) {
  using Real = decltype(std::abs(T{}));
  constexpr bool is_real = std::same_as<T, Real>;
  void* const reference = dlopen(REFERENCE_BLAS, RTLD_NOW | RTLD_LOCAL);
  REQUIRE(reference != nullptr);
  Random random(sizeof(T));
  for (const auto& [real_name, complex_name, parameters] : signatures) {
    if (is_real && real_name.empty()) continue;
    const std::string name =
        (is_real ? "sd" : "cz")[sizeof(Real) / 8] + (is_real ? real_name : complex_name) + '_';
    void* const ours = dlsym(RTLD_DEFAULT, name.c_str());
    void* const theirs = dlsym(reference, name.c_str());
    REQUIRE(ours != theirs);
    for (int round = 0; round < 40; ++round) {
      const auto largest =
          static_cast<int>(round < 3 ? random.between(260, 400) : random.between(9, 110));
      const Arguments<T> arguments(parameters, largest, random);
      INFO(name, arguments.text);
      const std::vector<T> expected = arguments.results_of(theirs);
      use_threads(1);
      const std::vector<T> actual = arguments.results_of(ours);
      const Real tolerance = 4 * std::numeric_limits<Real>::epsilon() * static_cast<Real>(largest);
      Index wrong = 0;
      for (std::size_t i = 0; i < actual.size(); ++i)
        wrong += std::norm(actual[i] - expected[i]) <= tolerance * tolerance ? 0 : 1;
      REQUIRE(wrong == 0);
      use_threads(3);
      if (round < 3) REQUIRE(arguments.results_of(ours) == actual);
    }
  }
}

}  // namespace
}  // namespace testing
