// What the statements of a hosted kernel are written with.
#pragma once

#include <random>

#include "generator/hosted_kernel.h"
#include "generator/values.h"

namespace cruller::test {

/// One time that the text at hand runs: a work-item, and a round of the loop over `j` if there is one.
struct Visit {
  size_t item = 0;
  int round = 0;
};

class Writer {
 public:
  static constexpr size_t input_size = 32768;
  static constexpr size_t counters_each = 4;  ///< For each group.

  explicit Writer(unsigned seed) : random_(seed) {}

  // Draws. No two may be operands of one expression, since the order would depend on the C++ compiler.
  uint64_t bits() { return random_(); }
  int below(size_t limit) { return static_cast<int>(random_() % limit); }
  bool one_in(int odds) { return below(odds) == 0; }
  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }

  size_t width() const { return kernel.grid.global[0]; }
  size_t items() const { return width() * kernel.grid.global[1]; }
  size_t group_size(int axis) const { return kernel.grid.group[axis]; }
  size_t local_id(size_t item, int axis) const {
    return (axis == 0 ? item % width() : item / width()) % group_size(axis);
  }
  size_t group_of(size_t item) const {
    return item / width() / group_size(1) * (width() / group_size(0)) + item % width() / group_size(0);
  }

  /// Text that has the value `of(visit)`.
  Value known(std::string text, Integer type, const std::function<uint64_t(const Visit&)>& of) const;
  Value literal(uint64_t number, Integer type = int_type) const;
  /// The same for all work-items: an argument, or a literal.
  Value uniform(uint64_t number, Integer type = int_type);
  Value x() const;
  Value y() const;
  Value id() const;
  Value round() const;
  /// Declares a variable that holds the value.
  Value named(const Value& value);
  /// Element `index` of `in`, taken as an array of `type`.
  Value input(const Value& index, Integer type = uchar_type) const;

  /// Mixes a value into each work-item's sum.
  void keep(const Value& value);
  /// Writes an `if`. `body` is given a function that cuts an outer value down to the visits that are left.
  using Inside = std::function<Value(const Value&)>;
  void only_if(const Value& condition, const std::function<void(const Inside&)>& body);
  /// A condition that the compiler cannot see through, and that holds for no work-item with a visit that is not `safe`.
  Value opaque_guard(const std::vector<bool>& safe);
  void repeat(const Value& rounds, const std::function<void()>& body);
  /// Sets aside `bytes` of `work`, and returns where they start.
  size_t reserve_work(size_t bytes);
  std::string new_name() { return "t" + std::to_string(names_++); }

  HostedKernel kernel;
  std::string declarations, text;
  std::vector<Visit> visits;

 private:
  std::mt19937_64 random_;
  int names_ = 0, guards_ = 0;
};

// Each writes one statement where all work-items are together, and carries it out.
// Those of hazards.cpp.
void load_with_large_terms(Writer& w);
void store_with_large_terms(Writer& w);
void compute_with_large_terms(Writer& w);
void strided_loop(Writer& w);
void guarded_look_up(Writer& w);
void guarded_division(Writer& w);
void access_through_alias(Writer& w);
void branch_on_unspecified(Writer& w);
// Those of groups.cpp, which need a group size.
void count_and_read_back(Writer& w);
void watch_counter(Writer& w);
void conditional_barriers(Writer& w);
void private_array(Writer& w, size_t size);
void local_tile(Writer& w);
void vector_tile(Writer& w);
// Those of pixels.cpp.
void filter_image(Writer& w);
void pixel_arithmetic(Writer& w);
void sort_samples(Writer& w);
void three_byte_pixel(Writer& w);

}  // namespace cruller::test
