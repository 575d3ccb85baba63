// Statements in which a group's work-items work together.
#include <algorithm>

#include "common/error.h"
#include "generator/writer.h"

namespace cruller::test {
namespace {

constexpr const char* local_barrier = "barrier(CLK_LOCAL_MEM_FENCE);\n";
constexpr const char* global_barrier = "barrier(CLK_GLOBAL_MEM_FENCE);\n";

Value local_id(Writer& w, int axis) {
  return w.known(concat("(int)get_local_id(", axis, ")"), int_type,
                 [&](const Visit& visit) { return w.local_id(visit.item, axis); });
}

/// An array of each group's, with the contents that the host expects.
class LocalArray {
 public:
  LocalArray(Writer& w, Integer type, size_t count)
      : w_(w), name_(w.new_name()), type_(type), count_(count), contents_(count * (w.group_of(w.items() - 1) + 1)) {
    w.declarations += concat("local ", type.name(), " ", name_, "[", count, "];\n");
  }

  void write(const Value& index, const Value& value) {
    w_.text += concat(name_, "[", index.text, "] = ", value.text, ";\n");
    for (size_t i = 0; i < index.at.size(); ++i) element(index, i) = type_.wrap(value.at[i]);
  }
  Value read(const Value& index) {
    Value value{concat(name_, "[", index.text, "]"), type_, {}};
    for (size_t i = 0; i < index.at.size(); ++i) value.at.push_back(element(index, i));
    return value;
  }

 private:
  uint64_t& element(const Value& index, size_t i) {
    if (index.at[i] >= count_) throw Error("the generator wrote an index that is out of bounds: ", index.text);
    return contents_[w_.group_of(w_.visits[i].item) * count_ + index.at[i]];
  }

  Writer& w_;
  std::string name_;
  Integer type_;
  size_t count_;
  std::vector<uint64_t> contents_;
};

Value place_in_group(Writer& w) {
  return apply(apply(local_id(w, 1), "*", w.literal(w.group_size(0))), "+", local_id(w, 0));
}

}  // namespace

void count_and_read_back(Writer& w) {
  const Value first = w.known("(int)((get_group_id(1) * get_num_groups(0) + get_group_id(0)) & 15) * 4", int_type,
                              [&](const Visit& visit) { return w.group_of(visit.item) * Writer::counters_each; });
  const Value index = apply(first, "+", apply(w.input(w.id()).as(int_type), "&", w.literal(3)));
  w.text += concat("atomic_add(&counters[", index.text, "], x);\n", global_barrier);
  std::vector<uint32_t>& counters = w.kernel.expected.counters;
  for (size_t i = 0; i < index.at.size(); ++i) counters[index.at[i]] += w.visits[i].item % w.width();
  Value seen{concat("same_counters[", first.text, "]"), uint_type, first.at};
  for (uint64_t& at : seen.at) at = w.kernel.is_aliased ? counters[at] : 0;
  w.keep(seen);
  w.text += global_barrier;
}

void watch_counter(Writer& w) {
  const std::string seen = w.new_name(), counter = concat("(junk + ", w.items(), ")");
  const std::string read = w.one_in(2) ? concat("*(volatile global uint*)", counter)
                                       : concat("atomic_load_explicit((global atomic_uint*)", counter,
                                                ", memory_order_relaxed, memory_scope_work_group)");
  w.text +=
      concat("atomic_inc(", counter, ");\nuint ", seen, " = ", read, ";\njunk[id] = ", seen, ";\n", global_barrier);
  w.keep(w.known(concat("(", seen, " - junk[id])"), uint_type, [](const Visit&) { return 0; }));
}

void conditional_barriers(Writer& w) {
  const size_t size = w.group_size(0) * w.group_size(1);
  LocalArray shared(w, uint_type, size);
  const Value me = w.named(place_in_group(w));
  for (int step = 0, steps = 1 + w.below(5); step < steps; ++step) {
    // The last condition differs within a group, but then no barrier is reached.
    const bool is_unreached = step == steps - 1 && w.one_in(3);
    w.only_if(is_unreached ? apply(me, "&", w.literal(1)) : w.literal(1), [&](const Writer::Inside& outer) {
      w.only_if(w.uniform(!is_unreached && !w.one_in(3)), [&](const Writer::Inside& inside) {
        const Value place = inside(outer(me));
        shared.write(place, apply(w.id(), "*", w.literal(step + 2)));
        w.text += local_barrier;
        w.keep(shared.read(apply(apply(place, "+", w.literal(step + 1)), "%", w.literal(size))));
        w.text += local_barrier;
      });
    });
  }
}

void private_array(Writer& w, size_t size) {
  const std::string name = w.new_name();
  const Value index = apply(w.literal(size - 1), "-", apply(w.input(w.x()).as(int_type), "&", w.literal(7)));
  w.text += concat("uchar ", name, "[", size, "];\n", name, "[", index.text, "] = x;\n", global_barrier);
  Value kept = w.x().as(uchar_type);
  kept.text = concat(name, "[", index.text, "]");
  w.keep(kept);
}

void vector_tile(Writer& w) {
  const size_t size = w.group_size(0) * w.group_size(1);
  const std::string tile = w.new_name();
  w.declarations += concat("local uint4 ", tile, "[", size, "];\n");
  const Value place = w.named(place_in_group(w));
  std::array<Value, 4> parts;
  for (Value& part : parts) part = w.input(apply(w.id(), "+", w.literal(w.below(50))), uint_type);
  w.text += concat(tile, "[", place.text, "] = (uint4)(", parts[0].text, ", ", parts[1].text, ", ", parts[2].text, ", ",
                   parts[3].text, ");\n", local_barrier);
  const Value other = w.named(apply(apply(place, "+", w.uniform(w.below(5))), "%", w.literal(size)));
  for (int reads = 1 + w.below(3); reads > 0; --reads) {
    const int which = w.below(parts.size());
    std::vector<uint64_t> contents(w.items());
    const auto cell = [&](const Value& at, size_t item) { return w.group_of(item) * size + at.at[item]; };
    for (size_t item = 0; item < w.items(); ++item) contents[cell(place, item)] = parts[which].at[item];
    w.keep(w.known(concat(tile, "[", other.text, "].s", which), uint_type,
                   [&](const Visit& visit) { return contents[cell(other, visit.item)]; }));
  }
}

void local_tile(Writer& w) {
  const Integer type = w.pick({uchar_type, uchar_type, ushort_type, uint_type});
  const size_t halo = w.below(3), halo_down = w.kernel.grid.global[1] > 1 ? w.below(3) : 0;
  const size_t across = w.group_size(0) + 2 * halo, down = w.group_size(1) + 2 * halo_down;
  LocalArray tile(w, type, across * down);
  const Value left = w.named(apply(w.x(), "-", local_id(w, 0))), top = w.named(apply(w.y(), "-", local_id(w, 1)));
  const auto size_of = [&](size_t size) { return w.named(w.one_in(3) ? w.uniform(size) : w.literal(size)); };
  const Value pitch = size_of(w.width());
  const Value height = size_of(w.kernel.grid.global[1]);
  const auto clamped = [&](const Value& at, size_t less, const Value& size) {
    const Value moved = apply(apply(at, "-", w.literal(less)), "max", w.literal(0));
    return apply(moved, "min", apply(size, "-", w.literal(1)));
  };
  // An outer value, in each round of a loop.
  const auto again = [&](Value value) {
    const std::vector<uint64_t> once = value.at;
    while (value.at.size() < w.visits.size()) value.at.insert(value.at.end(), once.begin(), once.end());
    return value;
  };
  const size_t size = w.group_size(0) * w.group_size(1);
  w.repeat(size_of((across * down + size - 1) / size), [&] {
    const Value place = w.named(apply(place_in_group(w), "+", apply(w.round(), "*", w.literal(size))));
    const Value column = clamped(apply(again(left), "+", apply(place, "%", w.literal(across))), halo, again(pitch));
    const Value row = clamped(apply(again(top), "+", apply(place, "/", w.literal(across))), halo_down, again(height));
    const Value source = apply(apply(row, "*", again(pitch)), "+", column);
    w.only_if(apply(place, "<", w.literal(across * down)),
              [&](const Writer::Inside& inside) { tile.write(inside(place), w.input(inside(source), type)); });
  });
  w.text += local_barrier;
  for (int tap = 0, taps = 1 + w.below(4); tap < taps; ++tap) {
    const Value row = apply(local_id(w, 1), "+", w.literal(w.below(2 * halo_down + 1)));
    const Value column = apply(local_id(w, 0), "+", w.literal(w.below(2 * halo + 1)));
    w.keep(tile.read(apply(apply(row, "*", w.literal(across)), "+", column)));
  }
}

}  // namespace cruller::test
