//! The passes that come between desugaring and text, in their order for each target.

use std::sync::Arc;

use typeshade_console::SiteTable;
use typeshade_diagnostics::Finding;
use typeshade_ir::Module;

use crate::console_buffer::{self, ConsoleBuffer, Recording, STORAGE_BUFFERS};
use crate::doubles::{self, Doubles};
use crate::draft::Draft;
use crate::exact::{self, Exact};
use crate::narrow_lanes::Packing;
use crate::places::{self, Places};
use crate::relink::Relink;
use crate::stage::{Afresh, Ask};
use crate::summary::{Summarised, Work};
use crate::texel_ranges::{self, LevelCount, TexelRanges};
use crate::uniform_padding::{self, UniformPadding};
use crate::{long_parameter_lists, narrow_lanes, unspellable, wgsl_limits};

/// What [`lower_for_wgsl`] may add.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct LowerOptions {
    /// Whether `console` calls write to a buffer (Rule 6.11).
    pub record_console: bool,
    /// Whether operations on `f32` give the oracle's bits (Rule 11.24).
    pub exact: Option<Exact>,
}

/// A module that the WGSL emitter can print.
#[derive(Clone, Debug)]
pub struct Lowered {
    /// The module. What no pass touched is shared with the input.
    pub module: Arc<Module>,
    /// The calls that the console buffer records, if there is one.
    pub console: Option<SiteTable>,
    /// Warnings about calls that it cannot record, and about a browser's limits.
    pub findings: Vec<Finding>,
}

/// Whoever runs the stages that both text targets need.
pub trait AskLowering:
    Ask<TexelRanges> + Ask<Places> + Ask<Exact> + Ask<Doubles> + Ask<Relink>
{
}

impl<T: Ask<TexelRanges> + Ask<Places> + Ask<Exact> + Ask<Doubles> + Ask<Relink>> AskLowering
    for T
{
}

/// Lowers a desugared module to what WGSL can say. Kernel functions are left out (Rule 8.23).
pub fn lower_for_wgsl(desugared: &Module, options: &LowerOptions) -> Lowered {
    Summarised::new(desugared).lower_for_wgsl(options, &mut Afresh)
}

impl Summarised {
    /// [`lower_for_wgsl`], one stage at a time.
    pub fn lower_for_wgsl(
        &self,
        options: &LowerOptions,
        stages: &mut (impl AskLowering + Ask<ConsoleBuffer> + Ask<UniformPadding>),
    ) -> Lowered {
        self.lower_for_device(options, Doubles::Pairs, Packing::default(), stages)
    }

    /// The same for one device.
    pub(crate) fn lower_for_device(
        &self,
        options: &LowerOptions,
        doubles: Doubles,
        packing: Packing<'_>,
        stages: &mut (impl AskLowering + Ask<ConsoleBuffer> + Ask<UniformPadding>),
    ) -> Lowered {
        let mut draft = without_kernels(self);
        let Recording { table, mut findings } = match options.record_console {
            true => console_buffer::run(&mut draft, STORAGE_BUFFERS, doubles, stages),
            false => Recording::default(),
        };
        texel_ranges::run(&mut draft, LevelCount::Queried, stages);
        places::run_for_wgsl(&mut draft, stages);
        exact::run(&mut draft, options.exact, stages);
        doubles::run(&mut draft, doubles, stages);
        narrow_lanes::run(&mut draft, packing);
        uniform_padding::run(&mut draft, stages);
        unspellable::run(&mut draft);
        long_parameter_lists::run(&mut draft);
        findings.extend(wgsl_limits::check(&draft));
        Lowered { module: draft.module, console: table, findings }
    }

    /// Lowers a desugared module for GLSL, which has `inout` and `std140` of its own.
    pub fn lower_for_glsl(
        &self,
        exact: Option<Exact>,
        stages: &mut impl AskLowering,
    ) -> Arc<Module> {
        let mut draft = without_kernels(self);
        texel_ranges::run(&mut draft, LevelCount::Given, stages);
        places::run_for_glsl(&mut draft, stages);
        exact::run(&mut draft, exact, stages);
        doubles::run(&mut draft, Doubles::Pairs, stages);
        narrow_lanes::run(&mut draft, Packing::default());
        long_parameter_lists::run(&mut draft);
        draft.module
    }
}

fn without_kernels(start: &Summarised) -> Draft<'_> {
    let mut draft = Draft::new(start);
    if start.work().contains(Work::KERNEL) {
        let module = draft.edit();
        module.functions.retain(|_, function| !function.is_kernel());
        module.exports.retain(|_, id| module.functions.contains_key(id));
    }
    draft
}
