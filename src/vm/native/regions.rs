//! The parts of memory that generated code touches, which Cranelift may take to be apart.

use cranelift_codegen::ir::{self, AliasRegionData, MemFlagsData};
use cranelift_frontend::FunctionBuilder;

/// A store to one of these leaves what was read from the others true.
#[derive(Clone, Copy)]
pub enum Region {
    Context,
    Values,
    Lists,
    Items,
    Counts,
    Agents,
    Words,
}

pub struct Regions {
    pub context: ir::Value,
    pub flags: [MemFlagsData; 7],
}

impl Regions {
    pub fn new(builder: &mut FunctionBuilder<'_>, context: ir::Value) -> Self {
        let flags = std::array::from_fn(|region| {
            let region = builder
                .func
                .dfg
                .alias_regions
                .insert(AliasRegionData { user_id: region as u32, description: "".into() });
            MemFlagsData::trusted().with_alias_region(Some(region))
        });
        Self { context, flags }
    }
}
