#include "smemlint/ptx/syntax.h"

#include "harness/catch.h"
#include "harness/random.h"

namespace smemlint::test {

using ptx::parse;

TEST_CASE("inline PTX is split into guards, opcodes and operands") {
  const std::string text = ptx::withoutComments(
      "{ .reg .pred p; // wait\n AGAIN: ld .shared::cta.v2.f32 {%0, %1}, /* next */ [%2 + 8];\n"
      "@!p bra AGAIN; }");
  const auto code = parse(text);
  REQUIRE(code.size() == 2);
  CHECK(code[0].name().str() == "ld");
  CHECK(code[0].has("shared::"));
  CHECK_FALSE(code[0].has("shared"));
  REQUIRE(code[0].operandCount() == 2);
  CHECK(code[0].peek(0).terms.size() == 2);
  CHECK(code[0].peek(1).isAddress);
  CHECK(code[0].peek(1).terms.back().str() == "%2 + 8");
  CHECK(code[1].guard.str() == "!p");
}

TEST_CASE("an instruction knows which of its parts have not been consumed") {
  auto instruction = parse("st.weak.u32 [%0], {%1, %2};").at(0);
  CHECK(instruction.take("u32"));
  CHECK_FALSE(instruction.take("u32"));
  CHECK(instruction.leftover() == "the modifier .weak");
  instruction.allow({"weak"});
  instruction.takeOperand(0);
  instruction.takeOperand(1, 1);
  CHECK(instruction.leftover() == "operand 2");
  instruction.takeOperand(1);
  CHECK_FALSE(instruction.leftover());
  instruction.takeOperand(2);
  CHECK(instruction.leftover());
}

TEST_CASE("any text gives instructions with an opcode and no empty operand") {
  Random random;
  for (int round = 0; round < Random::kRounds; ++round) {
    const std::string text = random.sequence(
        {"mov.u32", " ", "%0", ",", ";", "{", "}", "[", "]", "@", ":", "//", "/*", "\n", "+", "."}, 24);
    INFO(text);
    for (const auto& instruction : parse(text)) {
      CHECK_FALSE(instruction.opcode().empty());
      for (std::size_t position = 0; position < instruction.operandCount(); ++position)
        CHECK_FALSE(instruction.peek(position).terms.empty());
    }
  }
}

}  // namespace smemlint::test
