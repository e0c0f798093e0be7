//! One nest of loops on the way back, with the sums in it and the changes that are planned for it.

use rustc_hash::FxHashMap;
use typeshade_ir::*;

use crate::compose::{Composer, Term};
use crate::gradient::adjoints::Made;
use crate::gradient::copies::Copier;
use crate::gradient::invariants::Invariants;
use crate::gradient::mentions::target;
use crate::gradient::range::Range;
use crate::kernel::Polynomial;

/// A loop of the nest whose trips are known before it.
#[derive(Clone, Copy)]
pub(super) struct SteadyLoop<'a> {
    /// Its own counter.
    pub counter: LocalId,
    /// What the body takes for the counter.
    pub seen_as: LocalId,
    pub range: Range<'a>,
    pub origin: Origin,
}

/// `place += value`, onto a gradient that the nest does not read.
#[derive(Clone)]
pub(super) struct Site {
    pub array: LocalId,
    pub place: ExprId,
    pub value: ExprId,
    /// The loops around it, as positions in [`Nest::levels`].
    pub levels: Vec<usize>,
    /// The tests around it, and what each must give.
    pub guards: Vec<(ExprId, bool)>,
}

/// Where statements can be added.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Anchor {
    /// Before the loop with this counter.
    Before(LocalId),
    /// After the declaration of this local.
    After(LocalId),
    /// Before the sum onto this place.
    At(ExprId),
}

/// Statements that make an array which can last as long as another.
pub(super) type Lasting = Vec<(LocalId, Block)>;

/// Something that moves in the nest.
#[derive(Clone, PartialEq)]
pub(super) enum Coordinate {
    /// The counter of a level.
    Counter(usize),
    /// That divided by a width, and what is left, as in a flat loop over a grid.
    Row(usize, Polynomial),
    Column(usize, Polynomial),
}

/// The unknowns of the indices that were read.
#[derive(Default)]
pub(super) struct Indices<'a> {
    pub coordinates: Vec<Coordinate>,
    pub invariants: Vec<Term<'a>>,
    /// Whether the counter of a short inner loop stands for each of its values.
    pub unrolls: bool,
    /// What the pieces so far rest on.
    pub assumed: Vec<Term<'a>>,
}

pub(super) struct Nest<'a> {
    pub code: &'a Composer,
    pub invariants: Invariants<'a>,
    pub indices: Indices<'a>,
    pub levels: Vec<SteadyLoop<'a>>,
    /// Those that are still as they were written.
    pub sites: Vec<Site>,
    /// The loops around each declaration of a local, and around each store to it.
    pub changes: FxHashMap<LocalId, Vec<Vec<usize>>>,
    pub added: FxHashMap<Anchor, Block>,
    /// The arrays that those fill, each with the variable that it holds.
    pub stored: FxHashMap<(Anchor, Option<LocalId>), Term<'a>>,
    /// What each rewritten sum becomes, by its place.
    pub replaced: FxHashMap<ExprId, Block>,
    pub before: Block,
    pub after: Block,
    pub lasting: Lasting,
    /// What must hold before the nest, for the changes to be right.
    pub assumed: Vec<Term<'a>>,
}

impl<'a> Nest<'a> {
    pub fn new(code: &'a Composer, stmt: &Stmt, made: &Made) -> Nest<'a> {
        let whole = std::slice::from_ref(stmt);
        let mut nest = Nest {
            code,
            invariants: Invariants::of(code, whole, None),
            indices: Indices::default(),
            levels: Vec::new(),
            sites: Vec::new(),
            changes: FxHashMap::default(),
            added: FxHashMap::default(),
            stored: FxHashMap::default(),
            replaced: FxHashMap::default(),
            before: Block::new(),
            after: Block::new(),
            lasting: Lasting::new(),
            assumed: Vec::new(),
        };
        let mut barred = Vec::new();
        nest.survey(whole, made, &[], Some(&[]), &mut barred);
        let Invariants { whole, .. } = &nest.invariants;
        let is_free = |array: &LocalId| {
            whole.written.contains(array) && !whole.read.contains(array) && !barred.contains(array)
        };
        nest.sites.retain(|site| is_free(&site.array));
        nest
    }

    /// `guards` is `None` inside a loop whose trips are not known. `barred` gets what is overwritten.
    fn survey(
        &mut self,
        block: &[Stmt],
        made: &Made,
        levels: &[usize],
        guards: Option<&[(ExprId, bool)]>,
        barred: &mut Vec<LocalId>,
    ) {
        for stmt in block {
            let changed = self.code.edit(|function| target(function, stmt));
            changed.inspect(|local| self.changes.entry(*local).or_default().push(levels.to_vec()));
            match (&stmt.kind, changed) {
                (StmtKind::Assign(_, None, _), Some(array)) => barred.push(array),
                (&StmtKind::Assign(place, Some(BinaryOp::Add), value), Some(array))
                    if made.gradients.contains(&array) =>
                {
                    let site = |guards: &[_]| Site {
                        array,
                        place,
                        value,
                        levels: levels.to_vec(),
                        guards: guards.to_vec(),
                    };
                    self.sites.extend(guards.map(site));
                }
                (StmtKind::If(test, then, otherwise), _) => {
                    for (arm, holds) in [(then, true), (otherwise, false)] {
                        let guards = guards.map(|outer| [outer, &[(*test, holds)]].concat());
                        with_stack(|| self.survey(arm, made, levels, guards.as_deref(), barred));
                    }
                }
                (StmtKind::Loop(repeat), _) => {
                    let Some((counter, range)) =
                        self.invariants.range(repeat).filter(|_| guards.is_some())
                    else {
                        stmt.kind.for_each_block(|inner| {
                            with_stack(|| self.survey(inner, made, levels, None, barred))
                        });
                        continue;
                    };
                    let mirror = repeat
                        .body
                        .first()
                        .and_then(|first| self.code.edit(|it| target(it, first)));
                    let seen_as = mirror.filter(|it| made.mirrors.contains(it)).unwrap_or(counter);
                    self.levels.push(SteadyLoop { counter, seen_as, range, origin: stmt.origin });
                    let levels = [levels, &[self.levels.len() - 1]].concat();
                    with_stack(|| self.survey(&repeat.body, made, &levels, guards, barred));
                }
                _ => {}
            }
        }
    }

    /// Adds statements before the nest.
    pub fn ahead<R>(&mut self, write: impl FnOnce() -> R) -> R {
        let mut result = None;
        self.before.extend(self.code.block(|| result = Some(write())));
        result.expect("a block is written at once")
    }

    /// Makes an array of zeros before the nest.
    pub fn make(&mut self, name: &str, element: Type, length: Term<'a>) -> Term<'a> {
        let code = self.code;
        let array =
            code.edit(|function| function.temporary(name, Type::array(element, None), true));
        self.ahead(|| code.make_array(array, length, None));
        code.local(array)
    }

    /// Writes the nest with its changes.
    pub fn write(mut self, written: Stmt) {
        let code = self.code;
        if self.replaced.is_empty() {
            return code.extend([written]);
        }
        let changed = code.block(|| {
            code.extend(self.before);
            code.rewrite(vec![written.clone()], &mut |stmt| {
                let mut add = |anchor| code.extend(self.added.remove(&anchor).unwrap_or_default());
                match &stmt.kind {
                    StmtKind::Loop(repeat) => {
                        let counter =
                            repeat.init.first().and_then(|first| code.edit(|it| target(it, first)));
                        counter.into_iter().for_each(|counter| add(Anchor::Before(counter)));
                        code.extend([stmt]);
                    }
                    &StmtKind::Let(local, _) => {
                        code.extend([stmt]);
                        add(Anchor::After(local));
                    }
                    &StmtKind::Assign(place, ..) => {
                        add(Anchor::At(place));
                        code.extend(self.replaced.remove(&place).unwrap_or_else(|| vec![stmt]));
                    }
                    _ => code.extend([stmt]),
                }
            });
            code.extend(self.after);
        });
        code.locate(written.origin);
        match self.assumed.into_iter().reduce(|one, other| one & other) {
            Some(holds) => code.either(
                holds,
                || code.extend(changed),
                || Copier::new(code, &[]).statement(&written),
            ),
            None => code.extend(changed),
        }
    }
}
