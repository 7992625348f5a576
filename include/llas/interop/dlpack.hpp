/// @file
/// Tensors to and from DLPack, the exchange format of NumPy, PyTorch, JAX and others.
///
/// Frameworks bring their own copies of `dlpack.h`, in several places and versions. So this header
/// includes none, and takes the structs as template arguments.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>

#include "llas/core/detail/warnings.hpp"

LLAS_BEGIN_QUIET

#include "llas/core/dtype.hpp"
#include "llas/tensor/tensor.hpp"

namespace llas {

/// `DLManagedTensorVersioned`, or the older `DLManagedTensor`.
template <class T>
concept DLPackManaged = requires(T managed) {
  managed.dl_tensor;
  managed.manager_ctx;
  managed.deleter(&managed);
};

namespace detail::dlpack {

template <class T>
concept Versioned = DLPackManaged<T> && requires(T managed) { managed.version.major; };

// These numbers are part of DLPack's binary interface.
inline constexpr std::uint32_t major_version = 1;
inline constexpr std::uint64_t read_only_flag = 1;
enum Device { cpu = 1, cuda_pinned = 3, rocm_pinned = 11 };
enum TypeCode : std::uint8_t {
  signed_integer = 0,
  unsigned_integer = 1,
  ieee_float = 2,
  bfloat = 4,
  complex = 5,
  boolean = 6,
};

struct ElementType {
  DType dtype;
  TypeCode code;
};

inline constexpr ElementType element_types[] = {
    {DType::i8, signed_integer},    {DType::i16, signed_integer},   {DType::i32, signed_integer},
    {DType::i64, signed_integer},   {DType::u8, unsigned_integer},  {DType::u16, unsigned_integer},
    {DType::u32, unsigned_integer}, {DType::u64, unsigned_integer}, {DType::f16, ieee_float},
    {DType::f32, ieee_float},       {DType::f64, ieee_float},       {DType::bf16, bfloat},
    {DType::c64, complex},          {DType::c128, complex},         {DType::boolean, boolean}};

template <Element T>
inline constexpr TypeCode code_of =
    std::ranges::find(element_types, dtype_of<T>, &ElementType::dtype)->code;

/// The `DLTensor` in `managed`, which lies elsewhere in another major version.
template <DLPackManaged Managed>
const auto& description(const char* operation, const Managed* managed) {
  if (managed == nullptr) fail(operation, ": the pointer is null");
  if constexpr (Versioned<Managed>) {
    if (managed->version.major != major_version) {
      fail<ErrorKind::unsupported>(operation, ": the array is of DLPack ", managed->version.major,
                                   ", but llas reads DLPack ", major_version);
    }
  }
  return managed->dl_tensor;
}

inline Layout layout_of(int rank, const Index* extents, const Index* strides) {
  if (rank < 0 || (rank > 0 && extents == nullptr)) {
    fail("from_dlpack: the array has no valid shape");
  }
  if (rank > max_rank) {
    fail<ErrorKind::limit>("from_dlpack: the array has ", rank,
                           " axes, but a tensor can have at most ", max_rank);
  }
  const auto count = static_cast<std::size_t>(rank);
  const Shape shape(std::span(extents, count));
  static_cast<void>(shape.numel());  // refuses a bad shape before its strides can overflow
  return {shape,
          strides == nullptr ? row_major_strides(shape) : Strides(std::span(strides, count))};
}

/// Whether `x` views constant memory, or repeats elements as the result of expand() does.
template <Element T>
bool is_for_reading(const Tensor<T>& x) {
  for (int axis = 0; axis < x.rank(); ++axis) {
    if (x.stride(axis) == 0 && x.shape(axis) > 1 && !x.empty()) return true;
  }
  return loop_operand(x).read_only;
}

}  // namespace detail::dlpack

/// The element type of a DLPack array, or DType::unknown if no tensor can hold it. The array stays
/// the caller's.
template <DLPackManaged Managed>
DType dlpack_dtype(const Managed* managed) {
  const auto type = detail::dlpack::description("dlpack_dtype", managed).dtype;
  for (const auto [dtype, code] : detail::dlpack::element_types) {
    if (type.code == code && type.bits == detail::format_of(dtype).bits && type.lanes == 1) {
      return dtype;
    }
  }
  return DType::unknown;
}

/// A view of a DLPack array of `T` in the CPU's memory, which is read-only if the array is.
///
/// The call always takes the array over. Its deleter runs once: when the last tensor that shares
/// the memory dies, or before this function throws.
template <Element T, DLPackManaged Managed>
Tensor<T> from_dlpack(Managed* managed) {
  namespace dlpack = detail::dlpack;
  const std::shared_ptr<const void> owner(managed, [](Managed* released) {
    if (released != nullptr && released->deleter != nullptr) released->deleter(released);
  });
  const auto& array = dlpack::description("from_dlpack", managed);

  const auto device = static_cast<int>(array.device.device_type);
  if (device != dlpack::cpu && device != dlpack::cuda_pinned && device != dlpack::rocm_pinned) {
    detail::fail<ErrorKind::unsupported>("from_dlpack: the array is on a device of type ", device,
                                         "; move it to the CPU first");
  }
  const DType dtype = dlpack_dtype(managed);
  if (dtype == DType::unknown) {
    detail::fail<ErrorKind::unsupported>("from_dlpack: no tensor holds the type with code ",
                                         array.dtype.code, ", ", array.dtype.bits, " bits and ",
                                         array.dtype.lanes, " lanes");
  }
  if (dtype != dtype_of<T>) {
    detail::fail("from_dlpack: the array holds ", numpy_name(dtype), ", not ",
                 numpy_name(dtype_of<T>));
  }

  const detail::Layout layout = dlpack::layout_of(array.ndim, array.shape, array.strides);
  void* first = nullptr;
  if (layout.shape.numel() > 0) {
    if (array.data == nullptr) detail::fail("from_dlpack: the array's data pointer is null");
    first = static_cast<std::byte*>(array.data) + array.byte_offset;
    if (reinterpret_cast<std::uintptr_t>(first) % alignof(T) != 0) {
      detail::fail("from_dlpack: the elements are not aligned to ", alignof(T), " bytes");
    }
  }
  bool read_only = false;
  if constexpr (dlpack::Versioned<Managed>)
    read_only = (managed->flags & dlpack::read_only_flag) != 0;
  return detail::TensorAccess::over(static_cast<T*>(first), layout, owner, read_only);
}

/// A DLPack array that shares the memory of `x`, and keeps it alive until the receiver calls the
/// deleter: `to_dlpack<DLManagedTensorVersioned>(x)`.
///
/// A view of constant memory and a broadcast view are marked read-only. `DLManagedTensor` has no
/// such mark, so exporting them as one throws.
template <DLPackManaged Managed, Element T>
[[nodiscard]] Managed* to_dlpack(const Tensor<T>& x) {
  namespace dlpack = detail::dlpack;
  struct Export {
    Tensor<T> tensor;
    Shape shape;
    Strides strides;
    Managed managed{};
  };
  const bool read_only = dlpack::is_for_reading(x);
  if (read_only && !dlpack::Versioned<Managed>) {
    detail::fail(
        "to_dlpack: DLManagedTensor cannot mark a tensor as read-only; "
        "use DLManagedTensorVersioned, or clone the tensor first");
  }

  auto* const exported = new Export{x, x.shape(), x.strides()};
  Managed& managed = exported->managed;
  managed.manager_ctx = exported;
  managed.deleter = [](Managed* self) { delete static_cast<Export*>(self->manager_ctx); };
  if constexpr (dlpack::Versioned<Managed>) {
    managed.version = {dlpack::major_version, 0};
    managed.flags = read_only ? dlpack::read_only_flag : 0;
  }
  auto& array = managed.dl_tensor;
  array.data = x.empty() ? nullptr : exported->tensor.data();
  array.device.device_type = static_cast<decltype(array.device.device_type)>(dlpack::cpu);
  array.dtype = {dlpack::code_of<T>, 8 * sizeof(T), 1};
  array.ndim = x.rank();
  array.shape = exported->shape.begin();
  array.strides = exported->strides.begin();
  return &managed;
}

}  // namespace llas

LLAS_END_QUIET
