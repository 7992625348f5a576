// Compiles the file named by LLAS_KERNEL_SOURCE once for each instruction set, in the namespace of
// that set's vector wrapper. Include it at file scope, after dispatch.hpp.

namespace llas::detail::portable {
#include LLAS_KERNEL_SOURCE
}  // namespace llas::detail::portable

#if defined(LLAS_X86_KERNELS)

LLAS_BEGIN_TARGET(LLAS_AVX2_FEATURES)
namespace llas::detail::avx2 {
#include LLAS_KERNEL_SOURCE
}  // namespace llas::detail::avx2
LLAS_END_TARGET

LLAS_BEGIN_TARGET(LLAS_AVX512_FEATURES)
namespace llas::detail::avx512 {
#include LLAS_KERNEL_SOURCE
}  // namespace llas::detail::avx512
LLAS_END_TARGET

#elif defined(LLAS_NEON_KERNELS)

LLAS_BEGIN_KERNELS
namespace llas::detail::neon {
#include LLAS_KERNEL_SOURCE
}  // namespace llas::detail::neon
LLAS_END_KERNELS

#endif

#undef LLAS_KERNEL_SOURCE
