// The fields of commands and state, named as in Intel's manuals.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "sim/simulator.h"

namespace cruller::sim {

using Tracer = std::function<void(const TracedField&)>;
struct Layout;

/// A command or a piece of state in memory.
class Structure {
 public:
  Structure(std::string_view name, const uint8_t* bytes, unsigned version);

  /// An address keeps its low, implied zeros. A field that this generation lacks is 0.
  uint64_t operator[](std::string_view field) const;
  uint32_t dword(unsigned index) const;
  void trace(const Tracer& tracer) const;

 private:
  std::string_view name_;
  const Layout* layout_;
  const uint8_t* bytes_;
  unsigned version_;
};

}  // namespace cruller::sim
