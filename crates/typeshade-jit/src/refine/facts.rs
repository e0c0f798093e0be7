//! Finds the inputs whose values would let code be much better: strides, divisors and trip counts.

use la_arena::ArenaMap;
use smallvec::SmallVec;
use typeshade_ir::eval::Primitive;

use crate::ssa::{Def, Input, Node, Unit, Val, walk};

/// A loop with a greater bound gains nothing from knowing it.
const SMALL_BOUND: u32 = 64;

/// The value of each telling input, where it is worth knowing.
pub(crate) type Facts = SmallVec<[Option<u32>; 4]>;

#[derive(Clone, Copy)]
pub(crate) struct Telling {
    pub input: Input,
    is_float: bool,
    /// Whether it only bounds loops.
    is_bound: bool,
}

impl Telling {
    pub fn fact(self, bits: u32) -> Option<u32> {
        let size = if self.is_float {
            f32::from_bits(bits).abs() as u32
        } else {
            (bits as i32).unsigned_abs()
        };
        (!self.is_bound || size <= SMALL_BOUND).then_some(bits)
    }

    pub fn all(unit: &Unit) -> Vec<Telling> {
        // An operand comes before its users.
        let mut fixed = ArenaMap::<Val, ()>::default();
        for (val, lane) in unit.lanes.iter() {
            let is_fixed = match &lane.def {
                Def::Constant(_) | Def::Input(Input::Word(..) | Input::Length(_)) => true,
                def @ (Def::Op(..) | Def::Alias(_)) => {
                    def.operands().iter().all(|it| fixed.contains_idx(*it))
                }
                _ => false,
            };
            if is_fixed {
                fixed.insert(val, ());
            }
        }
        let (mut offsets, mut bounds, mut divisors) = (Vec::new(), Vec::new(), Vec::new());
        walk(&unit.body, &mut |node| match node {
            Node::Load(access) | Node::Store(access) => offsets.push(access.offset),
            Node::Loop(_, body) => bounds.extend(body.iter().find_map(|node| match node {
                Node::If(exit, _) => Some(*exit),
                _ => None,
            })),
            Node::Pure(val)
                if unit.lanes[*val].scalar.is_integer() && !fixed.contains_idx(*val) =>
            {
                if let Def::Op(Primitive::Divide, operands) = &unit.lanes[*val].def {
                    divisors.push(operands[1]);
                }
            }
            _ => {}
        });
        let is_integer = |val: Val| unit.lanes[val].scalar.is_integer();
        let factors = |val: &Val| match &unit.lanes[*val].def {
            Def::Op(Primitive::Multiply, operands)
                if is_integer(*val) && !fixed.contains_idx(*val) =>
            {
                &operands[..]
            }
            _ => &[],
        };
        let in_offsets = sources(unit, offsets, is_integer);
        let strides =
            in_offsets.iter().flat_map(factors).copied().filter(|it| fixed.contains_idx(*it));
        let needed = sources(unit, strides.chain(divisors).collect(), |val| {
            fixed.contains_idx(val) || is_integer(val)
        });
        let is_counting = |val: Val| fixed.contains_idx(val) || !unit.lanes[val].scalar.is_float();
        let mut tellings = Vec::<Telling>::new();
        for (vals, is_bound) in [(needed, false), (sources(unit, bounds, is_counting), true)] {
            for lane in vals.into_iter().map(|val| &unit.lanes[val]) {
                if let Def::Input(input @ (Input::Word(..) | Input::Length(_))) = lane.def
                    && !tellings.iter().any(|known| known.input == input)
                {
                    tellings.push(Telling { input, is_float: lane.scalar.is_float(), is_bound });
                }
            }
        }
        tellings
    }
}

/// Some values, and all that they are computed from by way of values that pass a test.
fn sources(unit: &Unit, mut pending: Vec<Val>, passes: impl Fn(Val) -> bool) -> Vec<Val> {
    let mut seen = ArenaMap::<Val, ()>::default();
    while let Some(val) = pending.pop() {
        if passes(val) && seen.insert(val, ()).is_none() {
            unit.for_each_source(val, |source| pending.push(source));
        }
    }
    seen.iter().map(|(val, ())| val).collect()
}
