// Templates are called by name, with the prototypes that clang gave them, so no
// type of the server's is written out here. A call that does not match its
// template is a bug in the emitter, and ends the compile.

#include "Builder.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/IR/MDBuilder.h"

using namespace llvm;

namespace specjit {

void walk(const SpecNode *Node, function_ref<void(const SpecNode *)> Visit) {
  Visit(Node);
  for (const SpecNode *Child : children(Node))
    walk(Child, Visit);
}

StringRef word(const SpecNode *Node, SpecImmediate Which) {
  size_t Length = 0;
  const char *Word = spec_word(Which, spec_immediate(Node, Which), &Length);
  return {Word, Length};
}

Builder::Builder(Module &Kernel, const Module &Templates, const Twine &Name,
                 ArrayRef<StringRef> MorePointers)
    : IRBuilder<>(Kernel.getContext()), Templates(Templates),
      Function(Function::Create(
          FunctionType::get(
              getInt32Ty(),
              SmallVector<Type *>(1 + MorePointers.size(), getPtrTy()), false),
          GlobalValue::ExternalLinkage, Name, Kernel)) {
  frame()->setName("frame");
  for (auto [Index, Pointer] : enumerate(MorePointers))
    argument(Index + 1)->setName(Pointer);
  enter(block("entry"));
  Bindings = call("frame_bindings", {frame()}, "bindings");
}

Value *Builder::binding(const SpecNode *Node) {
  int Index = spec_immediate(Node, IMM_BINDING);
  LoadInst *Load = CreateLoad(
      getInt64Ty(), CreateConstInBoundsGEP1_32(getInt64Ty(), Bindings, Index),
      "binding" + Twine(Index));
  Load->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(Context, {}));
  return Load;
}

void Builder::addImmediates(const SpecNode *Node,
                            SmallVectorImpl<Value *> &Arguments) {
  const SpecImmediate *Kinds = spec_ops[Node->op].immediates;
  for (int I = 0; Kinds[I] != IMM_NONE; ++I)
    Arguments.push_back(Kinds[I] == IMM_BINDING
                            ? binding(Node)
                            : getInt32(Node->immediates[I]));
}

Value *Builder::call(const Twine &Template, ArrayRef<Value *> Arguments,
                     const Twine &Name) {
  SmallString<64> Storage;
  const llvm::Function *Callee =
      Templates.getFunction(Template.toStringRef(Storage));
  if (!Callee || Callee->arg_size() != Arguments.size())
    report_fatal_error("no template matches a call of " + Template, false);

  SmallVector<Value *, 8> Converted;
  for (auto [Argument, Type] :
       zip(Arguments, Callee->getFunctionType()->params())) {
    Converted.push_back(Type->isIntegerTy() && isa<ConstantInt>(Argument)
                            ? CreateZExtOrTrunc(Argument, Type)
                            : Argument);
    if (Converted.back()->getType() != Type)
      report_fatal_error("wrong argument type in a call of " + Template, false);
  }
  return CreateCall(Function->getParent()->getOrInsertFunction(
                        Callee->getName(), Callee->getFunctionType()),
                    Converted, Callee->getReturnType()->isVoidTy() ? "" : Name);
}

AllocaInst *Builder::local(Type *Type, const Twine &Name) {
  BasicBlock &Entry = Function->getEntryBlock();
  return IRBuilder<>(&Entry, Entry.begin()).CreateAlloca(Type, nullptr, Name);
}

AllocaInst *Builder::localLike(StringRef Sample, const Twine &Name) {
  const GlobalVariable *Global =
      Templates.getNamedGlobal(("sample_" + Sample).str());
  if (!Global)
    report_fatal_error("the templates have no sample of " + Sample, false);
  // Bytes, because the templates' own types belong to a module not yet linked.
  uint64_t Size =
      Templates.getDataLayout().getTypeAllocSize(Global->getValueType());
  AllocaInst *Local = local(ArrayType::get(getInt8Ty(), Size), Name);
  Local->setAlignment(Align(16));
  return Local;
}

Value *Builder::load(AllocaInst *Local) {
  StringRef Name = Local->getName();
  return CreateLoad(Local->getAllocatedType(), Local,
                    Name.substr(0, Name.rfind(".addr")));
}

Variable Builder::variable(SpecType Type, const Twine &Name) {
  // Flags are bytes in memory, as templates write them.
  AllocaInst *IsNull = local(getInt8Ty(), Name + ".isnull.addr");
  if (isStruct(Type))
    return {Type, localLike(Type == SPEC_FIXED ? "fixed" : "slice", Name),
            IsNull};
  llvm::Type *Stored = getInt64Ty();
  if (Type == SPEC_FLOAT)
    Stored = getDoubleTy();
  else if (Type == SPEC_BOOL)
    Stored = getInt8Ty();
  return {Type, local(Stored, Name + ".addr"), IsNull};
}

void Builder::set(const Variable &To, const Operand &From) {
  Type *Stored = To.Value->getAllocatedType();
  if (isStruct(To.Type))
    CreateMemCpy(To.Value, Align(16), From.Value, Align(16),
                 Stored->getArrayNumElements());
  else
    CreateStore(CreateZExtOrBitCast(From.Value, Stored), To.Value);
  CreateStore(CreateZExt(From.IsNull, getInt8Ty()), To.IsNull);
}

void Builder::setNull(const Variable &To) {
  // A Fixed stays undefined, so that its scale is still a constant after a
  // join.
  if (!isStruct(To.Type))
    CreateStore(Constant::getNullValue(To.Value->getAllocatedType()), To.Value);
  CreateStore(getInt8(1), To.IsNull);
}

Operand Builder::get(const Variable &From) {
  Value *Value = isStruct(From.Type) ? From.Value : load(From.Value);
  if (From.Type == SPEC_BOOL)
    Value = CreateIsNotNull(Value);
  return {Value, CreateIsNotNull(load(From.IsNull))};
}

BasicBlock *Builder::block(const Twine &Name) {
  return BasicBlock::Create(Context, Name, Function);
}

void Builder::enter(BasicBlock *Block) {
  if (Block != &Function->back())
    Block->moveAfter(&Function->back());
  SetInsertPoint(Block);
}

void Builder::fallInto(BasicBlock *Block) {
  CreateBr(Block);
  enter(Block);
}

void Builder::require(Value *Condition, BasicBlock *Otherwise,
                      const Twine &Name, Odds Chance) {
  if (Condition == getTrue())
    return;
  MDNode *Weights = nullptr;
  if (Chance == Odds::Likely)
    Weights = MDBuilder(Context).createLikelyBranchWeights();
  else if (Chance == Odds::Unlikely)
    Weights = MDBuilder(Context).createUnlikelyBranchWeights();
  BasicBlock *Next = block(Name);
  CreateCondBr(Condition, Next, Otherwise, Weights);
  enter(Next);
}

void Builder::ifElse(Value *Condition, const Twine &Name,
                     function_ref<void()> Then, function_ref<void()> Else,
                     Odds Chance) {
  if (Condition == getTrue()) {
    Then();
    return;
  }
  BasicBlock *Done = block(Name + ".done");
  BasicBlock *Otherwise = Else ? block("not." + Name) : Done;
  require(Condition, Otherwise, Name, Chance);
  Then();
  if (Else) {
    CreateBr(Done);
    enter(Otherwise);
    Else();
  }
  fallInto(Done);
}

Value *Builder::either(Value *A, Value *B) {
  if (A == getFalse() || A == B)
    return B;
  return B == getFalse() ? A : CreateOr(A, B);
}

Value *Builder::is(const Operand &Bool, bool Truth) {
  return CreateNot(
      either(Bool.IsNull, Truth ? CreateNot(Bool.Value) : Bool.Value),
      Truth ? "is.true" : "is.false");
}

} // namespace specjit
