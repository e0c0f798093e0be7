//! Evaluates an expression so that its parts stay known, and later hands a gradient down to them.

use typeshade_ir::*;

use super::activity::{Flow, Flows};
use super::adjoints::{Seed, Step, follow};
use super::copies::Saved;
use super::mentions::{Mentions, root_local};
use super::rules::{self, Operation};
use super::sweep::Sweep;
use crate::compose::Term;
use crate::findings::gradients::Obstacle;

/// An expression that was evaluated.
pub(super) struct Traced<'a> {
    pub value: Term<'a>,
    origin: Origin,
    /// Whether it may have come through a pole.
    is_wild: bool,
    source: Source<'a>,
}

enum Source<'a> {
    Constant,
    Place(LocalId, Vec<Step<'a>>),
    Part(Box<Traced<'a>>, Step<'a>),
    /// A `?:`, with its test and what its arms read.
    Choice(ExprId, Term<'a>, Saved<'a>),
    Operation(ExprKind, Vec<Traced<'a>>),
}

impl Traced<'_> {
    fn varies(&self) -> bool {
        !matches!(self.source, Source::Constant)
    }
}

impl<'a> Sweep<'a, '_, '_> {
    pub fn trace(&mut self, id: ExprId) -> Traced<'a> {
        let flows = self.flows(id);
        self.trace_part(id, &flows)
    }

    fn flows(&self, id: ExprId) -> Flows {
        let mut flows = Flows::default();
        self.code.edit(|function| self.activity.flow(function, id, &mut flows));
        flows
    }

    fn mentions_of(&self, id: ExprId) -> Mentions {
        self.code.edit(|it| self.activity.mentions(it, &[StmtKind::Eval(id).at(it[id].origin)]))
    }

    fn trace_part(&mut self, id: ExprId, flows: &Flows) -> Traced<'a> {
        let code = self.code;
        let Expr { mut kind, ty, origin } = code.edit(|function| function[id].clone());
        let place = self.activity.taped.get(&id).copied().unwrap_or(id);
        let (value, source) = match kind {
            _ if !flows.get(&id).is_some_and(|flow| flow.contains(Flow::VALUE)) => {
                (self.copier.term(id), Source::Constant)
            }
            _ if let Some(local) = code.edit(|function| root_local(function, place)) => {
                let path = self.path(place);
                (self.copier.term(id), Source::Place(local, path))
            }
            _ if let Some(base) = code.edit(|function| function.base(id)) => {
                let base = with_stack(|| self.trace_part(base, flows));
                let step = self.step(id);
                (follow(base.value, &[step]), Source::Part(Box::new(base), step))
            }
            ExprKind::Conditional(test, ..) => {
                let test = code.steady("test", self.copier.term(test));
                let saved = self.copier.save(&self.mentions_of(id));
                (self.copier.term(id), Source::Choice(id, test, saved))
            }
            _ => {
                let written = kind.clone();
                let mut operands = Vec::new();
                let mut takes_bits = false;
                kind.for_each_operand_mut(|operand| {
                    takes_bits |= flows.get(operand) == Some(&Flow::BITS);
                    let traced = with_stack(|| self.trace_part(*operand, flows));
                    *operand = traced.value.id();
                    operands.push(traced);
                });
                if takes_bits && ty.scalar().is_some() {
                    self.refuse(Obstacle::Bits, origin);
                } else if ty.scalar() == Some(Scalar::F16) {
                    self.refuse(Obstacle::HalfFloat(None), origin);
                }
                let value = code.term(code.edit(|function| function.add(kind, ty.clone(), origin)));
                (value, Source::Operation(written, operands))
            }
        };
        let poles = &self.activity.poles;
        let is_wild = code.edit(|function| match &source {
            Source::Part(base, _) => base.is_wild,
            Source::Operation(_, operands) => {
                poles.at(function, &function[id]) || operands.iter().any(|it| it.is_wild)
            }
            _ => poles.anywhere_in(function, place),
        });
        code.locate(origin);
        let value = if ty.is_value() { code.steady("t", value) } else { value };
        Traced { value, origin, is_wild, source }
    }

    /// The last step to a part, with its index evaluated now.
    fn step(&self, part: ExprId) -> Step<'a> {
        match self.code.edit(|function| function[part].kind.clone()) {
            ExprKind::Index(_, index) => {
                Step::At(self.code.steady("index", self.copier.term(index)))
            }
            ExprKind::Field(_, field) => Step::Fixed(field),
            ExprKind::Swizzle(_, [lane, ..]) => Step::Fixed(lane.into()),
            _ => unreachable!("a part has a base"),
        }
    }

    /// The steps from its variable to a place.
    pub fn path(&self, place: ExprId) -> Vec<Step<'a>> {
        let parts = self.code.edit(|function| function.steps(place));
        parts[1..].iter().map(|part| self.step(*part)).collect()
    }

    /// Adds what a value's gradient means for the variables that it was computed from.
    pub fn hand_down(&mut self, traced: Traced<'a>, seed: Seed<'a>) {
        with_stack(|| self.hand_down_part(traced, &[], seed));
    }

    fn hand_down_part(&mut self, traced: Traced<'a>, path: &[Step<'a>], mut seed: Seed<'a>) {
        let code = self.code;
        let Traced { value, origin, source, .. } = traced;
        code.locate(origin);
        match source {
            Source::Constant => return,
            Source::Place(local, own) => {
                return self.adjoints.add(local, &[&own, path].concat(), seed, &self.copier);
            }
            Source::Part(base, step) => {
                return self.hand_down_part(*base, &[&[step], path].concat(), seed);
            }
            _ if path.is_empty() => {}
            _ => {
                let whole = code.zeroed("d", value.ty());
                follow(whole, path).set(seed.term);
                seed = Seed { term: whole, is_masked: true };
            }
        }
        seed.term = code.steady("d", seed.term);
        match source {
            Source::Choice(id, test, saved) => {
                self.enter_arms(&self.mentions_of(id));
                self.choose(id, Some(test), &saved, seed);
            }
            Source::Operation(kind, operands) => {
                self.operation(&kind, operands, value, seed, origin)
            }
            _ => {}
        }
    }

    /// Evaluates again only the arm that was taken, and hands the gradient to that.
    fn choose(&mut self, id: ExprId, test: Option<Term<'a>>, saved: &Saved<'a>, seed: Seed<'a>) {
        let code = self.code;
        self.copier.restore(saved);
        let ExprKind::Conditional(written, then, otherwise) = code.edit(|it| it[id].kind.clone())
        else {
            let traced = self.trace(id);
            return self.hand_down(traced, seed);
        };
        let test = test.unwrap_or_else(|| self.copier.term(written)).copy();
        let [then, otherwise] = [then, otherwise]
            .map(|arm| code.block(|| with_stack(|| self.choose(arm, None, saved, seed))));
        code.push(StmtKind::If(test, then, otherwise));
    }

    fn operation(
        &mut self,
        kind: &ExprKind,
        operands: Vec<Traced<'a>>,
        result: Term<'a>,
        seed: Seed<'a>,
        at: Origin,
    ) {
        let code = self.code;
        if let (ExprKind::Swizzle(_, lanes), [Traced { source: Source::Place(local, own), .. }]) =
            (kind, &operands[..])
        {
            for (at, lane) in (0..seed.term.ty().lane_count() as u32).zip(lanes) {
                let path = [own, &[Step::Fixed((*lane).into())][..]].concat();
                self.adjoints.add(
                    *local,
                    &path,
                    Seed { term: seed.term.part(at), ..seed },
                    &self.copier,
                );
            }
            return;
        }
        let values: Vec<_> = operands.iter().map(|operand| operand.value).collect();
        let varied: Vec<_> = (0..operands.len()).filter(|at| operands[*at].varies()).collect();
        let wild: Vec<_> =
            operands.iter().map(|operand| operand.is_wild || seed.is_masked).collect();
        let is_read_again = self.is_read_again;
        let operation = Operation {
            code,
            operands: &values,
            wild: &wild,
            result,
            seed: seed.term,
            is_read_again,
        };
        let shares = match kind {
            ExprKind::Call(callee, _) => self.call(callee, &operation, &varied, at),
            _ => varied.iter().map(|position| operation.share(kind, *position)).collect(),
        };
        let Some(shares) = shares else {
            if let ExprKind::Builtin(builtin, _) = kind {
                self.refuse(Obstacle::NoDerivative(*builtin), at);
            }
            return;
        };
        let is_masked = seed.is_masked || matches!(kind, ExprKind::Builtin(Builtin::Select, _));
        let varying = operands.into_iter().zip(0..).filter(|(operand, _)| operand.varies());
        let mut handed = Vec::new();
        for ((operand, position), mut term) in varying.zip(shares) {
            if let Some(is_unused) = operation.where_unused(kind, position) {
                term = rules::zero_where(code, term, is_unused, self.is_read_again);
            }
            let term = rules::gathered(code, term, &operand.value.ty());
            handed.push((operand, Seed { term, is_masked }));
        }
        handed.into_iter().rev().for_each(|(operand, seed)| self.hand_down(operand, seed));
    }

    /// The shares of some arguments of a call that was not replaced.
    fn call(
        &mut self,
        callee: &Signature,
        call: &Operation<'a, '_>,
        varied: &[usize],
        at: Origin,
    ) -> Option<Vec<Term<'a>>> {
        let code = self.code;
        let args = call.operands.iter().copied().chain([call.seed]);
        let Some(&rule) = self.pass.derivatives.rules.get(&callee.id) else {
            let pullback = self.pass.pullback(callee.id, varied, self.is_read_again);
            let shares = code.bind("d", code.call(&pullback, args));
            let share = |at| if varied.len() == 1 { shares } else { shares.part(at) };
            return Some((0..varied.len() as u32).map(share).collect());
        };
        self.pass.complete(rule);
        let rule = self.pass.module.function(rule).signature.clone();
        let function = callee.source_name.clone();
        let writes = rule.is_writing() || self.pass.module.function(rule.id).is_kernel();
        if writes || rule.effects.uses.iter().any(|used| self.changing.contains(used)) {
            self.refuse(Obstacle::RuleOfWriter(function), at);
            return None;
        }
        let args = args.zip(&rule.params).map(|(arg, param)| rules::in_lanes_of(arg, &param.ty));
        let shares = code.bind("d", code.call(&rule, args));
        // A tuple of one type is an array.
        let has_each = (rule.result.wrapper() == Some(Wrapper::Tuple)
            || matches!(rule.result, Type::Array(_)))
            && rule.result != callee.params[0].ty
            && rule.result.part_count() == Some(callee.params.len() as u32);
        let share = |position: &usize| {
            let Param { name, ty, .. } = callee.params[*position].clone();
            let (function, param) = (function.clone(), name);
            let share = rules::in_lanes_of(
                if has_each { shares.part(*position as u32) } else { shares },
                &ty,
            );
            let obstacle = match share.ty() {
                _ if !has_each && *position > 0 => Obstacle::RuleLacks { function, param },
                found if found != ty => Obstacle::RuleGives { function, param, wanted: ty, found },
                _ => return Some(share),
            };
            self.refuse(obstacle, at);
            None
        };
        varied.iter().map(share).collect()
    }
}
