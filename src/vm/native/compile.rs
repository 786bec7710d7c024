//! Sets Cranelift up, and has it compile each function.

use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::ir::{self, AbiParam, InstBuilder, Signature, types::I64};
use cranelift_codegen::isa::{CallConv, OwnedTargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{FuncId, Module, ModuleReloc, default_libcall_names};
use rayon::prelude::*;

use super::Effort;
use super::call::{self, Exits, Native, Preconditions};
use super::link::{MachineCode, link};
use super::translate::{ModuleContext, translate};
use crate::vm::flat::{Function, FunctionId, Program};
use crate::vm::passes::{Answers, Optimised, filter_without_branches};

/// Compiling a larger function would take seconds.
const LARGEST_FUNCTION: usize = 60_000;

impl Native {
    /// `None` where Cranelift doesn't know the processor, or the system gives no executable memory.
    pub fn compile(program: &Program, optimised: &Optimised, effort: Effort) -> Option<Self> {
        if optimised.functions.iter().any(|function| function.size() > LARGEST_FUNCTION) {
            return None;
        }
        let (isa, needs) = (host(effort)?, Preconditions::of(program, optimised));
        let mut module = JITModule::new(JITBuilder::with_isa(isa.clone(), default_libcall_names()));
        let mut scratch = FunctionBuilderContext::new();
        let call_back = trampoline(&mut module, &mut scratch, (call::call_back as *const ()).addr(), 3)?;
        let make_room = trampoline(&mut module, &mut scratch, (call::make_room as *const ()).addr(), 1)?;
        let mut translated = vec![call_back, make_room];
        let mut functions = vec![None; optimised.functions.len()];
        for id in &optimised.live {
            functions[*id] =
                Some(module.declare_anonymous_function(&signature(&module, &optimised.functions[*id])).ok()?);
        }
        let may_have_guide = matches!(optimised.answers, Answers::Open);
        let (call_back, make_room) = (translated[0].0, translated[1].0);
        let mut shared = ModuleContext {
            module,
            needs: &needs,
            functions,
            may_have_guide,
            takes_advice: if may_have_guide { program.takes_advice() } else { Vec::new() },
            call_back,
            make_room,
            exits: Exits::default(),
        };
        for id in &optimised.live {
            let (mut function, mut context) = (optimised.functions[*id].clone(), shared.module.make_context());
            filter_without_branches(&mut function);
            context.func.signature = signature(&shared.module, &function);
            translate(&function, FunctionBuilder::new(&mut context.func, &mut scratch), &mut shared);
            translated.push((shared.functions[*id]?, context));
        }
        let emit = |(id, mut context): (FuncId, cranelift_codegen::Context)| {
            let compiled = context.compile(&*isa, &mut ControlPlane::default()).map(drop).map_err(|error| error.inner);
            debug_assert!(compiled.is_ok(), "{compiled:?}");
            let buffer = &context.compiled_code()?.buffer;
            let relocations =
                buffer.relocs().iter().map(|reloc| ModuleReloc::from_mach_reloc(reloc, &context.func, id));
            Some(MachineCode {
                id,
                alignment: buffer.alignment,
                bytes: buffer.data().to_vec(),
                relocations: relocations.collect(),
            })
        };
        let emitted: Option<Vec<_>> = match effort {
            Effort::Quick => translated.into_par_iter().with_max_len(1).map(emit).collect(),
            Effort::Full => translated.into_iter().map(emit).collect(),
        };
        // Rust calls an entry without arguments, so it gets none that takes any.
        let takes_nothing = |id: &&FunctionId| optimised.functions[**id].blocks[Function::ENTRY].parameters.is_empty();
        let entries = optimised
            .entries
            .iter()
            .take_while(takes_nothing)
            .map(|id| shared.functions[*id])
            .collect::<Option<_>>()?;
        // Only `Native` frees linked code, so nothing may fail after this.
        let module = link(isa, shared.module.declarations(), &emitted?)?;
        let exits = shared.exits;
        Some(Self::new(module, entries, exits, needs, optimised))
    }
}

pub fn host(effort: Effort) -> Option<OwnedTargetIsa> {
    let mut flags = settings::builder();
    let choices = [
        ("opt_level", if effort == Effort::Full { "speed" } else { "none" }),
        ("enable_verifier", if cfg!(fuzzing) { "true" } else { "false" }),
        ("unwind_info", "false"),
        ("is_pic", "false"),
        // A large frame must not jump over the page that guards the stack.
        ("enable_probestack", "true"),
        ("probestack_strategy", "inline"),
    ];
    choices.iter().try_for_each(|(name, value)| flags.set(name, value)).ok()?;
    let isa = cranelift_native::builder().ok()?.finish(settings::Flags::new(flags)).ok()?;
    (isa.pointer_type() == I64).then_some(isa)
}

/// Each takes the context, the fuel and its parameters, and gives back the fuel.
fn signature(module: &JITModule, function: &Function) -> Signature {
    let mut signature = taking(2 + function.blocks[Function::ENTRY].parameters.len(), module.isa().default_call_conv());
    signature.returns.push(AbiParam::new(I64));
    signature
}

pub(super) fn taking(parameters: usize, convention: CallConv) -> Signature {
    Signature { params: vec![AbiParam::new(I64); parameters], ..Signature::new(convention) }
}

/// Calls a function of Rust and keeps every register, so that a rare call costs the code around it nothing.
fn trampoline(
    module: &mut JITModule,
    scratch: &mut FunctionBuilderContext,
    address: usize,
    parameters: usize,
) -> Option<(FuncId, cranelift_codegen::Context)> {
    let mut context = module.make_context();
    context.func.signature = taking(parameters, CallConv::PreserveAll);
    let id = module.declare_anonymous_function(&context.func.signature).ok()?;
    let mut builder = FunctionBuilder::new(&mut context.func, scratch);
    let block = builder.create_block();
    builder.append_block_params_for_function_params(block);
    builder.switch_to_block(block);
    let arguments: Vec<ir::Value> = builder.block_params(block).to_vec();
    let signature = builder.import_signature(taking(parameters, module.isa().default_call_conv()));
    let callee = builder.ins().iconst(I64, address as i64);
    builder.ins().call_indirect(signature, callee, &arguments);
    builder.ins().return_(&[]);
    builder.seal_all_blocks();
    builder.finalize(module.target_config());
    Some((id, context))
}
