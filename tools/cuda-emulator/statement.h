// One statement of PTX, as the parser hands it to the decoder of its opcode.
#pragma once
#include <initializer_list>
#include <optional>
#include <unordered_map>

#include "program.h"

struct Type {
  char kind = 0;  // b, u, s, f, or p for a predicate
  unsigned bits = 0;

  static std::optional<Type> named(std::string_view);
  std::string name() const { return kind == 'p' ? "pred" : kind + std::to_string(bits); }
};

constexpr Type predicate{'p', 1}, b32{'b', 32}, u32{'u', 32}, u64{'u', 64};

struct Argument {
  enum Kind { reg, special, integer, real, sharedArray, parameter, unknownName, sink, vector, pair, address } kind;
  std::string_view text;
  Type type = {};       // of a register, or of a real
  Operand operand = 0;  // of a register
  uint64_t value = 0;   // a number's bits, an array's address, a parameter's number or an address's offset
  bool negated = false;
  std::vector<Argument> parts = {};  // a vector's or a pair's; or an address's base
};

// A Builder is a kernel whose statements are being decoded.
struct Builder {
  Kernel kernel;
  std::unordered_map<uint64_t, Operand> constants;
  Operand carry = temporary();

  Operand temporary() { return kernel.registerCount++; }
  Operand constant(uint64_t value);
};

// ld, st and cvt may use a register that is wider than their type.
enum class Fit { exact, orWider };

// A decoder takes the modifiers and arguments that it knows. Any that are left are an error.
class Statement {
 public:
  Statement(Builder&, unsigned line, std::string_view mnemonic);

  Builder& builder;
  std::string_view opcode;
  std::vector<Argument> arguments;
  std::optional<Argument> guard;

  // decode appends the statement's instructions to the kernel.
  void decode();

  bool has(std::string_view modifier);
  // oneOf returns the position in choices of the modifier that it took, or -1.
  int oneOf(std::initializer_list<std::string_view> choices);
  // choice is oneOf where the modifier is needed.
  int choice(std::initializer_list<std::string_view> choices);
  // type takes the first type, which must be a word of allowed. peekType leaves it.
  Type type(std::string_view allowed);
  Type peekType() const;

  const Argument& argument(size_t index);
  Operand result(const Argument&, Type, Fit = Fit::exact);
  Operand source(const Argument&, Type, Fit = Fit::exact);
  Operand result(size_t index, Type type, Fit fit = Fit::exact) { return result(argument(index), type, fit); }
  Operand source(size_t index, Type type, Fit fit = Fit::exact) { return source(argument(index), type, fit); }
  Operand constant(uint64_t value) { return builder.constant(value); }

  // emit appends an instruction under the statement's guard. The reference lasts until the next.
  Instruction& emit(Execute, const std::vector<Operand>& results, const std::vector<Operand>& sources, Flow = Flow::next);
  // compute emits the usual form: a result, sources of these types, and then any constants.
  void compute(Execute, Type result, std::initializer_list<Type> sources, std::initializer_list<uint64_t> constants = {});
  // intermediate emits a step that has no effect but its value, and returns that.
  Operand intermediate(Execute, const std::vector<Operand>& sources);

  [[noreturn]] void fail(const std::string& what) const;

 private:
  Operand checkedRegister(const Argument&, Type, Fit) const;

  unsigned line;
  std::string_view mnemonic;
  std::vector<std::string_view> modifiers;
  size_t argumentsTaken = 0;
};

// Each of these decodes a family of opcodes, and returns false for any other.
bool decodeMove(Statement&), decodeBits(Statement&), decodeInteger(Statement&), decodeFloat(Statement&), decodeCompare(Statement&),
    decodeConvert(Statement&), decodeMemory(Statement&), decodeControl(Statement&);
