// Each step loads its state, advances it and stores it, or keeps it in
// registers for a whole page where that is safe. A row cannot be handed back
// once some of its transitions have run, so a step that fails is run by the
// interpreter, from within the kernel.

#include "Transitions.h"

using namespace llvm;

namespace specjit {

Transitions::Transitions(Emitter &K, const SpecNode *Aggregate)
    : K(K), B(K.B), Values(K.Values), Aggregate(Aggregate) {
  for (const SpecNode *Node : children(Aggregate)) {
    const SpecNode *Step = children(Node).back();
    StringRef Name = spec_ops[Step->op].name;
    All.push_back({spec_immediate(Node, IMM_NUMBER),
                   Node->nchildren == 2 ? Node->children[0] : nullptr, Step,
                   Step->op == OP_ADVANCE
                       ? nullptr
                       : B.localLike(Name, Name + ".state")});
  }
}

Value *Transitions::callPart(const Transition &T, StringRef Part,
                             SmallVector<Value *, 8> Arguments) {
  B.addImmediates(T.Step, Arguments);
  return B.call(spec_ops[T.Step->op].name + Twine("_") + Part, Arguments,
                "advanced");
}

void Transitions::load(const Transition &T, Value *Groups) {
  callPart(T, "load",
           {B.call("group_state", {Groups, B.getInt32(T.Number)}, "group"),
            T.State});
}

void Transitions::store(const Transition &T, Value *Groups) {
  callPart(T, "store",
           {B.frame(),
            B.call("group_state", {Groups, B.getInt32(T.Number)}, "group"),
            T.State});
}

bool Transitions::canStayResident() const {
  return spec_immediate(Aggregate, IMM_FALLBACK) != FALLBACK_CALL &&
         !(Aggregate->traits & SPEC_ALLOCATES);
}

void Transitions::loadResident(Value *Groups) {
  Resident = true;
  for (const Transition &T : All)
    load(T, Groups);
}

void Transitions::storeResident(Value *Groups) {
  for (const Transition &T : All)
    store(T, Groups);
}

void Transitions::update(const Transition &T, Value *Groups,
                         ArrayRef<Operand> Operands, BasicBlock *Failure) {
  SmallVector<Value *, 8> Arguments{T.State};
  for (const Operand &Argument : Operands)
    Arguments.push_back(Argument.Value);
  B.ifElse(
      K.MaySpill ? B.CreateIsNotNull(Groups, "resident") : B.getTrue(),
      "update",
      [&] {
        if (!Resident)
          load(T, Groups);
        Value *Advanced = callPart(T, "advance", Arguments);
        if (spec_ops[T.Step->op].traits & SPEC_FALLIBLE)
          B.require(Advanced, Failure, "advanced", Odds::Likely);
        if (!Resident)
          store(T, Groups);
      },
      nullptr, Odds::Likely);
}

/// After a failure, the library goes on from the set that failed.
void Transitions::updateEachSet(const Transition &T,
                                ArrayRef<Operand> Operands) {
  AllocaInst *Set = B.local(B.getInt32Ty(), "set.addr");
  BasicBlock *Head = B.block("each.set");
  BasicBlock *Failed = B.block("set.failed");
  BasicBlock *Done = B.block("each.done");
  B.CreateStore(B.getInt32(0), Set);
  B.fallInto(Head);
  update(T, B.call("set_states", {B.frame(), B.load(Set)}), Operands, Failed);
  B.CreateStore(B.CreateNSWAdd(B.load(Set), B.getInt32(1)), Set);
  B.CreateCondBr(B.CreateICmpSLT(B.load(Set), B.getInt32(K.Sets)), Head, Done);
  B.enter(Failed);
  B.call("set_failed", {B.frame(), B.load(Set)});
  B.CreateBr(Values.Failure);
  B.enter(Done);
}

void Transitions::emitStep(const Transition &T, Value *Groups) {
  auto Evaluated = Values.operands(T.Step);
  if (T.Step->op == OP_ADVANCE) {
    Values.passArguments(T.Step, Evaluated.first, 1);
    B.call("call_transition", {B.frame(), Groups, B.getInt32(T.Number)});
    return;
  }
  B.ifElse(B.CreateNot(Evaluated.second), spec_ops[T.Step->op].name, [&] {
    if (K.Sets > 1)
      updateEachSet(T, Evaluated.first);
    else
      update(T, Groups, Evaluated.first, Values.Failure);
  });
}

void Transitions::emitOne(const Transition &T, Value *Groups) {
  if (!T.Filter) {
    emitStep(T, Groups);
    return;
  }
  B.ifElse(B.is(Values.emit(T.Filter), true), "filter",
           [&] { Values.conditionally([&] { emitStep(T, Groups); }); });
}

void Transitions::advanceOrCallEach(Value *Groups) {
  for (const Transition &T : All) {
    BasicBlock *Done = B.block("transition.done");
    Values.Failure = B.block("transition.interpret");
    Values.conditionally([&] { emitOne(T, Groups); });
    B.CreateBr(Done);
    B.enter(Values.Failure);
    K.showRow();
    B.call("interpret_transition", {B.frame(), Groups, B.getInt32(T.Number)});
    B.fallInto(Done);
  }
}

/// No transition is reached after a failure, so they can share what they
/// compute.
void Transitions::advanceOrCallRest(Value *Groups) {
  AllocaInst *First = B.local(B.getInt32Ty(), "failed.addr");
  BasicBlock *Done = B.block("transitions.done");
  Values.Failure = B.block("transitions.finish");
  for (const Transition &T : All) {
    B.CreateStore(B.getInt32(T.Number), First);
    emitOne(T, Groups);
  }
  B.CreateBr(Done);
  B.enter(Values.Failure);
  K.showRow();
  if (Resident)
    storeResident(Groups);
  B.call("finish_transitions", {B.frame(), Groups, B.load(First)});
  if (Resident)
    loadResident(Groups);
  B.fallInto(Done);
}

void Transitions::advance(Value *Groups) {
  if (spec_immediate(Aggregate, IMM_FALLBACK) == FALLBACK_CALL)
    advanceOrCallEach(Groups);
  else
    advanceOrCallRest(Groups);
}

} // namespace specjit
