//! A `sort` whose comparator only compares one key of each element becomes a radix sort (Rule 8.22).

use std::cmp::Ordering;

use rustc_hash::FxHashMap;
use typeshade_ir::*;

use super::claims::routine;
use super::extract::Extractor;
use super::survey::Variable;
use super::update::outline;
use crate::compose::{Composer, Term};

/// The prelude's function for `sort` on an array without a size.
const MERGE_SORT: &str = "prelude_sort_unsized";
/// The prelude's function for a comparator's `a - b` on integers.
const DIFFERENCE: &str = "prelude_difference";

pub(super) struct KeyedSort<'m> {
    sort: &'m Function,
    /// The arguments of one of the sort's calls of its comparator.
    args: &'m [ExprId],
    comparator: &'m Function,
    /// In the comparator, the key of its first element.
    key: ExprId,
    is_descending: bool,
}

impl<'m> KeyedSort<'m> {
    pub fn of(module: &'m Module, sort: &'m Function) -> Option<KeyedSort<'m>> {
        if sort.signature.source_name != MERGE_SORT || !sort.is_kernel() {
            return None;
        }
        let element = sort.signature.params.last()?.ty.element()?;
        let mut calls = Vec::new();
        sort.walk_exprs(&sort.body, &mut |id, expr| {
            calls.extend(matches!(expr.kind, ExprKind::Call(..)).then_some(id))
        });
        let ExprKind::Call(callee, args) = &sort[*calls.first()?].kind else { return None };
        let comparator = module.function(callee.id);
        let Signature { effects, params, .. } = &**callee;
        let is_pure = effects.writes.is_empty()
            && !effects.flags.contains(Effect::LOGS)
            && params.iter().all(|param| param.passing != Passing::Write);
        let [.., first, second] = comparator.params[..] else { return None };
        let fills_words = element.layout(layout::Rules::Storage).size.is_multiple_of(4);
        if !is_pure || !fills_words || comparator[second].ty != *element {
            return None;
        }
        let mut reader = Reader {
            comparator,
            elements: [first, second],
            constants: FxHashMap::default(),
            key: None,
        };
        let mut comes_first =
            |keys| Some(reader.answer(&comparator.body, keys)?? == Ordering::Less);
        let is_descending = comes_first(Ordering::Greater)?;
        let is_order =
            !comes_first(Ordering::Equal)? && comes_first(Ordering::Less)? != is_descending;
        let key = reader.key.filter(|_| is_order)?;
        let is_word = matches!(comparator[key].ty, Type::F32 | Type::I32 | Type::U32);
        is_word.then_some(KeyedSort { sort, args, comparator, key, is_descending })
    }

    /// For the arguments of a call, writes code that makes an array of keys. It gives that and the list.
    pub fn write_keys<'c>(&self, code: &'c Composer, given: &[ExprId]) -> [Term<'c>; 2] {
        let mut outer = Extractor::copying(self.sort, code);
        let places = self.sort.params.iter().zip(given);
        outer.places.extend(places.map(|(param, arg)| (Variable::Local(*param), code.term(*arg))));
        let list = code.term(given[given.len() - 1]);
        let zeros = code.construct(Type::array(Type::U32, None), [list.length(), code.uint(0)]);
        let keys = code.variable("keys", zeros);
        // The comparator of one element is never called, so it cannot trap.
        let count = code.variable("count", code.uint(0));
        code.when(list.length().above(1), || count.set(list.length()));
        code.repeat("i", (0, count, 1), |at| {
            let captures = self.args[..self.args.len() - 2].iter().map(|arg| outer.term(*arg));
            let element = code.bind("element", list.at(at));
            let mut inner = Extractor::copying(self.comparator, code);
            let params = self.comparator.params.iter().map(|param| Variable::Local(*param));
            inner.places.extend(params.zip(captures.chain([element; 2])));
            let body = &self.comparator.body;
            inner.statements(&body[..body.iter().take_while(|stmt| is_constant(stmt)).count()]);
            let word = rising_word(code, inner.term(self.key));
            keys.at(at).set(if self.is_descending { !word } else { word });
        });
        [keys, list]
    }
}

fn is_constant(stmt: &Stmt) -> bool {
    matches!(stmt.kind, StmtKind::Let(_, Some(_)))
}

/// A `u32` that rises with a number.
fn rising_word<'c>(code: &'c Composer, number: Term<'c>) -> Term<'c> {
    match number.ty() {
        Type::F32 => code.call(routine("order"), [number]),
        Type::I32 => number.convert(Scalar::U32).binary(BinaryOp::Xor, 1 << 31),
        _ => number,
    }
}

/// Works out a comparator's answer from nothing but how the two keys compare.
struct Reader<'m> {
    comparator: &'m Function,
    elements: [LocalId; 2],
    constants: FxHashMap<LocalId, ExprId>,
    key: Option<ExprId>,
}

impl Reader<'_> {
    /// The sign of what statements return, if they do.
    fn answer(&mut self, block: &[Stmt], keys: Ordering) -> Option<Option<Ordering>> {
        let is_body = std::ptr::eq(block, &self.comparator.body[..]);
        let leading = block.iter().take_while(|stmt| is_body && is_constant(stmt)).count();
        for (position, stmt) in block.iter().enumerate() {
            match &stmt.kind {
                &StmtKind::Let(local, Some(value)) if position < leading => {
                    let writes = |expr: &Expr| matches!(expr.kind, ExprKind::Sequence(..));
                    (!self.comparator.any_expr(value, writes)).then_some(())?;
                    self.constants.insert(local, value);
                }
                &StmtKind::Return(Some(value)) => return self.sign(value, keys).map(Some),
                StmtKind::If(test, then, otherwise) => {
                    let arm = if self.holds(*test, keys)? { then } else { otherwise };
                    if let Some(sign) = with_stack(|| self.answer(arm, keys))? {
                        return Some(Some(sign));
                    }
                }
                _ => return None,
            }
        }
        Some(None)
    }

    fn resolved(&self, id: ExprId) -> ExprId {
        let definition = |id: &ExprId| match self.comparator[*id].kind {
            ExprKind::Local(local) => self.constants.get(&local).copied(),
            _ => None,
        };
        std::iter::successors(Some(id), definition).last().unwrap_or(id)
    }

    fn sign(&mut self, id: ExprId, keys: Ordering) -> Option<Ordering> {
        let id = self.resolved(id);
        if let Some(literal) = self.comparator.as_literal(id) {
            return literal.to_f64().partial_cmp(&0.0);
        }
        with_stack(|| match self.comparator[id].kind {
            ExprKind::Binary(BinaryOp::Subtract, left, right) => self.compare([left, right], keys),
            ExprKind::Call(ref callee, ref args) if callee.source_name == DIFFERENCE => {
                self.compare(args[..].try_into().ok()?, keys)
            }
            ExprKind::Unary(UnaryOp::Negate, operand) => {
                self.sign(operand, keys).map(Ordering::reverse)
            }
            ExprKind::Convert(operand) if self.comparator[id].ty == Type::F32 => {
                self.sign(operand, keys)
            }
            ExprKind::Conditional(test, then, otherwise) => {
                let arm = if self.holds(test, keys)? { then } else { otherwise };
                self.sign(arm, keys)
            }
            _ => None,
        })
    }

    fn holds(&mut self, test: ExprId, keys: Ordering) -> Option<bool> {
        let ExprKind::Binary(op, left, right) = self.comparator[self.resolved(test)].kind else {
            return None;
        };
        let order = self.compare([left, right], keys)?;
        Some(match op {
            BinaryOp::Less => order.is_lt(),
            BinaryOp::LessEqual => order.is_le(),
            BinaryOp::Greater => order.is_gt(),
            BinaryOp::GreaterEqual => order.is_ge(),
            BinaryOp::Equal => order.is_eq(),
            BinaryOp::NotEqual => order.is_ne(),
            _ => return None,
        })
    }

    /// How two operands compare, if they are the two keys.
    fn compare(&mut self, [left, right]: [ExprId; 2], keys: Ordering) -> Option<Ordering> {
        let [first, second] = self.elements;
        let mut orders = [(left, right, keys), (right, left, keys.reverse())].into_iter();
        let (key, _, order) =
            orders.find(|(key, other, _)| self.matches(*key, *other, second, &mut 0))?;
        let known = *self.key.get_or_insert(key);
        self.matches(known, key, first, &mut 0).then_some(order)
    }

    /// Whether `other` is `key` with `element` in the place of the first element, and `key` names no other.
    fn matches(&self, key: ExprId, other: ExprId, element: LocalId, steps: &mut usize) -> bool {
        // Constants that name each other twice could make this take exponential time.
        const MOST_STEPS: usize = 4096;
        *steps += 1;
        let [key, other] = [key, other].map(|id| &self.comparator[self.resolved(id)]);
        let [(shape, parts), (other_shape, other_parts)] = [key, other].map(outline);
        match shape {
            ExprKind::Local(local) if self.elements.contains(&local) => {
                local == self.elements[0] && other_shape == ExprKind::Local(element)
            }
            ExprKind::Sequence(..) => false,
            _ => {
                let is_same = shape == other_shape && key.ty == other.ty && *steps < MOST_STEPS;
                let alike =
                    |(part, other): (&ExprId, &ExprId)| self.matches(*part, *other, element, steps);
                is_same && with_stack(|| parts.iter().zip(&other_parts).all(alike))
            }
        }
    }
}
