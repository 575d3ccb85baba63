// Statements with idle lanes, large terms, aliases and unspecified values.
#include <algorithm>
#include <cstring>
#include <set>
#include <utility>

#include "common/error.h"
#include "generator/writer.h"

namespace cruller::test {
namespace {

constexpr uint64_t two_to(int power) { return uint64_t{1} << power; }

/// A long that steps along x, and passes or lies near an edge of some type.
Value large_value(Writer& w, bool in_loop) {
  const Value place = in_loop ? apply(w.x(), "+", w.round()) : w.x();
  if (w.one_in(5)) {
    Value number{concat("(long)numbers[", place.text, "]"), long_type, place.at};
    for (uint64_t& at : number.at) at = w.kernel.numbers[at];
    return number;
  }
  const Integer type = w.pick({int_type, int_type, uint_type, uint_type, long_type});
  const int shift = w.pick({0, 0, 1, 4, 8});
  const uint64_t stride = shift ? two_to(shift) : w.pick({1, 1, 2, 3, -1});
  const uint64_t edge = w.pick({two_to(31), two_to(32), two_to(63), two_to(28) * 9, two_to(30) * 3, two_to(16)});
  const Value start = w.uniform(edge - stride * w.below(w.width()), type);
  Value value = apply(start, "+", apply(place.as(type), "*", w.literal(stride, type))).as(long_type);
  if (w.one_in(2)) value = apply(value, "+", w.uniform(w.pick({-two_to(7), two_to(31), -two_to(32)}), long_type));
  return shift && !w.one_in(4) ? apply(value, ">>", w.literal(shift)) : value;
}

Value reshaped(Writer& w, const Value& value) {
  const Value wide = w.one_in(2) ? value : value.as(ulong_type);
  switch (w.below(5)) {
    case 0: return value.as(w.pick({int_type, uint_type, ushort_type})).as(long_type);
    case 1: return apply(wide, "&", w.literal(w.pick({two_to(32) - 1, two_to(10) - 1, -two_to(2)}), long_type));
    case 2: {
      const std::string limit = w.pick({"min", "max"});
      return apply(wide, limit, w.uniform(wide.at[w.below(wide.at.size())], long_type));
    }
    default: {
      const std::string operation = w.pick({"/", "%"});
      const uint64_t divisor = w.pick({two_to(48), two_to(62) + 1, two_to(32) + 64, two_to(31), two_to(12), two_to(2)});
      return apply(wide, operation, w.uniform(divisor, long_type));
    }
  }
}

/// Calls `use` with an index that is below `count`, under a guard if it needs one.
void with_large_index(Writer& w, size_t count, bool in_loop, const std::function<void(const Value&)>& use) {
  Value value = large_value(w, in_loop);
  if (w.one_in(4)) value = reshaped(w, value).as(long_type);
  const uint64_t landing = w.pick({size_t{0}, count / 2, count / 2, count - 1});
  const Value index = apply(value, "+", w.uniform(landing - value.at[w.below(value.at.size())], long_type));
  std::vector<bool> safe;
  safe.reserve(index.at.size());
  for (const uint64_t at : index.at) safe.push_back(at < count);
  if (std::ranges::count(safe, false) == 0 && !w.one_in(4)) return use(index);
  const Value guard = w.one_in(2) ? w.opaque_guard(safe) : apply(index.as(ulong_type), "<", w.literal(count));
  w.only_if(guard, [&](const Writer::Inside& inside) { use(inside(index)); });
}

void store_work(Writer& w, size_t start, const Value& index, const Value& value) {
  w.text += concat("((global ", value.type.name(), "*)(work + ", start, "))[", index.text, "] = ", value.text, ";\n");
  const size_t size = value.type.bits / 8;
  for (size_t i = 0; i < index.at.size(); ++i)
    std::memcpy(&w.kernel.expected.work.at(start + index.at[i] * size), &value.at[i], size);
}

}  // namespace

void load_with_large_terms(Writer& w) {
  const Integer type = w.pick({uchar_type, uchar_type, ushort_type, uint_type, ulong_type});
  const auto load = [&](bool in_loop) {
    with_large_index(w, Writer::input_size * 8 / type.bits, in_loop,
                     [&](const Value& index) { w.keep(w.input(index, type)); });
  };
  w.one_in(3) ? w.repeat(w.uniform(1 + w.below(3)), [&] { load(true); }) : load(false);
}

void store_with_large_terms(Writer& w) {
  constexpr size_t count = 1024;
  const Integer type = w.pick({uchar_type, ushort_type, uint_type, ulong_type});
  const size_t start = w.reserve_work(count * type.bits / 8);
  w.only_if(apply(w.y(), "<", w.literal(1)), [&](const Writer::Inside&) {
    with_large_index(w, count, false, [&](const Value& index) {
      const bool races = std::set(index.at.begin(), index.at.end()).size() != index.at.size();
      races ? w.keep(index) : store_work(w, start, index, w.input(w.x(), type));
    });
  });
}

void compute_with_large_terms(Writer& w) {
  if (!w.one_in(8)) return w.keep(reshaped(w, large_value(w, false)));
  // A small number, over one whose low half alone is smaller still.
  const Integer type = w.pick({long_type, ulong_type});
  const Value dividend = apply(w.x().as(type), "+", w.uniform(w.below(5000), type));
  const Value divisor = w.literal((uint64_t{1} << 32) + 128 + w.below(900), type);
  w.keep(apply(dividend, w.pick({"/", "%"}), divisor));
}

void strided_loop(Writer& w) {
  const Integer type = w.pick({int_type, uint_type, ulong_type});
  const size_t stride = w.pick<size_t>({w.items(), 256, 300, 1024});
  const size_t end = w.pick<size_t>({0, 1, 3}) * stride + w.below(w.items() + 9);
  const Value start = w.id().as(type), step = w.uniform(stride, type), limit = w.uniform(end, type);
  const std::string total = w.new_name();
  w.text += concat("uint ", total, " = 0;\nfor (", type.name(), " i = ", start.text, "; i < ", limit.text,
                   "; i += ", step.text, ") ", total, " = ", total, " * 3 + in[i];\n");
  w.keep(w.known(total, uint_type, [&](const Visit& visit) {
    uint32_t sum = 0;
    for (size_t i = visit.item; i < end; i += stride) sum = sum * 3 + w.kernel.in.at(i);
    return sum;
  }));
}

void guarded_look_up(Writer& w) {
  const Value byte = w.named(w.input(w.id()).as(int_type));
  const Value limit = w.literal(16 + w.below(224));
  const bool falls = w.one_in(2);
  const Value table = w.uniform(w.pick({size_t{0}, size_t{1024}, Writer::input_size - 256}));
  w.only_if(apply(limit, falls ? ">=" : "<", byte), [&](const Writer::Inside& inside) {
    const Value index = inside(falls ? apply(limit, "-", byte) : apply(byte, "-", limit));
    w.keep(w.input(apply(inside(table).as(long_type), "+", index)));
  });
}

void guarded_division(Writer& w) {
  const Integer type = w.pick({int_type, uint_type, uint_type, long_type, ulong_type});
  const std::string operation = w.pick({"/", "%"});
  const Value part = w.one_in(4) ? w.input(w.id()).as(int_type) : w.x();
  const Value divisor = w.named(apply(part.as(type), "&", w.literal(w.pick({1, 3, 7}))));
  const Value least = apply(w.input(apply(w.id(), "+", w.literal(99))).as(type), "&", w.literal(3));
  w.only_if(apply(least, "<", divisor),
            [&](const Writer::Inside& inside) { w.keep(apply(w.input(w.x(), type), operation, inside(divisor))); });
}

void access_through_alias(Writer& w) {
  const Integer type = w.pick({uchar_type, ushort_type, uint_type});
  const size_t each = w.pick({2, 3, 4}), size = type.bits / 8, start = w.reserve_work(w.items() * each * size);
  const auto element = [&](size_t k) { return apply(apply(w.id(), "*", w.literal(each)), "+", w.literal(k % each)); };
  for (size_t k = 0; k < each; ++k) {
    const Value index = element(k);
    Value old{concat("((global ", type.name(), "*)(same_work + ", start, "))[", index.text, "]"), type, index.at};
    for (uint64_t& at : old.at) {
      const size_t place = start + std::exchange(at, 0) * size;
      if (w.kernel.is_aliased) std::memcpy(&at, &w.kernel.expected.work[place], size);
    }
    store_work(w, start, element(k + 1), apply(old.as(uint_type), "+", w.input(w.id())).as(type));
  }
}

void branch_on_unspecified(Writer& w) {
  const char* value = w.pick({"(uchar)big", "(int)(big * 1e20f)", "(uint)-big", "(char)300.0f", "7 / 0", "x % 0",
                              "convert_int(big * INFINITY)", "convert_uint4((float4)-big).z", "as_int4((int3)x).w",
                              "((int3)x).hi.y", "(-2147483647 - 1) / -1", "(long)(0.0f / 0.0f)", "((int2)7 / 0).x"});
  w.text += concat("{ float big = 300;\nif (", value, " > in[id]) junk[id] = 5; }\n");
  w.keep(w.x());
}

}  // namespace cruller::test
