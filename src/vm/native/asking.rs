//! Choices, which generated code puts to a [`Guide`](super::Guide) if it has one.

use std::mem::offset_of;

use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self, AbiParam, InstBuilder};
use cranelift_module::Module;

use super::call::{self, Context};
use super::compile::taking;
use super::translate::Translator;
use crate::lang::ir::{ChoiceId, Value};
use crate::vm::flat::{Op, Operand};

impl Translator<'_, '_, '_> {
    /// `own` is the program's own answer to a `Policy` or an `Ask`.
    pub fn ask(&mut self, op: &Op, arguments: &[Operand], own: ir::Value) -> ir::Value {
        if !self.shared.may_have_guide {
            return own;
        }
        let answer = self.builder.declare_var(I64);
        self.builder.def_var(answer, own);
        let (guide_leads, answered) = (self.field(offset_of!(Context, guide_leads)), self.builder.create_block());
        self.seldom(guide_leads, |translator, _| {
            translator.put_chance_back();
            let fuel = translator.builder.use_var(translator.fuel);
            translator.set_field(offset_of!(Context, fuel), fuel);
            let given = translator.call_back(op.clone(), arguments);
            translator.builder.def_var(answer, given);
            let fuel = translator.field(offset_of!(Context, fuel));
            translator.builder.def_var(translator.fuel, fuel);
            translator.fetch_chance();
            translator.builder.ins().jump(answered, &[]);
        });
        if let Op::Ask(choice) = *op
            && self.shared.takes_advice[choice]
        {
            let advised = self.advice(choice, arguments);
            self.builder.def_var(answer, advised);
        }
        self.builder.ins().jump(answered, &[]);
        self.builder.switch_to_block(answered);
        self.builder.seal_block(answered);
        self.builder.use_var(answer)
    }

    fn advice(&mut self, choice: ChoiceId, arguments: &[Operand]) -> ir::Value {
        let mut values = vec![self.memory.context, self.constant(choice.0.into())];
        values.extend(arguments[..3].iter().map(|argument| self.value(*argument)));
        let mut signature = taking(values.len(), self.shared.module.isa().default_call_conv());
        signature.returns.push(AbiParam::new(I64));
        let signature = self.builder.import_signature(signature);
        let callee = self.constant((call::advise as *const ()).addr() as Value);
        let call = self.builder.ins().call_indirect(signature, callee, &values);
        self.builder.inst_results(call)[0]
    }
}
