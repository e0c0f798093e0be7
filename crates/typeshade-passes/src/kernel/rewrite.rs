//! A loop that is being changed into one whose iterations are independent.

use typeshade_ir::*;

use super::counted::Counted;
use super::survey::{Depth, Survey, Variable, jumps};
use super::update::{Update, same};
use crate::compose::{Composer, Term};
use crate::edit;
use crate::evaluation_order::sequence_block;

pub(super) struct Rewrite<'a> {
    pub code: &'a Composer,
    pub origin: Origin,
    pub counted: Counted,
    /// Its body is a copy, which may be changed in place.
    pub repeat: Loop,
    /// What the loop evaluates before its first iteration.
    pub header: Block,
    /// What the rewriting needs besides. If that fails, the loop runs as it is written.
    pub before: Block,
    pub after: Block,
    /// The operands that iterations now evaluate although TypeScript may skip them.
    pub guessed: Vec<ExprId>,
    pub tickets: Vec<Ticket<'a>>,
    trips: Option<Trips<'a>>,
}

/// One array of counters that iterations draw from.
#[derive(Clone, Copy)]
pub(super) struct Ticket<'a> {
    /// The array with each iteration's key, and then with its rank among those of that key.
    pub ranks: Term<'a>,
    /// The constant that holds the key.
    pub key: LocalId,
}

impl Ticket<'_> {
    pub fn variable(&self) -> Option<Variable> {
        self.ranks.as_local().map(Variable::Local)
    }
}

/// The numbering of a loop's iterations, from 0.
#[derive(Clone, Copy)]
pub(super) struct Trips<'a> {
    start: Term<'a>,
    step: i64,
    pub count: Term<'a>,
    /// Inside the body, the number of the iteration.
    pub number: Term<'a>,
}

impl<'a> Trips<'a> {
    /// The counter's value in an iteration.
    pub fn counter_at(self, number: Term<'a>) -> Term<'a> {
        let scalar = self.start.ty().scalar().unwrap_or(Scalar::U32);
        let moved = (number * self.step.unsigned_abs() as u32).convert(scalar);
        if self.step < 0 { self.start - moved } else { self.start + moved }
    }
}

/// Writes statements again. `replace` sees each before those inside it, and says whether it has
/// written something in its place.
pub(super) fn map_statements(
    code: &Composer,
    block: Block,
    replace: &mut impl FnMut(&Stmt) -> bool,
) -> Block {
    code.block(|| {
        for mut stmt in block {
            code.locate(stmt.origin);
            if !replace(&stmt) {
                stmt.kind.for_each_block_mut(|inner| {
                    *inner = with_stack(|| map_statements(code, std::mem::take(inner), replace));
                });
                code.extend([stmt]);
            }
        }
    })
}

impl<'a> Rewrite<'a> {
    pub fn new(code: &'a Composer, origin: Origin, counted: Counted, repeat: Loop) -> Rewrite<'a> {
        Rewrite {
            code,
            origin,
            counted,
            repeat,
            header: Block::new(),
            guessed: Vec::new(),
            before: Block::new(),
            after: Block::new(),
            tickets: Vec::new(),
            trips: None,
        }
    }

    pub fn survey(&self) -> Survey {
        self.code.edit(|function| Survey::of_block(function, &self.repeat.body))
    }

    /// Writes code that belongs to the loop as a whole.
    pub fn written<R>(&self, write: impl FnOnce() -> R) -> (Block, R) {
        self.code.locate(self.origin);
        let mut result = None;
        let block = self.code.block(|| result = Some(write()));
        (block, result.expect("a block runs its code"))
    }

    pub fn add_before<R>(&mut self, write: impl FnOnce() -> R) -> R {
        let (block, result) = self.written(write);
        self.before.extend(block);
        result
    }

    pub fn add_after(&mut self, write: impl FnOnce()) {
        let (block, ()) = self.written(write);
        self.after.extend(block);
    }

    /// Adds statements to the start of the body.
    pub fn add_first<R>(&mut self, write: impl FnOnce() -> R) -> R {
        let (block, result) = self.written(write);
        self.repeat.body.splice(..0, block);
        result
    }

    pub fn map_body(&mut self, mut replace: impl FnMut(&Stmt) -> bool) {
        self.repeat.body =
            map_statements(self.code, std::mem::take(&mut self.repeat.body), &mut replace);
    }

    /// The name of the variable that a place is part of.
    pub fn name_at_root(&self, place: ExprId) -> Name {
        self.code.edit(|function| match function.root(place) {
            Some(Root::Local(local)) => function[local].name.clone(),
            Some(Root::Global(global)) => global.name.clone(),
            None => Name::default(),
        })
    }

    /// Makes an array of zeros before the loop.
    pub fn scratch(&mut self, name: &str, element: Type, length: Term<'a>) -> Term<'a> {
        let code = self.code;
        self.trips();
        self.add_before(|| {
            let zero = code.construct(element.clone(), []);
            code.variable(name, code.construct(Type::array(element, None), [length, zero]))
        })
    }

    /// Makes the body name something else in the place of a local.
    pub fn substitute(&self, block: &[Stmt], local: LocalId, stand_in: Term<'a>) {
        let mut mentions = Vec::new();
        self.code.edit(|function| {
            function.walk_exprs(block, &mut |id, expr| {
                mentions.extend((expr.kind == ExprKind::Local(local)).then_some(id))
            });
        });
        mentions.into_iter().for_each(|id| stand_in.replace(id));
    }

    /// Moves the header's constants before the loop, and works out its trips there.
    pub fn trips(&mut self) -> Trips<'a> {
        if let Some(known) = self.trips {
            return known;
        }
        let code = self.code;
        let Counted { counter, bound, stepping, .. } = self.counted;
        let init = std::mem::take(&mut self.repeat.init);
        let mut start = code.local(counter);
        let (header, trips) = self.written(|| {
            for stmt in init {
                match stmt.kind {
                    StmtKind::Let(local, Some(first)) if local == counter => {
                        start = code.bind("start", code.term(first))
                    }
                    _ => code.extend([stmt]),
                }
            }
            let ordered = |far| if stepping.step < 0 { (far, start) } else { (start, far) };
            let distance = |(low, high): (Term<'a>, Term<'a>)| (high - low).convert(Scalar::U32);
            let size = stepping.step.unsigned_abs() as u32;
            let steps = |moved: Term<'a>| if size == 1 { moved } else { moved / size };
            let (low, high) = ordered(code.bind("bound", code.term(bound)));
            let count = code.variable("trips", code.uint(0));
            match stepping.inclusive {
                true => {
                    code.when(high.at_least(low), || count.set(steps(distance((low, high))) + 1))
                }
                false => {
                    code.when(high.above(low), || count.set(steps(distance((low, high)) - 1) + 1))
                }
            }
            Trips {
                start,
                step: stepping.step,
                count,
                number: steps(distance(ordered(code.local(counter)))),
            }
        });
        self.header = header;
        self.repeat.init = vec![StmtKind::Let(counter, Some(start.copy())).at(self.origin)];
        *self.trips.insert(trips)
    }

    /// Gives each effect in the body a statement of its own, and keeps updates in their form.
    pub fn flatten(&mut self) {
        let code = self.code;
        let body = std::mem::take(&mut self.repeat.body);
        let body = code.edit(|function| {
            let body = bind_terms(function, body);
            let mut body = sequence_block(function, body);
            rejoin_steps(function, &mut body);
            body
        });
        self.repeat.body = body;
    }

    /// Makes each way out of the loop note its iteration instead, in the variable that this gives.
    /// What only leads up to an exit is left out, since the host runs that iteration as written.
    pub fn cut_exits(&mut self) -> Option<LocalId> {
        let survey = self.survey();
        if survey.exit.is_none() && !survey.continues_outer {
            return None;
        }
        let code = self.code;
        let number = self.trips().number;
        let stop = self.add_before(|| code.variable("stop", code.uint(u32::MAX)));
        cut(&mut self.repeat.body, Depth::default(), &|origin, depth| {
            code.locate(origin);
            code.block(|| {
                stop.set(stop.apply(Builtin::Min, [number]));
                code.push(StmtKind::Continue(depth.loops));
            })
        });
        stop.as_local()
    }
}

fn cut(block: &mut Block, depth: Depth, note: &impl Fn(Origin, Depth) -> Block) {
    let leaves = |stmt: &Stmt| match stmt.kind {
        StmtKind::Break(skipped) => skipped >= depth.breakables,
        StmtKind::Continue(skipped) => skipped > depth.loops,
        _ => matches!(stmt.kind, StmtKind::Return(_)),
    };
    let exit = block.iter().position(leaves).map(|exit| {
        let origin = block[exit].origin;
        block.truncate(block[..exit].iter().rposition(jumps).map_or(0, |last| last + 1));
        note(origin, depth)
    });
    for stmt in block.iter_mut() {
        let inside = depth.inside(&stmt.kind);
        stmt.kind.for_each_block_mut(|inner| with_stack(|| cut(inner, inside, note)));
    }
    block.extend(exit.into_iter().flatten());
}

/// Gives a name to what an update folds in, if that has effects, which would otherwise split the update.
fn bind_terms(function: &mut Function, block: Block) -> Block {
    let mut out = Block::new();
    for mut stmt in block {
        with_stack(|| {
            stmt.kind
                .for_each_block_mut(|inner| *inner = bind_terms(function, std::mem::take(inner)));
            let mut sequences = Vec::new();
            stmt.kind.for_each_expr(|id| outermost_sequences(function, *id, &mut sequences));
            for id in sequences {
                let ExprKind::Sequence(inner, value) = function[id].kind.clone() else { continue };
                function[id].kind = ExprKind::Sequence(bind_terms(function, inner), value);
            }
        });
        if let StmtKind::Assign(..) = stmt.kind
            && let Some(Update { place, terms, skippable, .. }) = Update::of(function, &stmt)
            && let ([(term, _)], []) = (&terms[..], &skippable[..])
            && function.any_expr(*term, |expr| expr.kind.is_writing())
            && let Some(variable) = Variable::at_root(function, place)
            && !Survey::of_expr(function, *term).written.contains(&variable)
            && !Effects::of_expr(function, *term).flags.contains(Effect::LOGS)
        {
            if matches!(stmt.kind, StmtKind::Assign(_, Some(_), _)) {
                out.extend(
                    function.indices(place).into_iter().map(|index| edit::bind(function, index)),
                );
            }
            out.push(edit::bind(function, *term));
        }
        out.push(stmt);
    }
    out
}

fn outermost_sequences(function: &Function, id: ExprId, found: &mut Vec<ExprId>) {
    if matches!(function[id].kind, ExprKind::Sequence(..)) {
        found.push(id);
    }
    with_stack(|| {
        function[id].kind.for_each_operand(|operand| outermost_sequences(function, *operand, found))
    });
}

/// Turns the `old = n; n = old + 1` of a used `n++`, and the `new = n + 1; n = new` of `++n`, back
/// into updates.
fn rejoin_steps(function: &Function, block: &mut Block) {
    for position in 0..block.len() {
        block[position]
            .kind
            .for_each_block_mut(|inner| with_stack(|| rejoin_steps(function, inner)));
        if let [.., Stmt { kind: StmtKind::Let(old, Some(read)), .. }, stmt] =
            &mut block[..=position]
            && let StmtKind::Assign(place, None, value) = stmt.kind
            && let ExprKind::Binary(op @ (BinaryOp::Add | BinaryOp::Subtract), left, step) =
                function[value].kind
            && function[left].kind == ExprKind::Local(*old)
            && same(function, *read, place)
        {
            stmt.kind = StmtKind::Assign(place, Some(op), step);
        } else if let [.., first, second] = &mut block[..=position]
            && let (&StmtKind::Let(new, Some(sum)), &StmtKind::Assign(place, None, value)) =
                (&first.kind, &second.kind)
            && let ExprKind::Binary(op @ (BinaryOp::Add | BinaryOp::Subtract), read, step) =
                function[sum].kind
            && function[value].kind == ExprKind::Local(new)
            && function[place].ty.scalar().is_some_and(Scalar::is_integer)
            && !function.any_expr(step, |expr| expr.kind.is_writing())
            && function.indices(place).iter().all(|index| {
                matches!(function[*index].kind, ExprKind::Local(_) | ExprKind::Literal(_))
            })
            && same(function, read, place)
        {
            first.kind = StmtKind::Assign(place, Some(op), step);
            second.kind = StmtKind::Let(new, Some(read));
        }
    }
}
