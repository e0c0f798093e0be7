//! The doubles of the routines that work in them, which the library computes with integers.

use std::ops::{Add, Div, Mul, Neg, Sub};

use typeshade_ir::eval::{Double, Machine, Operators, Primitive, Routine};
use typeshade_ir::{Literal, Scalar};

use super::machine::Exactly;
use crate::compose::Term;

#[derive(Clone, Copy)]
struct Wide<'c>(Exactly<'c>, Term<'c>);

impl<'c> Exactly<'c> {
    /// Applies [`Routine::in_doubles`] to an `f32`, and rounds the result to one.
    pub fn in_doubles(mut self, routine: Routine, x: Term<'c>) -> Option<Term<'c>> {
        let Wide(_, result) = routine.in_doubles(Wide(self, self.convert_lane(x, Scalar::F64)))?;
        Some(self.convert_lane(result, Scalar::F32))
    }
}

impl<'c> Wide<'c> {
    fn alone(self, name: &str) -> Wide<'c> {
        Wide(self.0, self.0.routine(name, &[self.1]))
    }

    fn with(self, name: &str, other: Wide<'c>) -> Wide<'c> {
        Wide(self.0, self.0.routine(name, &[self.1, other.1]))
    }
}

macro_rules! operators {
    ($($name:ident $method:ident $routine:literal,)*) => {$(
        impl $name for Wide<'_> {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                self.with($routine, other)
            }
        }

        impl $name<f64> for Wide<'_> {
            type Output = Self;

            fn $method(self, other: f64) -> Self {
                self.with($routine, self.number(other))
            }
        }
    )*};
}

operators! {
    Add add "add",
    Sub sub "subtract",
    Mul mul "multiply",
    Div div "divide",
}

impl Neg for Wide<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.alone("negate")
    }
}

impl<'c> Double for Wide<'c> {
    type Truth = Term<'c>;

    fn number(mut self, number: f64) -> Self {
        Wide(self.0, self.0.constant(Literal::F64(number)))
    }

    fn abs(self) -> Self {
        self.alone("abs")
    }

    fn sqrt(self) -> Self {
        self.alone("sqrt")
    }

    fn copysign(self, sign: Self) -> Self {
        self.with("copysign", sign)
    }

    fn is_sign_negative(self) -> Term<'c> {
        self.0.routine("is_negative", &[self.1])
    }

    fn less(self, other: Self) -> Term<'c> {
        self.0.routine("less", &[self.1, other.1])
    }

    fn equals(self, other: Self) -> Term<'c> {
        self.0.routine("equal", &[self.1, other.1])
    }

    fn pick(condition: Term<'c>, Wide(mut machine, then): Self, otherwise: Self) -> Self {
        Wide(machine, machine.apply(Primitive::Select, &[condition, then, otherwise.1]))
    }

    fn negated_if_odd(self, count: Self) -> Self {
        self.with("negated_if_odd", count)
    }

    fn as_exponent(self) -> Self {
        self.alone("from_exponent")
    }

    fn octaves(self) -> [Self; 2] {
        let Wide(mut machine, x) = self;
        let octave = machine.routine("octave", &[x]);
        let exponent = machine.convert_lane(octave.convert(Scalar::F32), Scalar::F64);
        [exponent, machine.routine("lowered_by", &[x, octave])].map(|it| Wide(machine, it))
    }

    fn fold_back(self, pairs: &[[f64; 2]], step: impl Fn(Self, [Self; 2]) -> Self) -> Self {
        let wide = |term| Wide(self.0, term);
        let rows = Vec::from_iter(pairs.iter().rev().copied());
        wide(self.0.fold_rows(self.1, &rows, |sum, pair| step(wide(sum), pair.map(wide)).1))
    }
}
