//! Works out what a debugger is asked to show: paths into variables, and conditions on them.

use std::iter::Peekable;

use typeshade_console::Value as HostValue;
use typeshade_ir::eval::{Direct, Operators, convert_literal};
use typeshade_ir::layout::Rules;
use typeshade_ir::*;
use typeshade_runtime::encode;

use crate::code::{Offset, Op, Scope, stride_of};
use crate::invocation::{Frame, Invocation};
use crate::memory::Place;
use crate::run::Run;

/// The binary operators, from those that bind least.
const OPERATORS: [&[(&str, BinaryOp)]; 10] = {
    use BinaryOp::*;
    [
        &[("||", LogicalOr)],
        &[("&&", LogicalAnd)],
        &[("|", Or)],
        &[("^", Xor)],
        &[("&", And)],
        &[("===", Equal), ("!==", NotEqual), ("==", Equal), ("!=", NotEqual)],
        &[("<=", LessEqual), (">=", GreaterEqual), ("<", Less), (">", Greater)],
        &[("<<", ShiftLeft), (">>", ShiftRight)],
        &[("+", Add), ("-", Subtract)],
        &[("*", Multiply), ("/", Divide), ("%", Remainder)],
    ]
};
/// The most tokens in an expression.
const LONGEST: usize = 200;

impl Frame<'_> {
    /// The statement that it is at, and the locals in view there, the innermost first.
    pub(crate) fn statement(&self) -> (Origin, impl Iterator<Item = &Scope>) {
        let statement = self.code.ops[..self.next].iter().rev().find_map(|op| match op {
            Op::Statement(origin, scope) => Some((*origin, *scope)),
            _ => None,
        });
        let (origin, innermost) = statement.unwrap_or((self.code.function.origin, None));
        let scopes = &self.code.scopes;
        (origin, std::iter::successors(innermost, |at| scopes[*at].outer).map(|at| &scopes[at]))
    }
}

#[derive(Clone)]
enum Operand {
    Place(Place, Type),
    /// One that has no type yet, as a written one.
    Number(f64),
    Lane(Literal),
    Undefined,
}

/// The type in which an operator computes. A number without one takes that of the other side, if it fits.
fn common_type(op: BinaryOp, sides: [(&Operand, Literal); 2]) -> Scalar {
    use BinaryOp::*;
    let types = sides.map(|(it, lane)| (!matches!(it, Operand::Number(_))).then(|| lane.scalar()));
    let has = |scalar| types.contains(&Some(scalar));
    let fits = |scalar| {
        sides.iter().all(|(_, lane)| convert_literal(*lane, scalar).to_f64() == lane.to_f64())
    };
    match op {
        LogicalAnd | LogicalOr => Scalar::Bool,
        And | Or | Xor | ShiftLeft | ShiftRight if has(Scalar::U32) || !fits(Scalar::I32) => {
            Scalar::U32
        }
        And | Or | Xor | ShiftLeft | ShiftRight => Scalar::I32,
        _ if has(Scalar::F64) => Scalar::F64,
        _ if has(Scalar::F32) => Scalar::F32,
        _ if has(Scalar::U32) && fits(Scalar::U32) => Scalar::U32,
        // The IR does not say whether an `i32` was declared, and the quotient of counters keeps its fraction.
        _ if has(Scalar::I32) && fits(Scalar::I32) && op != Divide => Scalar::I32,
        _ => Scalar::F64,
    }
}

fn is_word(letter: char) -> bool {
    letter.is_alphanumeric() || "_$#".contains(letter)
}

fn tokens(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        text = text.trim_start();
        let first = text.chars().next()?;
        let mut last = first;
        let mut is_numeral = |letter: char| {
            let follows_exponent =
                std::mem::replace(&mut last, letter) == 'e' && "+-".contains(letter);
            letter.is_ascii_digit() || ".e".contains(letter) || follows_exponent
        };
        let operators = OPERATORS.iter().flat_map(|level| *level).map(|(spelling, _)| spelling);
        let end = match operators.filter(|it| text.starts_with(**it)).map(|it| it.len()).max() {
            Some(length) => length,
            None if first.is_ascii_digit() => {
                text.find(|letter| !is_numeral(letter)).unwrap_or(text.len())
            }
            None if is_word(first) => text.find(|letter| !is_word(letter)).unwrap_or(text.len()),
            None => first.len_utf8(),
        };
        let token;
        (token, text) = text.split_at(end);
        Some(token)
    })
}

/// The value of an expression in an invocation's innermost call.
pub(crate) fn evaluate(
    run: &Run<'_, '_>,
    invocation: &Invocation<'_>,
    text: &str,
) -> Result<HostValue, String> {
    let tokens = Vec::from_iter(tokens(text));
    if tokens.len() > LONGEST {
        return Err(format!("an expression has at most {LONGEST} parts"));
    }
    let mut reader =
        Reader { run, invocation, tokens: tokens.into_iter().peekable(), is_skipped: false };
    let value = reader.binary(0)?;
    match (reader.tokens.next(), value) {
        (Some(extra), _) => Err(format!("`{extra}` is not expected there")),
        (_, Operand::Place(place, ty)) => {
            Ok(encode::to_host(&run.memory.value(place, &ty, &invocation.lanes), &ty))
        }
        (_, Operand::Number(number)) => Ok(HostValue::F64(number)),
        (_, Operand::Lane(lane)) => Ok(encode::to_host(&lane.into(), &Type::Scalar(lane.scalar()))),
        (_, Operand::Undefined) => Ok(HostValue::Undefined),
    }
}

struct Reader<'s, 'a, 'b> {
    run: &'s Run<'a, 'b>,
    invocation: &'s Invocation<'s>,
    tokens: Peekable<std::vec::IntoIter<&'s str>>,
    /// Whether `&&` or `||` has its answer, so that an index out of range does not matter.
    is_skipped: bool,
}

impl Reader<'_, '_, '_> {
    fn lane(&self, operand: &Operand) -> Result<Literal, String> {
        match operand {
            Operand::Place(place, ty) if ty.part(0).is_none() => self
                .run
                .memory
                .value(*place, ty, &self.invocation.lanes)
                .literal()
                .map(Literal::wide)
                .ok_or_else(String::new),
            Operand::Place(_, ty) => Err(format!("a {ty} is not a number; name a part of it")),
            Operand::Number(number) => Ok(Literal::F64(*number)),
            Operand::Lane(lane) => Ok(*lane),
            Operand::Undefined => Ok(Literal::F64(f64::NAN)),
        }
    }

    fn is_true(&self, operand: &Operand) -> Result<bool, String> {
        Ok(self.lane(operand)?.to_f64().abs() > 0.0)
    }

    /// An optional stands for its value.
    fn unwrapped(&self, operand: Operand) -> Result<Operand, String> {
        Ok(match operand {
            Operand::Place(place, ty) if ty.payload().is_some() => {
                if self.is_true(&part(place, &ty, 1))? || self.is_skipped {
                    part(place, &ty, 0)
                } else {
                    Operand::Undefined
                }
            }
            other => other,
        })
    }

    fn binary(&mut self, level: usize) -> Result<Operand, String> {
        let Some(operators) = OPERATORS.get(level) else { return self.unary() };
        let mut left = self.binary(level + 1)?;
        let spelled = |token: &&str| operators.iter().find(|(spelling, _)| spelling == token);
        while let Some(&(_, op)) = self.tokens.peek().and_then(spelled) {
            self.tokens.next();
            let was_skipped = self.is_skipped;
            if matches!(op, BinaryOp::LogicalAnd | BinaryOp::LogicalOr) {
                self.is_skipped |= self.is_true(&left)? == (op == BinaryOp::LogicalOr);
            }
            let right = self.binary(level + 1)?;
            self.is_skipped = was_skipped;
            left = self.apply(op, [&left, &right])?;
        }
        Ok(left)
    }

    fn apply(&self, op: BinaryOp, sides: [&Operand; 2]) -> Result<Operand, String> {
        let missing = sides.map(|side| matches!(side, Operand::Undefined));
        if missing.contains(&true) && matches!(op, BinaryOp::Equal | BinaryOp::NotEqual) {
            return Ok(Operand::Lane(Literal::Bool(
                (missing == [true; 2]) == (op == BinaryOp::Equal),
            )));
        }
        let lanes = [self.lane(sides[0])?, self.lane(sides[1])?];
        let scalar = common_type(op, [0, 1].map(|at| (sides[at], lanes[at])));
        let [left, right] = match (scalar, op) {
            (Scalar::Bool, _) => {
                [self.is_true(sides[0])?, self.is_true(sides[1])?].map(Literal::Bool)
            }
            (_, BinaryOp::ShiftLeft | BinaryOp::ShiftRight) => {
                [convert_literal(lanes[0], scalar), convert_literal(lanes[1], Scalar::U32)]
            }
            _ => lanes.map(|lane| convert_literal(lane, scalar)),
        };
        Ok(match Direct.binary_lane(op, left, right) {
            Literal::F64(number) if sides.iter().all(|side| matches!(side, Operand::Number(_))) => {
                Operand::Number(number)
            }
            lane => Operand::Lane(lane),
        })
    }

    fn close(&mut self, bracket: &str) -> Result<(), String> {
        self.tokens.next_if_eq(&bracket).map(drop).ok_or(format!("`{bracket}` is missing"))
    }

    fn unary(&mut self) -> Result<Operand, String> {
        let mut operand = match self.tokens.next().ok_or("a name or a number is missing")? {
            "-" => {
                let operand = self.unary()?;
                return self.apply(BinaryOp::Multiply, [&Operand::Number(-1.0), &operand]);
            }
            "!" => {
                let operand = self.unary()?;
                return Ok(Operand::Lane(Literal::Bool(!self.is_true(&operand)?)));
            }
            "(" => self.binary(0).and_then(|inner| self.close(")").map(|()| inner))?,
            word @ ("true" | "false") => Operand::Lane(Literal::Bool(word == "true")),
            "undefined" | "null" => Operand::Undefined,
            "Infinity" => Operand::Number(f64::INFINITY),
            word if word.starts_with(|it: char| it.is_ascii_digit()) => {
                Operand::Number(word.parse().map_err(|_| format!("`{word}` is not a number"))?)
            }
            word => self.variable(word)?,
        };
        while let Some(step) = self.tokens.next_if(|token| [".", "["].contains(token)) {
            let (place, ty) = match self.unwrapped(operand)? {
                Operand::Place(place, ty) => (place, ty),
                Operand::Undefined => return Err("`undefined` has no parts".to_owned()),
                _ => return Err("a number has no parts".to_owned()),
            };
            operand = if step == "." {
                let name = self.tokens.next().ok_or("a name is missing after `.`")?;
                self.member(place, &ty, name.trim_start_matches('#'))?
            } else {
                let index = self.binary(0).and_then(|index| self.lane(&index))?.to_f64();
                self.close("]")?;
                self.element(place, &ty, index)?
            };
        }
        self.unwrapped(operand)
    }

    fn variable(&mut self, name: &str) -> Result<Operand, String> {
        let frame = self.invocation.frame();
        let function = &frame.code.function;
        let mut locals = frame.statement().1.map(|scope| (&function[scope.local], scope.base));
        if let Some((local, base)) =
            locals.find(|(local, _)| !local.generated && local.source_name() == name)
        {
            return match local.ty.contents().contains(Contents::HANDLE) {
                true => Err(format!("`{name}` is a {}, which has no value to show", local.ty)),
                false => Ok(Operand::Place(frame.place_of(base, self.run), local.ty.clone())),
            };
        }
        let memory = &self.run.memory;
        let globals = self.run.program.module.globals.values().map(|it| &it.global).enumerate();
        let globals = globals.filter(|(at, _)| memory.holds(*at));
        let place = |(at, global): (usize, &std::sync::Arc<Global>)| {
            Operand::Place(memory.place_of(at), global.ty.clone())
        };
        // The arrays of a kernel function's struct are apart, and the variables that a loop reads are together.
        let mut ahead = self.tokens.clone();
        let field = ahead.next_if_eq(&".").and(ahead.next()).map(|field| format!("{name}.{field}"));
        if let Some(array) =
            globals.clone().find(|(_, it)| Some(it.source_name.as_str()) == field.as_deref())
        {
            self.tokens = ahead;
            return Ok(place(array));
        }
        let argument = |(at, global): (usize, &std::sync::Arc<Global>)| {
            (global.id.is_generated() && matches!(global.ty, Type::Struct(_)))
                .then(|| self.member(memory.place_of(at), &global.ty, name).ok())?
        };
        let own = globals.clone().find(|(_, global)| global.source_name == name).map(place);
        own.or_else(|| globals.clone().find_map(argument))
            .ok_or(format!("`{name}` is not a variable here; see `locals`"))
    }

    fn length(&self, place: Place, ty: &Type) -> Result<u32, String> {
        match ty.wrapper() {
            Some(Wrapper::Stack) => Ok(self.lane(&part(place, ty, 1))?.bits() as u32),
            _ if ty.part(0).is_none() => Err(format!("a {ty} has no parts")),
            _ => {
                Ok(ty.part_count().unwrap_or_else(|| self.run.memory.length(place, stride_of(ty))))
            }
        }
    }

    fn member(&self, place: Place, ty: &Type, name: &str) -> Result<Operand, String> {
        let position = match ty {
            Type::Struct(def) if ty.wrapper().is_none() => {
                def.fields.iter().position(|field| field.name == name)
            }
            Type::Vector(lanes, _) if name.len() == 1 => {
                "xyzw".find(name).or("rgba".find(name)).filter(|lane| *lane < usize::from(*lanes))
            }
            _ if name == "length" => return Ok(Operand::Number(self.length(place, ty)?.into())),
            _ => None,
        };
        Ok(part(place, ty, position.ok_or(format!("a {ty} has no `{name}`"))? as u32))
    }

    fn element(&self, place: Place, ty: &Type, index: f64) -> Result<Operand, String> {
        let length = self.length(place, ty)?;
        let is_within = index.fract() == 0.0 && (0.0..length.into()).contains(&index);
        match (ty.wrapper(), part(place, ty, 0)) {
            (_, first) if !is_within && self.is_skipped && length > 0 => Ok(first),
            _ if !is_within => Err(format!("index {index} is out of range for length {length}")),
            (Some(Wrapper::Stack), Operand::Place(place, items)) => {
                Ok(part(place, &items, index as u32))
            }
            _ => Ok(part(place, ty, index as u32)),
        }
    }
}

fn part(mut place: Place, ty: &Type, position: u32) -> Operand {
    place.advance(
        Offset {
            lanes: ty.lane_offset(position),
            bytes: ty.offset(position, Rules::Storage) as usize,
        },
        1,
    );
    Operand::Place(place, ty.part(position).unwrap_or(Type::Void))
}
