// Code for the value nodes of a spec, in the server's order of evaluation.
#ifndef SPECJIT_COMPILER_EXPRESSIONS_H
#define SPECJIT_COMPILER_EXPRESSIONS_H

#include "Input.h"

namespace specjit {

class Expressions {
public:
  Expressions(Builder &B, Inputs &Sources) : B(B), Sources(Sources) {}

  /// A subtree that has been emitted on every path to here is not emitted
  /// again. Its columns must have been deformed.
  Operand emit(const SpecNode *Node);

  /// Emits a node's children. Returns them, and whether any is null.
  std::pair<llvm::SmallVector<Operand, 4>, llvm::Value *>
  operands(const SpecNode *Node);

  /// Stores operands in the FunctionCallInfo that \p Node is bound to.
  void passArguments(const SpecNode *Node, llvm::ArrayRef<Operand> Arguments,
                     int First);

  /// Runs \p Body, which emits code that not every row reaches.
  void conditionally(llvm::function_ref<void()> Body);

  /// Where a template that fails goes.
  llvm::BasicBlock *Failure = nullptr;

private:
  unsigned identify(const SpecNode *Node);
  Operand emitNew(const SpecNode *Node);
  Operand emitTemplate(const SpecNode *Node);
  Operand applyTemplate(const SpecNode *Node, llvm::ArrayRef<Operand> Operands);
  Operand emitLogic(const SpecNode *Node);
  Operand emitCase(const SpecNode *Node);
  Operand emitCoalesce(const SpecNode *Node);
  Operand emitCall(const SpecNode *Node);
  Operand emitGuard(const SpecNode *Node);

  Builder &B;
  Inputs &Sources;
  llvm::DenseMap<const SpecNode *, unsigned> NodeIds;
  std::map<std::vector<int64_t>, unsigned> ShapeIds;
  std::vector<std::pair<unsigned, Operand>> Available;
};

} // namespace specjit

#endif
