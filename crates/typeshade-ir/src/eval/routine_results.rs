//! What each [`Routine`] gives.
//!
//! The oracle applies one to a lane. Generated code spells it out, or calls it for a batch. All run
//! the same arithmetic, so they agree bit for bit at any vector width.

use half::f16;

use super::primitive::Spelled;
use super::{
    Double, Inlined, Machine, Primitive, Routine, counting, edges, single, transcendental as math,
};
use crate::{Literal, Scalar};

macro_rules! on_doubles {
    ($($name:ident $function:ident($($operand:ident),*))*) => {
        impl Routine {
            /// The result for doubles. `libm` gives the same bits on every platform.
            #[inline]
            pub fn apply_to_doubles(self, first: f64, second: f64) -> f64 {
                use {libm::*, math::{double_acosh, double_remainder, exponent, fraction}};
                match self {
                    $(Routine::$name => {
                        let [$($operand),*, ..] = [first, second];
                        $function($($operand),*)
                    })*
                    _ => unreachable!("{self:?} does not take an `f64`"),
                }
            }
        }
    };
}

crate::with_double_routines!(on_doubles);

impl Routine {
    /// The result for one lane, and the bits of the second operand if there is one.
    #[inline]
    pub fn apply(self, lane: Literal, second: u64) -> Literal {
        match lane {
            Literal::F64(x) => Literal::F64(self.apply_to_doubles(x, f64::from_bits(second))),
            _ => Literal::from_bits(
                lane.scalar(),
                self.apply_to_bits(lane.bits() as u32, second as u32).into(),
            ),
        }
    }

    /// The result for 32-bit lanes on any machine, if the routine is one that is spelled out.
    #[inline(always)]
    pub fn inline<M: Machine>(self, m: &mut M, x: M::Lane, y: M::Lane) -> Option<Inlined<M::Lane>> {
        let always = |usual| Inlined { usual, is_rare: None };
        Some(match self {
            Routine::CountOneBits => always(on_bits(m, x, counting::ones)),
            Routine::CountLeadingZeros => always(on_bits(m, x, counting::leading_zeros)),
            Routine::CountTrailingZeros => always(on_bits(m, x, counting::trailing_zeros)),
            Routine::ReverseBits => always(on_bits(m, x, counting::reversed)),
            Routine::Sin => single::sine(m, x, false),
            Routine::Cos => single::sine(m, x, true),
            Routine::Exp => always(single::exp(m, x)),
            Routine::Exp2 => always(single::exp2(m, x)),
            Routine::Tanh => always(single::tanh(m, x)),
            Routine::Log => single::log(m, x),
            Routine::Log2 => single::log2(m, x),
            Routine::Pow => single::pow(m, x, y),
            Routine::Atan2 => single::atan2(m, x, y),
            Routine::Remainder => single::remainder(m, x, y),
            _ => return None,
        })
    }

    /// The result for any `f32` operands but subnormal ones, on a machine that has all the primitives.
    /// `in_doubles` must apply [`Routine::in_doubles`]. Routines that never round have no such form.
    #[inline(always)]
    pub fn in_full<M: Machine>(
        self,
        m: &mut M,
        [x, y]: [M::Lane; 2],
        in_doubles: impl FnOnce(&mut M, M::Lane) -> Option<M::Lane>,
    ) -> Option<M::Lane> {
        Some(match self {
            Routine::Sin | Routine::Cos => edges::sine(m, x, self == Routine::Cos),
            Routine::Tan => edges::tangent(
                m,
                x,
                math::ANGLE_LIMIT,
                #[inline(always)]
                |m, x| in_doubles(m, x).unwrap_or(x),
            ),
            Routine::Log | Routine::Log2 => {
                let usual = self.inline(m, x, y)?.usual;
                edges::logarithm(m, x, usual)
            }
            Routine::Pow => edges::pow(m, x, y),
            Routine::Atan2 => edges::atan2(m, x, y),
            Routine::Exp | Routine::Exp2 | Routine::Tanh => self.inline(m, x, y)?.usual,
            _ => in_doubles(m, x)?,
        })
    }

    /// The result for an `f32` before it is rounded to one, if the routine works in doubles.
    #[inline(always)]
    pub fn in_doubles<D: Double>(self, x: D) -> Option<D> {
        Some(match self {
            Routine::Tan => math::tan(x),
            Routine::Asin => math::asin(x),
            Routine::Acos => math::acos(x),
            Routine::Sinh => math::sinh(x),
            Routine::Cosh => math::cosh(x),
            Routine::Asinh => math::asinh(x),
            Routine::Acosh => math::acosh(x),
            Routine::Atanh => math::atanh(x),
            Routine::Expm1 => math::expm1(x),
            Routine::Log1p => math::log1p(x),
            Routine::Log10 => math::log10(x),
            Routine::Cbrt => math::cbrt(x),
            _ => return None,
        })
    }

    /// The result for the bits of a 32-bit lane.
    pub fn apply_to_bits(self, first: u32, second: u32) -> u32 {
        self.apply_to_batch([first], [second])[0]
    }

    /// The results for many lanes. Inlined for one routine, it becomes vector code, but for the
    /// operands that are remote as well as rare.
    #[inline(always)]
    pub fn apply_to_batch<const N: usize>(self, first: [u32; N], second: [u32; N]) -> [u32; N] {
        let (mut results, mut pending) = ([0; N], [0; N]);
        let is_any = |pending: &[u32; N]| pending.iter().fold(0, |any, lane| any | lane) != 0;
        for lane in 0..N {
            let (result, is_rare) = self.usual(first[lane], second[lane]);
            (results[lane], pending[lane]) = (result, u32::from(is_rare));
        }
        if is_any(&pending) {
            for lane in 0..N {
                let (result, is_remote) = self.rare(first[lane], second[lane]);
                results[lane] = if pending[lane] != 0 { result } else { results[lane] };
                pending[lane] &= u32::from(is_remote);
            }
        }
        if is_any(&pending) {
            for lane in (0..N).filter(|lane| pending[*lane] != 0) {
                results[lane] = self.remote(first[lane], second[lane]);
            }
        }
        results
    }

    #[cold]
    fn remote(self, first: u32, second: u32) -> u32 {
        let [x, y] = [first, second].map(|bits| f64::from(f32::from_bits(bits)));
        (self.apply_to_doubles(x, y) as f32).to_bits()
    }

    /// The result for rare operands without branches, and whether they lie outside even that.
    #[inline(always)]
    fn rare(self, first: u32, second: u32) -> (u32, bool) {
        let (x, y) = (f32::from_bits(first), f32::from_bits(second));
        if self == Routine::Remainder {
            let (rest, is_remote) = math::remainder(x.into(), y.into());
            return ((rest as f32).to_bits(), is_remote);
        }
        let result = self.in_full(
            &mut Spelled,
            [x, y].map(Literal::F32),
            #[inline(always)]
            |_, x| Some(Literal::F32(self.in_doubles(x.to_f64())? as f32)),
        );
        (result.map_or(0, |lane| lane.bits() as u32), x.is_subnormal())
    }

    /// The result without branches, and whether the operands lie outside what that covers.
    #[inline(always)]
    fn usual(self, first: u32, second: u32) -> (u32, bool) {
        let (x, y) = (f32::from_bits(first), f32::from_bits(second));
        match self.inline(&mut Spelled, Literal::F32(x), Literal::F32(y)) {
            Some(Inlined { usual, is_rare }) => {
                (usual.bits() as u32, is_rare.is_some_and(|it| it.bits() != 0))
            }
            None => {
                let is_rare = self == Routine::Tan && f64::from(x).abs() > math::ANGLE_LIMIT;
                (self.called(first, second), is_rare)
            }
        }
    }

    #[inline(always)]
    fn called(self, first: u32, second: u32) -> u32 {
        let x = f64::from(f32::from_bits(first));
        let wide = match self {
            _ if let Some(wide) = self.in_doubles(x) => wide,
            Routine::Fraction => math::fraction(x),
            Routine::Exponent => math::exponent(x),
            Routine::Ldexp => {
                x * f64::from_bits((((second as i32).clamp(-400, 400) + 1023) as u64) << 52)
            }
            Routine::ToHalf => return f16::from_f32_const(f32::from_bits(first)).to_bits().into(),
            Routine::FromHalf => return f16::from_bits(first as u16).to_f32_const().to_bits(),
            _ => unreachable!("{self:?} is spelled out"),
        };
        (wide as f32).to_bits()
    }
}

#[inline(always)]
fn on_bits<M: Machine>(
    m: &mut M,
    x: M::Lane,
    count: impl Fn(&mut M, M::Lane) -> M::Lane,
) -> M::Lane {
    let word = m.apply(Primitive::Bitcast(Scalar::U32), &[x]);
    let counted = count(m, word);
    m.apply(Primitive::Bitcast(m.scalar(x)), &[counted])
}
