//! From a [`Function`] to Cranelift IR, whose vectors are one quad wide.

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::{
    self, AbiParam, AtomicRmwOp, BlockArg, ConstantData, Endianness, InstBuilder, MemFlagsData,
    StackSlotData, StackSlotKind, types,
};
use cranelift_codegen::isa::CallConv;
use cranelift_jit::JITModule;
use cranelift_module::Module;
use la_arena::ArenaMap;
use smallvec::SmallVec;

use crate::symbols::Symbols;
use crate::vector::*;

/// For memory that is known to be there, but may be unaligned.
const PLAIN: MemFlagsData = MemFlagsData::new().with_notrap();

/// `fn(context, frame) -> status`.
pub(crate) fn unit_signature(module: &JITModule) -> ir::Signature {
    let mut signature = module.make_signature();
    signature.params = vec![AbiParam::new(types::I64); 2];
    signature.returns.push(AbiParam::new(types::I32));
    signature
}

/// That of `host::serve` and of [`Symbols::trampoline`].
pub(crate) fn host_signature(call_conv: CallConv) -> ir::Signature {
    let mut signature = ir::Signature::new(call_conv);
    signature.params = [types::I64, types::I32, types::I64, types::I64].map(AbiParam::new).into();
    signature
}

pub(crate) fn trampoline(out: &mut ir::Function, module: &JITModule, serve: usize) {
    let signature = host_signature(module.isa().default_call_conv());
    let entry = out.dfg.make_block();
    let params = signature.params.iter();
    let args = Vec::from_iter(params.map(|it| out.dfg.append_block_param(entry, it.value_type)));
    let signature = out.import_signature(signature);
    let mut cursor = FuncCursor::new(out);
    cursor.insert_block(entry);
    let callee = cursor.ins().iconst(types::I64, serve as i64);
    cursor.ins().call_indirect(signature, callee, &args);
    cursor.ins().return_(&[]);
}

fn type_of(ty: Ty) -> ir::Type {
    match ty {
        Ty::Bool => types::I8,
        Ty::I32 => types::I32,
        Ty::I64 => types::I64,
        Ty::F32 => types::F32,
        Ty::F64 => types::F64,
        Ty::Quad | Ty::Words | Ty::Mask => types::I32X4,
        Ty::Floats => types::F32X4,
        Ty::Doubles => types::F64X2,
        Ty::HalfMask => types::I64X2,
    }
}

struct Translator<'a> {
    function: &'a Function,
    module: &'a mut JITModule,
    symbols: &'a Symbols,
    out: FuncCursor<'a>,
    values: ArenaMap<Value, ir::Value>,
    blocks: ArenaMap<Block, ir::Block>,
    stack: Vec<ir::StackSlot>,
    /// Where a failed requirement leads.
    retreat: ir::Block,
}

pub(crate) fn translate(
    function: &Function,
    out: &mut ir::Function,
    module: &mut JITModule,
    symbols: &Symbols,
) {
    let area = |bytes: &u32| StackSlotData::new(StackSlotKind::ExplicitSlot, *bytes, 4);
    let stack = function.stack.iter().map(|it| out.create_sized_stack_slot(area(it))).collect();
    let mut values = ArenaMap::default();
    let mut blocks = ArenaMap::default();
    for &block in &function.order {
        let made = out.dfg.make_block();
        blocks.insert(block, made);
        for &param in &function.blocks[block].params {
            values.insert(param, out.dfg.append_block_param(made, type_of(function[param].ty)));
        }
    }
    let retreat = out.dfg.make_block();
    let out = FuncCursor::new(out);
    let mut this = Translator { function, module, symbols, out, values, blocks, stack, retreat };
    function.order.iter().for_each(|block| this.block(*block));
    this.start(retreat, true);
    let status = this.out.ins().iconst(types::I32, 1);
    this.out.ins().return_(&[status]);
}

impl Translator<'_> {
    fn start(&mut self, block: ir::Block, is_cold: bool) {
        self.out.func.layout.append_block(block);
        if is_cold {
            self.out.func.layout.set_cold(block);
        }
        self.out.goto_bottom(block);
    }

    fn block(&mut self, block: Block) {
        let function = self.function;
        let data = &function.blocks[block];
        self.start(self.blocks[block], data.is_cold);
        for &inst in &data.insts {
            let args: SmallVec<[_; 4]> =
                function[inst].args.iter().map(|it| self.value(*it)).collect();
            if function[inst].op == Op::Require {
                let next = self.out.func.dfg.make_block();
                self.out.ins().brif(args[0], next, &[], self.retreat, &[]);
                self.start(next, data.is_cold);
            } else if let Some(value) = self.instruction(&function[inst], &args) {
                self.values.insert(inst, value);
            }
        }
        let mut target = |edge: &Edge| {
            let args = Vec::from_iter(edge.args.iter().map(|it| BlockArg::from(self.value(*it))));
            (self.blocks[edge.to], args)
        };
        let targets = Vec::from_iter(data.edges().iter().map(&mut target));
        match (data.exit_operand().map(|value| self.value(value)), &targets[..]) {
            (Some(test), [then, otherwise]) => {
                self.out.ins().brif(test, then.0, &then.1, otherwise.0, &otherwise.1)
            }
            (Some(status), _) => self.out.ins().return_(&[status]),
            (None, _) => self.out.ins().jump(targets[0].0, &targets[0].1),
        };
    }

    fn value(&mut self, value: Value) -> ir::Value {
        let Inst { op, ty, .. } = self.function[value];
        match (op, ty) {
            (Op::Stack(area), _) => self.out.ins().stack_addr(types::I64, self.stack[area], 0),
            (Op::Constant(bits), Ty::F32) => self.out.ins().f32const(f32::from_bits(bits as u32)),
            (Op::Constant(bits), Ty::F64) => self.out.ins().f64const(f64::from_bits(bits)),
            (Op::Constant(bits), _) if !ty.is_vector() => {
                self.out.ins().iconst(type_of(ty), bits as i64)
            }
            _ => match self.function.constant_words(value) {
                Some(words) => self.vector_constant(type_of(ty), &words),
                None => self.values[value],
            },
        }
    }

    fn vector_constant(&mut self, ty: ir::Type, words: &[u32]) -> ir::Value {
        let bytes: ConstantData = words.iter().flat_map(|word| word.to_le_bytes()).collect();
        let constant = self.out.func.dfg.constants.insert(bytes);
        self.out.ins().vconst(ty, constant)
    }

    fn cast(&mut self, value: ir::Value, ty: ir::Type) -> ir::Value {
        if self.out.func.dfg.value_type(value) == ty {
            return value;
        }
        self.out.ins().bitcast(ty, MemFlagsData::new().with_endianness(Endianness::Little), value)
    }

    fn shuffle_bytes(&mut self, pair: [ir::Value; 2], bytes: ConstantData) -> ir::Value {
        let order = self.out.func.dfg.immediates.push(bytes);
        let [low, high] = pair.map(|vector| self.cast(vector, types::I8X16));
        self.out.ins().shuffle(low, high, order)
    }

    /// Picks four of the eight words of two vectors.
    fn shuffle(&mut self, pair: [ir::Value; 2], words: [u8; 4], ty: ir::Type) -> ir::Value {
        let bytes = words.into_iter().flat_map(|word| 4 * word..4 * word + 4).collect();
        let picked = self.shuffle_bytes(pair, bytes);
        self.cast(picked, ty)
    }

    fn instruction(&mut self, inst: &Inst, args: &[ir::Value]) -> Option<ir::Value> {
        let ty = type_of(inst.ty);
        let (a, b) = (args[0], args[args.len() - 1]);
        let atomic = MemFlagsData::trusted();
        Some(match inst.op {
            Op::Load(form, at, _) => self.load(form, ty, at, args),
            Op::Store(form, at) => {
                self.store(form, a, at, b);
                return None;
            }
            Op::Prefetch(_) => return None,
            Op::Call(callee) => return self.call(callee, args),
            Op::Atomic(Atomic::CompareSwap) => self.out.ins().atomic_cas(atomic, a, args[1], b),
            Op::Atomic(Atomic::Add) => {
                self.out.ins().atomic_rmw(ty, atomic, AtomicRmwOp::Add, a, b)
            }
            Op::Atomic(Atomic::Swap) => {
                self.out.ins().atomic_rmw(ty, atomic, AtomicRmwOp::Xchg, a, b)
            }
            Op::Cast => self.cast(a, ty),
            Op::Select => self.select(a, args[1], b),
            Op::Unpack(half) | Op::Interleave(half) => {
                self.shuffle([a, b], [0, 4, 1, 5].map(|word| word + 2 * half), ty)
            }
            Op::Deinterleave(odd) => self.shuffle([a, b], [0, 2, 4, 6].map(|word| word + odd), ty),
            Op::Shuffle([p, q, r, s]) => self.shuffle([a, b], [p, q, r + 4, s + 4], ty),
            Op::Widen(half) => self.widen(self.function[inst.args[0]].ty, a, half),
            Op::Narrow if inst.ty == Ty::Mask => self.shuffle([a, b], [0, 2, 4, 6], ty),
            Op::Narrow => {
                let halves = [a, b].map(|pair| self.out.ins().fvdemote(pair));
                self.shuffle(halves, [0, 1, 4, 5], ty)
            }
            Op::BitsMask(start) => {
                let bits = self.out.ins().ushr_imm_u(a, i64::from(start));
                let bits = self.out.ins().ireduce(types::I32, bits);
                let all = self.out.ins().splat(ty, bits);
                let own = self.vector_constant(ty, &[1, 2, 4, 8]);
                let kept = self.out.ins().band(all, own);
                self.out.ins().icmp(IntCC::Equal, kept, own)
            }
            Op::MaskBits => {
                let bits = self.out.ins().vhigh_bits(types::I32, a);
                self.out.ins().uextend(ty, bits)
            }
            Op::ShiftLeft | Op::ShiftRight(_) if inst.ty.is_vector() => self.shift(inst, a, b),
            Op::MultiplyHigh if inst.ty.is_vector() => {
                let low = [a, b].map(|vector| self.out.ins().uwiden_low(vector));
                let high = [a, b].map(|vector| self.out.ins().uwiden_high(vector));
                let products = [low, high].map(|[a, b]| self.out.ins().imul(a, b));
                self.shuffle(products, [1, 3, 5, 7], ty)
            }
            op if self.function[inst.args[0]].ty.is_float() => self.on_floats(op, ty, args),
            op => self.on_integers(op, ty, a, b),
        })
    }

    fn select(&mut self, test: ir::Value, then: ir::Value, otherwise: ir::Value) -> ir::Value {
        let ty = self.out.func.dfg.value_type(then);
        if !ty.is_vector() {
            return self.out.ins().select(test, then, otherwise);
        }
        let picks = self.cast(test, ty);
        self.out.ins().bitselect(picks, then, otherwise)
    }

    fn widen(&mut self, from: Ty, vector: ir::Value, half: u8) -> ir::Value {
        if from == Ty::Floats {
            let pair =
                self.shuffle([vector; 2], [0, 1, 0, 1].map(|at| at + 2 * half), types::F32X4);
            return self.out.ins().fvpromote_low(pair);
        }
        let ins = self.out.ins();
        let wide = if half == 0 { ins.swiden_low(vector) } else { ins.swiden_high(vector) };
        if from == Ty::Mask { wide } else { self.out.ins().fcvt_from_sint(types::F64X2, wide) }
    }

    /// Cranelift shifts all of a vector's lanes by one count.
    fn shift(&mut self, inst: &Inst, vector: ir::Value, counts: ir::Value) -> ir::Value {
        let count = &self.function[inst.args[1]];
        let shared = match count.op {
            Op::Constant(bits) => Some(self.out.ins().iconst(types::I32, bits as i64)),
            Op::Splat => Some(self.value(count.args[0])),
            _ => None,
        };
        if let Some(count) = shared {
            return self.on_integers(inst.op, types::I32X4, vector, count);
        }
        (0..4).fold(vector, |result, lane| {
            let [word, count] = [vector, counts].map(|it| self.out.ins().extractlane(it, lane));
            let shifted = self.on_integers(inst.op, types::I32, word, count);
            self.out.ins().insertlane(result, shifted, lane)
        })
    }

    fn on_floats(&mut self, op: Op, ty: ir::Type, args: &[ir::Value]) -> ir::Value {
        let (a, b) = (args[0], args[args.len() - 1]);
        let ins = self.out.ins();
        match op {
            Op::Add => ins.fadd(a, b),
            Op::Subtract => ins.fsub(a, b),
            Op::Multiply => ins.fmul(a, b),
            Op::Divide => ins.fdiv(a, b),
            Op::MultiplyAdd => ins.fma(a, args[1], b),
            Op::Sqrt => ins.sqrt(a),
            Op::Round(Rounding::Nearest) => ins.nearest(a),
            Op::Round(Rounding::Down) => ins.floor(a),
            Op::Round(Rounding::Up) => ins.ceil(a),
            Op::Round(Rounding::TowardZero) => ins.trunc(a),
            Op::Compare(Order::Equal) => ins.fcmp(FloatCC::Equal, a, b),
            Op::Compare(Order::NotEqual) => ins.fcmp(FloatCC::NotEqual, a, b),
            Op::Compare(Order::Less(_)) => ins.fcmp(FloatCC::LessThan, a, b),
            Op::Compare(Order::LessEqual(_)) => ins.fcmp(FloatCC::LessThanOrEqual, a, b),
            Op::Least(_) | Op::Greatest(_) => {
                let [low, high] = if matches!(op, Op::Least(_)) { [a, b] } else { [b, a] };
                let picks = ins.fcmp(FloatCC::LessThan, low, high);
                self.select(picks, a, b)
            }
            Op::Convert if ty == types::F64 => ins.fpromote(ty, a),
            Op::Convert if ty == types::F32 => ins.fdemote(ty, a),
            Op::Convert => ins.fcvt_to_sint_sat(ty, a),
            Op::Splat => ins.splat(ty, a),
            _ => {
                let [a, b] = [a, b].map(|float| self.cast(float, ty.as_int()));
                let bits = self.on_integers(op, ty.as_int(), a, b);
                self.cast(bits, ty)
            }
        }
    }

    fn on_integers(&mut self, op: Op, ty: ir::Type, a: ir::Value, b: ir::Value) -> ir::Value {
        let order =
            |signed: IntCC, sign| if sign == Sign::Signed { signed } else { signed.unsigned() };
        let ins = self.out.ins();
        match op {
            Op::Add => ins.iadd(a, b),
            Op::Subtract => ins.isub(a, b),
            Op::Multiply => ins.imul(a, b),
            Op::MultiplyHigh => ins.umulhi(a, b),
            Op::Divide => ins.udiv(a, b),
            Op::And => ins.band(a, b),
            Op::Or => ins.bor(a, b),
            Op::Xor => ins.bxor(a, b),
            Op::Not if ty == types::I8 => ins.icmp_imm_u(IntCC::Equal, a, 0),
            Op::Not => ins.bnot(a),
            Op::ShiftLeft => ins.ishl(a, b),
            Op::ShiftRight(Sign::Signed) => ins.sshr(a, b),
            Op::ShiftRight(Sign::Unsigned) => ins.ushr(a, b),
            Op::Least(Sign::Signed) => ins.smin(a, b),
            Op::Least(Sign::Unsigned) => ins.umin(a, b),
            Op::Greatest(Sign::Signed) => ins.smax(a, b),
            Op::Greatest(Sign::Unsigned) => ins.umax(a, b),
            Op::TrailingZeros => ins.ctz(a),
            Op::Compare(Order::Equal) => ins.icmp(IntCC::Equal, a, b),
            Op::Compare(Order::NotEqual) => ins.icmp(IntCC::NotEqual, a, b),
            Op::Compare(Order::Less(sign)) => ins.icmp(order(IntCC::SignedLessThan, sign), a, b),
            Op::Compare(Order::LessEqual(sign)) => {
                ins.icmp(order(IntCC::SignedLessThanOrEqual, sign), a, b)
            }
            Op::Resize if ty == types::I64 => ins.uextend(ty, a),
            Op::Resize => ins.ireduce(ty, a),
            Op::Convert => ins.fcvt_from_sint(ty, a),
            Op::Splat => ins.splat(ty, a),
            _ => unreachable!("{op:?} is not for one quad of integers"),
        }
    }

    fn load(&mut self, form: Form, ty: ir::Type, at: i32, args: &[ir::Value]) -> ir::Value {
        let address = args[0];
        match form {
            Form::Whole | Form::Streamed => self.out.ins().load(ty, PLAIN, address, at),
            Form::Narrow(1) if !ty.is_vector() => self.out.ins().uload8(ty, PLAIN, address, at),
            Form::Narrow(_) if !ty.is_vector() => self.out.ins().uload16(ty, PLAIN, address, at),
            Form::Narrow(1) => {
                let word = self.load(Form::Part { words: 1, index: 0 }, ty, at, args);
                let bytes = self.cast(word, types::I8X16);
                let halves = self.out.ins().uwiden_low(bytes);
                self.out.ins().uwiden_low(halves)
            }
            Form::Narrow(_) => self.out.ins().uload16x4(PLAIN, address, at),
            Form::Part { words, index } => {
                let parts = parts_of(words);
                let part = self.out.ins().load(parts.lane_type(), PLAIN, address, at);
                let quad = match args.get(1).map(|quad| self.cast(*quad, parts)) {
                    Some(quad) => self.out.ins().insertlane(quad, part, index),
                    None => self.out.ins().scalar_to_vector(parts, part),
                };
                self.cast(quad, ty)
            }
            Form::Masked | Form::Gathered => unreachable!("Cranelift does not mask memory"),
        }
    }

    fn store(&mut self, form: Form, address: ir::Value, at: i32, value: ir::Value) {
        let is_vector = self.out.func.dfg.value_type(value).is_vector();
        match form {
            Form::Whole | Form::Streamed => _ = self.out.ins().store(PLAIN, value, address, at),
            Form::Narrow(1) if !is_vector => _ = self.out.ins().istore8(PLAIN, value, address, at),
            Form::Narrow(_) if !is_vector => _ = self.out.ins().istore16(PLAIN, value, address, at),
            Form::Narrow(size) => {
                let order = (0..16).map(|at| at / size % 4 * 4 + at % size).collect();
                let packed = self.shuffle_bytes([value; 2], order);
                self.store(Form::Part { words: size, index: 0 }, address, at, packed);
            }
            Form::Part { words, index } => {
                let parts = self.cast(value, parts_of(words));
                let part = self.out.ins().extractlane(parts, index);
                self.out.ins().store(PLAIN, part, address, at);
            }
            Form::Masked | Form::Gathered => unreachable!("Cranelift does not mask memory"),
        }
    }

    fn call(&mut self, callee: Callee, args: &[ir::Value]) -> Option<ir::Value> {
        let call = match callee {
            Callee::Routine(address) => {
                let mut signature = self.module.make_signature();
                signature.params = vec![AbiParam::new(types::I64); 2];
                let signature = self.out.func.import_signature(signature);
                let address = self.out.ins().iconst(types::I64, address as i64);
                self.out.ins().call_indirect(signature, address, args)
            }
            _ => {
                let symbol = self.symbols.of(callee);
                let callee = self.module.declare_func_in_func(symbol, self.out.func);
                self.out.ins().call(callee, args)
            }
        };
        self.out.func.dfg.inst_results(call).first().copied()
    }
}

/// The vector whose lanes have so many words.
fn parts_of(words: u8) -> ir::Type {
    if words == 1 { types::F32X4 } else { types::F64X2 }
}
