// The statements that test a row, count it, or write it out. Each deforms what
// it reads, evaluates its child, and then branches or calls a template.
// spec/forms.def says what they mean.
#include "Emitter.h"

using namespace llvm;

namespace specjit {
namespace {

Operand emitOperand(Emitter &K, const SpecNode *Statement) {
  K.deformFor(Statement);
  return K.Values.emit(Statement->children[0]);
}

} // namespace

void emitNothing(Emitter & /*K*/, const SpecNode * /*Statement*/) {}

void emitRequire(Emitter &K, const SpecNode *Statement) {
  K.B.require(K.B.is(emitOperand(K, Statement), true), K.Rejected, "passed");
}

void emitExpect(Emitter &K, const SpecNode *Statement) {
  K.B.require(K.B.is(emitOperand(K, Statement), true), K.leave(KERNEL_SEND_UP),
              "as.expected", Odds::Likely);
}

void emitEvaluate(Emitter &K, const SpecNode *Statement) {
  emitOperand(K, Statement);
}

void emitPassed(Emitter &K, const SpecNode * /*Statement*/) {
  K.Values.Failure = K.leave(KERNEL_REPLAY);
}

void emitTally(Emitter &K, const SpecNode *Statement) {
  K.count(spec_immediate(Statement, IMM_NUMBER));
}

void beginQuota(Emitter &K, const SpecNode *Statement) {
  K.OnExit.emplace_back([&K, Statement] {
    K.B.call("quota_spend",
             {K.B.binding(Statement),
              K.committed(spec_immediate(Statement, IMM_NUMBER))});
  });
}

void emitQuota(Emitter &K, const SpecNode *Statement) {
  Builder &B = K.B;
  Value *Arguments[] = {B.binding(Statement),
                        K.counted(spec_immediate(Statement, IMM_NUMBER))};
  B.require(B.CreateNot(B.call("quota_skips", Arguments, "skipped")),
            K.Rejected, "past.offset", Odds::Likely);
  B.require(B.call("quota_allows", Arguments, "allowed"),
            K.leave(KERNEL_SEND_UP), "within.limit", Odds::Likely);
}

/// A row that loses has been dealt with, so a replay must not bring it again.
void emitContend(Emitter &K, const SpecNode *Statement) {
  Builder &B = K.B;
  BasicBlock *Lost = B.block("lost");
  B.require(B.is(emitOperand(K, Statement), true), Lost, "contends");
  BasicBlock *Contends = B.GetInsertBlock();
  B.enter(Lost);
  K.count(TALLY_TAKEN);
  B.CreateBr(K.Rejected);
  B.enter(Contends);
}

void emitConsume(Emitter &K, const SpecNode *Statement) {
  if (spec_immediate(Statement, IMM_EMITS)) {
    K.commit();
    return;
  }
  K.count(TALLY_TAKEN);
  K.B.CreateBr(K.Rejected);
}

void emitOutput(Emitter &K, const SpecNode *Statement) {
  Operand Result = emitOperand(K, Statement);
  SmallVector<Value *, 8> Arguments{Result.Value, Result.IsNull};
  if (Statement->op == OP_ASSIGN)
    Arguments.insert(Arguments.begin(), K.B.frame());
  K.B.addImmediates(Statement, Arguments);
  K.B.call(spec_ops[Statement->op].name, Arguments);
}

void emitFill(Emitter &K, const SpecNode *Statement) {
  K.Sources[spec_immediate(Statement, IMM_SLOT)]->fillSlot();
}

void emitForm(Emitter &K, const SpecNode *Statement) {
  Builder &B = K.B;
  K.deformFor(Statement);
  AllocaInst *Forming = B.localLike("forming", "forming");
  B.call("form_begin", {Forming, B.binding(Statement)});
  for (auto [Number, Put] : enumerate(children(Statement))) {
    Operand Column = K.Values.emit(Put->children[0]);
    SmallVector<Value *, 8> Arguments{Forming, B.getInt32(Number), Column.Value,
                                      Column.IsNull};
    B.addImmediates(Put, Arguments);
    B.require(B.call("form_put", Arguments, "fits"), K.Values.Failure, "put",
              Odds::Likely);
  }
  B.call("form_finish",
         {Forming, B.binding(Statement), B.getInt32(Statement->nchildren)});
}

} // namespace specjit
