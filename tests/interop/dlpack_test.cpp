// Against DLPack's own header. examples/python exchanges arrays with NumPy and PyTorch.
#include "llas/interop/dlpack.hpp"

#include <dlpack/dlpack.h>

#include <complex>

#include "support.hpp"

namespace {

/// Another library's 2×3 array, which counts the calls of its deleter.
template <class Managed = DLManagedTensorVersioned>
struct Foreign {
  float elements[7]{0, 1, 2, 3, 4, 5, 6};
  std::int64_t shape[9]{2, 3};
  std::int64_t strides[9]{3, 1};
  int deletions = 0;
  Managed managed{};
  DLTensor& array = managed.dl_tensor;

  Foreign() {
    if constexpr (std::same_as<Managed, DLManagedTensorVersioned>) {
      managed.version = {DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION};
    }
    array = {elements, {kDLCPU, 0}, 2, {kDLFloat, 32, 1}, shape, strides, 0};
    managed.manager_ctx = this;
    managed.deleter = [](Managed* self) { ++static_cast<Foreign*>(self->manager_ctx)->deletions; };
  }

  llas::Tensor<float> imported() { return llas::from_dlpack<float>(&managed); }
};

template <class T>
void check_type(DLDataTypeCode code, int bits) {
  const llas::Tensor<T> x(llas::Shape{2});
  auto* const managed = llas::to_dlpack<DLManagedTensorVersioned>(x);
  const DLDataType type = managed->dl_tensor.dtype;
  CHECK((type.code == code && type.bits == bits && type.lanes == 1));
  CHECK(llas::dlpack_dtype(managed) == llas::dtype_of<T>);
  CHECK(llas::from_dlpack<T>(managed).data() == x.data());
}

}  // namespace

TEST_CASE_TEMPLATE("an import shares the memory, and its last view calls the deleter", Managed,
                   DLManagedTensorVersioned, DLManagedTensor) {
  Foreign<Managed> foreign;
  auto row = foreign.imported().select(0, 1);
  CHECK(values_of(row) == Values{3, 4, 5});
  row.fill_(9.0F);
  CHECK(foreign.elements[4] == 9);
  CHECK(foreign.deletions == 0);
  row = {};
  CHECK(foreign.deletions == 1);
}

TEST_CASE("an import follows the array's description") {
  Foreign foreign;
  Values expected{0, 1, 2, 3, 4, 5};
  SUBCASE("null strides") { foreign.array.strides = nullptr; }
  SUBCASE("no deleter") { foreign.managed.deleter = nullptr; }
  SUBCASE("a later minor version") { foreign.managed.version.minor = 99; }
  SUBCASE("CUDA's pinned memory") { foreign.array.device.device_type = kDLCUDAHost; }
  SUBCASE("ROCm's pinned memory") { foreign.array.device.device_type = kDLROCMHost; }
  SUBCASE("an offset and a negative stride") {
    foreign.array.byte_offset = 3 * sizeof(float);
    foreign.strides[1] = -1;
    expected = {3, 2, 1, 6, 5, 4};
  }
  SUBCASE("no axes") {
    foreign.array.ndim = 0;
    foreign.array.shape = foreign.array.strides = nullptr;
    expected = {0};
  }
  SUBCASE("no elements") {
    foreign.shape[0] = 0;
    foreign.array.data = nullptr;
    expected = {};
  }
  CHECK(values_of(foreign.imported()) == expected);
}

TEST_CASE("a refused import calls the deleter once") {
  Foreign foreign;
  const char* cause = "";
  SUBCASE("version") { foreign.managed.version.major = 2, cause = "is of DLPack 2"; }
  SUBCASE("device") { foreign.array.device.device_type = kDLCUDA, cause = "device of type 2"; }
  SUBCASE("type") { foreign.array.dtype.code = kDLInt, cause = "holds int32, not float32"; }
  SUBCASE("bits") { foreign.array.dtype.bits = 128, cause = "128 bits"; }
  SUBCASE("lanes") { foreign.array.dtype.lanes = 4, cause = "4 lanes"; }
  SUBCASE("rank") { foreign.array.ndim = 9, cause = "has 9 axes"; }
  SUBCASE("negative rank") { foreign.array.ndim = -1, cause = "no valid shape"; }
  SUBCASE("null shape") { foreign.array.shape = nullptr, cause = "no valid shape"; }
  SUBCASE("extent") { foreign.shape[0] = -2, cause = "negative extent"; }
  SUBCASE("null data") { foreign.array.data = nullptr, cause = "data pointer is null"; }
  SUBCASE("alignment") { foreign.array.byte_offset = 1, cause = "not aligned to 4"; }
  CHECK_REFUSED(foreign.imported(), cause);
  CHECK(foreign.deletions == 1);
}

TEST_CASE("a null pointer is refused") {
  CHECK_REFUSED(llas::from_dlpack<float>(static_cast<DLManagedTensor*>(nullptr)), "is null");
}

TEST_CASE_TEMPLATE("an export describes the view, and holds its owner until the deleter runs",
                   Managed, DLManagedTensorVersioned, DLManagedTensor) {
  const auto owner = std::make_shared<Values>(6);
  auto* const managed = llas::to_dlpack<Managed>(llas::wrap(owner->data(), {2, 3}, owner).flip(1));
  const DLTensor& array = managed->dl_tensor;
  CHECK((array.data == owner->data() + 2 && array.byte_offset == 0));
  CHECK((array.device.device_type == kDLCPU && array.device.device_id == 0));
  REQUIRE(array.ndim == 2);
  CHECK((array.shape[0] == 2 && array.shape[1] == 3));
  CHECK((array.strides[0] == 3 && array.strides[1] == -1));
  CHECK(owner.use_count() == 2);
  managed->deleter(managed);
  CHECK(owner.use_count() == 1);
}

TEST_CASE("an empty export has a null data pointer") {
  auto* const managed = llas::to_dlpack<DLManagedTensorVersioned>(counting({0, 3}));
  CHECK(managed->dl_tensor.data == nullptr);
  CHECK(llas::from_dlpack<float>(managed).shape() == llas::Shape{0, 3});
}

TEST_CASE("the read-only flag crosses in both directions") {
  const auto flags_of = [](const llas::Tensor<float>& x) {
    auto* const managed = llas::to_dlpack<DLManagedTensorVersioned>(x);
    CHECK(managed->version.major == DLPACK_MAJOR_VERSION);
    const std::uint64_t flags = managed->flags;
    managed->deleter(managed);
    return flags;
  };
  Foreign foreign;
  foreign.managed.flags = DLPACK_FLAG_BITMASK_IS_COPIED;
  CHECK(flags_of(foreign.imported()) == 0);
  CHECK(flags_of(foreign.imported().expand({4, 2, 3})) == DLPACK_FLAG_BITMASK_READ_ONLY);

  foreign.managed.flags = DLPACK_FLAG_BITMASK_READ_ONLY;
  auto constant = foreign.imported();
  CHECK_REFUSED(constant.fill_(1.0F), "constant memory");
  CHECK(flags_of(constant) == DLPACK_FLAG_BITMASK_READ_ONLY);
  CHECK_REFUSED(llas::to_dlpack<DLManagedTensor>(constant), "cannot mark a tensor as read-only");
}

TEST_CASE("each kind of element has DLPack's code") {
  check_type<bool>(kDLBool, 8);
  check_type<std::int8_t>(kDLInt, 8);
  check_type<std::uint64_t>(kDLUInt, 64);
  check_type<llas::Float16>(kDLFloat, 16);
  check_type<llas::BFloat16>(kDLBfloat, 16);
  check_type<std::complex<double>>(kDLComplex, 128);
}
