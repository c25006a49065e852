#include "Kernel.h"

#include "Search.h"
#include "Transitions.h"
#include "ir_templates/status.h"

#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace specjit {
namespace {

/// Emits the statements that a kernel runs for one row.
class KernelEmitter {
public:
  KernelEmitter(Builder &B, const SpecNode *Spec);
  void emit();

private:
  BasicBlock *leave(int Status);
  void deformFor(const SpecNode *Statement);
  void emitStatement(const SpecNode *Statement);

  Builder &B;
  ArrayRef<const SpecNode *> Statements;
  Inputs Sources;
  Expressions Values;
  std::map<int, BasicBlock *> Exits;
};

KernelEmitter::KernelEmitter(Builder &B, const SpecNode *Spec)
    : B(B), Statements(children(Spec)), Values(B, Sources) {
  for (; !Statements.empty() && Statements.front()->op == OP_INPUT;
       Statements = Statements.drop_front())
    Sources[spec_immediate(Statements.front(), IMM_SLOT)].emplace(
        B, Statements.front(), Spec);
}

std::string statusName(int Status) {
  switch (Status) {
  case KERNEL_REJECTED:
    return "rejected";
  case KERNEL_DONE:
    return "done";
  case KERNEL_HAND_BACK:
    return "hand.back";
  default:
    return "hand.back.from" + std::to_string(Status - KERNEL_HAND_BACK_FROM);
  }
}

BasicBlock *KernelEmitter::leave(int Status) {
  BasicBlock *&Exit = Exits[Status];
  if (!Exit)
    Exit = B.block(statusName(Status));
  return Exit;
}

/// A requirement deforms only what it reads. Once all have passed, everything
/// else is needed, and one stage is cheaper than many.
void KernelEmitter::deformFor(const SpecNode *Statement) {
  std::array<int, SLOT_COUNT> Last{};
  walk(Statement, [&](const SpecNode *Node) {
    if (Node->op != OP_COLUMN)
      return;
    int &Attno = Last[spec_immediate(Node, IMM_SLOT)];
    Attno = std::max(Attno, spec_immediate(Node, IMM_ATTNO));
  });
  for (auto [Source, Attno] : zip(Sources, Last)) {
    if (Source && Statement->op == OP_REQUIRE)
      Source->deformThrough(Attno);
    else if (Source)
      Source->deformAll();
  }
}

void KernelEmitter::emitStatement(const SpecNode *Statement) {
  switch (Statement->op) {
  case OP_REQUIRE:
    B.require(B.is(Values.emit(Statement->children[0]), true),
              leave(KERNEL_REJECTED), "passed");
    break;
  case OP_ASSIGN: {
    Operand Result = Values.emit(Statement->children[0]);
    SmallVector<Value *, 8> Arguments{B.frame(), Result.Value, Result.IsNull};
    B.addImmediates(Statement, Arguments);
    B.call("assign", Arguments);
    break;
  }
  case OP_FILL:
    Sources[spec_immediate(Statement, IMM_SLOT)]->fillSlot();
    break;
  default:
    Transitions(B, Values, Statement)
        .advance(B.call("current_group", {B.frame()}, "groups"), true,
                 [&](int Status) { return leave(Status); });
  }
}

void KernelEmitter::emit() {
  Values.Failure = leave(KERNEL_HAND_BACK);
  for (const SpecNode *Statement : Statements) {
    deformFor(Statement);
    emitStatement(Statement);
  }
  B.CreateBr(leave(KERNEL_DONE));
  for (auto [Status, Exit] : Exits) {
    B.enter(Exit);
    B.CreateRet(B.getInt32(Status));
  }
}

} // namespace

std::unique_ptr<Module> emitKernel(const SpecNode *Spec,
                                   const Module &Templates) {
  auto Kernel = std::make_unique<Module>("specjit", Templates.getContext());
  Kernel->setDataLayout(Templates.getDataLayout());
  Kernel->setTargetTriple(Templates.getTargetTriple());
  Builder B(*Kernel, Templates, "specjit_" + word(Spec, IMM_KIND));
  if (spec_immediate(Spec, IMM_KIND) == KIND_SEARCH)
    emitSearch(B, Spec->children[0], Templates);
  else
    KernelEmitter(B, Spec).emit();
  EliminateUnreachableBlocks(*B.GetInsertBlock()->getParent());
  return Kernel;
}

} // namespace specjit
