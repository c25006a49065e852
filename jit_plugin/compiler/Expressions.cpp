// Each value is a pair of its bits and a null flag. Equal subtrees are
// evaluated once: a result stays available until the emitter leaves the branch
// in which it was computed. A template that fails branches to Failure, which
// the enclosing statement or guard has chosen.

#include "Expressions.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace specjit {

/// Equal subtrees get one number. Two opaque calls never do, as each has its
/// own binding.
unsigned Expressions::identify(const SpecNode *Node) {
  if (auto Known = NodeIds.find(Node); Known != NodeIds.end())
    return Known->second;
  std::vector<int64_t> Shape{Node->op};
  append_range(Shape, Node->immediates);
  for (const SpecNode *Child : children(Node))
    Shape.push_back(identify(Child));
  unsigned Id = ShapeIds.emplace(Shape, ShapeIds.size()).first->second;
  return NodeIds[Node] = Id;
}

Operand Expressions::emit(const SpecNode *Node) {
  unsigned Id = identify(Node);
  for (auto &[Known, Result] : Available)
    if (Known == Id)
      return Result;
  Operand Result = emitNew(Node);
  Available.emplace_back(Id, Result);
  return Result;
}

void Expressions::conditionally(function_ref<void()> Body) {
  size_t Mark = Available.size();
  Body();
  Available.resize(Mark);
}

std::pair<SmallVector<Operand, 4>, Value *>
Expressions::operands(const SpecNode *Node) {
  SmallVector<Operand, 4> Operands;
  Value *AnyNull = B.getFalse();
  for (const SpecNode *Child : children(Node)) {
    Operands.push_back(emit(Child));
    AnyNull = B.either(AnyNull, Operands.back().IsNull);
  }
  return {Operands, AnyNull};
}

Operand Expressions::emitNew(const SpecNode *Node) {
  switch (Node->op) {
  case OP_COLUMN:
    return Sources[spec_immediate(Node, IMM_SLOT)]->column(
        spec_immediate(Node, IMM_ATTNO));
  case OP_CONSTANT:
    return {B.binding(Node), B.getFalse()};
  case OP_NULL: {
    Variable Null = B.variable(Node->type, "null");
    B.setNull(Null);
    return B.get(Null);
  }
  case OP_BOOL:
    return {B.getInt1(spec_immediate(Node, IMM_VALUE) != 0), B.getFalse()};
  case OP_IS_NULL:
    return {emit(Node->children[0]).IsNull, B.getFalse()};
  case OP_AND:
  case OP_OR:
    return emitLogic(Node);
  case OP_CASE:
    return emitCase(Node);
  case OP_COALESCE:
    return emitCoalesce(Node);
  case OP_CALL:
    return emitCall(Node);
  case OP_GUARD:
    return emitGuard(Node);
  default:
    return emitTemplate(Node);
  }
}

/// Follows the calling convention in templates.def.
Operand Expressions::applyTemplate(const SpecNode *Node,
                                   ArrayRef<Operand> Operands) {
  const SpecOpInfo &Info = spec_ops[Node->op];
  SmallVector<Value *, 8> Arguments;
  if (Info.traits & SPEC_USES_FRAME)
    Arguments.push_back(B.frame());
  for (const Operand &Argument : Operands)
    Arguments.push_back(Argument.Value);
  B.addImmediates(Node, Arguments);
  if (!isStruct(Node->type) && !(Info.traits & (SPEC_FALLIBLE | SPEC_NULLABLE)))
    return {B.call(Info.name, Arguments, Info.name), B.getFalse()};

  Variable Result = B.variable(Node->type, Info.name);
  Arguments.push_back(Result.Value);
  if (Info.traits & SPEC_NULLABLE)
    Arguments.push_back(Result.IsNull);
  Value *Succeeded = B.call(Info.name, Arguments, Info.name + Twine(".ok"));
  if (Info.traits & SPEC_FALLIBLE)
    B.require(Succeeded, Failure, "after." + Twine(Info.name), Odds::Likely);
  Operand Applied = B.get(Result);
  if (!(Info.traits & SPEC_NULLABLE))
    Applied.IsNull = B.getFalse();
  return Applied;
}

Operand Expressions::emitTemplate(const SpecNode *Node) {
  const SpecOpInfo &Info = spec_ops[Node->op];
  auto Evaluated = operands(Node);
  Value *AnyNull = Evaluated.second;
  if (AnyNull == B.getFalse())
    return applyTemplate(Node, Evaluated.first);
  if (Info.traits & SPEC_TOTAL)
    return {applyTemplate(Node, Evaluated.first).Value, AnyNull};

  Variable Result = B.variable(Node->type, Info.name);
  B.setNull(Result);
  B.ifElse(B.CreateNot(AnyNull), Info.name + Twine(".notnull"),
           [&] { B.set(Result, applyTemplate(Node, Evaluated.first)); });
  Operand Applied = B.get(Result);
  return Info.traits & SPEC_NULLABLE ? Applied
                                     : Operand{Applied.Value, AnyNull};
}

/// AND stops at a false operand and OR at a true one. A null does not stop it.
Operand Expressions::emitLogic(const SpecNode *Node) {
  bool Decisive = Node->op == OP_OR;
  StringRef Name = spec_ops[Node->op].name;
  Variable Result = B.variable(SPEC_BOOL, Name);
  BasicBlock *Done = B.block(Name + ".done");
  Value *AnyNull = B.getFalse();

  emit(Node->children[0]);
  B.set(Result, {B.getInt1(Decisive), B.getFalse()});
  conditionally([&] {
    for (const SpecNode *Child : children(Node)) {
      Operand Next = emit(Child);
      AnyNull = B.either(AnyNull, Next.IsNull);
      B.require(B.CreateNot(B.is(Next, Decisive)), Done, Name + ".next");
    }
  });
  B.set(Result, {B.getInt1(!Decisive), AnyNull});
  B.fallInto(Done);
  return B.get(Result);
}

Operand Expressions::emitCase(const SpecNode *Node) {
  Variable Result = B.variable(Node->type, "case");
  BasicBlock *Done = B.block("case.done");

  emit(Node->children[0]);
  conditionally([&] {
    for (int I = 0; I + 1 < Node->nchildren; I += 2) {
      BasicBlock *Next = B.block("case.next");
      B.require(B.is(emit(Node->children[I]), true), Next, "case.then");
      conditionally([&] { B.set(Result, emit(Node->children[I + 1])); });
      B.CreateBr(Done);
      B.enter(Next);
    }
    B.set(Result, emit(children(Node).back()));
  });
  B.fallInto(Done);
  return B.get(Result);
}

Operand Expressions::emitCoalesce(const SpecNode *Node) {
  Variable Result = B.variable(Node->type, "coalesce");
  BasicBlock *Done = B.block("coalesce.done");

  emit(Node->children[0]);
  conditionally([&] {
    for (const SpecNode *Child : children(Node)) {
      Operand Next = emit(Child);
      B.set(Result, Next);
      B.require(Next.IsNull, Done, "coalesce.next");
    }
  });
  B.fallInto(Done);
  return B.get(Result);
}

void Expressions::passArguments(const SpecNode *Node,
                                ArrayRef<Operand> Arguments, int First) {
  for (const Operand &Argument : Arguments)
    B.call("call_argument", {B.binding(Node), B.getInt32(First++),
                             Argument.Value, Argument.IsNull});
}

Operand Expressions::emitCall(const SpecNode *Node) {
  auto Evaluated = operands(Node);
  Variable Result = B.variable(SPEC_DATUM, "call");
  Value *Skip =
      spec_immediate(Node, IMM_STRICT) ? Evaluated.second : B.getFalse();

  B.setNull(Result);
  B.ifElse(B.CreateNot(Skip), "call", [&] {
    if (!spec_immediate(Node, IMM_REPEATABLE) && Sources[SLOT_SCAN] &&
        Sources[SLOT_SCAN]->isPage())
      B.call("page_show_row", {B.frame()});
    passArguments(Node, Evaluated.first, 0);
    B.call("call_function",
           {B.binding(Node), B.getInt32(spec_immediate(Node, IMM_TRACKED)),
            Result.Value, Result.IsNull});
  });
  return B.get(Result);
}

Operand Expressions::emitGuard(const SpecNode *Node) {
  Variable Result = B.variable(SPEC_DATUM, "guard");
  BasicBlock *Done = B.block("guard.done");
  SaveAndRestore<BasicBlock *> Outer(Failure, B.block("guard.interpret"));

  conditionally([&] { B.set(Result, emit(Node->children[0])); });
  B.CreateBr(Done);
  B.enter(Failure);
  B.call("interpret_failed",
         {B.frame(), B.binding(Node), Result.Value, Result.IsNull});
  B.fallInto(Done);
  return B.get(Result);
}

} // namespace specjit
