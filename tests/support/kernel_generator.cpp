#include "support/kernel_generator.h"

#include <array>
#include <random>

namespace cruller::test {
namespace {

using Text = std::string;

constexpr int input_elements = 1 << 14;  ///< An index below this may be used for any type of up to 32 bytes.
constexpr int store_sites = 12;          ///< Each has its own part of an output, with up to 8 elements for each item.
constexpr std::array<const char*, 4> integer_names = {"char", "short", "int", "long"};

struct Type {
  int size_log2 = 2;
  bool is_signed = false;
  int width = 1;

  Text suffix() const { return width == 1 ? "" : std::to_string(width); }
  Text element() const { return (is_signed ? "" : "u") + Text(integer_names[size_log2]); }
  Text name() const { return element() + suffix(); }
  Type as_unsigned() const { return {size_log2, false, width}; }
  Type scalar() const { return {size_log2, is_signed, 1}; }
};

/// Fills in a pattern from left to right, so that the order of random draws does not depend on the C++ compiler.
/// `$` and a letter stands for what `expand` gives for that letter.
class Generator {
 public:
  explicit Generator(unsigned seed) : random_(seed) {}

  Text kernel() {
    const Text header = choose_grid();
    Text body;
    for (int i = 0, count = 3 + below(4); i < count; ++i) {
      const Type type = i == 0 ? Type{} : any_type();
      body += fill("$T v" + std::to_string(i) + " = $L;\n", type, 1);
      variables_.push_back(type);
    }
    body += statements(4 + below(6), 0);
    for (size_t i = 0; i < variables_.size(); ++i) {
      for (int k = 0; k < variables_[i].width; ++k) {
        body += "hash = hash * 1000003 + v" + std::to_string(i) +
                (variables_[i].width > 1 ? ".s" + std::to_string(k) : "") + ";\n";
      }
    }
    return header +
           R"(kernel void run(global const uchar* in, global uchar* out, global ulong* hashes, global uint* totals, global uint* bins, global uint* rows, int w, uint n) {
int x = get_global_id(0), y = get_global_id(1);
int id = (y - get_global_offset(1)) * get_global_size(0) + x - get_global_offset(0), items = get_global_size(0) * get_global_size(1);
uint table[8] = {0};
ulong hash = 0;
)" +
           (uses_groups_ ? "int me = get_local_id(1) * get_local_size(0) + get_local_id(0), size = get_local_size(0) * "
                           "get_local_size(1);\nlocal uint shared[256];\n"
                         : "") +
           body + "hashes[id] = hash + table[v0 & 7];\n}\n";
  }

 private:
  int below(int limit) { return random_() % limit; }
  bool one_in(int odds) { return below(odds) == 0; }
  Text pick(std::initializer_list<const char*> choices) { return choices.begin()[below(choices.size())]; }

  Text choose_grid() {
    uses_groups_ = one_in(2);
    const bool is_flat = one_in(2);
    std::array<int, 2> global = {1 + below(is_flat ? 300 : 90), is_flat ? 1 : 1 + below(4)};
    Text group;
    if (uses_groups_) {
      const int across = one_in(2) ? 8 << below(4) : 1 + below(64), down = is_flat ? 1 : 1 + below(4);
      global = {across * (1 + below(3)), down * (1 + below(2))};
      group = "// group: " + std::to_string(across) + " " + std::to_string(down) + "\n";
    }
    const int items = global[0] * global[1];
    return "// global: " + std::to_string(global[0]) + " " + std::to_string(global[1]) + "\n" + group +
           fill(one_in(4) ? "// offset: $K $k\n" : "", {}, 0) + "// options: -cl-std=CL3.0 -w\n// arg: in uchar " +
           std::to_string(input_elements * 32) + "\n// arg: out uchar " + std::to_string(items * store_sites * 64) +
           "\n// arg: out ulong " + std::to_string(items) +
           "\n// arg: out uint 64\n// arg: out uint 64\n// arg: out uint " + std::to_string(items * 21) +
           "\n// arg: int " + std::to_string(std::max(1, global[0] - below(3))) + fill("\n// arg: uint $k\n", {}, 0);
  }

  Type any_type() {
    const Type type{below(4), one_in(2), 1};
    return {type.size_log2, type.is_signed,
            one_in(3) ? std::array{2, 3, 4, 4, 8}[below(type.size_log2 == 3 ? 4 : 5)] : 1};
  }

  Text fill(const Text& pattern, Type type, int depth) {
    Text text;
    for (size_t i = 0; i < pattern.size(); ++i)
      text += pattern[i] == '$' ? expand(pattern[++i], type, depth) : Text(1, pattern[i]);
    return text;
  }

  Text expand(char letter, Type type, int depth) {
    switch (letter) {
      case 'T': return type.name();
      case 'U': return type.as_unsigned().name();
      case 't': return type.element();
      case 'N': return type.suffix();
      case 'k': return std::to_string(1 + below(4));
      case 'K': return std::to_string(below(40));
      case 'P': return std::to_string(1 << below(6));
      case 'E': return expression(type, depth - 1);
      // Promoted to an unsigned type that can overflow.
      case 'W': return fill(type.width == 1 && type.size_log2 < 2 ? "(uint)$E" : "as_$U($E)", type, depth);
      case 'S': return expression({}, depth - 1);
      case 'O': return expression({below(4), one_in(2), type.width}, depth - 1);
      case 'C': return condition(depth - 1);
      case 'I': return index(depth - 1);
      case 'L': return load(type, depth);
      case 'B': return statements(1 + below(3), depth + 1);
      default: return {};
    }
  }

  Text index(int depth) {
    if (depth > 0 && one_in(5)) return fill("($S & 1023)", {}, depth);
    return fill(pick({"id",
                      "(id + $K)",
                      "(id * $k + $k)",
                      "(x + $K)",
                      "(y * w + clamp(x - $k, 0, w - 1))",
                      "min(x + $k, w)",
                      "(x / $P)",
                      "((x + $k) >> $k)",
                      "(x & ~($P - 1))",
                      "(id % w)",
                      "(id / w * 3 + id % w)",
                      "(items - id)",
                      "((x + n) % w)",
                      "n",
                      "(uint)(x + n)",
                      "get_global_id(0)",
                      "abs(x - $K)",
                      "(x < w - $k ? x + $k : 2 * w + 99 - x)",
                      "(x * 8 + $k)",
                      "(x ^ $P)",
                      "(uchar)(x + 230)",
                      "(x % $k)",
                      "(x & ($P - 1))",
                      "max(x - (int)n, 0)",
                      "(int)(x * 0.75f)",
                      "(x * 5 / 3)",
                      "(999 - x * (int)n / 3)",
                      "(in[id] + n)",
                      "(in[x * $k] + 256)"}),
                {}, 0);
  }

  Text load(Type type, int depth) {
    if (type.width == 1) return fill("((global const $T*)in)[$I]", type, depth);
    return fill(type.width == 3 || one_in(2) ? "vload$N($I, (global const $t*)in + $k)" : "((global const $T*)in)[$I]",
                type, depth);
  }

  Text variable(Type type) {
    const int which = below(variables_.size());
    const Type own = variables_[which];
    Text name = "v" + std::to_string(which);
    if (own.width > 1 && (own.width != type.width || one_in(3))) {
      name += ".s";
      for (int i = 0; i < type.width; ++i) name += std::to_string(below(own.width));
    }
    return own.width == 1 ? "(" + type.name() + ")(" + type.element() + ")" + name
                          : "convert_" + type.name() + "(" + name + ")";
  }

  Text expression(Type type, int depth) {
    if (depth <= 0 || one_in(6)) {
      if (!variables_.empty() && !one_in(3)) return variable(type);
      return fill(pick({"$L", "$L", "($T)($t)x", "($T)($t)$K", "($T)($t)n", "($T)($t)$I"}), type, depth);
    }
    if (one_in(3))
      return fill("as_$T(($U)(" + pick({"$W + $W", "$W - $W", "$W * $W", "$W << ($U)$k", "$W * ($U)$K + $W"}) + "))",
                  type, depth);
    return fill(
        "($T)(" +
            pick({"$E ^ $E",
                  "$E & $E",
                  "$E | $E",
                  "~$E",
                  "$E >> $E",
                  "$E >> ($T)$k",
                  "$E / (($E & ($T)63) + ($T)1)",
                  "$E % (($E & ($T)63) + ($T)1)",
                  "$E / ($T)$P",
                  "$E % ($T)7",
                  "min($E, $E)",
                  "max($E, $E)",
                  "add_sat($E, $E)",
                  "sub_sat($E, $E)",
                  "hadd($E, $E)",
                  "rhadd($E, $E)",
                  "mul_hi($E, $E)",
                  "rotate($E, $E)",
                  "popcount($E)",
                  "clz($E)",
                  "as_$T(abs_diff($E, $E))",
                  "as_$T(abs($E))",
                  "$C ? $E : $E",
                  "$E < $E ? $E : $E",
                  "convert_$T($O)",
                  "convert_$T_sat($O)",
                  "($t)table[$S & 7]",
                  "($t)in[in[$I] + n]",
                  "($t)(uchar)clamp((in[$I] * $K - in[$I] * $k + (char)$S) >> $k, 0, 255)",
                  "($t)(short)(in[$I] > (char)$S ? abs(in[$I] - (char)$S) / $k : (in[$I] * 200 + (ushort)$S) >> $k)",
                  "clamp($E, ($T)$k, ($T)100)",
                  "convert_$T_sat_rte(convert_float$N($E & ($T)127) * 2.5f - 99)",
                  "convert_$T_sat(fma(convert_float$N($E & ($T)127), 0.3f, convert_float$N($E & ($T)63) * 0.25f))",
                  "convert_$T_sat(fma(convert_float$N($O), 0.375f, fma(convert_float$N($E & ($T)127), 1.5f, 0.1f)))",
                  "convert_$T_sat(fmin(floor(convert_float$N($O) * 0.25f), 1000))",
                  "($t)((in[$I] + 3 * in[$I] + $K * in[$I] + 8) >> $k)",
                  ("($t)(abs_diff(in[x * 8], in[x * 8 + 70]) + abs_diff(in[x * 8 + 1], in[x * 8 + 71]) + "
                   "abs(in[x * 8 + 2] - in[x * 8 + 72]) + abs(in[x * 8 + 3] - in[x * 8 + 73]))")}) +
            ")",
        type, depth);
  }

  Text condition(int depth) {
    if (depth > 0 && one_in(4)) return fill(pick({"($C && $C)", "($C || $C)", "!$C"}), {}, depth);
    const Type type = any_type().scalar();
    return fill(
        pick({"($E < $E)", "($E & $P)", "($E % 3 == 0)", "(x < w)", "(x >= $K)", "(x == $K)", "(id < items - $K)",
              "(n > $k)", "(y & 1)", "(x % $P == 0)", "((uint)(x - $K) < 20)", "(get_global_id(0) + $k < w)"}),
        type, std::min(depth, 2));
  }

  /// Each site has a part of the output to itself, and there each work-item has its own elements.
  Text store() {
    const Type type = any_type();
    const Text place = "((global $t*)(out + items * " + std::to_string(64 * sites_++) + "))";
    if (type.width > 1)
      return fill("vstore$N($E, " + pick({"id", "items - 1 - id", "id * 2"}) + ", " + place + ");\n", type, 2);
    if (!one_in(3))
      return fill(place + "[" + pick({"id", "id", "items - 1 - id", "id * $k", "(id + n) % items"}) + "] = $E;\n", type,
                  2);
    const int count = std::array{2, 3, 4, 8}[below(4)];
    Text text;
    for (int i = 0; i < count; ++i)
      text += fill(place + "[id * " + std::to_string(count) + " + " + std::to_string(i) + "] = $E;\n", type, 1);
    return text;
  }

  Text assignment() {
    const int which = below(variables_.size());
    const Type type = variables_[which];
    const Text name = "v" + std::to_string(which);
    if (type.width > 1 && one_in(4))
      return fill(name + ".s" + std::to_string(below(type.width)) + " = $E;\n", type.scalar(), 3);
    return fill(name + pick({" = $E;\n", " ^= $E;\n"}), type, 3);
  }

  Text group_statement() {
    return fill(
        pick({"shared[me] = $S;\nbarrier(CLK_LOCAL_MEM_FENCE);\nv0 += shared[(me * $k + $K) % "
              "size];\nbarrier(CLK_LOCAL_MEM_FENCE);\n",
              "shared[me] = $S;\nbarrier(CLK_LOCAL_MEM_FENCE);\nif (me + 4 < size) v0 ^= shared[me + "
              "$k];\nbarrier(CLK_LOCAL_MEM_FENCE);\n",
              "shared[me] = 0;\nbarrier(CLK_LOCAL_MEM_FENCE);\nif ($C) atomic_add(&shared[$S % size], "
              "$S);\nbarrier(CLK_LOCAL_MEM_FENCE);\nv0 += shared[me];\nbarrier(CLK_LOCAL_MEM_FENCE);\n",
              "shared[me] = $S;\nfor (int half_size = size / 2; half_size > 0; half_size /= 2) "
              "{\nbarrier(CLK_LOCAL_MEM_FENCE);\nif (me < half_size) shared[me] += shared[me + "
              "half_size];\n}\nbarrier(CLK_LOCAL_MEM_FENCE);\nv0 ^= shared[0];\nbarrier(CLK_LOCAL_MEM_FENCE);\n",
              "shared[me] = $S;\nbarrier(CLK_LOCAL_MEM_FENCE);\nif (get_local_id(0) < n * $P) shared[me] *= 3;\n"
              "if (get_local_id(0) == 0) shared[me] += n;\nbarrier(CLK_LOCAL_MEM_FENCE);\nv0 += shared[size - 1 - "
              "me];\nbarrier(CLK_LOCAL_MEM_FENCE);\n",
              "v0 += work_group_reduce_add($S);\n", "v0 ^= work_group_reduce_min(as_int($S));\n",
              "v0 += work_group_scan_exclusive_add($S);\n", "v0 ^= work_group_scan_inclusive_max($S);\n",
              "v0 += work_group_broadcast($S, get_local_size(0) - 1, 0);\n", "v0 += work_group_any($C) != 0;\n"}),
        {}, 2);
  }

  /// `head` decides, for each work-item apart or for the whole group, whether and how often its block runs.
  Text nested(const Text& head, bool diverges, bool is_loop, int depth) {
    Text text = fill(head, {}, 2);
    const bool was_divergent = is_divergent_, could_break = can_break_;
    // A loop that some work-items leave early is divergent throughout.
    if (is_loop) can_break_ = diverges || is_divergent_ || !uses_groups_;
    is_divergent_ |= diverges;
    text += fill(" {\n$B}\n", {}, depth);
    if (!is_loop && one_in(2)) text += fill("else {\n$B}\n", {}, depth);
    is_divergent_ = was_divergent;
    can_break_ = could_break;
    return text;
  }

  Text statement(int depth) {
    const Text i = "i" + std::to_string(names_++);
    const bool nests = depth < 3 && names_ < 30;
    switch (below(16)) {
      case 0:
      case 1:
      case 2: return nests ? nested("if ($C)", true, false, depth) : assignment();
      case 3: return nests ? nested("if (n > $k)", false, false, depth) : assignment();
      case 4:
        return nests ? nested("for (int " + i + " = $S & 3; " + i + " > 0; --" + i + ")", true, true, depth)
                     : assignment();
      case 5:
        return nests ? nested("for (uint " + i + " = 0, at = id; " + i + " < n; ++" + i + ", v0 += in[at += $k])",
                              false, true, depth)
                     : assignment();
      case 6:
        return nests ? nested("for (int " + i + " = x; " + i + " < w; " + i + " += 97, v0 += in[" + i + "])", true,
                              true, depth)
                     : assignment();
      case 7: return can_break_ ? fill(pick({"if ($C) break;\n", "if ($C) continue;\n"}), {}, 2) : assignment();
      case 8: return uses_groups_ || depth == 0 ? assignment() : fill("if ($C) { hashes[id] = v0; return; }\n", {}, 2);
      case 9:
      case 10: return uses_groups_ && !is_divergent_ ? group_statement() : assignment();
      case 11:
      case 12: return sites_ < store_sites ? store() : assignment();
      case 13:
        return fill(
            pick({"atomic_add(&totals[$S & 31], $S);\n", "atomic_max(&totals[32 + n], $S);\n",
                  "atomic_inc(&totals[40]);\n", "atomic_xor(&totals[41], $S);\n", "atomic_add(&bins[$S & 63], $S);\n",
                  "atomic_dec(&bins[3]);\n",
                  "for (int k = 0; k < n * 5; ++k) v0 = v0 * 3 + ((global const ushort*)in)[id * (int)n + k];\n",
                  "for (int k = 0; k < n * 5; ++k) rows[id * 20 + k] = v0 += in[x * 100 + k];\n",
                  "rows[id * 20] = in[id * 2] + 1;\nrows[id * 20 + 1] = in[id * 2 + 1] + $S;\n",
                  "v0 += in[x * w + y];\n",
                  "{ uint s = $S, e = 3 + $k; for (uint m = 0x400; !(s & m) && e > 0; m >>= 1) --e; v0 += e; }\n",
                  ("{ uint s = $S, t = n; if (s & 1) { t = s * 3 + 1 ^ 7; if (n > $k) t = t * t ^ 5; "
                   "else if (s & 2) t = t * s + 9; }\n"
                   "else if (s & 4) { t = n * n + 1; if (s & 8) t = t * s ^ n; }\nv0 += t; }\n"),
                  "vstore3(min(vload3(id, in + $k), vload3(x, in + 99)), id, (global uchar*)(rows + items * 20));\n",
                  "v0 += as_uint(max(((global const uchar4*)in)[in[id]], ((global const uchar4*)in)[in[id] + 1]));\n",
                  "table[$S & 7] += $S;\n", "table[n] ^= $S;\n"}),
            {}, 2);
      case 14:
        if (one_in(2))
          return fill(
              "switch ($S % 5) {\ncase 0: v0 += $S;\ncase 1: v0 ^= $S; break;\ncase 3: v0 = $S; break;\ndefault: v0 *= "
              "3;\n}\n",
              {}, 2);
        // A loop with two entries.
        return fill("{ int left = $S & 3;\nif ($C) goto b" + i + ";\na" + i + ": v0 += $S;\nb" + i +
                        ": v0 ^= $S;\nif (left-- > 0) goto a" + i + "; }\n",
                    {}, 2);
      default: return assignment();
    }
  }

  Text statements(int count, int depth) {
    Text text;
    while (count-- > 0) text += statement(depth);
    return text;
  }

  std::mt19937 random_;
  std::vector<Type> variables_;  ///< v0 is a uint.
  bool uses_groups_ = false, is_divergent_ = false, can_break_ = false;
  int sites_ = 0, names_ = 0;
};

}  // namespace

Workload generate_kernel(unsigned seed) { return Workload(Generator(seed).kernel()); }

}  // namespace cruller::test
