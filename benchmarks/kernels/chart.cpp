#include "chart.h"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <sstream>

namespace cruller::bench {

std::string draw_chart(std::vector<std::pair<std::string, double>> ratios) {
  constexpr int width = 720, row_height = 22, top = 52, parity_x = 230, doubling = 64;
  std::ranges::sort(ratios, std::greater(), &std::pair<std::string, double>::second);
  const int bottom = top + row_height * ratios.size();
  std::ostringstream svg;
  auto text = [&](double x, int y, const char* anchor) -> std::ostream& {
    return svg << "<text x='" << x << "' y='" << y << "' text-anchor='" << anchor << "'>";
  };
  svg << std::fixed << std::setprecision(1) << "<svg xmlns='http://www.w3.org/2000/svg' width='" << width
      << "' height='" << bottom + 12
      << "' font-family='sans-serif' font-size='13'>\n<rect width='100%' height='100%' fill='white'/>\n";
  text(width / 2.0, 20, "middle") << "Times faster than the best peer</text>\n";
  for (int step = 0, x = parity_x; x < width - doubling / 2; ++step, x += doubling) {
    svg << "<path d='M" << x << " " << top - 4 << "V" << bottom << "' stroke='" << (step == 0 ? "black" : "#ddd")
        << "'/>\n";
    text(x, top - 9, "middle") << (1 << step) << "</text>\n";
  }
  int y = top;
  for (const auto& [name, ratio] : ratios) {
    const double end = parity_x + doubling * std::log2(ratio);
    text(parity_x - doubling - 8, y + 15, "end") << name << "</text>\n";
    svg << "<path d='M" << parity_x << " " << y + row_height / 2 << "H" << end << "' stroke-width='14' stroke='"
        << (ratio < 1 ? "#c0504d" : "#3a76af") << "'/>\n";
    text(std::max<double>(end, parity_x) + 5, y + 15, "start") << ratio << "</text>\n";
    y += row_height;
  }
  return svg.str() + "</svg>\n";
}

}  // namespace cruller::bench
