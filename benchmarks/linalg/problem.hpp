// A factorisation to be timed. It uses nothing of llas, so the peers' workers share it.
#pragma once

#include <cmath>
#include <complex>
#include <cstdint>
#include <string>
#include <vector>

#include "harness/timing.hpp"

namespace bench {

/// `count` row-major matrices of order n, of the kind that the routine takes.
template <class T>
struct Problem {
  std::string routine;
  Index n;
  Index count;
  std::vector<T> matrices = std::vector<T>(count * n * n);

  Problem(std::string name, Index order, Index batch)
      : routine(std::move(name)), n(order), count(batch) {
    const auto random = [](std::uint64_t index) {  // splitmix64
      std::uint64_t bits = (index + 1) * 0x9E3779B97F4A7C15;
      bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
      bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
      return static_cast<double>(bits >> 40) / (1 << 23) - 1;
    };
    for (Index at = 0; at < count * n * n; ++at) {
      const Index i = at / n % n;
      const Index j = at % n;
      double value = random(at);
      if (routine == "cholesky" || routine == "eigh") value += random(at + (j - i) * (n - 1));
      if (routine == "cholesky" && i == j) value += 2 * static_cast<double>(n);
      if (routine == "solve" && i + j == n - 1) value += static_cast<double>(n);
      matrices[at] = static_cast<T>(value);
    }
  }
};

/// The calls, and a number on which all libraries agree: the sum of the sizes of the values, of the
/// solution, or of the triangular factor's diagonal.
struct Job {
  Loop loop;
  double checksum = 0;
};

template <class T>
double sum_sizes(const T* values, Index count, Index stride = 1) {
  double sum = 0;
  for (Index i = 0; i < count; ++i) sum += std::abs(values[i * stride]);
  return sum;
}

}  // namespace bench
