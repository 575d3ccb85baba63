#include "runtime/command.h"

namespace cruller {

// By the host's addresses, since two objects may be made from the same memory of the host's.
bool Launch::has_apart_memory() const {
  for (const Binding& a : bindings) {
    for (const Binding& b : bindings) {
      if (&a == &b || (a.use == Use::read && b.use == Use::read)) continue;
      const auto start = [](const Binding& of) { return reinterpret_cast<uintptr_t>(of.memory->host_address()); };
      if (start(b) - start(a) < a.memory->size()) return false;
    }
  }
  return true;
}

}  // namespace cruller
