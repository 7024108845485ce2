#include "smemlint/frontend/ptx_syntax.h"

#include "harness/catch.h"
#include "harness/random.h"

namespace smemlint::test {

using frontend::ptx::parse;

TEST_CASE("inline PTX is split into guards, opcodes and operands") {
  const auto code = parse(
      "{ .reg .pred p; // wait\n AGAIN: ld.shared::cta.v2.f32 {%0, %1}, [%2 + 8];\n"
      "@!p bra AGAIN; }");
  REQUIRE(code.size() == 2);
  CHECK(code[0].name().str() == "ld");
  CHECK(code[0].has("shared"));
  CHECK_FALSE(code[0].has("share"));
  REQUIRE(code[0].operands.size() == 2);
  CHECK(code[0].operands[0].terms.size() == 2);
  CHECK(code[0].operands[1].isAddress);
  CHECK(code[0].operands[1].terms.back().str() == "%2 + 8");
  CHECK(code[1].guard.str() == "!p");
}

TEST_CASE("any text gives instructions with an opcode and no empty operand") {
  Random random;
  for (int round = 0; round < Random::kRounds; ++round) {
    const std::string text = random.sequence(
        {"mov.u32", " ", "%0", ",", ";", "{", "}", "[", "]", "@", ":", "//", "/*", "\n", "+", "."}, 24);
    INFO(text);
    for (const auto& instruction : parse(text)) {
      CHECK_FALSE(instruction.opcode.empty());
      for (const auto& operand : instruction.operands) CHECK_FALSE(operand.terms.empty());
    }
  }
}

}  // namespace smemlint::test
