//! Checks the inputs of a call, and borrows its residents.

use typeshade_ir::layout::Rules;
use typeshade_ir::{Type, Value};
use typeshade_runtime::encode;

use crate::aligned::Aligned;
use crate::argument::Data;
use crate::host::Host;
use crate::input::Target;
use crate::memory::Memory;
use crate::resident::{Loan, Shared};
use crate::{Arg, CallError, Callable, Input, InputKind, Runtime, Sampler};

/// The checked inputs of a call. Dropping it gives the resident arrays their contents back.
pub(crate) struct Lent<'a> {
    /// A function's arguments, or a kernel function's registers.
    pub values: Vec<Option<Value>>,
    pub memories: Vec<Memory<'a>>,
    loans: Vec<Loan<'a>>,
}

impl<'a> Lent<'a> {
    pub fn new(
        runtime: &Runtime,
        callable: &Callable,
        args: Vec<Option<Arg<'a>>>,
    ) -> Result<Lent<'a>, CallError> {
        let values = match &callable.0.kernel {
            Some(kernel) => kernel.registers.clone(),
            None => vec![None; args.len()],
        };
        let memories = (0..callable.0.memory_count).map(|_| Memory::default()).collect();
        let mut lent = Lent { values, memories, loans: Vec::new() };
        let mut residents = Vec::new();
        let mut lists = Vec::new();
        for (input, arg) in callable.inputs().iter().zip(args) {
            let ty = &input.ty;
            let arg = match arg {
                Some(arg) => arg,
                None if !input.is_optional() => {
                    return Err(CallError::input(
                        &input.name,
                        format!("it is missing; expected {ty}"),
                    ));
                }
                None if matches!(input.kind, InputKind::Override | InputKind::Indices) => continue,
                None if matches!(ty, Type::Sampler { .. }) => Sampler::default().into(),
                None => {
                    let absent = Aligned::zeroed(ty.layout(Rules::Storage).size as usize);
                    Arg::untyped(Data::Host(Host::Owned(absent)))
                }
            };
            arg.check(input).map_err(|problem| CallError::input(&input.name, problem))?;
            if let (Target::Memory(position), Some(length)) = (input.target, arg.length) {
                lists.push((position, length * ty.stride(Rules::Storage) as usize));
            }
            let value = |data: Data<'_>| match data {
                Data::Value(value) => Some(value),
                Data::Host(host) => Some(encode::read(host.bytes()?, ty, Rules::Storage)),
                Data::Resident(_) | Data::ResidentTexture(_) => None,
            };
            match (input.target, arg.data) {
                (Target::Value(position), data) => lent.values[position] = value(data),
                (Target::Memory(position), data) if input.kind == InputKind::Override => {
                    let lane = value(data).and_then(|value| value.literal());
                    lent.memories[position].host = lane.map_or(Host::Absent, Host::Override);
                }
                (Target::Memory(position), Data::Host(host)) => lent.memories[position].host = host,
                (Target::Memory(position), Data::Value(value)) => {
                    lent.memories[position].host = Host::Owned(Aligned::of(&value, ty));
                }
                (
                    Target::Memory(position),
                    Data::Resident(shared) | Data::ResidentTexture(shared),
                ) => residents.push((shared, position, input)),
            }
        }
        // Locking in one order keeps two threads from waiting for each other.
        residents.sort_by_key(|(shared, ..)| std::ptr::from_ref(*shared));
        let is_shared = |[a, b]: &&[(&Shared, usize, &Input); 2]| {
            std::ptr::eq(a.0, b.0) && (a.2.written || b.2.written)
        };
        if let Some([(.., first), (.., second)]) = residents.array_windows().find(is_shared) {
            return Err(CallError::aliased(first, second));
        }
        for same in residents.chunk_by(|a, b| std::ptr::eq(a.0, b.0)) {
            let (shared, position, input) = same[0];
            let mut kept = shared.lock();
            kept.prepare(runtime, &input.ty)?;
            lent.loans.push(Loan::take(kept, position, &mut lent.memories));
            for (_, other, _) in &same[1..] {
                lent.memories[*other] = lent.memories[position].duplicate()?;
            }
        }
        lent.keep_apart(&residents)?;
        for (position, size) in lists {
            lent.memories[position].in_use = Some(size);
        }
        Ok(lent)
    }

    /// A device cannot bind one part of a buffer to be read while it writes another, so the first is copied.
    fn keep_apart(&mut self, residents: &[(&Shared, usize, &Input)]) -> Result<(), CallError> {
        for (_, written, writer) in residents.iter().filter(|(.., input)| input.written) {
            for (_, position, input) in residents.iter().filter(|(_, other, _)| other != written) {
                match self.memories[*written].mirror.overlaps(&self.memories[*position].mirror) {
                    Some(true) => return Err(CallError::aliased(writer, input)),
                    Some(false) if !input.written => {
                        let copy = self.memories[*position].duplicate()?;
                        for loan in self.loans.extract_if(.., |loan| loan.position == *position) {
                            loan.give_back(&mut self.memories)?;
                        }
                        self.memories[*position] = copy;
                    }
                    _ => {}
                }
            }
        }
        Ok(())
    }

    pub fn has_residents(&self) -> bool {
        !self.loans.is_empty()
    }

    /// Gives the residents their contents back.
    pub fn give_back(&mut self) -> Result<(), CallError> {
        let outcomes =
            Vec::from_iter(self.loans.drain(..).map(|loan| loan.give_back(&mut self.memories)));
        outcomes.into_iter().collect()
    }

    /// The texels that no shader stores come back in their format too (Rule 11.23).
    pub fn convert_written_textures(&mut self, callable: &Callable) {
        for input in callable.inputs().iter().filter(|input| input.written) {
            if let (Type::Texture(ty), Target::Memory(position)) = (&input.ty, input.target)
                && let Host::TextureMut(texture) = &mut self.memories[position].host
                && let Some(format) = ty.format()
            {
                texture.convert_to(format.into());
            }
        }
    }
}

impl Drop for Lent<'_> {
    fn drop(&mut self) {
        _ = self.give_back();
    }
}
