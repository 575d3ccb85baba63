#pragma once

#include <string>
#include <vector>

namespace cruller::bench {

/// An SVG bar chart of speed ratios, on a logarithmic scale.
std::string draw_chart(std::vector<std::pair<std::string, double>> ratios);

}  // namespace cruller::bench
