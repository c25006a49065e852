// An IRBuilder that can call templates, for one kernel function.
#ifndef SPECJIT_COMPILER_BUILDER_H
#define SPECJIT_COMPILER_BUILDER_H

#include "jit_plugin/spec/spec.h"

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"

namespace specjit {

/// Such a value is held in memory, and passed by its address.
inline bool isStruct(SpecType Type) {
  return Type == SPEC_FIXED || Type == SPEC_SLICE;
}

/// A value and its null flag. A fixed value is a pointer to a Fixed. Any other
/// has defined but meaningless bits while it is null.
struct Operand {
  llvm::Value *Value = nullptr;
  llvm::Value *IsNull = nullptr;
};

/// Where an operand is kept while control flow splits and joins. The optimiser
/// turns these into registers.
struct Variable {
  SpecType Type = SPEC_NONE;
  llvm::AllocaInst *Value = nullptr;
  llvm::AllocaInst *IsNull = nullptr;
};

enum class Odds : uint8_t { Even, Likely, Unlikely };

inline llvm::ArrayRef<const SpecNode *> children(const SpecNode *Node) {
  return {Node->children, static_cast<size_t>(Node->nchildren)};
}

/// Calls \p Visit on a node and everything below it.
void walk(const SpecNode *Node,
          llvm::function_ref<void(const SpecNode *)> Visit);

/// The word that a node's immediate is written as.
llvm::StringRef word(const SpecNode *Node, SpecImmediate Which);

class Builder : public llvm::IRBuilder<> {
public:
  /// Starts a function of the frame and of any more pointers named. Templates
  /// are only declared in \p Kernel; linking brings their bodies later.
  Builder(llvm::Module &Kernel, const llvm::Module &Templates,
          const llvm::Twine &Name,
          llvm::ArrayRef<llvm::StringRef> MorePointers = {});

  llvm::Value *argument(unsigned Index) const {
    return Function->getArg(Index);
  }
  llvm::Value *frame() const { return argument(0); }
  llvm::Value *binding(const SpecNode *Node);
  /// Appends a node's immediates, as a template takes them.
  void addImmediates(const SpecNode *Node,
                     llvm::SmallVectorImpl<llvm::Value *> &Arguments);

  /// Integer arguments are converted to the widths that the template declares.
  llvm::Value *call(const llvm::Twine &Template,
                    llvm::ArrayRef<llvm::Value *> Arguments,
                    const llvm::Twine &Name = "");

  llvm::AllocaInst *local(llvm::Type *Type, const llvm::Twine &Name);
  /// Room for the C type that the templates' "sample_" global of that name has.
  llvm::AllocaInst *localLike(llvm::StringRef Sample, const llvm::Twine &Name);
  llvm::Value *load(llvm::AllocaInst *Local);

  Variable variable(SpecType Type, const llvm::Twine &Name);
  void set(const Variable &To, const Operand &From);
  void setNull(const Variable &To);
  Operand get(const Variable &From);

  llvm::BasicBlock *block(const llvm::Twine &Name);
  /// Goes on in \p Block, placing it after the code so far.
  void enter(llvm::BasicBlock *Block);
  void fallInto(llvm::BasicBlock *Block);
  /// Goes on if \p Condition holds, in a new block of that name.
  void require(llvm::Value *Condition, llvm::BasicBlock *Otherwise,
               const llvm::Twine &Name, Odds Chance = Odds::Even);
  void ifElse(llvm::Value *Condition, const llvm::Twine &Name,
              llvm::function_ref<void()> Then,
              llvm::function_ref<void()> Else = nullptr,
              Odds Chance = Odds::Even);
  llvm::Value *either(llvm::Value *A, llvm::Value *B);
  /// Is the operand not null, and equal to \p Truth?
  llvm::Value *is(const Operand &Bool, bool Truth);

private:
  const llvm::Module &Templates;
  llvm::Function *Function;
  llvm::Value *Bindings;
};

} // namespace specjit

#endif
