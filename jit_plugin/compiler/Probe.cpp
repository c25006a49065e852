// A hash join's statements. A probe is a loop over a row's matches, and the
// statements after it are that loop's body.
#include "Emitter.h"

using namespace llvm;

namespace specjit {
namespace {

void emitSteps(Emitter &K, const SpecNode *Statement) {
  for (const SpecNode *Step : children(Statement).drop_front())
    K.emit(Step);
}

class ProbeEmitter {
public:
  ProbeEmitter(Emitter &K, const SpecNode *Probe)
      : K(K), B(K.B), Probe(Probe),
        Inner(K.Sources[spec_immediate(Probe, IMM_SLOT)].get()),
        All(spec_immediate(Probe, IMM_MATCHES) == MATCHES_ALL),
        Yields(spec_immediate(Probe, IMM_YIELDS)), Outer(K.Rejected),
        Cursor(B.local(B.getPtrTy(), "candidate.addr")),
        Matched(B.local(B.getInt1Ty(), "matched.addr")),
        Candidate(B.block("probe.candidate")), Next(B.block("probe.next")),
        Exhausted(B.block("probe.exhausted")), Joined(B.block("probe.joined")) {
  }

  void emit();

private:
  void findCandidates();
  void testCandidate();
  void finishUnmatched();
  void setInner(Value *Tuple) {
    if (Inner)
      Inner->setTuple(Tuple);
  }

  Emitter &K;
  Builder &B;
  const SpecNode *Probe;
  Input *Inner;
  bool All;
  int Yields;
  BasicBlock *Outer; // where the outer row is finished with
  AllocaInst *Cursor, *Matched;
  BasicBlock *Candidate, *Next, *Exhausted, *Joined;
};

/// The cursor is null once the bucket has no more, so after an unmatched row.
void ProbeEmitter::findCandidates() {
  K.deformFor(Probe, spec_immediate(Probe, IMM_SLOT));
  Operand Hash = K.Values.emit(Probe->children[0]);
  B.CreateStore(B.getFalse(), Matched);
  B.CreateStore(ConstantPointerNull::get(B.getPtrTy()), Cursor);
  B.require(B.CreateNot(Hash.IsNull), Exhausted, "probe", Odds::Likely);
  B.CreateStore(B.call("probe_first", {B.binding(Probe), Hash.Value}), Cursor);
  B.CreateBr(Candidate);

  B.enter(Next);
  if (Yields & YIELDS_UNMATCHED)
    B.require(B.CreateIsNotNull(B.load(Cursor)), Outer, "probe.more");
  B.CreateStore(B.call("probe_next", {B.binding(Probe), B.load(Cursor)}),
                Cursor);
  B.fallInto(Candidate);
  B.require(B.CreateIsNotNull(B.load(Cursor)), Exhausted, "probe.compare");
}

void ProbeEmitter::testCandidate() {
  setInner(B.call("probe_enter", {B.binding(Probe), B.load(Cursor)}, "inner"));
  if ((All ? K.Spec : Probe)->traits & SPEC_ALLOCATES)
    B.call("probe_renew_memory", {B.binding(Probe)});
  K.Rejected = Next;
  emitSteps(K, Probe);
  B.CreateStore(B.getTrue(), Matched);
  if (Yields & YIELDS_MATCHED)
    B.CreateBr(Joined);
  else
    B.CreateBr(All ? Next : Outer);
}

void ProbeEmitter::finishUnmatched() {
  B.enter(Exhausted);
  B.require(B.CreateNot(B.load(Matched)), Outer, "probe.unmatched");
  if (Yields & YIELDS_UNMATCHED) {
    setInner(B.call("probe_enter_nothing", {B.binding(Probe)}, "inner"));
    B.CreateBr(Joined);
    return;
  }
  K.count(TALLY_DROPPED);
  B.CreateBr(Outer);
}

/// What the tests have deformed and computed serves the loop's body too,
/// unless a row can get there without them. A scan's kernel returns the row to
/// the join, which empties its memory, so it keeps nothing that is in there.
void ProbeEmitter::emit() {
  bool Returns = spec_immediate(K.Spec, IMM_KIND) == KIND_SCAN;
  Value *Memory = Returns ? B.call("current_memory", {}, "memory") : nullptr;
  findCandidates();
  if (Yields == YIELDS_MATCHED && !Returns) {
    testCandidate();
  } else {
    K.Values.conditionally([&] { testCandidate(); });
    if (Inner)
      Inner->restart();
  }
  finishUnmatched();
  B.enter(Joined);
  if (Returns)
    B.call("return_to_memory", {Memory});
  K.Rejected = All ? Next : Outer;
}

} // namespace

void emitProbe(Emitter &K, const SpecNode *Statement) {
  ProbeEmitter(K, Statement).emit();
}

void emitSieve(Emitter &K, const SpecNode *Statement) {
  Builder &B = K.B;
  BasicBlock *Kept = B.block("sieve.kept");
  K.deformFor(Statement);
  B.require(B.call("sieve_is_used", {B.binding(Statement)}), Kept, "sieve");
  K.Values.conditionally([&] {
    Operand Hash = K.Values.emit(Statement->children[0]);
    Value *Passes =
        B.call("sieve_passes", {B.binding(Statement), Hash.Value, Hash.IsNull},
               "may.match");
    B.require(B.CreateNot(Passes), Kept, "sieve.dropped");
  });
  K.count(TALLY_DROPPED);
  B.CreateBr(K.Rejected);
  B.enter(Kept);
}

void emitDefer(Emitter &K, const SpecNode *Statement) {
  Builder &B = K.B;
  BasicBlock *Now = B.block("this.batch");
  K.deformFor(Statement);
  Operand Hash = K.Values.emit(Statement->children[0]);
  B.require(B.call("probe_is_for_later",
                   {B.binding(Statement), Hash.Value, Hash.IsNull}, "later"),
            Now, "later.batch");
  K.Values.conditionally([&] { emitSteps(K, Statement); });
  B.call("probe_defer", {B.binding(Statement), Hash.Value});
  B.CreateBr(K.Rejected);
  B.enter(Now);
}

} // namespace specjit
