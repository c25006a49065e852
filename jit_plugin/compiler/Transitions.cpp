#include "Transitions.h"

using namespace llvm;

namespace specjit {

Transitions::Transitions(Emitter &K, const SpecNode *Aggregate)
    : K(K), B(K.B), Values(K.Values), Aggregate(Aggregate) {
  for (const SpecNode *Node : children(Aggregate)) {
    if (Node->op != OP_TRANSITION)
      continue;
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

void Transitions::emitStep(const Transition &T, Value *Groups, bool MayBeNull) {
  const SpecOpInfo &Info = spec_ops[T.Step->op];
  auto Evaluated = Values.operands(T.Step);
  if (T.Step->op == OP_ADVANCE) {
    Values.passArguments(T.Step, Evaluated.first, 1);
    B.call("call_transition", {B.frame(), Groups, B.getInt32(T.Number)});
    return;
  }

  Value *Skip = Evaluated.second;
  if (MayBeNull)
    Skip = B.either(Skip, B.CreateIsNull(Groups, "spilled"));
  B.ifElse(B.CreateNot(Skip), Info.name, [&] {
    SmallVector<Value *, 8> Arguments{T.State};
    for (const Operand &Argument : Evaluated.first)
      Arguments.push_back(Argument.Value);
    if (!Resident)
      load(T, Groups);
    Value *Advanced = callPart(T, "advance", Arguments);
    if (Info.traits & SPEC_FALLIBLE)
      B.require(Advanced, Values.Failure, "advanced", Odds::Likely);
    if (!Resident)
      store(T, Groups);
  });
}

void Transitions::emitOne(const Transition &T, Value *Groups, bool MayBeNull) {
  if (!T.Filter) {
    emitStep(T, Groups, MayBeNull);
    return;
  }
  B.ifElse(B.is(Values.emit(T.Filter), true), "filter", [&] {
    Values.conditionally([&] { emitStep(T, Groups, MayBeNull); });
  });
}

void Transitions::advanceOrCallEach(Value *Groups, bool MayBeNull) {
  for (const Transition &T : All) {
    BasicBlock *Done = B.block("transition.done");
    Values.Failure = B.block("transition.interpret");
    Values.conditionally([&] { emitOne(T, Groups, MayBeNull); });
    B.CreateBr(Done);
    B.enter(Values.Failure);
    K.showRow();
    B.call("interpret_transition", {B.frame(), Groups, B.getInt32(T.Number)});
    B.fallInto(Done);
  }
}

/// No transition is reached after a failure, so they can share what they
/// compute.
void Transitions::advanceOrCallRest(Value *Groups, bool MayBeNull) {
  AllocaInst *First = B.local(B.getInt32Ty(), "failed.addr");
  BasicBlock *Done = B.block("transitions.done");
  Values.Failure = B.block("transitions.finish");
  for (const Transition &T : All) {
    B.CreateStore(B.getInt32(T.Number), First);
    emitOne(T, Groups, MayBeNull);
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

void Transitions::advance(Value *Groups, bool MayBeNull) {
  switch (spec_immediate(Aggregate, IMM_FALLBACK)) {
  case FALLBACK_CALL:
    advanceOrCallEach(Groups, MayBeNull);
    break;
  case FALLBACK_REST:
    advanceOrCallRest(Groups, MayBeNull);
    break;
  default:
    for (const Transition &T : All)
      emitOne(T, Groups, MayBeNull);
  }
}

} // namespace specjit
