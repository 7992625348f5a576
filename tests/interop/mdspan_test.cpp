#include "llas/interop/mdspan.hpp"

#include "support.hpp"

namespace {

template <class Argument>
concept Mappable = requires { llas::to_mdspan<float, 2>(std::declval<Argument>()); };
static_assert(Mappable<llas::Tensor<float>&> && !Mappable<llas::Tensor<float>>);

}  // namespace

TEST_CASE("an mdspan has the elements of a view") {
  const auto x = counting({3, 4});
  for (const auto& view : {x, x.transpose(), x.slice(1, 1, 4, 2), x.slice(0, 0, 0),
                           x.select(1, 2).unsqueeze(0), x.slice(0, 1, 2).flip(0)}) {
    const auto span = llas::to_mdspan<float, 2>(view);
    REQUIRE(llas::Shape{span.extent(0), span.extent(1)} == view.shape());
    for (llas::Index i = 0; i < span.extent(0); ++i) {
      for (llas::Index j = 0; j < span.extent(1); ++j) CHECK(&span[i, j] == &view(i, j));
    }
    CHECK(values_of(llas::from_mdspan(span)) == values_of(view));
  }
  const auto single = x.index(1, 2);
  CHECK(llas::from_mdspan(llas::to_mdspan<float, 0>(single)).item() == 6);
}

TEST_CASE("what an mdspan cannot describe is refused") {
  const auto x = counting({3, 4});
  for (const auto& view : {x.flip(1), x.select(0, 0).expand({2, 4}), x.slice(1, 0, 4, 3)}) {
    CHECK_REFUSED((llas::to_mdspan<const float, 2>(view)), "std::layout_stride does not allow");
  }
  CHECK_REFUSED((llas::to_mdspan<float, 3>(x)), "does not have rank 3");
  const auto constant = llas::wrap(x.data(), {3, 4});
  CHECK_REFUSED((llas::to_mdspan<float, 2>(constant)), "constant memory");
  CHECK(llas::to_mdspan<const float, 2>(constant)[1, 2] == 6);
}

TEST_CASE("a tensor views an mdspan of any standard layout") {
  const auto owner = std::make_shared<Values>(Values{0, 1, 2, 3, 4, 5});
  auto rows = llas::from_mdspan(std::mdspan(owner->data(), 2, 3), owner);
  CHECK(rows.shape() == llas::Shape{2, 3});
  CHECK(values_of(rows) == *owner);
  CHECK(owner.use_count() == 2);

  const std::mdspan<const float, std::extents<int, 2, 3>, std::layout_left> span(owner->data());
  auto columns = llas::from_mdspan(span);
  CHECK(values_of(columns) == Values{0, 2, 4, 1, 3, 5});
  CHECK_REFUSED(columns.fill_(0.0F), "constant memory");
  rows.fill_(9.0F);
  CHECK(span[1, 2] == 9);
}
