#include "vit/commands/picture_batch.hpp"

#include "cli/share_out.hpp"
#include "image/file.hpp"

namespace vit {

Tensor read_pictures(std::span<Picture> pictures, const imaging::Preprocessing& recipe,
                     bool keeps_images) {
  const Index count = std::ssize(pictures);
  const Tensor pixels =
      llas::empty({count, imaging::channels, recipe.output.height, recipe.output.width});
  cli::share_out(count, llas::num_threads(), [&](Index i) {
    Picture& picture = pictures[i];
    std::string context;  // which the errors of loading have already
    try {
      imaging::Image image = imaging::load(picture.path);
      context = "cannot prepare '" + picture.path + "': ";
      Tensor planes = pixels.select(0, i);
      preprocess(image, recipe, planes.span());
      if (keeps_images) picture.image = std::move(image);
    } catch (const std::bad_alloc&) {
      picture.error = "cannot prepare '" + picture.path + "': out of memory";
    } catch (const std::exception& error) {
      picture.error = context + error.what();
    }
  });
  std::vector<Index> readable;
  for (Index i = 0; i < count; ++i) {
    if (pictures[i].error.empty()) readable.push_back(i);
  }
  return std::ssize(readable) == count ? pixels : llas::take(pixels, llas::from_range(readable), 0);
}

}  // namespace vit
