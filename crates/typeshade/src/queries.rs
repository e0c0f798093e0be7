//! The salsa query of each stage behind the front end.
//!
//! A query reads one [`Subject`]: a function, and the little that its stage needs to know of the
//! rest of the program. No query reads a whole module, so an edit reruns only those whose subject
//! it changes. The IR is all that they know, so a function that a pass has made or that the host
//! has changed is kept like any other.

use std::any::Any;
use std::sync::Arc;

use typeshade_frontend::Db;
use typeshade_glsl::GlslText;
use typeshade_ir::Function;
use typeshade_passes::Stage;
use typeshade_passes::stages::*;
use typeshade_wgsl::WgslText;

/// What one query is asked about.
#[salsa::input]
pub(crate) struct Subject {
    pub function: Arc<Function>,
    /// The [`Stage`], with its facts.
    pub stage: Box<dyn Any + Send + Sync>,
}

/// A stage that has a query.
pub(crate) trait Query: Stage {
    const KIND: Kind;

    /// The query's value for a subject that holds this kind of stage.
    fn fetch(db: &dyn Db, subject: Subject) -> &Self::Output;
}

macro_rules! queries {
    ($($name:ident: $stage:ident,)*) => {
        /// The names of the queries behind the front end, as salsa's events give them.
        pub const QUERIES: &[&str] = &[$(stringify!($name)),*];

        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        pub(crate) enum Kind {
            $($stage,)*
        }

        $(
            // Outputs become subjects of later queries, and are compared then.
            #[salsa::tracked(returns(ref), no_eq)]
            fn $name(db: &dyn Db, subject: Subject) -> <$stage as Stage>::Output {
                let stage: &$stage = subject.stage(db).downcast_ref().expect("its own stage");
                stage.run(subject.function(db))
            }

            impl Query for $stage {
                const KIND: Kind = Kind::$stage;

                fn fetch(db: &dyn Db, subject: Subject) -> &Self::Output {
                    $name(db, subject)
                }
            }
        )*
    };
}

queries! {
    written_parameters: WrittenParameters,
    composite_conditionals: CompositeConditionals,
    evaluation_order: EvaluationOrder,
    labelled_jumps: LabelledJumps,
    kernel_proof: KernelProof,
    uniformity: Uniformity,
    console_buffer: ConsoleBuffer,
    texel_ranges: TexelRanges,
    places: Places,
    exact: Exact,
    doubles: Doubles,
    uniform_padding: UniformPadding,
    relink: Relink,
    wgsl_text: WgslText,
    core_types: CoreTypes,
    glsl_text: GlslText,
    determinism: Determinism,
    kernel_split: KernelSplit,
}
