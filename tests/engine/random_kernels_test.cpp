// Seeded random kernels must give the same bits on the engine as on PoCL. Every operation that they
// use has one right result. GPULAB_TEST_SEED chooses other kernels.
#include "engine/on_engine.h"

#include <fmt/format.h>

#include <random>
#include <sstream>

namespace gpulab::test {
namespace {

/// In a form, $ and a letter stand for an expression of that kind. There is no signed abs_diff,
/// because PoCL 3.1 gets it wrong for INT_MIN.
struct ExpressionKind {
    char letter;
    Words leaves, forms;
};

// clang-format off
const ExpressionKind expressionKinds[] = {
    {'u', {"u0", "u1", "u0", "place", "id", "7U", "0xFFFFFFFFU", "v0.y", "hash"},
     {"($u + $u)", "($u - $u)", "($u * $u)", "($u / ($u | 1U))", "($u % ($u | 1U))", "($u ^ $u)",
      "($u << $u)", "($u >> $u)", "(~$u & $u)", "($b ? $u : $u)", "mul_hi($u, $u)", "clz($u)",
      "rotate($u, $u)", "popcount($u)", "add_sat($u, $u)", "as_uint($i)", "abs_diff($u, $u)",
      "((uint)($l >> 19))", "((uint)(uchar)$u)", "convert_uint_sat_rte($f)", "primes[$u % 8]",
      "array[$u % 4]", "in[$u % 64]", "pairOf($u, $u).value", "$v.w"}},
    {'i', {"i0", "i1", "(-1)", "INT_MIN", "12"},
     {"as_int($u)", "($i >> $u)", "($i / (int)($u % 99 + 1))", "($i % (int)($u % 99 + 1))",
      "min($i, $i)", "hadd($i, $i)", "rhadd($i, $i)", "mul_hi($i, $i)", "mad_sat($i, $i, $i)",
      "(as_short2($u).y * as_char4($u).z)", "((int)convert_char_sat($i))", "((int)$b)",
      "convert_int_sat($f)", "convert_int_sat_rtn($d)", "((int)TAME($f))"}},
    {'l', {"l0", "l1", "0x8000000000000001UL"},
     {"($l * $l)", "($l + $u)", "($l / ($l | 1UL))", "($l << $u)", "((ulong)$i)", "mul_hi($l, $l)",
      "upsample($u, $u)", "as_ulong(as_long($l) >> $u)", "as_ulong($v.xz)"}},
    {'f', {"f0", "f1", "0.3f", "(-2.5f)", "w0.z"},
     {"($f + $f)", "($f - $f)", "($f * $f)", "($f / (fabs($f) + 1.0f))", "fma($f, $f, $f)",
      "fmin($f, $f)", "floor($f)", "rint($f)", "($b ? $f : $f)", "((float)$i * 0x1p-22f)",
      "((float)$l * 0x1p-55f)", "((float)$d)", "$w.y"}},
    {'d', {"d0", "d1", "1e-3"},
     {"($d + $f)", "($d * $d)", "($d / (fabs($d) + 0.5))", "sqrt(fabs($d))", "trunc($d)",
      "fma($d, $d, $d)", "((double)$u * 0x1p-23)"}},
    {'v', {"v0", "v1", "v0.wzyx"},
     {"($v + $v)", "($v * $u)", "($v >> $v)", "max($v, $v)", "((uint4)($v.lo, $u, $u))",
      "shuffle($v, $v)", "select($v, $v, $v)", "bitselect($v, $v, $v)", "as_uint4($w < $w)",
      "(($v > $v) ? $v : $v)", "convert_uint4(as_uchar4($u))", "convert_uint4_sat($w)",
      "vload4($u % 8, in)"}},
    {'w', {"w0", "w1", "w1.yyxw"},
     {"($w + $w)", "($w * $f)", "fmax($w, $w)", "(-$w)", "ceil($w)", "((float4)($f, $w.xyz))",
      "(convert_float4($v) * 0x1p-23f)"}},
    {'b', {"(place % 2 == 0)", "(u0 < u1)", "(i1 < 0)", "(id < 50)"},
     {"($u < $u)", "($i >= $i)", "($f < $f)", "($d != $d)", "($l > $l)", "($b && $b)",
      "($b || $b)", "(!$b)", "any($v == $v)"}}};

// Each stored value enters the hash, so that no later statement can hide a wrong one.
const Words plainStatements = {
    "mixInto(&hash, u0 = $u);", "mixInto(&hash, u1 += $u);",
    "mixInto(&hash, as_uint(i0 = $i));", "mixInto(&hash, as_uint(i1 = $i));",
    "l0 = $l; mixInto(&hash, l0 % 4294967291UL);", "l1 ^= $l;",
    "f0 = TAME($f); mixInto(&hash, as_uint(f0));", "f1 = TAME($f); mixInto(&hash, as_uint(f1));",
    "d0 = TAME_DOUBLE($d); d1 = TAME_DOUBLE(d1 + d0); mixInto(&hash, as_uint2(d0).x);",
    "v0 = $v; v1 += v0;", "v1.zx ^= $v.odd;", "array[$u % 4] += $u;",
    "w0 = TAME($w); v1 += as_uint4(w0);", "w1.hi = TAME($w.even); v1 += as_uint4(w1);"};

// $s stands for statements that work-items may run or not, and $g for those that the group runs
// together.
const Words branchingStatements = {
    "if ($b) { $s }",
    "if ($b) { $s } else { $s }",
    "for (uint n = $u % 5; n > 0; --n) { $s if ($b) { continue; } $s }",
    "{ uint n = 0; do { $s if ($b) { break; } } while (++n < 3); }",
    "switch ($u % 4) { case 0: $s case 1: $s break; default: $s }"};

const Words groupStatements = {
    "shared[place] = $u; barrier(CLK_LOCAL_MEM_FENCE);"
    " u1 ^= shared[$u % GROUP]; barrier(CLK_LOCAL_MEM_FENCE);",
    "if (place == 0) { total = 0; } barrier(CLK_LOCAL_MEM_FENCE); atomic_add(&total, $u);"
    " barrier(CLK_LOCAL_MEM_FENCE); u0 += total; barrier(CLK_LOCAL_MEM_FENCE);",
    "for (uint n = 0; n < 2; ++n) { $s $g }"};
// clang-format on

class KernelWriter {
public:
    explicit KernelWriter(std::mt19937& random) : random_(random) {}

    std::string statements(int count) {
        std::string text;
        for (int i = 0; i < count; ++i) {
            text += part(i % 16 == 8 ? 'g' : 's', 2) + "\n";
        }
        return text;
    }

private:
    const std::string& oneOf(const Words& choices) { return choices[random_() % choices.size()]; }

    /// `depth` is how many more levels of expressions, or of statements, may nest.
    std::string part(char letter, int depth) {
        if (letter == 'g') {
            return expand(depth > 0 ? oneOf(groupStatements) : groupStatements[0], 2, depth - 1);
        }
        if (letter == 's') {
            const bool branches = depth > 0 && random_() % 3 == 0;
            return expand(oneOf(branches ? branchingStatements : plainStatements), 2, depth - 1);
        }
        const ExpressionKind& kind =
            *std::ranges::find(expressionKinds, letter, &ExpressionKind::letter);
        return depth == 0 ? oneOf(kind.leaves) : expand(oneOf(kind.forms), depth - 1, 0);
    }

    std::string expand(const std::string& form, int expressionDepth, int statementDepth) {
        std::string text;
        for (std::size_t i = 0; i < form.size(); ++i) {
            if (form[i] != '$') {
                text += form[i];
                continue;
            }
            const char letter = form[++i];
            text += part(letter, letter == 's' || letter == 'g' ? statementDepth : expressionDepth);
        }
        return text;
    }

    std::mt19937& random_;
};

} // namespace

TEST_CASE("engine: random kernels give the same outputs as on PoCL", "[slow][needs-pocl]") {
    constexpr std::size_t kernels = 6, statements = 40, groups = 3, outputsEach = 16;
    const char* seed = std::getenv("GPULAB_TEST_SEED");
    std::mt19937 random(seed != nullptr ? std::stoul(seed) : 1);
    const KernelRunner runner;
    std::stringstream fromPocl(isOnEngine() ? noteFromOutside() : "");
    for (std::size_t k = 0; k < kernels; ++k) {
        const std::size_t group = k % 2 == 0 ? 64 : 40, workItems = groups * group;
        std::string source =
            fmt::format("#define GROUP {}\n{}", group, engineFixture("random_frame.cl"));
        const std::string_view gap = "STATEMENTS;";
        source.replace(source.find(gap), gap.size(), KernelWriter(random).statements(statements));
        std::vector<cl_uint> in(workItems + 5);
        std::ranges::generate(in, [&] { return static_cast<cl_uint>(random()); });

        INFO(source);
        const std::vector<cl_uint> out =
            runner.run<cl_uint>(source, in, workItems * outputsEach, workItems, group);
        for (std::size_t i = 0; i < out.size(); ++i) {
            if (isOnEngine()) {
                cl_uint expected = 0;
                fromPocl >> expected;
                CAPTURE(k, i / outputsEach, i % outputsEach);
                REQUIRE(out[i] == expected);
            } else {
                fromPocl << out[i] << ' ';
            }
        }
    }
    if (!isOnEngine()) {
        rerunOnEngine("a100", fromPocl.str());
    }
}

} // namespace gpulab::test
