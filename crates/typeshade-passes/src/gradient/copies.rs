//! Runs flat code forwards, on its own variables or on copies of them.

use rustc_hash::{FxHashMap, FxHashSet};
use typeshade_ir::*;

use super::mentions::{Locals, Mentions};
use crate::compose::{Composer, Term};

/// What stands for a variable of the flat code.
#[derive(Clone, Copy)]
pub(super) struct Named<'a> {
    pub local: LocalId,
    /// The length of an array without a size, unless it grows.
    pub length: Option<Term<'a>>,
}

/// What stood for some variables at one moment, or copies of that.
pub(super) type Saved<'a> = Vec<(LocalId, Named<'a>)>;

/// What a copy was made from.
#[derive(Clone, Copy)]
pub(super) struct Source {
    pub variable: LocalId,
    /// The index of its first element, if it is of a part.
    pub first: Option<ExprId>,
}

/// The source of each copy of an array.
pub(super) type Sources = FxHashMap<LocalId, Source>;

pub(super) struct Copier<'a> {
    code: &'a Composer,
    names: FxHashMap<LocalId, Named<'a>>,
    /// Whether this is the run that the author asked for, whose logs count.
    pub is_first_run: bool,
    /// The variables that only keep values for the way back.
    pub keeping: FxHashSet<LocalId>,
    pub sources: Sources,
    tapes: FxHashSet<LocalId>,
}

impl<'a> Copier<'a> {
    pub fn new(code: &'a Composer, body: &[Stmt]) -> Copier<'a> {
        let (mut arrays, lists) =
            code.edit(|it| (it.params.clone(), Mentions::of_block(it, body).pushed));
        arrays.retain(|it| !lists.contains(it) && is_unsized(&code.local(*it).ty()));
        let named = |local| (local, Named { local, length: Some(code.local(local).length()) });
        Copier {
            code,
            names: arrays.into_iter().map(named).collect(),
            is_first_run: true,
            keeping: FxHashSet::default(),
            sources: Sources::default(),
            tapes: FxHashSet::default(),
        }
    }

    fn named(&self, local: LocalId) -> Named<'a> {
        self.names.get(&local).copied().unwrap_or(Named { local, length: None })
    }

    /// What stands for a variable now.
    pub fn variable(&self, local: LocalId) -> Term<'a> {
        self.code.local(self.named(local).local)
    }

    pub fn length(&self, array: LocalId) -> Term<'a> {
        self.named(array).length.unwrap_or_else(|| self.variable(array).length())
    }

    /// An expression of the flat code, over what stands for its variables now.
    pub fn term(&self, id: ExprId) -> Term<'a> {
        let Expr { mut kind, mut ty, origin } = self.code.edit(|function| function[id].clone());
        match &mut kind {
            ExprKind::Local(local) => {
                *local = self.named(*local).local;
                ty = self.code.edit(|function| function[*local].ty.clone());
            }
            ExprKind::Builtin(Builtin::ArrayLength, args)
                if let Some(array) = self.code.term(args[0]).as_local()
                    && let Some(length) = self.named(array).length =>
            {
                return length;
            }
            kind => with_stack(|| kind.for_each_operand_mut(|it| *it = self.term(*it).id())),
        }
        self.code.term(self.code.edit(|function| function.add(kind, ty, origin)))
    }

    /// Lets a new local stand for a variable, and declares nothing.
    fn rename(&mut self, local: LocalId, length: Option<Term<'a>>) -> LocalId {
        let own = self.code.edit(|function| function.locals.alloc(function[local].clone()));
        self.names.insert(local, Named { local: own, length });
        own
    }

    /// Declares what stands for a variable from here on.
    pub fn declare(&mut self, local: LocalId, value: Option<Term<'a>>) -> Term<'a> {
        let own = self.rename(local, None);
        self.code.push(StmtKind::Let(own, value.map(Term::copy)));
        self.code.local(own)
    }

    /// The same for a counter, on a trip that does not step it.
    pub fn declare_constant(&mut self, local: LocalId, value: Term<'a>) {
        self.declare(local, Some(value));
        let own = self.named(local).local;
        self.code.edit(|function| function[own].mutable = false);
    }

    /// Makes the array that stands for a variable from here on.
    pub fn declare_array(
        &mut self,
        local: LocalId,
        length: Term<'a>,
        fill: Option<Term<'a>>,
    ) -> Term<'a> {
        let own = self.rename(local, Some(length));
        self.code.make_array(own, length, fill);
        self.code.local(own)
    }

    /// Lets nothing stand for a variable that is written but not read. Pruning drops the writes.
    pub fn forget(&mut self, local: LocalId) {
        self.rename(local, self.named(local).length);
    }

    pub fn statements(&mut self, block: &[Stmt]) {
        with_stack(|| block.iter().for_each(|stmt| self.statement(stmt)));
    }

    fn block(&mut self, block: &[Stmt]) -> Block {
        self.code.block(|| self.statements(block))
    }

    pub fn statement(&mut self, stmt: &Stmt) {
        let code = self.code;
        code.locate(stmt.origin);
        let kind = match &stmt.kind {
            StmtKind::Log(..) | StmtKind::Eval(_) if !self.is_first_run => return,
            &StmtKind::Let(array, Some(value))
                if is_unsized(&code.term(value).ty())
                    && let ExprKind::Construct(args) = code.edit(|it| it[value].kind.clone())
                    && let Some(length) = args.first() =>
            {
                let length = code.bind("length", self.term(*length).convert(Scalar::U32));
                self.declare_array(array, length, args.get(1).map(|fill| self.term(*fill)));
                return;
            }
            &StmtKind::Let(local, value) => {
                self.declare(local, value.map(|value| self.term(value)));
                return;
            }
            &StmtKind::Push(list, value) => {
                StmtKind::Push(self.named(list).local, self.term(value).copy())
            }
            StmtKind::If(test, then, otherwise) => {
                StmtKind::If(self.term(*test).copy(), self.block(then), self.block(otherwise))
            }
            StmtKind::Loop(repeat) => StmtKind::Loop(Box::new(Loop {
                init: self.block(&repeat.init),
                condition: repeat.condition.map(|test| self.term(test).copy()),
                body: self.block(&repeat.body),
                update: self.block(&repeat.update),
                repeat_if: None,
            })),
            plain => {
                let mut copy = plain.clone();
                copy.for_each_expr_mut(|id| *id = self.term(*id).copy());
                copy
            }
        };
        code.extend([kind.at(stmt.origin)]);
    }

    /// What stands now for the variables that some code names.
    pub fn current(&self, mentions: &Mentions) -> Saved<'a> {
        let named = mentions.used().chain(mentions.measured.iter().copied());
        named.map(|local| (local, self.named(local))).collect()
    }

    /// Copies the variables that some code reads, so that it can run again on those.
    pub fn save(&mut self, mentions: &Mentions) -> Saved<'a> {
        let before = self.current(mentions);
        let mut saved = Saved::new();
        for local in mentions.used().chain(mentions.measured.iter().copied()).collect::<Locals>() {
            let (own, Named { local: held, length }) = (self.variable(local), self.named(local));
            if self.tapes.contains(&local) || !self.code.edit(|it| it[held].mutable) {
                continue;
            }
            let length = is_unsized(&own.ty())
                .then(|| length.unwrap_or_else(|| self.code.bind("length", own.length())));
            match length {
                _ if !mentions.read.contains(&local) => _ = self.rename(local, length),
                Some(length) => self.copy_array(local, own, None, length),
                None => _ = self.declare(local, Some(own)),
            }
            saved.push((local, self.named(local)));
        }
        self.restore(&before);
        before.into_iter().chain(saved).collect()
    }

    pub fn restore(&mut self, saved: &Saved<'a>) {
        self.names.extend(saved.iter().copied());
    }

    /// Lets a copy of some elements stand for an array.
    pub fn copy_array(
        &mut self,
        local: LocalId,
        from: Term<'a>,
        first: Option<Term<'a>>,
        length: Term<'a>,
    ) {
        let copy = self.declare_array(local, length, None);
        let element = |at| from.at(first.map_or(at, |first| first + at));
        self.code.repeat("i", (0, length, 1), |at| copy.at(at).set(element(at)));
        let own = self.named(local).local;
        self.keeping.insert(own);
        self.sources.extend(
            from.as_local().map(|variable| (own, Source { variable, first: first.map(Term::id) })),
        );
    }

    /// Declares an array that keeps values for the way back. Only the host makes one without a size.
    pub fn keeper(
        &mut self,
        name: &str,
        element: Type,
        length: Term<'a>,
        is_sized: bool,
    ) -> Term<'a> {
        let code = self.code;
        let size = length.as_count().filter(|_| is_sized).map(|size| size.max(1));
        let local = code.edit(|it| it.temporary(name, Type::array(element, size), true));
        match size {
            Some(_) => code.push(StmtKind::Let(local, None)),
            None => code.make_array(local, length, None),
        }
        self.keeping.insert(local);
        code.local(local)
    }

    /// Lets such an array stand for a tape of the flat code.
    pub fn declare_tape(&mut self, tape: LocalId, length: Term<'a>, is_sized: bool) {
        let Local { name, ty, .. } = self.code.edit(|function| function[tape].clone());
        let own = self.keeper(&name, ty.part(0).unwrap_or(ty), length, is_sized);
        // It is written once, so it never needs a copy.
        self.names.extend(own.as_local().map(|local| (tape, Named { local, length: None })));
        self.tapes.insert(tape);
    }

    /// A name for something that belongs to a variable.
    pub fn name_after(&self, local: LocalId, prefix: &str) -> String {
        self.code.edit(|function| format!("{prefix}_{}", function[local].name))
    }
}

pub(super) fn is_unsized(ty: &Type) -> bool {
    matches!(ty, Type::Array(array) if array.length.is_none())
}
