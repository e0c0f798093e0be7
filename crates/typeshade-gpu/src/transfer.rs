//! Moves bytes between the host and a buffer.

use std::ops::Range;

use typeshade_ir::Type;
use typeshade_ir::layout::Rules;
use typeshade_runtime::Cancel;

use crate::batch::Reading;
use crate::pool::Routines;
use crate::{Buffer, Gpu, GpuError, Unrecorded, repack};

/// The most bytes that one step of a transfer stages.
pub(crate) const TRANSFER: usize = 16 << 20;
/// Fewer bytes than this go up with the next submission.
const SMALL: usize = 1 << 18;

/// Some bytes of a buffer, on their way to the host.
#[derive(Debug)]
pub struct Download {
    reading: Reading,
    /// Those that are wanted, among those that are read.
    wanted: Range<usize>,
    ty: Type,
}

impl Download {
    /// Whether [`Download::wait`] would return at once.
    pub fn has_arrived(&self) -> bool {
        self.reading.poll()
    }

    /// Waits for the bytes.
    pub fn wait<T>(&self, look: impl FnOnce(&[u8]) -> T) -> Result<T, GpuError> {
        let gpu = &self.reading.gpu;
        self.reading.wait(&Cancel::default(), |bytes| match gpu.splits(&self.ty) {
            true => look(&gpu.bytes_to_host(bytes, &self.ty)[self.wanted.clone()]),
            false => look(&bytes[self.wanted.clone()]),
        })
    }
}

impl Gpu {
    /// A buffer with the host's bytes of a value.
    pub fn upload(&self, name: &str, bytes: &[u8], ty: &Type) -> Result<Buffer, GpuError> {
        let _at_once = Unrecorded::begin();
        let buffer = self.zeroed(name, bytes.len(), ty)?;
        buffer.put(0, &self.bytes_to_device(bytes, ty, Rules::Storage)).map(|()| buffer)
    }
}

impl Buffer {
    /// The last small piece goes ahead of any commands that are not yet submitted.
    fn put(&self, start: usize, bytes: &[u8]) -> Result<(), GpuError> {
        let gpu = &self.gpu;
        let unstaged = match gpu.is_recording() {
            true => 0,
            // A browser stages by itself, and would make us wait for a buffer to write to.
            false if cfg!(target_family = "wasm") => bytes.len(),
            false => bytes.len() % SMALL,
        };
        let (staged, rest) = bytes.split_at(bytes.len() - unstaged);
        for (offset, part) in (start..).step_by(TRANSFER).zip(staged.chunks(TRANSFER)) {
            gpu.batch(|batch| {
                let from = batch.stage([part].into_iter(), part.len())?;
                batch.copy(&from, &self.slice().part(offset as u64, from.size));
                Ok(())
            })?;
        }
        if rest.is_empty() {
            return Ok(());
        }
        let whole = self.slice();
        gpu.defer(|_| {
            gpu.write_bytes(&whole.buffer, whole.offset + (start + staged.len()) as u64, rest);
            Ok(())
        })
    }

    /// Replaces some bytes of one word.
    fn splice(&self, start: usize, bytes: &[u8]) -> Result<(), GpuError> {
        let (gpu, mut mask, mut bits) = (&self.gpu, [0; 4], [0; 4]);
        mask[start % 4..][..bytes.len()].fill(u8::MAX);
        bits[start % 4..][..bytes.len()].copy_from_slice(bytes);
        self.require(wgpu::BufferUsages::STORAGE, || "be written in part of a word".to_owned())?;
        gpu.defer(|batch| {
            let routines = gpu
                .0
                .splice
                .get_or_init(|| Routines::new(gpu, include_str!("splice.wgsl"), 1, ["splice"]));
            let job = [(start / 4) as u32, u32::from_le_bytes(mask), u32::from_le_bytes(bits), 0];
            let group = routines.bind(batch, &[&self.slice()], job);
            batch.dispatch(&routines.entries[0], &group, [1; 3]);
            Ok(())
        })
    }

    /// Replaces the bytes from one on, after all work so far. It says whether it could: doubles that
    /// the device splits are only written all at once.
    pub fn write(&self, start: usize, bytes: &[u8]) -> Result<bool, GpuError> {
        if self.gpu.splits(&self.ty) && bytes.len() != self.size {
            return Ok(false);
        }
        self.require_target()?;
        self.gpu.flush()?;
        let bytes = self.gpu.bytes_to_device(bytes, &self.ty, Rules::Storage);
        let (head, rest) = bytes.split_at((start.next_multiple_of(4) - start).min(bytes.len()));
        let (words, tail) = rest.split_at(rest.len() & !3);
        self.put(start + head.len(), words)?;
        for (at, part) in [(start, head), (start + bytes.len() - tail.len(), tail)] {
            if !part.is_empty() {
                self.splice(at, part)?;
            }
        }
        self.gpu.flush().map(|()| true)
    }

    fn read(&self, words: Range<usize>) -> Result<Reading, GpuError> {
        self.require_source()?;
        let from = self.slice().part(4 * words.start as u64, 4 * words.len() as u64);
        let reading = self.gpu.defer(|batch| Ok(batch.read(&from)))?;
        self.gpu.flush().map(|()| reading)
    }

    /// Asks for at least one of its bytes, as they are after all work so far.
    pub fn download_later(&self, bytes: Range<usize>) -> Result<Download, GpuError> {
        let read =
            if self.gpu.splits(&self.ty) { 0..self.size } else { bytes.start & !3..bytes.end };
        let wanted = bytes.start - read.start..bytes.end - read.start;
        Ok(Download {
            reading: self.read(read.start / 4..read.end.div_ceil(4))?,
            wanted,
            ty: self.ty.clone(),
        })
    }

    /// Waits for all work on it, and brings the bytes that it was made from up to date.
    pub fn download(&self, bytes: &mut [u8]) -> Result<(), GpuError> {
        let before = self.gpu.splits(&self.ty).then(|| bytes.to_vec());
        let size = bytes.len();
        let ask = |start: usize| self.read(start / 4..size.min(start + TRANSFER).div_ceil(4));
        // Each step is on its way while the one before it is copied.
        let mut readings = (0..size).step_by(TRANSFER).map(ask).peekable();
        for part in bytes.chunks_mut(TRANSFER) {
            let Some(reading) = readings.next() else { break };
            readings.peek();
            reading?.wait(&Cancel::default(), |read| part.copy_from_slice(&read[..part.len()]))?;
        }
        if let Some(before) = before {
            repack::to_host_keeping(bytes, &before, &self.ty);
        }
        Ok(())
    }
}
