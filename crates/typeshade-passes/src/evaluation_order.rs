//! Rule 7.9: writing calls and sequences move out of expressions, and everything still happens
//! left to right.
//!
//! A writing call gets a statement of its own. An earlier operand is saved first if the call could
//! change it, or if it could trap, so traps and events keep their order. Afterwards the order in
//! which a target evaluates one statement's operands cannot be seen.

use std::ops::BitOrAssign;

use la_arena::ArenaMap;
use smallvec::SmallVec;
use typeshade_ir::*;

use crate::{composite_conditionals, edit};

/// Whether all that a statement computes is a writing call, which can then stay where it is.
pub(crate) fn is_lone_call(function: &Function, stmt: &Stmt) -> bool {
    let whole = match stmt.kind {
        StmtKind::Assign(place, None, value) if function.indices(place).is_empty() => Some(value),
        _ => sole_operand(&stmt.kind),
    };
    whole.is_some_and(|id| is_writing_call(&function[id].kind))
}

pub(crate) fn run(function: &Function) -> Function {
    sequence(function.clone())
}

/// Runs the pass on a function that the caller owns.
pub(crate) fn sequence(mut function: Function) -> Function {
    let body = std::mem::take(&mut function.body);
    function.body = sequence_block(&mut function, body);
    function
}

/// Runs the pass on some statements of a function.
pub(crate) fn sequence_block(function: &mut Function, mut block: Block) -> Block {
    let mut writes = ArenaMap::default();
    survey_block(function, &block, &mut writes);
    Sequencer { function, writes, descends: true }.block(&mut block);
    block
}

/// The statements that one statement becomes, with the blocks inside them left as they are.
pub(crate) fn sequence_statement(function: &mut Function, stmt: Stmt) -> Block {
    let mut writes = ArenaMap::default();
    let mut block = vec![stmt];
    survey_block(function, &block, &mut writes);
    Sequencer { function, writes, descends: false }.block(&mut block);
    block
}

fn is_writing_call(kind: &ExprKind) -> bool {
    kind.is_writing() && !matches!(kind, ExprKind::Sequence(..))
}

/// The one expression that a statement evaluates, once, before it does anything else.
fn sole_operand(kind: &StmtKind) -> Option<ExprId> {
    match *kind {
        StmtKind::Let(_, value) | StmtKind::Return(value) => value,
        StmtKind::Eval(value) | StmtKind::If(value, ..) | StmtKind::Switch(value, _) => Some(value),
        _ => None,
    }
}

/// A cautious summary of what an expression reads, or of what it writes.
#[derive(Clone, Copy, Default)]
struct Access {
    /// Locals by their number modulo 64. A collision only costs a temporary.
    locals: u64,
    /// Anything outside the function's own variables.
    memory: bool,
    /// For a read: it may trap. For a write: it moves to a statement of its own.
    ordered: bool,
}

impl Access {
    const MOVED: Access = Access { locals: 0, memory: false, ordered: true };

    fn of_root(root: Option<Root<'_>>) -> Access {
        match root {
            Some(Root::Local(local)) => {
                Access { locals: 1 << (local.into_raw().into_u32() % 64), ..Access::default() }
            }
            _ => Access { memory: true, ..Access::default() },
        }
    }

    fn meets(self, other: Access) -> bool {
        self.locals & other.locals != 0
            || (self.memory && other.memory)
            || (self.ordered && other.ordered)
    }
}

impl BitOrAssign for Access {
    fn bitor_assign(&mut self, other: Access) {
        self.locals |= other.locals;
        self.memory |= other.memory;
        self.ordered |= other.ordered;
    }
}

/// What each expression that holds a writing call or a sequence writes.
type Writes = ArenaMap<ExprId, Access>;

fn survey_block(function: &Function, block: &[Stmt], writes: &mut Writes) -> Access {
    let mut all = Access::default();
    walk_statements(block, &mut |stmt| {
        match stmt.kind {
            StmtKind::Assign(place, ..) => all |= Access::of_root(function.root(place)),
            StmtKind::Push(array, _) => all |= Access::of_root(Some(Root::Local(array))),
            _ => {}
        }
        stmt.kind.for_each_expr(|id| all |= survey(function, *id, writes));
    });
    all
}

fn survey(function: &Function, id: ExprId, writes: &mut Writes) -> Access {
    let expr = &function[id];
    let mut all = if expr.kind.is_writing() { Access::MOVED } else { Access::default() };
    // After a barrier or an atomic, other invocations' writes may show.
    let shared = Effect::BARRIER | Effect::ATOMICS | Effect::STORES_TEXEL;
    match &expr.kind {
        ExprKind::Sequence(block, _) => all |= survey_block(function, block, writes),
        ExprKind::Builtin(builtin, _) => all.memory = builtin.effect().intersects(shared),
        ExprKind::Call(callee, _) => {
            all.memory =
                !callee.effects.writes.is_empty() || callee.effects.flags.intersects(shared);
        }
        _ => {}
    }
    function.for_each_written_place(expr, |place| all |= Access::of_root(function.root(place)));
    with_stack(|| expr.kind.for_each_operand(|operand| all |= survey(function, *operand, writes)));
    if all.ordered {
        writes.insert(id, all);
    }
    all
}

struct Sequencer<'a> {
    function: &'a mut Function,
    writes: Writes,
    /// Whether it enters the blocks of statements.
    descends: bool,
}

impl Sequencer<'_> {
    fn moves(&self, id: ExprId) -> bool {
        self.writes.contains_idx(id)
    }

    fn block(&mut self, block: &mut Block) {
        let statements = std::mem::take(block);
        self.statements(statements, block);
    }

    fn statements(&mut self, statements: Block, out: &mut Block) {
        with_stack(|| statements.into_iter().for_each(|stmt| self.statement(stmt, out)));
    }

    fn statement(&mut self, mut stmt: Stmt, out: &mut Block) {
        if self.descends {
            stmt.kind.for_each_block_mut(|inner| self.block(inner));
        }
        match &mut stmt.kind {
            StmtKind::Loop(_) if !self.descends => {}
            StmtKind::Assign(place, op, value) => self.assignment(*place, op, value, out),
            StmtKind::Loop(repeat) => self.loop_conditions(repeat),
            kind @ (StmtKind::Log(..) | StmtKind::Push(..)) => {
                let mut operands = Args::new();
                kind.for_each_expr(|id| self.push_operand(*id, false, &mut operands));
                self.in_order(&operands, Access::default(), out);
            }
            kind => {
                if let Some(value) = sole_operand(kind).filter(|value| self.moves(*value)) {
                    let start = out.len();
                    let reads = self.expression(value, true, out);
                    if let StmtKind::Let(local, _) = *kind
                        && self.adopt(local, value, &mut out[start..])
                    {
                        return;
                    }
                    let spent = !reads.ordered && !self.function[value].kind.is_writing();
                    if spent && matches!(kind, StmtKind::Eval(_)) {
                        return;
                    }
                }
            }
        }
        out.push(stmt);
    }

    /// If `value` only reads a temporary that `before` declares, puts `local` in its place.
    fn adopt(&mut self, local: LocalId, value: ExprId, before: &mut [Stmt]) -> bool {
        let function = &mut *self.function;
        let ExprKind::Local(temporary) = function[value].kind else { return false };
        let declared = before.iter_mut().find_map(|stmt| match &mut stmt.kind {
            StmtKind::Let(declared, _) if *declared == temporary => Some(declared),
            _ => None,
        });
        let Some(declared) = declared.filter(|_| function[temporary].generated) else {
            return false;
        };
        *declared = local;
        function[local].mutable |= function[temporary].mutable;
        let mut mentions = Vec::new();
        function.walk_exprs(before, &mut |id, expr| {
            mentions.extend((expr.kind == ExprKind::Local(temporary)).then_some(id));
        });
        mentions.into_iter().for_each(|id| function[id].kind = ExprKind::Local(local));
        true
    }

    fn assignment(
        &mut self,
        place: ExprId,
        op: &mut Option<BinaryOp>,
        value: &mut ExprId,
        out: &mut Block,
    ) {
        let later = self.writes.get(*value).copied().unwrap_or_default();
        if !later.ordered && !self.moves(place) {
            return;
        }
        let indices = self.function.indices(place);
        self.in_order(&indices, later, out);
        let Some(operator) = op.filter(|_| self.own_reads(place).meets(later)) else {
            self.expression(*value, op.is_none(), out);
            return;
        };
        // The place is now named twice, so its indices must not be computed twice.
        for index in indices {
            if !matches!(self.function[index].kind, ExprKind::Literal(_) | ExprKind::Local(_)) {
                out.push(edit::bind(self.function, index));
            }
        }
        let old = self.function.duplicate(place);
        out.push(edit::bind(self.function, old));
        self.expression(*value, false, out);
        *op = None;
        *value = self.function.binary(operator, old, *value);
    }

    /// Moves a condition that needs statements to where they run on every trip.
    fn loop_conditions(&mut self, repeat: &mut Loop) {
        if let Some(condition) = repeat.condition.take_if(|id| self.moves(*id)) {
            let origin = self.function[condition].origin;
            let mut head = Block::new();
            self.expression(condition, false, &mut head);
            let done = edit::negate(self.function, condition);
            head.push(StmtKind::If(done, vec![StmtKind::Break(0).at(origin)], vec![]).at(origin));
            repeat.body.splice(..0, head);
        }
        if let Some(condition) = repeat.repeat_if.filter(|id| self.moves(*id)) {
            let origin = self.function[condition].origin;
            let again = self.function.temporary("again", Type::BOOL, true);
            repeat.init.push(edit::declare_flag(self.function, again, origin));
            self.expression(condition, true, &mut repeat.update);
            repeat.update.push(edit::assign(self.function, again, condition));
            repeat.repeat_if = Some(self.function.local(again, origin));
        }
    }

    /// Appends what must run first to `out`, and returns what the rest of the expression reads. A
    /// writing call that is the `whole` of its statement stays.
    fn expression(&mut self, id: ExprId, whole: bool, out: &mut Block) -> Access {
        with_stack(|| match self.function[id].kind {
            ExprKind::Sequence(_, value) => {
                if let ExprKind::Sequence(block, _) = &mut self.function[id].kind {
                    let block = std::mem::take(block);
                    self.statements(block, out);
                }
                let reads = self.expression(value, whole, out);
                edit::replace(self.function, id, value);
                reads
            }
            ExprKind::Conditional(_, then, otherwise)
                if self.moves(then) || self.moves(otherwise) =>
            {
                let joins = |arm| self.writes.contains_idx(arm);
                let (chosen, block) = composite_conditionals::branch(self.function, id, &joins);
                self.statements(block, out);
                self.stand_for(id, chosen)
            }
            ExprKind::Binary(op, left, right) if op.short_circuits() && self.moves(right) => {
                self.short_circuit(id, op, left, right, out)
            }
            _ => {
                let operands = self.operands(id);
                let mut reads = self.in_order(&operands, Access::default(), out);
                if !whole && self.function[id].kind.is_writing() {
                    out.push(edit::bind(self.function, id));
                    return Access::default();
                }
                reads |= self.own_reads(id);
                reads
            }
        })
    }

    fn short_circuit(
        &mut self,
        id: ExprId,
        op: BinaryOp,
        left: ExprId,
        right: ExprId,
        out: &mut Block,
    ) -> Access {
        let origin = self.function[id].origin;
        let both = op == BinaryOp::LogicalAnd;
        let answer =
            self.function.temporary(if both { "both" } else { "either" }, Type::BOOL, true);
        self.expression(left, true, out);
        out.push(StmtKind::Let(answer, Some(left)).at(origin));
        let mut open = self.function.local(answer, origin);
        if !both {
            open = edit::negate(self.function, open);
        }
        let mut rest = Block::new();
        self.expression(right, true, &mut rest);
        rest.push(edit::assign(self.function, answer, right));
        out.push(StmtKind::If(open, rest, Block::new()).at(origin));
        self.stand_for(id, answer)
    }

    /// Makes `id` read a temporary that nothing writes again.
    fn stand_for(&mut self, id: ExprId, temporary: LocalId) -> Access {
        self.function[id].kind = ExprKind::Local(temporary);
        Access::default()
    }

    /// Evaluates operands in order, saving each that a later one, or `after` them, would disturb.
    fn in_order(&mut self, operands: &[ExprId], after: Access, out: &mut Block) -> Access {
        let mut later = after;
        let mut threats = SmallVec::<[Access; 4]>::new();
        for operand in operands.iter().rev() {
            threats.push(later);
            later |= self.writes.get(*operand).copied().unwrap_or_default();
        }
        let mut all = Access::default();
        for (operand, threat) in operands.iter().zip(threats.into_iter().rev()) {
            let reads = self.expression(*operand, false, out);
            if reads.meets(threat) {
                out.push(edit::bind(self.function, *operand));
            } else {
                all |= reads;
            }
        }
        all
    }

    /// The values that a node evaluates before it acts. Of a place, those are its indices.
    fn operands(&self, id: ExprId) -> Args {
        let mut operands = Args::new();
        match &self.function[id].kind {
            _ if self.function.root(id).is_some() => return self.function.indices(id),
            ExprKind::Call(callee, args) => {
                for (param, arg) in callee.params.iter().zip(args) {
                    self.push_operand(*arg, param.passing != Passing::Value, &mut operands);
                }
            }
            ExprKind::Builtin(builtin, args) => {
                for (position, arg) in args.iter().enumerate() {
                    self.push_operand(*arg, position == 0 && builtin.takes_place(), &mut operands);
                }
            }
            kind => kind.for_each_operand(|operand| operands.push(*operand)),
        }
        operands
    }

    fn push_operand(&self, id: ExprId, by_reference: bool, operands: &mut Args) {
        let named = by_reference || !self.function[id].ty.is_value();
        if named && self.function.root(id).is_some() {
            operands.extend(self.function.indices(id));
        } else {
            operands.push(id);
        }
    }

    /// What a node reads apart from its [`Self::operands`].
    fn own_reads(&self, id: ExprId) -> Access {
        let function = &*self.function;
        let mut reads = self.place_reads(id);
        match &function[id].kind {
            ExprKind::Call(callee, args) => {
                reads.memory = !callee.effects.uses.is_empty();
                reads.ordered = callee.effects.flags.contains(Effect::MAY_TRAP);
                args.iter()
                    .filter(|arg| !function[**arg].ty.is_value())
                    .for_each(|arg| reads |= self.place_reads(*arg));
            }
            ExprKind::Builtin(Builtin::ArrayLength, args) => reads |= self.place_reads(args[0]),
            ExprKind::Builtin(Builtin::TextureLoad, _) => reads.memory = true,
            ExprKind::Bounded(..) => reads.ordered = true,
            _ => {}
        }
        reads
    }

    fn place_reads(&self, id: ExprId) -> Access {
        let function = &*self.function;
        let mut reads = Access::default();
        let root = function.root(id);
        match root {
            Some(Root::Local(local)) => {
                let position = function.params.iter().position(|param| *param == local);
                let refers = position
                    .is_some_and(|at| function.signature.params[at].passing != Passing::Value);
                if refers || function[local].mutable {
                    reads = Access { memory: refers, ..Access::of_root(root) };
                }
            }
            Some(Root::Global(global)) => {
                use GlobalKind::{Constant, Override, Uniform};
                reads.memory = !matches!(global.kind, Constant(_) | Override(_) | Uniform);
            }
            None => {}
        }
        let mut step = id;
        while let Some(base) = function.base(step) {
            if let ExprKind::Index(_, index) = function[step].kind {
                reads.ordered |= function.may_be_out_of_range(base, index);
            }
            if root.is_none() {
                break;
            }
            step = base;
        }
        reads
    }
}
