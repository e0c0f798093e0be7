//! Builds a [`Function`] in one pass, which also shares equal values and moves them out of loops.
//!
//! A block is entered after all jumps to it but those that close a loop, so its dominator and its
//! parameters are known at once.

use la_arena::{Arena, ArenaMap};
use rustc_hash::FxHashMap;

use super::dominators::Dominators;
use super::function::BlockData;
use super::{Block, Edge, Exit, Function, Inst, Op, Ty, Value, number, schedule, tidy};
use crate::target::InstructionSet;

/// Variables are declared and dropped like a stack.
pub(crate) type Variable = usize;

/// A jump to a block that is not entered yet.
struct Arrival {
    from: Block,
    edge: usize,
    variables: Vec<Value>,
}

enum Progress {
    /// It hears of so many variables. Those that are declared later are zero when it is entered.
    Awaited {
        variables: usize,
        arrivals: Vec<Arrival>,
    },
    /// A loop's header, with the variable of each parameter.
    Header(Vec<Variable>),
    Entered,
}

struct OpenLoop {
    /// Where values that do not change in it are computed, unless it has other ways in.
    preheader: Option<Block>,
    /// The position of its header in the order.
    rank: usize,
}

pub(crate) struct Builder {
    pub(super) function: Function,
    current: Block,
    /// Whether control can get to the current block.
    is_live: bool,
    progress: ArenaMap<Block, Progress>,
    ranks: ArenaMap<Block, usize>,
    dominators: Dominators,
    /// The block of each value, by its number.
    homes: Vec<Block>,
    known: FxHashMap<Inst, Value>,
    variables: Vec<Value>,
    loops: Vec<OpenLoop>,
}

impl Builder {
    /// Starts a function, and gives its two parameters.
    pub fn new(set: InstructionSet) -> (Builder, [Value; 2]) {
        let mut blocks = Arena::new();
        let entry = blocks.alloc(BlockData::default());
        let function = Function {
            set,
            insts: Arena::new(),
            blocks,
            order: vec![entry],
            patterns: Vec::new(),
            stack: Vec::new(),
        };
        let mut builder = Builder {
            function,
            current: entry,
            is_live: true,
            progress: ArenaMap::default(),
            ranks: ArenaMap::from_iter([(entry, 0)]),
            dominators: Dominators::new(entry),
            homes: Vec::new(),
            known: FxHashMap::default(),
            variables: Vec::new(),
            loops: Vec::new(),
        };
        let params = [(); 2].map(|()| builder.param(entry, Ty::ADDRESS));
        (builder, params)
    }

    pub fn finish(mut self) -> Function {
        tidy::tidy(&mut self.function);
        schedule::schedule(&mut self.function);
        self.function
    }

    /// Whether there is an [`Op::MultiplyAdd`].
    pub fn fuses(&self) -> bool {
        self.function.set.fuses()
    }

    pub fn ty(&self, value: Value) -> Ty {
        self.function[value].ty
    }

    /// The bits of a constant's lanes.
    pub fn bits(&self, value: Value) -> Option<u64> {
        self.function.constant(value)
    }

    pub fn constant(&mut self, ty: Ty, bits: u64) -> Value {
        self.place(Inst { op: Op::Constant(bits & ty.ones()), ty, args: Default::default() })
    }

    pub fn pattern(&mut self, words: Vec<u32>) -> Value {
        let patterns = &mut self.function.patterns;
        let position = patterns.iter().position(|known| *known == words).unwrap_or_else(|| {
            patterns.push(words);
            patterns.len() - 1
        });
        self.typed(Op::Pattern(position), Ty::Words, &[])
    }

    /// The address of a new area of the stack.
    pub fn stack(&mut self, bytes: u32) -> Value {
        self.function.stack.push(bytes);
        self.typed(Op::Stack(self.function.stack.len() - 1), Ty::ADDRESS, &[])
    }

    /// Makes an area of the stack at least so large.
    pub fn grow(&mut self, area: Value, bytes: u32) {
        let Op::Stack(area) = self.function[area].op else { unreachable!("it is on the stack") };
        self.function.stack[area] = self.function.stack[area].max(bytes);
    }

    /// An operation whose type follows from its operands.
    pub fn op(&mut self, op: Op, args: &[Value]) -> Value {
        let ty = self.ty(args[usize::from(matches!(op, Op::Select | Op::Store(..)))]);
        self.typed(op, if matches!(op, Op::Compare(_)) { ty.truth() } else { ty }, args)
    }

    /// An operation on a value and a constant of its type.
    pub fn with(&mut self, op: Op, value: Value, bits: u64) -> Value {
        let constant = self.constant(self.ty(value), bits);
        self.op(op, &[value, constant])
    }

    pub fn cast(&mut self, value: Value, ty: Ty) -> Value {
        self.typed(Op::Cast, ty, &[value])
    }

    pub fn typed(&mut self, op: Op, ty: Ty, args: &[Value]) -> Value {
        self.fold(op, ty, args).unwrap_or_else(|| self.place(Inst { op, ty, args: args.into() }))
    }

    fn allocate(&mut self, inst: Inst, home: Block) -> Value {
        self.homes.push(home);
        self.function.insts.alloc(inst)
    }

    fn param(&mut self, block: Block, ty: Ty) -> Value {
        let param = self.allocate(Inst { op: Op::Param, ty, args: Default::default() }, block);
        self.function.blocks[block].params.push(param);
        param
    }

    fn place(&mut self, inst: Inst) -> Value {
        let op = inst.op;
        let is_shared = op.is_pure() || op == Op::Require;
        if is_shared
            && let Some(known) = self.known.get(&inst)
            && self.dominators.dominates(self.homes[number(*known)], self.current)
        {
            return *known;
        }
        let home = match op {
            _ if op.floats() => self.function.order[0],
            _ if op.is_pure() => self.outermost_home(&inst.args),
            _ => self.current,
        };
        let value = self.allocate(inst.clone(), home);
        if !op.floats() {
            self.function.blocks[home].insts.push(value);
        }
        if is_shared && (self.is_live || op.floats()) {
            self.known.insert(inst, value);
        }
        value
    }

    fn outermost_home(&self, args: &[Value]) -> Block {
        if !self.is_live || self.function.blocks[self.current].is_cold {
            return self.current;
        }
        let latest = args.iter().map(|arg| self.ranks[self.homes[number(*arg)]]).max().unwrap_or(0);
        let around = self.loops.iter().rev().take_while(|open| latest < open.rank);
        around.map_while(|open| open.preheader).last().unwrap_or(self.current)
    }

    /// Declares a variable, which starts from zero.
    pub fn declare(&mut self, ty: Ty) -> Variable {
        let zero = self.constant(ty, 0);
        self.variables.push(zero);
        self.variables.len() - 1
    }

    /// The variable that would be declared next.
    pub fn next_variable(&self) -> Variable {
        self.variables.len()
    }

    /// Drops a variable and all later ones, and gives their values.
    pub fn drop_from(&mut self, first: Variable) -> Vec<Value> {
        self.variables.split_off(first)
    }

    pub fn get(&self, variable: Variable) -> Value {
        self.variables[variable]
    }

    pub fn set(&mut self, variable: Variable, value: Value) {
        debug_assert_eq!(self.ty(self.variables[variable]), self.ty(value));
        self.variables[variable] = value;
    }

    pub fn block(&mut self) -> Block {
        let block = self.function.blocks.alloc(BlockData::default());
        let variables = self.variables.len();
        self.progress.insert(block, Progress::Awaited { variables, arrivals: Vec::new() });
        block
    }

    /// A block that seldom runs. So does whatever only it leads to.
    pub fn cold_block(&mut self) -> Block {
        let block = self.block();
        self.function.blocks[block].is_cold = true;
        block
    }

    fn edge(&mut self, to: Block, edge: usize) -> Edge {
        let mut args = Vec::new();
        match &mut self.progress[to] {
            Progress::Awaited { variables, arrivals } => {
                let variables = self.variables[..*variables].to_vec();
                arrivals.push(Arrival { from: self.current, edge, variables });
            }
            Progress::Header(carried) => args.extend(carried.iter().map(|at| self.variables[*at])),
            Progress::Entered => unreachable!("only a loop is jumped back to"),
        }
        Edge { to, args }
    }

    fn end(&mut self, exit: impl FnOnce(&mut Self) -> Exit) {
        if std::mem::take(&mut self.is_live) {
            self.function.blocks[self.current].exit = Some(exit(self));
        }
    }

    pub fn jump(&mut self, to: Block) {
        self.end(|this| Exit::Jump(this.edge(to, 0)));
    }

    pub fn branch(&mut self, test: Value, then: Block, otherwise: Block) {
        let Inst { op, ref args, .. } = self.function[test];
        match op {
            Op::Constant(holds) => self.jump(if holds != 0 { then } else { otherwise }),
            Op::Not => self.branch(args[0], otherwise, then),
            _ => self.end(|this| Exit::Branch(test, [this.edge(then, 0), this.edge(otherwise, 1)])),
        }
    }

    pub fn leave(&mut self, status: Value) {
        self.end(|_| Exit::Return(status));
    }

    /// Goes on in a block, after the current one has ended.
    pub fn enter(&mut self, block: Block) {
        let progress = std::mem::replace(&mut self.progress[block], Progress::Entered);
        let Progress::Awaited { variables, arrivals } = progress else {
            unreachable!("a block is entered once")
        };
        for variable in variables..self.variables.len() {
            self.variables[variable] = self.constant(self.ty(self.variables[variable]), 0);
        }
        for variable in (0..variables).filter(|_| !arrivals.is_empty()) {
            let first = arrivals[0].variables[variable];
            self.variables[variable] = first;
            if arrivals.iter().any(|arrival| arrival.variables[variable] != first) {
                self.variables[variable] = self.param(block, self.ty(first));
                for Arrival { from, edge, variables } in &arrivals {
                    self.function.blocks[*from].edges_mut()[*edge].args.push(variables[variable]);
                }
            }
        }
        self.is_live = !arrivals.is_empty();
        let blocks = &mut self.function.blocks;
        blocks[block].is_cold |= arrivals.iter().all(|arrival| blocks[arrival.from].is_cold);
        if let [Arrival { from, .. }] = arrivals[..]
            && self.function.order.last() == Some(&from)
            && matches!(blocks[from].exit, Some(Exit::Jump(_)))
            && (blocks[from].is_cold, blocks[from].loop_depth)
                == (blocks[block].is_cold, self.loops.len())
        {
            self.current = from;
            return;
        }
        let sources = arrivals.iter().map(|arrival| arrival.from);
        let dominator = sources.reduce(|a, b| self.dominators.common(a, b));
        self.start(block, dominator.unwrap_or(self.function.order[0]));
    }

    fn start(&mut self, block: Block, dominator: Block) {
        self.current = block;
        self.dominators.add(block, dominator);
        self.ranks.insert(block, self.function.order.len());
        self.function.blocks[block].loop_depth = self.loops.len();
        self.function.order.extend(self.is_live.then_some(block));
    }

    /// Goes on in the header of a loop, which may change every variable but a steady one. It
    /// `is_sealed` if the header is the only way in.
    pub fn open_loop(&mut self, steady: Option<Variable>, is_sealed: bool) -> Block {
        let (preheader, was_live) = (self.current, self.is_live);
        let is_cold = self.function.blocks[preheader].is_cold;
        let data = BlockData { is_cold, is_loop_header: true, ..BlockData::default() };
        let header = self.function.blocks.alloc(data);
        let carried = Vec::from_iter((0..self.variables.len()).filter(|at| Some(*at) != steady));
        self.progress.insert(header, Progress::Header(carried.clone()));
        self.jump(header);
        for variable in carried {
            self.variables[variable] = self.param(header, self.ty(self.variables[variable]));
        }
        self.is_live = was_live || !is_sealed;
        let rank = self.function.order.len();
        self.loops.push(OpenLoop { preheader: is_sealed.then_some(preheader), rank });
        self.start(header, if is_sealed { preheader } else { self.function.order[0] });
        header
    }

    pub fn close_loop(&mut self) {
        self.loops.pop();
    }
}
