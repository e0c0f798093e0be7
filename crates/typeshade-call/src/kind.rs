//! The sorts of export that a host can run.

use typeshade_ir::{Function, Param, Passing, Stage};

/// What sort of export something is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CallableKind {
    /// A plain function.
    Function,
    /// A kernel function (Rule 8.22).
    Kernel,
    /// A compute entry.
    Compute,
    /// A fragment entry.
    Fragment,
    /// A vertex entry, which a call runs as a function for one vertex.
    Vertex,
}

/// Why a host cannot run something. It reads on from that thing's name.
#[derive(Clone, Copy, Debug, thiserror::Error)]
pub(crate) enum NotCallable {
    #[error("is not exported")]
    NotExported,
    #[error("takes a reference or a handle, so only shader code can call it")]
    ShaderOnly,
}

impl CallableKind {
    /// Every kind.
    pub const ALL: [CallableKind; 5] = [
        CallableKind::Function,
        CallableKind::Kernel,
        CallableKind::Compute,
        CallableKind::Fragment,
        CallableKind::Vertex,
    ];

    pub(crate) fn of(function: &Function) -> Result<CallableKind, NotCallable> {
        let by_value = |param: &Param| param.passing == Passing::Value && param.ty.is_value();
        match function.entry().map(|entry| entry.stage) {
            Some(Stage::Compute) => Ok(CallableKind::Compute),
            Some(Stage::Fragment) => Ok(CallableKind::Fragment),
            Some(Stage::Vertex) => Ok(CallableKind::Vertex),
            None if function.is_kernel() => Ok(CallableKind::Kernel),
            None if function.signature.params.iter().all(by_value) => Ok(CallableKind::Function),
            None => Err(NotCallable::ShaderOnly),
        }
    }
}
