#include "generator/writer.h"

#include <cstring>
#include <utility>

#include "common/error.h"

namespace cruller::test {

Value Writer::known(std::string text, Integer type, const std::function<uint64_t(const Visit&)>& of) const {
  Value value{std::move(text), type, {}};
  for (const Visit& visit : visits) value.at.push_back(type.wrap(of(visit)));
  return value;
}

Value Writer::literal(uint64_t number, Integer type) const {
  return known(concat("(", type.name(), ")", number, "UL"), type, [&](const Visit&) { return number; });
}

Value Writer::uniform(uint64_t number, Integer type) {
  Value value = literal(number, type);
  if (one_in(2)) return value;
  value.text = concat("(", type.name(), ")a", kernel.scalars.size());
  kernel.scalars.push_back(number);
  return value;
}

Value Writer::x() const {
  return known("x", int_type, [&](const Visit& visit) { return visit.item % width(); });
}
Value Writer::y() const {
  return known("y", int_type, [&](const Visit& visit) { return visit.item / width(); });
}
Value Writer::id() const {
  return known("id", int_type, [](const Visit& visit) { return visit.item; });
}
Value Writer::round() const {
  return known("j", int_type, [](const Visit& visit) { return visit.round; });
}

Value Writer::named(const Value& value) {
  const std::string name = new_name();
  text += concat(value.type.name(), " ", name, " = ", value.text, ";\n");
  return {name, value.type, value.at};
}

Value Writer::input(const Value& index, Integer type) const {
  Value value{concat("((global const ", type.name(), "*)in)[", index.text, "]"), type, {}};
  const size_t size = type.bits / 8;
  for (const uint64_t at : index.at) {
    if (at >= input_size / size) throw Error("the generator wrote an index that is out of bounds: ", index.text);
    uint64_t number = 0;
    std::memcpy(&number, &kernel.in[at * size], size);
    value.at.push_back(type.wrap(number));
  }
  return value;
}

void Writer::keep(const Value& value) {
  text += concat("sum = sum * 31 + ", value.text, ";\n");
  for (size_t i = 0; i < visits.size(); ++i) {
    uint64_t& sum = kernel.expected.sums[visits[i].item];
    sum = sum * 31 + value.at[i];
  }
}

void Writer::only_if(const Value& condition, const std::function<void(const Inside&)>& body) {
  const auto those_left = [&]<class T>(const std::vector<T>& all) {
    std::vector<T> left;
    for (size_t i = 0; i < all.size(); ++i) {
      if (condition.at[i]) left.push_back(all[i]);
    }
    return left;
  };
  const std::vector<Visit> outer = std::exchange(visits, those_left(visits));
  text += concat("if (", condition.text, ") {\n");
  body([&](const Value& value) { return Value{value.text, value.type, those_left(value.at)}; });
  text += "}\n";
  visits = outer;
}

Value Writer::opaque_guard(const std::vector<bool>& safe) {
  const uint32_t bit = 1U << guards_++;
  const int odds = pick({2, 8, 1000});
  for (uint32_t& allowed : kernel.allowed) allowed |= one_in(odds) ? 0 : bit;
  for (size_t i = 0; i < visits.size(); ++i) {
    if (!safe[i]) kernel.allowed[visits[i].item] &= ~bit;
  }
  return known(concat("(allowed[id] & ", bit, ")"), uint_type,
               [&](const Visit& visit) { return kernel.allowed[visit.item] & bit; });
}

void Writer::repeat(const Value& rounds, const std::function<void()>& body) {
  text += concat("for (int j = 0; j < ", rounds.text, "; ++j) {\n");
  const std::vector<Visit> outer = std::exchange(visits, {});
  for (int round = 0; round < static_cast<int>(rounds.at[0]); ++round) {
    for (const Visit& visit : outer) visits.push_back({visit.item, round});
  }
  body();
  text += "}\n";
  visits = outer;
}

size_t Writer::reserve_work(size_t bytes) {
  const size_t start = kernel.expected.work.size();
  kernel.expected.work.resize(start + (bytes + 15) / 16 * 16);
  return start;
}

}  // namespace cruller::test
