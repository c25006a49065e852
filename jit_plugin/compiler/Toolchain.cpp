// A kernel is linked with only the templates that it calls, which are then
// inlined so that its immediates fold into them. A quick compile runs fewer
// passes, and calls the library's copy of each long template instead. lld runs
// in this process, so the machine needs no linker.

#include "Toolchain.h"

#include "lld/Common/Driver.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Linker/Linker.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/TargetSelect.h"

LLD_HAS_DRIVER(elf)

// Defined in templates.S.
extern "C" const char specjit_templates_start[], specjit_templates_end[];

using namespace llvm;

namespace specjit {
namespace {

// clang has already optimised the templates, so what is left is to fold the
// immediates into them and to thread the null tests.
const char *const StandardPasses =
    "always-inline,globaldce,function("
    "sroa,early-cse,simplifycfg,instcombine<no-verify-fixpoint>,"
    "jump-threading,correlated-propagation,simplifycfg,"
    "early-cse<memssa>,dse,loop-mssa(licm),"
    "instcombine<no-verify-fixpoint>,jump-threading,adce,simplifycfg"
    "),globaldce";

// The fast register allocator spills every value that crosses a block, so the
// null tests are still threaded.
const char *const QuickPasses =
    "always-inline,globaldce,function("
    "sroa,early-cse,simplifycfg,jump-threading,adce,simplifycfg)";

// In a quick kernel, a template with more instructions than this is called.
constexpr unsigned MostInlined = 25;

/// Compiled C relies on its caller to widen a bool, a char or a short.
void copyExtensions(Function &Declaration, const Function &Template) {
  for (const Argument &Parameter : Template.args())
    for (Attribute::AttrKind Kind : {Attribute::ZExt, Attribute::SExt})
      if (Parameter.hasAttribute(Kind))
        Declaration.addParamAttr(Parameter.getArgNo(), Kind);
}

/// Turns the calls of long templates into calls of the library's copies, which
/// are the same code with nothing folded into it.
Error callLongTemplates(Module &Kernel, Module &Templates) {
  for (Function &Callee : Kernel) {
    Function *Template = Templates.getFunction(Callee.getName());
    if (!Callee.isDeclaration() || !Template || Template->isDeclaration())
      continue;
    if (Error Failed = Template->materialize())
      return Failed;
    if (Template->getInstructionCount() <= MostInlined)
      continue;
    copyExtensions(Callee, *Template);
    Callee.setName("specjit_template_" + Callee.getName().str());
  }
  return Error::success();
}

/// Makes every template private and inlined, and all code for this machine.
void prepareFunctions(Module &Kernel, const Function &Entry) {
  for (Function &F : Kernel) {
    for (StringRef Name : {"target-cpu", "target-features", "tune-cpu"})
      F.removeFnAttr(Name);
    if (F.isDeclaration()) {
      // Called through the GOT, with no stub in between.
      if (!F.isIntrinsic())
        F.addFnAttr(Attribute::NonLazyBind);
    } else if (&F == &Entry) {
      // So that debuggers and profilers can walk the stack through a kernel.
      F.setUWTableKind(UWTableKind::Async);
      F.addFnAttr(Attribute::NoUnwind);
    } else {
      F.setLinkage(GlobalValue::InternalLinkage);
      F.addFnAttr(Attribute::AlwaysInline);
    }
  }
}

} // namespace

Expected<std::unique_ptr<Module>> loadTemplates(LLVMContext &Context) {
  StringRef Bitcode(specjit_templates_start,
                    specjit_templates_end - specjit_templates_start);
  return getLazyBitcodeModule(MemoryBufferRef(Bitcode, "templates"), Context);
}

Expected<std::unique_ptr<TargetMachine>>
createMachine(const std::string &Name, StringRef Cpu, bool Quick) {
  InitializeNativeTarget();
  InitializeNativeTargetAsmPrinter();
  if (Name != LLVM_HOST_TRIPLE) {
    InitializeAllTargetInfos();
    InitializeAllTargets();
    InitializeAllTargetMCs();
    InitializeAllAsmPrinters();
  }

#if LLVM_VERSION_MAJOR >= 21
  const llvm::Triple Triple(Name);
#else
  const std::string &Triple = Name;
#endif
  std::string Problem;
  const Target *Found = TargetRegistry::lookupTarget(Triple, Problem);
  if (!Found)
    return createStringError(Problem);
  std::unique_ptr<MCSubtargetInfo> Subtarget(
      Found->createMCSubtargetInfo(Triple, "", ""));
  if (!Cpu.empty() && !Subtarget->isCPUStringValid(Cpu))
    return createStringError("unknown processor \"" + Cpu + "\"");

  TargetOptions Options;
  // A fused multiply-add would round differently from the server.
  Options.AllowFPOpFusion = FPOpFusion::Strict;
  Options.MCOptions.AsmVerbose = true;
  return std::unique_ptr<TargetMachine>(Found->createTargetMachine(
      Triple, Cpu, "", Options, Reloc::PIC_, std::nullopt,
      Quick ? CodeGenOptLevel::None : CodeGenOptLevel::Default));
}

Error optimise(Module &Kernel, std::unique_ptr<Module> Templates,
               TargetMachine &Machine, StringRef Passes) {
  const Function &Entry = *Kernel.begin();
  if (verifyModule(Kernel, &errs()))
    return createStringError("the emitted IR is not valid");
  bool Quick = Machine.getOptLevel() == CodeGenOptLevel::None;
  if (Quick && Entry.getName() != "specjit_search")
    if (Error Failed = callLongTemplates(Kernel, *Templates))
      return Failed;
  if (Linker::linkModules(Kernel, std::move(Templates), Linker::LinkOnlyNeeded))
    return createStringError("could not link the templates");
#if LLVM_VERSION_MAJOR >= 21
  Kernel.setTargetTriple(Machine.getTargetTriple());
#else
  Kernel.setTargetTriple(Machine.getTargetTriple().str());
#endif
  Kernel.setDataLayout(Machine.createDataLayout());
  prepareFunctions(Kernel, Entry);
  if (NamedMDNode *Idents = Kernel.getNamedMetadata("llvm.ident"))
    Idents->eraseFromParent();

  LoopAnalysisManager Loops;
  FunctionAnalysisManager Functions;
  CGSCCAnalysisManager CallGraphs;
  ModuleAnalysisManager Modules;
  PassBuilder Pipeline(&Machine);
  Pipeline.registerModuleAnalyses(Modules);
  Pipeline.registerCGSCCAnalyses(CallGraphs);
  Pipeline.registerFunctionAnalyses(Functions);
  Pipeline.registerLoopAnalyses(Loops);
  Pipeline.crossRegisterProxies(Loops, Functions, CallGraphs, Modules);

  ModulePassManager Manager;
  StringRef Usual = Quick ? QuickPasses : StandardPasses;
  if (Error Failed =
          Pipeline.parsePassPipeline(Manager, Passes.empty() ? Usual : Passes))
    return Failed;
#ifdef SPECJIT_SANITIZE
  for (Function &F : Kernel)
    F.addFnAttr(Attribute::SanitizeAddress);
  cantFail(Pipeline.parsePassPipeline(Manager, "asan"));
#endif
  Manager.run(Kernel, Modules);
  return Error::success();
}

Error generateCode(Module &Kernel, TargetMachine &Machine, CodeGenFileType Type,
                   raw_pwrite_stream &Out) {
  legacy::PassManager Manager;
  if (Machine.addPassesToEmitFile(Manager, Out, nullptr, Type))
    return createStringError("this target cannot generate code");
  Manager.run(Kernel);
  return Error::success();
}

Error linkSharedObject(StringRef Object, const std::string &Path) {
  std::string ObjectPath = Path + ".o";
  FileRemover Remover(ObjectPath);
  std::error_code Code;
  raw_fd_ostream File(ObjectPath, Code);
  if (!Code) {
    File << Object;
    File.close();
    Code = File.error();
    File.clear_error();
  }
  if (Code)
    return createFileError(ObjectPath, Code);

  // Writing through a mapping would turn a full disk into SIGBUS.
  const char *Arguments[] = {"ld.lld",
                             "-shared",
                             "--threads=1",
                             "-znow",
                             "-znoexecstack",
                             "--eh-frame-hdr",
                             "--no-rosegment",
                             "--build-id",
                             "--no-mmap-output-file",
                             "-o",
                             Path.c_str(),
                             ObjectPath.c_str()};
  if (lld::lldMain(Arguments, outs(), errs(), {{lld::Gnu, &lld::elf::link}})
          .retCode != 0)
    return createStringError("could not link the kernel");
  return Error::success();
}

} // namespace specjit
