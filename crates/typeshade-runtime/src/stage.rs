//! What the pipeline gives to an entry and takes from it, on any [`Machine`].

use typeshade_ir::eval::{Lanes, Machine, Primitive};
use typeshade_ir::*;

/// Where an invocation stands. In a draw, `global` is its pixel.
#[derive(Clone, Copy, Debug)]
pub struct Ids<L> {
    /// `global_invocation_id`.
    pub global: [L; 3],
    /// `local_invocation_id`.
    pub local: [L; 3],
    /// `local_invocation_index`.
    pub local_index: L,
    /// `workgroup_id`.
    pub workgroup: [L; 3],
    /// `num_workgroups`.
    pub workgroups: [L; 3],
    /// The number of invocations in its workgroup.
    pub invocations: L,
}

impl<L: Copy> Ids<L> {
    /// The lanes of an input of a compute entry.
    pub fn input<M: Machine<Lane = L>>(&self, m: &mut M, input: &StageValue) -> Lanes<L> {
        let Io::Builtin { value, .. } = input.io else {
            unreachable!("a compute entry has only builtin inputs")
        };
        let mut constant = |literal| Lanes::from_elem(m.constant(literal), 1);
        match value {
            BuiltinValue::GlobalInvocationId => Lanes::from_slice(&self.global),
            BuiltinValue::LocalInvocationId => Lanes::from_slice(&self.local),
            // Rule 9.21: each invocation is a subgroup of its own.
            BuiltinValue::LocalInvocationIndex | BuiltinValue::SubgroupId => {
                Lanes::from_elem(self.local_index, 1)
            }
            BuiltinValue::NumSubgroups => Lanes::from_elem(self.invocations, 1),
            BuiltinValue::WorkgroupId => Lanes::from_slice(&self.workgroup),
            BuiltinValue::NumWorkgroups => Lanes::from_slice(&self.workgroups),
            BuiltinValue::SubgroupSize => constant(Literal::U32(1)),
            _ => constant(Literal::U32(0)),
        }
    }
}

/// One difference within a quad, whose invocations are numbered row by row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Difference {
    along_y: bool,
    fine: bool,
}

impl Difference {
    /// The differences that a builtin takes. Of two, `fwidth` adds the magnitudes and sampling
    /// takes both. Where WGSL leaves the choice, they are coarse.
    pub fn of(builtin: Builtin) -> impl Iterator<Item = Difference> + Clone {
        use Builtin::*;
        let fine = matches!(builtin, DpdxFine | DpdyFine | FwidthFine);
        let axes: &[bool] = match builtin {
            Dpdx | DpdxCoarse | DpdxFine => &[false],
            Dpdy | DpdyCoarse | DpdyFine => &[true],
            _ => &[false, true],
        };
        axes.iter().map(move |&along_y| Difference { along_y, fine })
    }

    /// For one invocation of a quad: whose value is taken, and whose is subtracted from it.
    pub fn between(self, invocation: usize) -> [usize; 2] {
        let step = if self.along_y { 2 } else { 1 };
        let first = if self.fine { invocation & !step } else { 0 };
        [first + step, first]
    }

    /// The result of a derivative builtin for one lane, from its differences.
    pub fn finish<M: Machine>(m: &mut M, differences: &[M::Lane]) -> M::Lane {
        let &[across, down] = differences else { return differences[0] };
        let magnitudes = [across, down].map(|difference| m.apply(Primitive::Abs, &[difference]));
        m.apply(Primitive::Add, &magnitudes)
    }
}

/// Whether a `?:` computes both its arms, as WGSL's `select` does. That only shows where they take
/// derivatives, which need the whole quad.
pub fn computes_both_arms(function: &Function, arms: [ExprId; 2]) -> bool {
    let flags =
        || arms.map(|arm| Effects::of_expr(function, arm).flags).into_iter().collect::<Effect>();
    function.signature.effects.flags.contains(Effect::DERIVATIVES)
        && function[arms[0]].ty.lanes().is_some()
        && flags() == Effect::DERIVATIVES
        && !arms.iter().any(|arm| function.any_expr(*arm, |expr| expr.kind.is_writing()))
}

/// The value that an atomic builtin leaves in place of `old`.
pub fn atomic_update<M: Machine>(
    m: &mut M,
    builtin: Builtin,
    old: M::Lane,
    operands: &[M::Lane],
) -> M::Lane {
    let op = match builtin {
        Builtin::AtomicAdd => Primitive::Add,
        Builtin::AtomicSub => Primitive::Subtract,
        Builtin::AtomicMin => Primitive::Least,
        Builtin::AtomicMax => Primitive::Greatest,
        Builtin::AtomicAnd => Primitive::And,
        Builtin::AtomicOr => Primitive::Or,
        Builtin::AtomicXor => Primitive::Xor,
        Builtin::AtomicCompareExchangeWeak => {
            let expected = m.apply(Primitive::Equal, &[old, operands[0]]);
            return m.apply(Primitive::Select, &[expected, operands[1], old]);
        }
        _ => return operands.first().copied().unwrap_or(old),
    };
    m.apply(op, &[old, operands[0]])
}
