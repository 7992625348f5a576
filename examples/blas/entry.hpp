// The macros that export a routine. Its C++ signature gives the parameters of both conventions.
#pragma once

#include <exception>
#include <tuple>
#include <utility>

#include "blas/conventions.hpp"

namespace blas {

/// Ends the program, as BLAS has no way to say that a result is missing.
[[noreturn, gnu::cold]] void give_up(const char* routine, const std::exception& cause);

template <class Result, class... P>
std::tuple<P...> parameters_of(Result (*routine)(P...));
template <class... P>
std::tuple<P...> parameters_of(void (*routine)(Call&, P...));

template <auto Routine>
using Parameters = decltype(parameters_of(Routine));
template <auto Routine, std::size_t Place>
using Parameter = std::tuple_element_t<Place, Parameters<Routine>>;

/// Calls a routine with what its caller passed, which starts at the position `first`.
template <class Convention, auto Routine, std::size_t... Place, class... Raw>
LLAS_INLINE auto invoke(Call& call, int first, std::index_sequence<Place...> /*places*/,
                        Raw... raw) {
  static_assert(sizeof...(Raw) == std::tuple_size_v<Parameters<Routine>>);
  if constexpr (std::invocable<decltype(Routine), Call&, Parameter<Routine, Place>...>) {
    Routine(call, read<Parameter<Routine, Place>>(call, first + Place, raw)...);
  } else if constexpr (std::is_void_v<
                           std::invoke_result_t<decltype(Routine), Parameter<Routine, Place>...>>) {
    Routine(read<Parameter<Routine, Place>>(call, first + Place, raw)...);
  } else {
    return Convention::result(
        Routine(read<Parameter<Routine, Place>>(call, first + Place, raw)...));
  }
}

/// `layout` is null unless the call has one, which then takes the first position.
template <class Convention, auto Routine, class... Raw>
LLAS_INLINE auto enter(const char* name, const int* layout, Raw... raw) noexcept {
  try {
    Call call(name);
    if (layout != nullptr) call.order = read<Order>(call, 1, layout);
    return invoke<Convention, Routine>(call, layout != nullptr ? 2 : 1,
                                       std::index_sequence_for<Raw...>{}, raw...);
  } catch (const std::exception& cause) {
    give_up(name, cause);
  }
}

}  // namespace blas

// FOR_n(ITEM, ...) is ITEM(0, ...), ITEM(1, ...) and so on, n times.
#define FOR_1(ITEM, ...) ITEM(0, __VA_ARGS__)
#define FOR_2(ITEM, ...) FOR_1(ITEM, __VA_ARGS__), ITEM(1, __VA_ARGS__)
#define FOR_3(ITEM, ...) FOR_2(ITEM, __VA_ARGS__), ITEM(2, __VA_ARGS__)
#define FOR_4(ITEM, ...) FOR_3(ITEM, __VA_ARGS__), ITEM(3, __VA_ARGS__)
#define FOR_5(ITEM, ...) FOR_4(ITEM, __VA_ARGS__), ITEM(4, __VA_ARGS__)
#define FOR_6(ITEM, ...) FOR_5(ITEM, __VA_ARGS__), ITEM(5, __VA_ARGS__)
#define FOR_7(ITEM, ...) FOR_6(ITEM, __VA_ARGS__), ITEM(6, __VA_ARGS__)
#define FOR_8(ITEM, ...) FOR_7(ITEM, __VA_ARGS__), ITEM(7, __VA_ARGS__)
#define FOR_9(ITEM, ...) FOR_8(ITEM, __VA_ARGS__), ITEM(8, __VA_ARGS__)
#define FOR_10(ITEM, ...) FOR_9(ITEM, __VA_ARGS__), ITEM(9, __VA_ARGS__)
#define FOR_11(ITEM, ...) FOR_10(ITEM, __VA_ARGS__), ITEM(10, __VA_ARGS__)
#define FOR_12(ITEM, ...) FOR_11(ITEM, __VA_ARGS__), ITEM(11, __VA_ARGS__)
#define FOR_13(ITEM, ...) FOR_12(ITEM, __VA_ARGS__), ITEM(12, __VA_ARGS__)
#define PARAMETER(place, Convention, ...) Convention::Raw<Parameter<__VA_ARGS__, place>> a##place
#define ARGUMENT(place, ...) a##place

#define PARAMETERS(Convention, count, ...) FOR_##count(PARAMETER, Convention, __VA_ARGS__)
#define ENTER(Convention, name, layout, count, ...) \
  enter<Convention, __VA_ARGS__>(name, layout, FOR_##count(ARGUMENT, ))

// Each of these takes a name, the number of its Fortran parameters, and the routine.

#define EXPORT_AS(Convention, symbol, label, count, ...)                   \
  extern "C" auto symbol(PARAMETERS(Convention, count, __VA_ARGS__))       \
      -> decltype(ENTER(Convention, label, nullptr, count, __VA_ARGS__)) { \
    return ENTER(Convention, label, nullptr, count, __VA_ARGS__);          \
  }
#define EXPORT_FORTRAN(name, count, ...) EXPORT_AS(Fortran, name##_, #name, count, __VA_ARGS__)

// Level 1.
#define EXPORT(name, count, ...)           \
  EXPORT_FORTRAN(name, count, __VA_ARGS__) \
  EXPORT_AS(Cblas, cblas_##name, "cblas_" #name, count, __VA_ARGS__)

// Levels 2 and 3.
#define EXPORT_WITH_LAYOUT(name, count, ...)                                        \
  EXPORT_FORTRAN(name, count, __VA_ARGS__)                                          \
  extern "C" void cblas_##name(int layout, PARAMETERS(Cblas, count, __VA_ARGS__)) { \
    ENTER(Cblas, "cblas_" #name, &layout, count, __VA_ARGS__);                      \
  }

// A function as a subroutine, which stores its result through one more parameter.
#define EXPORT_SUBROUTINE(Convention, symbol, count, ...)                        \
  extern "C" void symbol(PARAMETERS(Convention, count, __VA_ARGS__), void* to) { \
    const auto result = ENTER(Convention, #symbol, nullptr, count, __VA_ARGS__); \
    __builtin_memcpy(to, &result, sizeof result);                                \
  }

// A function of level 1, and the subroutine by which the reference's CBLAS calls it.
#define EXPORT_FUNCTION(name, count, ...) \
  EXPORT(name, count, __VA_ARGS__)        \
  EXPORT_SUBROUTINE(Fortran, name##sub_, count, __VA_ARGS__)

// The routines that every type has under one name. `p` is the type's prefix.
#define EXPORT_COMMON(p, T)                               \
  EXPORT_FUNCTION(i##p##amax, 3, iamax<T>)                \
  EXPORT(p##axpy, 6, axpy<T>)                             \
  EXPORT(p##scal, 4, scal<T>)                             \
  EXPORT(p##copy, 5, copy<T>)                             \
  EXPORT(p##swap, 5, swap<T>)                             \
  EXPORT_WITH_LAYOUT(p##gemv, 11, gemv<T>)                \
  EXPORT_WITH_LAYOUT(p##gbmv, 13, gbmv<T>)                \
  EXPORT_WITH_LAYOUT(p##trmv, 8, Multiply<T>::full)       \
  EXPORT_WITH_LAYOUT(p##tbmv, 9, Multiply<T>::banded)     \
  EXPORT_WITH_LAYOUT(p##tpmv, 7, Multiply<T>::packed)     \
  EXPORT_WITH_LAYOUT(p##trsv, 8, Solve<T>::full)          \
  EXPORT_WITH_LAYOUT(p##tbsv, 9, Solve<T>::banded)        \
  EXPORT_WITH_LAYOUT(p##tpsv, 7, Solve<T>::packed)        \
  EXPORT_WITH_LAYOUT(p##gemm, 13, gemm<T>)                \
  EXPORT_WITH_LAYOUT(p##gemmtr, 13, gemmtr<T>)            \
  EXPORT_WITH_LAYOUT(p##symm, 12, Symmetric<T>::product)  \
  EXPORT_WITH_LAYOUT(p##syrk, 10, Symmetric<T>::rank_k)   \
  EXPORT_WITH_LAYOUT(p##syr2k, 12, Symmetric<T>::rank_2k) \
  EXPORT_WITH_LAYOUT(p##trmm, 11, trmm<T>)                \
  EXPORT_WITH_LAYOUT(p##trsm, 11, trsm<T>)                \
  EXPORT(p##rotg, 4, rotg<T>)
