// Integers are computed in 64 bits, which stands for the EU's wider internal precision.
#include "sim/eu/operands.h"

namespace cruller::sim {
namespace {

[[noreturn]] void refuse_condition(Condition condition) {
  throw Fault("the simulator has no condition ", static_cast<int>(condition), " for this opcode");
}

template <class T>
[[gnu::always_inline]] inline bool satisfies(Condition condition, T a, T b) {
  switch (condition) {
    case Condition::z: return a == b;
    case Condition::nz: return a != b;
    case Condition::g: return a > b;
    case Condition::ge: return a >= b;
    case Condition::l: return a < b;
    case Condition::le: return a <= b;
    case Condition::unordered: return std::isunordered(a, b);
    default: refuse_condition(condition);
  }
}

template <class T>
class Operation {
 public:
  Operation(Thread& thread, const Instruction& in, const Chip& chip)
      : thread_(thread), in_(in), chip_(chip), count_(in.lanes), enabled_(thread.execution_mask(in)) {
    if (in.opcode != Opcode::sel) enabled_ &= thread.predicate(in);
  }

  [[gnu::noinline]] void run() {
    for (unsigned i = 0; i < in_.source_count; ++i) fetch(in_.sources[i], sources_[i]);
    if (in_.opcode == Opcode::cmp || in_.opcode == Opcode::cmpn) return compare();
    if (in_.opcode == Opcode::sel) {
      select();
    } else if (in_.opcode == Opcode::mac) {
      read_lanes(thread_, accumulator(), count_, enabled_, sources_[2]);
      each([](T a, T b, T c) { return a * b + c; });
    } else if constexpr (integral) {
      integer_operation();
    } else {
      float_operation();
    }
    write_lanes(thread_, in_.destination, count_, enabled_, in_.saturate, result_);
    if (in_.writes_accumulator && !wrote_accumulator_) write_accumulator();
    if (in_.condition != Condition::none && in_.opcode != Opcode::sel && in_.opcode != Opcode::csel) test_result();
  }

 private:
  static constexpr bool integral = std::is_integral_v<T>;

  void fetch(const Operand& from, Lanes<T>& lanes) {
    if (from.origin == place::channel_enables) store(thread_.at(from.origin), thread_.active);
    read_lanes(thread_, from, count_, enabled_, lanes);
    for (unsigned i = 0; from.absolute && i < count_; ++i) lanes[i] = std::abs(lanes[i]);
    if (!from.negate) return;
    const bool inverts = chip_.version >= 80 && in_.opcode >= Opcode::not_ && in_.opcode <= Opcode::xor_;
    for (unsigned i = 0; i < count_; ++i) lanes[i] = inverts ? -1 - lanes[i] : -lanes[i];
  }

  template <class Function>
  void each(const Function& function) {
    const auto& [a, b, c] = sources_;
    for (unsigned i = 0; i < count_; ++i) {
      if constexpr (std::is_invocable_v<Function, T>) {
        result_[i] = function(a[i]);
      } else if constexpr (std::is_invocable_v<Function, T, T>) {
        result_[i] = function(a[i], b[i]);
      } else {
        result_[i] = function(a[i], b[i], c[i]);
      }
    }
  }

  Operand accumulator() const {
    Operand operand{
        .file = File::architecture, .type = in_.destination.type, .packed = true, .origin = place::accumulator};
    for (unsigned i = 0; i < count_; ++i) operand.offsets[i] = i * size_of(operand.type);
    return operand;
  }

  void write_accumulator() {
    write_lanes(thread_, accumulator(), count_, enabled_, false, result_);
    wrote_accumulator_ = true;
  }

  bool holds(T a, T b) const {
    if constexpr (integral) {
      if (in_.execution_type == Type::uq) return satisfies<uint64_t>(in_.condition, a, b);
    }
    return satisfies(in_.condition, a, b);
  }

  void compare() {
    uint32_t mask = 0;
    Lanes<int64_t> all_or_none;
    for (unsigned i = 0; i < count_; ++i) {
      const bool nan_wins = in_.opcode == Opcode::cmpn && std::isnan(sources_[1][i]);
      const bool result = nan_wins ? in_.condition != Condition::nz : holds(sources_[0][i], sources_[1][i]);
      mask |= uint32_t{result} << i;
      all_or_none[i] = -int64_t{result};
    }
    thread_.set_flags(in_, enabled_, mask);
    if (in_.destination.file == File::null) return;
    Operand to = in_.destination;
    if (is_float(to.type)) to.type = to.type == Type::f ? Type::d : to.type == Type::df ? Type::q : Type::w;
    write_lanes(thread_, to, count_, enabled_, false, all_or_none);
  }

  void select() {
    if (in_.condition != Condition::none) return each([&](T a, T b) { return holds(a, b) || std::isnan(b) ? a : b; });
    const uint32_t predicate = thread_.predicate(in_);
    for (unsigned i = 0; i < count_; ++i) result_[i] = sources_[predicate >> i & 1 ? 0 : 1][i];
  }

  void test_result() {
    uint32_t mask = 0;
    with_type(in_.destination.type, [&]<class Stored>(Stored) {
      for (unsigned i = 0; i < count_; ++i) {
        const T stored =
            static_cast<T>(convert<Stored>(result_[i], in_.saturate));  // NOLINT(bugprone-signed-char-misuse)
        const bool overflow = in_.condition == Condition::overflow;
        mask |= uint32_t{overflow ? stored != result_[i] : satisfies<T>(in_.condition, stored, 0)} << i;
      }
    });
    thread_.set_flags(in_, enabled_, mask);
  }

  void integer_operation() {
    using U = uint64_t;
    const unsigned width = std::max(size_of(in_.sources[0].type), size_of(in_.destination.type)) == 8 ? 64 : 32;
    const bool is_signed = in_.sources[0].type == Type::d;
    switch (in_.opcode) {
      case Opcode::mov: return each([](T a) { return a; });
      case Opcode::not_: return each([](T a) { return ~a; });
      case Opcode::and_: return each([](T a, T b) { return a & b; });
      case Opcode::or_: return each([](T a, T b) { return a | b; });
      case Opcode::xor_: return each([](T a, T b) { return a ^ b; });
      case Opcode::shl: return each([&](U a, U b) { return a << (b & (width - 1)); });
      case Opcode::shr: return each([&](U a, U b) { return (a & low_mask(width)) >> (b & (width - 1)); });
      case Opcode::asr: return each([&](T a, U b) { return sign_extend(a, width) >> (b & (width - 1)); });
      case Opcode::add: return each([](U a, U b) { return a + b; });
      case Opcode::avg: return each([](T a, T b) { return (a + b + 1) >> 1; });
      case Opcode::mul:  // Gen7's multiplier takes only the low word of a dword in src1.
        if (chip_.version < 80 && size_of(in_.sources[1].type) == 4)
          return each([](U a, U b) { return a * (b & 0xffff); });
        return each([](U a, U b) { return a * b; });
      case Opcode::mach:
        each([](U a, U b) { return a * b; });
        write_accumulator();
        return each([](U a, U b) { return static_cast<T>(a * b) >> 32; });
      case Opcode::addc:
        each([](U a, U b) { return (a + b) >> 32 & 1; });
        write_accumulator();
        return each([](U a, U b) { return a + b; });
      case Opcode::subb:
        each([](U a, U b) { return a < b; });
        write_accumulator();
        return each([](U a, U b) { return a - b; });
      case Opcode::lzd: return each([](uint32_t a) { return std::countl_zero(a); });
      case Opcode::cbit: return each([](uint32_t a) { return std::popcount(a); });
      case Opcode::fbl: return each([](uint32_t a) { return a ? std::countr_zero(a) : -1; });
      case Opcode::fbh:
        return each([](T a) {
          const uint32_t magnitude = a < 0 ? ~a : a;
          return magnitude ? std::countl_zero(magnitude) : -1;
        });
      case Opcode::bfrev:
        return each([](uint32_t a) {
          uint32_t reversed = 0;
          for (unsigned i = 0; i < 32; ++i) reversed |= (a >> i & 1) << (31 - i);
          return reversed;
        });
      case Opcode::bfi1: return each([](U count, U offset) { return low_mask(count & 31) << (offset & 31); });
      case Opcode::bfi2:
        return each(
            [](uint32_t mask, U insert, U base) { return (insert << std::countr_zero(mask) & mask) | (base & ~mask); });
      case Opcode::bfe:
        return each([&](U count, U offset, T value) -> T {
          const U field = value >> (offset & 31) & low_mask(count & 31);
          return is_signed && count % 32 ? sign_extend(field, count & 31) : field;
        });
      case Opcode::math: return divide();
      default: throw Fault("opcode ", static_cast<int>(in_.opcode), " takes no integers");
    }
  }

  void divide() {
    const bool is_signed = in_.sources[0].type == Type::d;
    const auto by_zero = [&](T a) -> T { return !is_signed ? UINT32_MAX : a < 0 ? INT32_MIN : INT32_MAX; };
    if (in_.function != MathFunction::quotient) each([&](T a, T b) { return b ? a % b : by_zero(a); });
    if (in_.function == MathFunction::remainder) return;
    if (in_.function == MathFunction::quotient_and_remainder) {
      Operand next = in_.destination;
      next.origin += place::register_size;
      write_lanes(thread_, next, count_, enabled_, false, result_);
    }
    each([&](T a, T b) { return b ? a / b : by_zero(a); });
  }

  void float_operation() {
    switch (in_.opcode) {
      case Opcode::mov:
      case Opcode::f16to32:
      case Opcode::f32to16: return each([](T a) { return a; });
      case Opcode::add: return each([](T a, T b) { return a + b; });
      case Opcode::mul: return each([](T a, T b) { return a * b; });
      case Opcode::mad: return each([](T a, T b, T c) { return std::fma(b, c, a); });
      case Opcode::lrp: return each([](T a, T b, T c) { return a * b + (1 - a) * c; });
      case Opcode::csel: return each([&](T a, T b, T c) { return holds(c, 0) ? a : b; });
      case Opcode::frc: return each([](T a) { return a - std::floor(a); });
      case Opcode::rndu: return each([](T a) { return std::ceil(a); });
      case Opcode::rndd: return each([](T a) { return std::floor(a); });
      case Opcode::rndz: return each([](T a) { return std::trunc(a); });
      case Opcode::rnde: return each([](T a) { return ::roundeven(a); });
      case Opcode::math: return extended_math();
      default: throw Fault("opcode ", static_cast<int>(in_.opcode), " takes no floats");
    }
  }

  /// These are rounded from doubles, and so are more exact than the hardware's.
  void extended_math() {
    switch (in_.function) {
      case MathFunction::inv: return each([](T a) { return 1 / a; });
      case MathFunction::log: return each([](double a) { return std::log2(a); });
      case MathFunction::exp: return each([](double a) { return std::exp2(a); });
      case MathFunction::sqrt: return each([](T a) { return std::sqrt(a); });
      case MathFunction::rsq: return each([](double a) { return 1 / std::sqrt(a); });
      case MathFunction::sin: return each([](double a) { return std::sin(a); });
      case MathFunction::cos: return each([](double a) { return std::cos(a); });
      case MathFunction::fdiv: return each([](T a, T b) { return a * (1 / b); });
      case MathFunction::pow: return each([](double a, double b) { return std::pow(std::abs(a), b); });
      default: throw Fault("the simulator has no math function ", static_cast<int>(in_.function));
    }
  }

  Thread& thread_;
  const Instruction& in_;
  const Chip& chip_;
  unsigned count_;
  uint32_t enabled_;
  bool wrote_accumulator_ = false;
  std::array<Lanes<T>, 3> sources_;
  Lanes<T> result_;
};

/// An unsigned 64-bit integer is the one source that int64_t cannot carry to a float.
bool is_unsigned_qword_to_float(const Instruction& in) {
  return in.execution_type == Type::uq && is_float(in.destination.type) && in.opcode == Opcode::mov;
}

}  // namespace

void execute_arithmetic(Thread& thread, const Instruction& in, const Chip& chip) {
  const Type type = is_unsigned_qword_to_float(in) ? in.destination.type : in.execution_type;
  if (!is_float(type)) {
    Operation<int64_t>(thread, in, chip).run();
  } else if (type == Type::df) {
    Operation<double>(thread, in, chip).run();
  } else {
    Operation<float>(thread, in, chip).run();
  }
}

}  // namespace cruller::sim
