//! The places in one function where a result may differ.

use std::borrow::Cow;

use typeshade_ir::*;

use super::row::Variation;

/// What a row is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Operation {
    /// Every operation on a type.
    Any,
    Builtin(Builtin),
    /// An operator, a cast or an access, as the report spells it.
    Spelled(&'static str),
}

impl Operation {
    pub fn name(self) -> &'static str {
        match self {
            Operation::Any => super::DeterminismRow::ANY,
            Operation::Builtin(builtin) => builtin.name(),
            Operation::Spelled(name) => name,
        }
    }
}

/// One use of an operation, with the lane type that it works on.
pub(super) type Site = (Origin, Operation, Scalar);

#[derive(Clone, Debug)]
pub(super) struct Occurrence {
    pub site: Site,
    pub kind: Variation,
    pub accuracy: Cow<'static, str>,
}

impl Occurrence {
    /// What exact code leaves of it (Rule 11.24).
    pub fn when_exact(self) -> Option<Occurrence> {
        use Variation::*;
        let (_, op, scalar) = self.site;
        let worded = |kind, accuracy: &'static str| {
            Some(Occurrence { kind, accuracy: accuracy.into(), ..self.clone() })
        };
        match self.kind {
            Order => None,
            _ if scalar == Scalar::F64 || matches!(op, Operation::Builtin(it) if !it.is_pure()) => {
                Some(self)
            }
            Subnormal => worded(Subnormal, "a subnormal operand or result may be zero"),
            Domain if op == Operation::Any => worded(Nan, "a NaN may have any sign and payload"),
            Rounding | Ulp | Absolute | Inherited | Unbounded | Target | Domain => None,
            Filtered | Nan | Emulated | Schedule | Subgroup => Some(self),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Found(pub Vec<Occurrence>);

impl Found {
    pub fn add(&mut self, site: Site, kind: Variation, accuracy: impl Into<Cow<'static, str>>) {
        self.0.push(Occurrence { site, kind, accuracy: accuracy.into() });
    }
}

/// Visits every statement of a function, those of sequences included.
pub(super) fn each_statement(function: &Function, mut visit: impl FnMut(&Stmt)) {
    walk_statements(&function.body, &mut visit);
    function.walk_exprs(&function.body, &mut |_, expr| {
        if let ExprKind::Sequence(block, _) = &expr.kind {
            walk_statements(block, &mut visit);
        }
    });
}
