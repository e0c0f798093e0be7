//! What generated code asks of its caller.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use smallvec::SmallVec;
use typeshade_ir::eval::{self, Direct};
use typeshade_ir::layout::Rules;
use typeshade_ir::{Literal, Scalar, Type, Value};
use typeshade_runtime::draw::Fragments;
use typeshade_runtime::{Cancel, LogSite, Report, Trap, Turn, encode};

use crate::buffer::Buffer;
use crate::compile::Compiled;
use crate::context::{Context, FUEL};
use crate::mode::Mode;
use crate::ssa::{Memory, Site, SiteId, words_of};
use crate::thread::lock;

/// What the threads of a job share.
pub(crate) struct Shared<'a> {
    pub(crate) compiled: &'a Compiled,
    pub(crate) cancel: &'a Cancel,
    pub(crate) any_trap: AtomicBool,
    pub(crate) first_trap: Mutex<Option<Turn>>,
}

impl Shared<'_> {
    pub(crate) fn is_cancelled(&self) -> bool {
        self.cancel.flag().load(Ordering::Relaxed)
    }

    /// The turn of the earliest trap so far. No later invocation need run.
    pub(crate) fn first_trap(&self) -> Option<Turn> {
        let first = || *lock(&self.first_trap);
        self.any_trap.load(Ordering::Acquire).then(first).flatten()
    }
}

/// Serves the code that one thread runs.
pub(crate) struct Host<'a> {
    pub(crate) shared: &'a Shared<'a>,
    pub(crate) report: Report,
    /// The frame of the running batch.
    pub(crate) frame: *mut u32,
    /// The earliest trap in the running workgroup.
    pub(crate) own_trap: Option<Turn>,
    /// A copy of the running tile's list.
    pub(crate) listed: Vec<u32>,
}

/// Serves a site for some lanes. The scratch memory has a row of lanes for each operand.
///
/// # Safety
///
/// Only generated code calls it, and waits meanwhile. So:
///
/// - The context is the one that the code was entered with, and nothing else refers to it or to its
///   host, which is null or serves this code.
/// - The scratch memory is aligned to 4, and is as [`Site::scratch_words`] says.
/// - The context's buffers and the host's frame are those that the code runs on.
pub(crate) unsafe extern "C" fn serve(
    context: *mut Context,
    site: SiteId,
    lanes: u64,
    scratch: *mut u32,
) {
    // SAFETY: by the first promise.
    let context = unsafe { &mut *context };
    // SAFETY: likewise.
    let host = unsafe { context.host.cast::<Host<'_>>().as_mut() };
    context.fuel = FUEL;
    let Some(host) = host else {
        context.unheard |= site != crate::ssa::POLL;
        context.spared = if context.unheard { 0 } else { !0 };
        return;
    };
    let site = &host.shared.compiled.sites[site as usize];
    let width = context.width as usize;
    // SAFETY: by the second promise.
    let operands = unsafe { std::slice::from_raw_parts(scratch, site.scratch_words(width)) };
    let rows = Rows { operands, width };
    match site {
        Site::Poll => {
            host.reach(context);
            host.poll(context, lanes);
        }
        Site::Trap(scalar, location, calls) => {
            let Some(lane) = each_lane(lanes & context.real)
                .min_by_key(|lane| Turn::of(host.id(context, *lane)))
            else {
                return;
            };
            let id = host.id(context, lane);
            let index = Literal::from_bits(*scalar, rows.get(0, lane).into());
            let named = host.shared.compiled.mode.names_invocations().then_some(id);
            host.trap(
                Turn::of(id),
                Trap::out_of_range(index.to_f64() as i64, rows.get(1, 0), named, location.clone())
                    .called_from(calls.iter().map(|(_, at)| at.clone()).collect()),
            );
            let mode = &host.shared.compiled.mode;
            if !mode.in_quads() && !mode.is_tiled() {
                context.end = 0;
            }
        }
        Site::Log { site, homes, .. } => {
            host.reach(context);
            // SAFETY: by the third promise.
            let memory = unsafe { Paused::new(context, host) };
            for lane in each_lane(lanes) {
                host.log(host.id(context, lane), site, homes, (&rows, &memory), lane);
            }
        }
        Site::Barrier(_) => {}
    }
}

pub(crate) fn serve_address() -> usize {
    serve as *const () as usize
}

pub(crate) fn each_lane(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lane
    })
}

/// The scratch memory of the site being served.
struct Rows<'a> {
    operands: &'a [u32],
    width: usize,
}

impl Rows<'_> {
    fn get(&self, operand: usize, lane: usize) -> u32 {
        self.operands[operand * self.width + lane]
    }
}

/// The memory of a batch that is waiting for the host.
struct Paused<'a> {
    compiled: &'a Compiled,
    buffers: &'a [Buffer],
    frame: &'a [u32],
    width: usize,
}

impl<'a> Paused<'a> {
    /// # Safety
    ///
    /// The host's code was entered with this context and the host's frame, and waits for as long as
    /// the result lives.
    unsafe fn new(context: &Context, host: &Host<'a>) -> Paused<'a> {
        let compiled = host.shared.compiled;
        // SAFETY: a worker gives the code a buffer for each slot, and a zeroed frame of its own.
        unsafe {
            Paused {
                compiled,
                width: context.width as usize,
                buffers: std::slice::from_raw_parts(context.buffers, compiled.slots.len()),
                frame: std::slice::from_raw_parts(
                    host.frame,
                    compiled.private_words as usize * context.width as usize,
                ),
            }
        }
    }

    /// The bytes of one lane's value that has narrow lanes, at an offset in bytes.
    fn read_bytes(&self, memory: Memory, offset: usize, lane: usize, ty: &Type) -> Vec<u8> {
        let end = offset + ty.layout(Rules::Storage).size as usize;
        let Memory::Buffer(slot) = memory else {
            let width = self.width;
            let byte = |at: usize| self.frame[at / 4 * width + lane].to_le_bytes()[at % 4];
            return (offset..end).map(byte).collect();
        };
        let buffer = self.buffers[slot as usize];
        let end = encode::unsized_tail(ty, Rules::Storage).map_or(end, |_| buffer.bytes as usize);
        let is_written = self.compiled.written.contains(&slot);
        // SAFETY: the slot is bound, and a written one to memory that is borrowed mutably or is the thread's.
        (offset..end).map(|at| unsafe { buffer.byte(at, is_written) }).collect()
    }

    /// The words of one lane's value at an offset.
    fn read(&self, memory: Memory, offset: usize, lane: usize, ty: &Type) -> Vec<u32> {
        let Memory::Buffer(slot) = memory else {
            let width = self.width;
            let own = self.frame[offset * width + lane..].iter().step_by(width);
            return own.take(words_of(ty) as usize).copied().collect();
        };
        let buffer = self.buffers[slot as usize];
        let end = match encode::unsized_tail(ty, Rules::Storage) {
            Some(_) => buffer.words as usize,
            None => offset + words_of(ty) as usize,
        };
        if self.compiled.written.contains(&slot) {
            // SAFETY: a written slot is bound to words that are borrowed mutably or are the thread's.
            let word = |at| unsafe { buffer.atomic(at) }.load(Ordering::Relaxed);
            return (offset..end).map(word).collect();
        }
        // SAFETY: the slot is bound to so many words, which no thread writes during the job.
        let words = unsafe { std::slice::from_raw_parts(buffer.start, buffer.words as usize) };
        words[offset..end].to_vec()
    }
}

impl Host<'_> {
    /// The id of one lane of the running batch.
    pub(crate) fn id(&self, context: &Context, lane: usize) -> [u32; 3] {
        let Some(entry) = self.listed.get(context.first as usize + lane) else {
            return self.shared.compiled.id_at(context.first, lane as u32, context.place);
        };
        let [x, y] = Fragments::pixel([context.place[3], context.place[1]], *entry);
        [x, y, 0]
    }

    /// Tells the report that all before the running batch, its workgroup or its row of tiles is over.
    pub(crate) fn reach(&mut self, context: &Context) {
        let compiled = self.shared.compiled;
        let first = if matches!(compiled.mode, Mode::Workgroups(_)) || compiled.mode.is_tiled() {
            0
        } else {
            context.first
        };
        self.report.reach(|| Turn::of(compiled.id_at(first, 0, context.place)));
    }

    pub(crate) fn trap(&mut self, turn: Turn, trap: Trap) {
        self.report.trap(turn, trap);
        let earliest = |other: Option<Turn>| Some(other.map_or(turn, |other| other.min(turn)));
        self.own_trap = earliest(self.own_trap);
        let mut first = lock(&self.shared.first_trap);
        *first = earliest(*first);
        self.shared.any_trap.store(true, Ordering::Release);
    }

    /// Stops the lanes whose work can no longer be seen, in case they would never end.
    fn poll(&self, context: &mut Context, lanes: u64) {
        context.spared = !0;
        if self.shared.is_cancelled() {
            context.spared = 0;
            context.end = 0;
        } else if let Some(first) = self.shared.first_trap() {
            let compiled = self.shared.compiled;
            let is_needless = |lane: &usize| match compiled.mode {
                Mode::Workgroups(_) => {
                    first < Turn::of(compiled.id_at(0, 0, context.place))
                        || self.own_trap.is_some_and(|own| own < Turn::of(self.id(context, *lane)))
                }
                _ if compiled.mode.in_quads() => first < Turn::of(self.id(context, lane & !3)),
                _ => first < Turn::of(self.id(context, *lane)),
            };
            context.spared =
                each_lane(lanes).filter(is_needless).fold(!0, |spared, lane| spared & !(1 << lane));
        }
    }

    fn log(
        &mut self,
        id: [u32; 3],
        site: &LogSite,
        homes: &[Option<Memory>],
        (rows, paused): (&Rows<'_>, &Paused<'_>),
        lane: usize,
    ) {
        let compiled = self.shared.compiled;
        let mut homes = homes.iter();
        let mut words = (0..).map(|row| rows.get(row, lane));
        let mut word = || words.next().unwrap_or_default();
        let mut next = |ty: &Type| -> Value {
            let Some(Some(memory)) = homes.next() else {
                let mut lanes = SmallVec::<[Literal; 16]>::new();
                encode::for_each_lane(ty, (0, 0), Rules::Storage, &mut |_, scalar| {
                    let low = u64::from(word());
                    // An event shows a narrow lane in its wide type, which is how the code holds it.
                    lanes.push(Literal::from_bits(
                        scalar.wide(),
                        if scalar == Scalar::F64 { low | u64::from(word()) << 32 } else { low },
                    ));
                });
                return eval::from_lanes(ty, &mut lanes.into_iter());
            };
            if ty.has_narrow() {
                let copy = paused.read_bytes(*memory, word() as usize, lane, ty);
                return encode::read(&copy, ty, Rules::Storage);
            }
            let copy = paused.read(*memory, word() as usize, lane, ty);
            encode::read(bytemuck::cast_slice(&copy), ty, Rules::Storage)
        };
        self.report.log(Turn::of(id), || {
            site.event(compiled.mode.names_invocations().then_some(id), &mut next)
        });
    }
}

impl Compiled {
    /// The id of the invocation in one lane of a batch.
    pub(crate) fn id_at(&self, first: u32, lane: u32, place: [u32; 6]) -> [u32; 3] {
        let ids = self.mode.ids(
            &mut Direct,
            self.width,
            [first, lane].map(Literal::U32),
            place.map(Literal::U32),
        );
        ids.global.map(|axis| axis.bits() as u32)
    }
}
