//! How a fragment's colour joins the one in its target.

use typeshade_ir::eval::Primitive::*;
use typeshade_ir::eval::{Machine, Operators};

/// What a colour is multiplied by. `Src` is the fragment's colour, and `Dst` the target's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "each is named after its WebGPU blend factor")]
pub enum Factor {
    Zero,
    One,
    Src,
    OneMinusSrc,
    SrcAlpha,
    OneMinusSrcAlpha,
    Dst,
    OneMinusDst,
    DstAlpha,
    OneMinusDstAlpha,
    SrcAlphaSaturated,
}

/// How the two products are combined. `Min` and `Max` ignore the factors.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "each is named after its WebGPU blend operation")]
pub enum Operation {
    Add,
    Subtract,
    ReverseSubtract,
    Min,
    Max,
}

/// The blend of some channels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Equation {
    /// The factor of the fragment's colour.
    pub source: Factor,
    /// The factor of the target's.
    pub target: Factor,
    /// What is done with the products.
    pub operation: Operation,
}

/// The blend of a whole colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Blend {
    /// For red, green and blue.
    pub colour: Equation,
    /// For alpha.
    pub alpha: Equation,
}

impl Equation {
    /// The sum of the two products.
    pub const fn sum(source: Factor, target: Factor) -> Equation {
        Equation { source, target, operation: Operation::Add }
    }
}

impl Blend {
    /// A colour covers as much as its alpha says.
    pub const ALPHA: Blend = Blend {
        colour: Equation::sum(Factor::SrcAlpha, Factor::OneMinusSrcAlpha),
        ..Blend::PREMULTIPLIED
    };
    /// The same for a colour that is multiplied by its alpha already.
    pub const PREMULTIPLIED: Blend =
        Blend::all(Equation::sum(Factor::One, Factor::OneMinusSrcAlpha));
    /// Colours add up, as light does.
    pub const ADD: Blend = Blend::all(Equation::sum(Factor::One, Factor::One));

    /// The common ways to blend, by name.
    pub const NAMED: [(&str, Option<Blend>); 4] = [
        ("none", None),
        ("alpha", Some(Blend::ALPHA)),
        ("premultiplied", Some(Blend::PREMULTIPLIED)),
        ("add", Some(Blend::ADD)),
    ];

    /// One equation for all four channels.
    pub const fn all(equation: Equation) -> Blend {
        Blend { colour: equation, alpha: equation }
    }

    pub(super) fn apply<M: Machine>(
        self,
        m: &mut M,
        source: [M::Lane; 4],
        target: [M::Lane; 4],
    ) -> [M::Lane; 4] {
        std::array::from_fn(|channel| {
            let equation = if channel == 3 { self.alpha } else { self.colour };
            let plain = [source[channel], target[channel]];
            let [own, old] =
                [(equation.source, plain[0]), (equation.target, plain[1])].map(|(factor, lane)| {
                    let factor = factor.of(m, channel, source, target);
                    m.apply(Multiply, &[lane, factor])
                });
            match equation.operation {
                Operation::Add => m.apply(Add, &[own, old]),
                Operation::Subtract => m.apply(Subtract, &[own, old]),
                Operation::ReverseSubtract => m.apply(Subtract, &[old, own]),
                Operation::Min => m.apply(Least, &plain),
                Operation::Max => m.apply(Greatest, &plain),
            }
        })
    }
}

impl Factor {
    fn of<M: Machine>(
        self,
        m: &mut M,
        channel: usize,
        source: [M::Lane; 4],
        target: [M::Lane; 4],
    ) -> M::Lane {
        let one = m.number(source[0], 1.0);
        match self {
            Factor::Zero => m.number(one, 0.0),
            Factor::One => one,
            Factor::Src => source[channel],
            Factor::OneMinusSrc => m.apply(Subtract, &[one, source[channel]]),
            Factor::SrcAlpha => source[3],
            Factor::OneMinusSrcAlpha => m.apply(Subtract, &[one, source[3]]),
            Factor::Dst => target[channel],
            Factor::OneMinusDst => m.apply(Subtract, &[one, target[channel]]),
            Factor::DstAlpha => target[3],
            Factor::OneMinusDstAlpha => m.apply(Subtract, &[one, target[3]]),
            Factor::SrcAlphaSaturated if channel == 3 => one,
            Factor::SrcAlphaSaturated => {
                let room = m.apply(Subtract, &[one, target[3]]);
                m.apply(Least, &[source[3], room])
            }
        }
    }
}
