#include "vit/training/loss_plot.hpp"

#include <cmath>
#include <sstream>
#include <vector>

namespace vit {
namespace {

struct Point {
  double epoch;
  double loss;
};

/// A point at the end of each slot that has pictures.
std::vector<Point> points_of(const Means& means, llas::Index epochs) {
  std::vector<Point> points;
  for (llas::Index i = 0; i < means.slots(); ++i) {
    const double epoch = static_cast<double>((i + 1) * epochs) / static_cast<double>(means.slots());
    if (means.count(i) > 0) points.push_back({epoch, means[i]});
  }
  return points;
}

/// 1, 2 or 5 times a power of ten, which covers the range in at most eight steps.
double tick_spacing(double range) {
  const double least = range / 8;
  const double power = std::pow(10, std::floor(std::log10(least)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power >= least) return factor * power;
  }
  return 10 * power;
}

class Plot {
 public:
  Plot(double epochs, double highest_loss)
      : epochs_(epochs),
        loss_spacing_(tick_spacing(highest_loss)),
        loss_ticks_(static_cast<int>(std::ceil(highest_loss / loss_spacing_))) {
    svg_ << R"(<svg xmlns="http://www.w3.org/2000/svg" width="720" height="420" )"
         << R"(viewBox="0 0 720 420" font-family="sans-serif" font-size="14">)" << '\n'
         << "<title>Loss by epoch</title>\n"
         << R"(<rect width="720" height="420" fill="white"/>)" << '\n';
    draw_axes();
  }

  void draw_series(const std::vector<Point>& points, const char* name, const char* colour) {
    if (points.empty()) return;
    draw_line(points, colour);
    constexpr std::size_t most_dots = 50;
    for (std::size_t i = 0; i < points.size() && points.size() <= most_dots; ++i) {
      svg_ << R"(<circle r="3" cx=")" << x(points[i].epoch) << R"(" cy=")" << y(points[i].loss)
           << R"(" fill=")" << colour << "\"/>\n";
    }
    draw_text(right - 100 * series_++, top - 16, "end", name, colour);
  }

  [[nodiscard]] std::string svg() const { return svg_.str() + "</svg>\n"; }

 private:
  static constexpr double left = 80;
  static constexpr double right = 690;
  static constexpr double top = 44;
  static constexpr double bottom = 364;

  [[nodiscard]] double x(double epoch) const { return std::lerp(left, right, epoch / epochs_); }
  [[nodiscard]] double y(double loss) const {
    return std::lerp(bottom, top, loss / (loss_ticks_ * loss_spacing_));
  }

  void draw_axes() {
    for (int tick = 0; tick <= loss_ticks_; ++tick) {
      const double loss = tick * loss_spacing_;
      draw_line({{0, loss}, {epochs_, loss}}, tick == 0 ? "black" : "#ddd");
      draw_text(left - 8, y(loss) + 5, "end", loss);
    }
    const int spacing = std::max(static_cast<int>(tick_spacing(epochs_)), 1);
    for (int epoch = 0; epoch <= epochs_; epoch += spacing)
      draw_text(x(epoch), bottom + 20, "middle", epoch);
    draw_text((left + right) / 2, bottom + 42, "middle", "epoch");
    draw_text(left, top - 16, "start", "cross-entropy loss");
  }

  void draw_line(const std::vector<Point>& points, const char* colour) {
    svg_ << R"(<polyline fill="none" stroke-width="1.5" stroke=")" << colour << R"(" points=")";
    for (const auto& [epoch, loss] : points) svg_ << x(epoch) << ',' << y(loss) << ' ';
    svg_ << "\"/>\n";
  }

  void draw_text(double across, double down, const char* anchor, const auto& text,
                 const char* colour = "black") {
    svg_ << R"(<text x=")" << across << R"(" y=")" << down << R"(" text-anchor=")" << anchor
         << R"(" fill=")" << colour << "\">" << text << "</text>\n";
  }

  double epochs_;
  double loss_spacing_;
  int loss_ticks_;
  int series_ = 0;
  std::ostringstream svg_;
};

}  // namespace

std::string plot_losses(const History& history) {
  const std::vector<Point> training = points_of(history.curve, history.epochs);
  const std::vector<Point> held_out = points_of(history.held_out_loss, history.epochs);
  double highest = 1e-3;  // so that a loss of 0 has an axis too
  for (const auto* series : {&training, &held_out}) {
    for (const Point& point : *series) highest = std::max(highest, point.loss);
  }
  Plot plot(static_cast<double>(history.epochs), highest);
  plot.draw_series(training, "training", "#0072b2");
  plot.draw_series(held_out, "held out", "#d55e00");
  return plot.svg();
}

}  // namespace vit
