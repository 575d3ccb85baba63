#include "generator/values.h"

#include <algorithm>
#include <map>

#include "common/error.h"

namespace cruller::test {
namespace {

__extension__ using Exact = __int128;

Exact exact(uint64_t number, Integer type) { return type.is_signed ? Exact{static_cast<int64_t>(number)} : number; }

const std::map<std::string, Exact (*)(Exact, Exact)> operations = {
    {"+", [](Exact a, Exact b) { return a + b; }},
    {"-", [](Exact a, Exact b) { return a - b; }},
    {"*", [](Exact a, Exact b) { return Exact{static_cast<int64_t>(a)} * static_cast<int64_t>(b); }},
    {"/", [](Exact a, Exact b) { return a / b; }},
    {"%", [](Exact a, Exact b) { return a % b; }},
    {"&", [](Exact a, Exact b) { return a & b; }},
    {"|", [](Exact a, Exact b) { return a | b; }},
    {"^", [](Exact a, Exact b) { return a ^ b; }},
    {">>", [](Exact a, Exact b) { return a >> b; }},
    {"<", [](Exact a, Exact b) -> Exact { return a < b; }},
    {">=", [](Exact a, Exact b) -> Exact { return a >= b; }},
    {"!=", [](Exact a, Exact b) -> Exact { return a != b; }},
    {"min", [](Exact a, Exact b) { return std::min(a, b); }},
    {"max", [](Exact a, Exact b) { return std::max(a, b); }}};

}  // namespace

std::string Integer::name() const {
  return concat(is_signed ? "" : "u", bits == 8 ? "char" : bits == 16 ? "short" : bits == 32 ? "int" : "long");
}

uint64_t Integer::wrap(uint64_t number) const {
  const uint64_t high = number << (64 - bits);
  return is_signed ? static_cast<int64_t>(high) >> (64 - bits) : high >> (64 - bits);
}

Value Value::as(Integer other) const {
  if (other.name() == type.name()) return *this;
  Value result{concat("(", other.name(), ")", text), other, at};
  for (uint64_t& number : result.at) number = other.wrap(number);
  return result;
}

Value apply(const Value& a, const std::string& operation, const Value& other) {
  const Value b = other.as(a.type);
  const bool compares = operation == "<" || operation == ">=" || operation == "!=";
  Value result{operation.starts_with('m') ? concat(operation, "(", a.text, ", ", b.text, ")")
                                          : concat("(", a.text, " ", operation, " ", b.text, ")"),
               compares ? int_type : a.type,
               {}};
  bool overflows = false;
  for (size_t i = 0; i < a.at.size(); ++i) {
    const Exact number = operations.at(operation)(exact(a.at[i], a.type), exact(b.at[i], a.type));
    result.at.push_back(result.type.wrap(number));
    overflows |= exact(result.at.back(), result.type) != number;
  }
  if (!overflows || !a.type.is_signed) return result;
  const Integer as_unsigned{a.type.bits, false};
  return apply(a.as(as_unsigned), operation, b).as(a.type);
}

Value choose(const Value& condition, const Value& a, const Value& other) {
  const Value b = other.as(a.type);
  Value result{concat("(", condition.text, " ? ", a.text, " : ", b.text, ")"), a.type, a.at};
  for (size_t i = 0; i < a.at.size(); ++i) {
    if (!condition.at[i]) result.at[i] = b.at[i];
  }
  return result;
}

}  // namespace cruller::test
