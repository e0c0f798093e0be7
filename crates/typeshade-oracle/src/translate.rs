//! From IR to stack operations. This file spells out the order of evaluation (Rule 7.9).

use std::sync::Arc;

use la_arena::ArenaMap;
use typeshade_ir::layout::Rules;
use typeshade_ir::*;
use typeshade_runtime::stage::{Difference, computes_both_arms};
use typeshade_runtime::{LogSite, TextureCall};

use crate::code::*;

pub(crate) fn translate(module: &Module, settings: Settings, function: &Arc<Function>) -> Code {
    let code =
        Code { function: function.clone(), ops: Vec::new(), frame_lanes: 0, scopes: Vec::new() };
    let mut translator = Translator {
        module,
        settings,
        function,
        code,
        bases: ArenaMap::default(),
        scope: None,
        targets: Vec::new(),
        trips: Vec::new(),
        marks: settings.marks_statements,
    };
    let mut references = 0..;
    for (local, param) in function.params.iter().zip(&function.signature.params) {
        let base = match param.passing {
            Passing::Value => translator.reserve(&param.ty),
            _ => Base::Reference(references.next().unwrap_or_default()),
        };
        translator.declare(*local, base);
    }
    translator.block(&function.body);
    translator.emit(Op::Return);
    translator.code
}

/// The jumps that wait for the end of a loop or `switch`, and for a loop's update.
struct Target {
    breaks: Vec<usize>,
    continues: Option<Vec<usize>>,
}

struct Translator<'a> {
    module: &'a Module,
    settings: Settings,
    function: &'a Function,
    code: Code,
    bases: ArenaMap<LocalId, Base>,
    scope: Option<usize>,
    targets: Vec<Target>,
    trips: Vec<usize>,
    marks: bool,
}

impl Translator<'_> {
    fn emit(&mut self, op: Op) -> usize {
        self.code.ops.push(op);
        self.code.ops.len() - 1
    }

    /// Makes a jump that was emitted earlier arrive here.
    fn land(&mut self, jump: usize) {
        let here = self.code.ops.len();
        if let Op::Jump(target) | Op::JumpUnless(target) = &mut self.code.ops[jump] {
            *target = here;
        }
    }

    fn reserve(&mut self, ty: &Type) -> Base {
        let start = self.code.frame_lanes;
        self.code.frame_lanes += ty.lane_count();
        Base::Local(start)
    }

    fn declare(&mut self, local: LocalId, base: Base) {
        self.bases.insert(local, base);
        self.code.scopes.push(Scope { local, base, outer: self.scope });
        self.scope = Some(self.code.scopes.len() - 1);
    }

    fn mark(&mut self, origin: Origin) {
        if self.marks {
            self.emit(Op::Statement(origin, self.scope));
        }
    }

    fn block(&mut self, block: &[Stmt]) {
        let outer = self.scope;
        self.statements(block);
        self.scope = outer;
    }

    fn statements(&mut self, block: &[Stmt]) {
        with_stack(|| block.iter().for_each(|stmt| self.statement(stmt)));
    }

    /// Translates statements that a stepper treats as part of another.
    fn unmarked(&mut self, block: &[Stmt]) {
        let marks = std::mem::replace(&mut self.marks, false);
        self.statements(block);
        self.marks = marks;
    }

    fn statement(&mut self, stmt: &Stmt) {
        let function = self.function;
        if !matches!(stmt.kind, StmtKind::Block(_)) {
            self.mark(stmt.origin);
        }
        let op = match &stmt.kind {
            StmtKind::Let(local, value) => {
                let ty = &function[*local].ty;
                match value {
                    Some(value) => self.expr(*value),
                    None => _ = self.emit(Op::Zero(ty.clone())),
                }
                let base = self.reserve(ty);
                self.declare(*local, base);
                Op::Store(whole(base, ty).into())
            }
            StmtKind::Assign(place, op, value) => {
                let path = self.place(*place);
                if op.is_some() {
                    self.emit(Op::Duplicate(path.steps.len()));
                    self.emit(Op::Load(path.clone().into()));
                }
                self.expr(*value);
                if let Some(op) = op {
                    self.operator(*op, [*place, *value]);
                }
                Op::Store(path.into())
            }
            StmtKind::Eval(value) => {
                self.expr(*value);
                Op::Drop(function[*value].ty.lane_count())
            }
            StmtKind::If(condition, then, otherwise) => {
                return self.branch(
                    *condition,
                    |this| this.block(then),
                    |this| this.block(otherwise),
                );
            }
            StmtKind::Switch(selector, cases) => return self.switch(*selector, cases),
            StmtKind::Loop(repeat) => return self.repeat(repeat, stmt.origin),
            StmtKind::Block(block) => return self.block(block),
            StmtKind::Break(skipped) => {
                let jump = self.emit(Op::Jump(0));
                let target = self.targets.iter_mut().nth_back(*skipped as usize);
                return target.expect("a `break` has a target").breaks.push(jump);
            }
            StmtKind::Continue(skipped) => {
                let jump = self.emit(Op::Jump(0));
                let mut loops =
                    self.targets.iter_mut().filter_map(|target| target.continues.as_mut());
                return loops
                    .nth_back(*skipped as usize)
                    .expect("a `continue` has a loop")
                    .push(jump);
            }
            StmtKind::Return(value) => {
                value.iter().for_each(|value| self.expr(*value));
                Op::Return
            }
            StmtKind::Discard => Op::Discard,
            StmtKind::Log(method, args) => {
                let mut arguments = Vec::new();
                stmt.kind.for_each_expr(|value| {
                    let ty = &function[*value].ty;
                    if !ty.contents().contains(Contents::HANDLE) {
                        arguments.push(self.argument(*value, ty.is_value()));
                    }
                });
                let sources = &self.module.sources;
                Op::Log(
                    LogSite::new(function, *method, args, stmt.origin, sources).into(),
                    arguments,
                )
            }
            StmtKind::Push(..) => {
                Op::Unsupported("`push` runs only in a call of its kernel function")
            }
        };
        self.emit(op);
    }

    fn branch(
        &mut self,
        condition: ExprId,
        then: impl FnOnce(&mut Self),
        otherwise: impl FnOnce(&mut Self),
    ) {
        self.expr(condition);
        let to_otherwise = self.emit(Op::JumpUnless(0));
        then(self);
        let to_end = self.emit(Op::Jump(0));
        self.land(to_otherwise);
        otherwise(self);
        self.land(to_end);
    }

    fn switch(&mut self, selector: ExprId, cases: &[Case]) {
        self.expr(selector);
        let table = self.emit(Op::Return);
        let mut labels = Vec::new();
        let mut default = None;
        self.targets.push(Target { breaks: Vec::new(), continues: None });
        let mut ends = Vec::new();
        for case in cases {
            let start = self.code.ops.len();
            let literals = case.labels.iter().filter_map(|label| self.function.as_literal(*label));
            labels.extend(literals.map(|label| (label.bits(), start)));
            default = default.or(case.default.then_some(start));
            self.block(&case.body);
            ends.push(self.emit(Op::Jump(0)));
        }
        self.code.ops[table] = Op::Switch(labels, default.unwrap_or(self.code.ops.len()));
        self.close_target(ends);
    }

    fn repeat(&mut self, repeat: &Loop, origin: Origin) {
        let outer = self.scope;
        self.unmarked(&repeat.init);
        let counter = self.settings.checks_known.then(|| {
            self.trips.push(self.code.frame_lanes);
            whole(self.reserve(&Type::U32), &Type::U32)
        });
        if let Some(counter) = &counter {
            self.code.ops.extend([Op::Push(Literal::U32(0)), Op::Store(counter.clone().into())]);
        }
        let top = self.code.ops.len();
        self.mark(origin);
        let mut exits: Vec<_> =
            repeat.condition.iter().map(|test| self.exit_unless(*test)).collect();
        self.targets.push(Target { breaks: Vec::new(), continues: Some(Vec::new()) });
        self.block(&repeat.body);
        let continues = self.targets.last_mut().and_then(|target| target.continues.take());
        continues.into_iter().flatten().for_each(|jump| self.land(jump));
        self.unmarked(&repeat.update);
        if let Some(test) = repeat.repeat_if {
            self.mark(self.function[test].origin);
            exits.push(self.exit_unless(test));
        }
        if let Some(counter) = counter {
            self.code.ops.extend([Op::Load(counter.clone().into()), Op::Push(Literal::U32(1))]);
            self.code.ops.extend([Op::BinaryLane(BinaryOp::Add), Op::Store(counter.into())]);
            self.trips.pop();
        }
        self.emit(Op::Jump(top));
        self.close_target(exits);
        self.scope = outer;
    }

    fn exit_unless(&mut self, condition: ExprId) -> usize {
        self.expr(condition);
        self.emit(Op::JumpUnless(0))
    }

    fn close_target(&mut self, exits: Vec<usize>) {
        let breaks = self.targets.pop().into_iter().flat_map(|target| target.breaks);
        breaks.chain(exits).for_each(|jump| self.land(jump));
    }

    /// Evaluates the indices of a place. Any other value is first given a place of its own.
    fn place(&mut self, id: ExprId) -> Path {
        let function = self.function;
        let expr = &function[id];
        let Some(base) = function.base(id) else {
            let base = match &expr.kind {
                ExprKind::Local(local) => self.bases[*local],
                ExprKind::Global(global) => Base::Global(self.global_number(global)),
                _ => {
                    self.expr(id);
                    let copy = self.reserve(&expr.ty);
                    self.emit(Op::Store(whole(copy, &expr.ty).into()));
                    copy
                }
            };
            return Path { origin: expr.origin, ..whole(base, &expr.ty) };
        };
        let mut path = with_stack(|| self.place(base));
        let outer = std::mem::replace(&mut path.ty, expr.ty.clone());
        path.lanes = expr.ty.lane_count();
        path.origin = expr.origin;
        let position = match expr.kind {
            ExprKind::Field(_, position) => position,
            ExprKind::Swizzle(_, [lane, ..]) => lane.into(),
            ExprKind::Index(_, index) => {
                self.expr(index);
                let claimed =
                    matches!(&function[index].kind, ExprKind::Known(_, known) if known.in_bounds);
                path.steps.push(Step {
                    before: std::mem::take(&mut path.after),
                    stride: Offset {
                        lanes: path.lanes,
                        bytes: outer.stride(Rules::Storage) as usize,
                    },
                    length: outer.part_count(),
                    origin: expr.origin,
                    claimed_in_bounds: claimed && self.settings.checks_known,
                });
                return path;
            }
            _ => unreachable!("only these have a base"),
        };
        path.after.lanes += outer.lane_offset(position);
        path.after.bytes += outer.offset(position, Rules::Storage) as usize;
        path
    }

    fn global_number(&self, global: &Global) -> usize {
        self.module.globals.get_index_of(&global.id).expect("a module declares its globals")
    }

    fn argument(&mut self, id: ExprId, by_value: bool) -> Argument {
        if by_value {
            self.expr(id);
            Argument::Value(self.function[id].ty.lane_count())
        } else {
            Argument::Place(self.place(id))
        }
    }

    fn sized(&self, id: ExprId) -> (Type, usize) {
        let ty = &self.function[id].ty;
        (ty.clone(), ty.lane_count())
    }

    fn operator(&mut self, op: BinaryOp, operands: [ExprId; 2]) {
        match operands.map(|id| self.sized(id)) {
            [(_, 1), (_, 1)] => self.emit(Op::BinaryLane(op)),
            operands => self.emit(Op::Binary(op, operands.into())),
        };
    }

    fn exprs(&mut self, ids: &[ExprId]) {
        ids.iter().for_each(|id| self.expr(*id));
    }

    fn expr(&mut self, id: ExprId) {
        if let Some(op) = with_stack(|| self.operands_then(id)) {
            self.emit(op);
        }
    }

    /// Translates the operands of an expression, and gives the operation that finishes it.
    fn operands_then(&mut self, id: ExprId) -> Option<Op> {
        let function = self.function;
        let Expr { kind, ty, origin } = &function[id];
        if let (Some(literal), ExprKind::Literal(_) | ExprKind::Global(_)) =
            (function.as_literal(id), kind)
        {
            return Some(Op::Push(literal));
        }
        Some(match kind {
            ExprKind::Global(global) if global.kind == GlobalKind::Handle => {
                Op::Push(Literal::U32(self.global_number(global) as u32))
            }
            ExprKind::Swizzle(base, lanes) if ty.lane_count() > 1 => {
                self.expr(*base);
                Op::Shuffle(function[*base].ty.lane_count(), lanes[..ty.lane_count()].to_vec())
            }
            ExprKind::Literal(_)
            | ExprKind::Local(_)
            | ExprKind::Global(_)
            | ExprKind::Field(..)
            | ExprKind::Index(..)
            | ExprKind::Swizzle(..) => Op::Load(self.place(id).into()),
            ExprKind::Unary(op, operand) => {
                self.expr(*operand);
                Op::Unary(*op, ty.lane_count())
            }
            ExprKind::Binary(op, left, right) => {
                let decided = Op::Push(Literal::Bool(*op == BinaryOp::LogicalOr));
                let decided = |this: &mut Self| _ = this.emit(decided);
                let rest = |this: &mut Self| this.expr(*right);
                match op {
                    BinaryOp::LogicalAnd => self.branch(*left, rest, decided),
                    BinaryOp::LogicalOr => self.branch(*left, decided, rest),
                    _ => {
                        self.exprs(&[*left, *right]);
                        self.operator(*op, [*left, *right]);
                    }
                }
                return None;
            }
            &ExprKind::Conditional(condition, then, otherwise) => {
                if !computes_both_arms(function, [then, otherwise]) {
                    self.branch(condition, |this| this.expr(then), |this| this.expr(otherwise));
                    return None;
                }
                self.exprs(&[condition, then, otherwise]);
                let lanes = ty.lane_count() as u8;
                let order = (lanes + 1..=2 * lanes).chain(1..=lanes).chain([0]);
                self.emit(Op::Shuffle(2 * ty.lane_count() + 1, order.collect()));
                let operands = [otherwise, then, condition].map(|id| self.sized(id));
                Op::Builtin(Builtin::Select, (operands.into(), ty.clone()).into())
            }
            ExprKind::Construct(args) => {
                self.exprs(args);
                match (ty, &args[..]) {
                    (_, []) => Op::Zero(ty.clone()),
                    (Type::Vector(lanes, _), [only]) if function[*only].ty.lane_count() == 1 => {
                        Op::Shuffle(1, vec![0; usize::from(*lanes)])
                    }
                    _ => return None,
                }
            }
            ExprKind::Convert(operand) => {
                self.expr(*operand);
                Op::Convert(ty.scalar()?, ty.lane_count())
            }
            ExprKind::Builtin(builtin, args) => self.builtin(*builtin, args, ty, *origin),
            ExprKind::Call(callee, args) => {
                let argument = |(param, arg): (&Param, &ExprId)| {
                    self.argument(*arg, param.passing == Passing::Value)
                };
                let arguments = callee.params.iter().zip(args).map(argument).collect();
                Op::Call(function_position(self.module, callee.id), arguments, *origin)
            }
            ExprKind::Sequence(block, value) => {
                self.unmarked(block);
                return self.operands_then(*value);
            }
            ExprKind::Bounded(index, length) => {
                self.exprs(&[*index, *length]);
                Op::Bounded(*origin)
            }
            ExprKind::Known(operand, known) => {
                self.expr(*operand);
                let known = Known::clone(known);
                let trips = self.trips.clone();
                let claim = Claim { known, lanes: ty.lane_count(), origin: *origin, trips };
                self.settings.checks_known.then(|| Op::Assert(claim.into()))?
            }
        })
    }

    fn builtin(&mut self, builtin: Builtin, args: &[ExprId], result: &Type, origin: Origin) -> Op {
        let function = self.function;
        if builtin.takes_place() {
            let path = self.place(args[0]).into();
            self.exprs(&args[1..]);
            return match builtin.shape() {
                Shape::ArrayLength => Op::Length(path),
                Shape::Atomic(operands) => Op::Atomic(builtin, path, operands.into()),
                _ => {
                    self.code.ops.extend([Op::Barrier(builtin, origin), Op::Load(path)]);
                    Op::Barrier(builtin, origin)
                }
            };
        }
        self.exprs(args);
        let lanes = result.lane_count();
        match builtin.shape() {
            Shape::Barrier => Op::Barrier(builtin, origin),
            Shape::Derivative => {
                self.emit(Op::Differences { builtin, depth: lanes, lanes });
                Op::Derivative { lanes, differences: Difference::of(builtin).count() }
            }
            Shape::Texture => {
                let types: Vec<_> = args.iter().map(|arg| &function[*arg].ty).collect();
                let call =
                    TextureCall::new(builtin, &types).expect("the operands suit the builtin");
                let is_handle = |ty: &&Type| std::iter::repeat_n(!ty.is_value(), ty.lane_count());
                let mut handles: Vec<_> = types.iter().flat_map(is_handle).collect();
                if let Some(words) = call.differentiated() {
                    let depth = handles.iter().filter(|handle| !**handle).count() - words.start;
                    self.emit(Op::Differences { builtin, depth, lanes: words.len() });
                    handles.resize(handles.len() + 2 * words.len(), false);
                }
                Op::Texture((call, handles, origin).into())
            }
            _ => {
                let operands = args.iter().map(|arg| self.sized(*arg)).collect();
                Op::Builtin(builtin, (operands, result.clone()).into())
            }
        }
    }
}

fn whole(base: Base, ty: &Type) -> Path {
    Path {
        base,
        steps: Vec::new(),
        after: Offset::default(),
        ty: ty.clone(),
        lanes: ty.lane_count(),
        origin: Origin::GENERATED,
    }
}
