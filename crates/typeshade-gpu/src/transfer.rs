//! Moves bytes between the host and a buffer.

use std::ops::Range;

use typeshade_ir::Type;
use typeshade_ir::layout::Rules;
use typeshade_runtime::Cancel;

use crate::batch::Reading;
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
        let unstaged = if gpu.is_recording() { 0 } else { bytes.len() % SMALL };
        let (staged, rest) = bytes.split_at(bytes.len() - unstaged);
        for (offset, part) in (start..).step_by(TRANSFER).zip(staged.chunks(TRANSFER)) {
            gpu.batch(|batch| {
                let from = batch.stage([part].into_iter(), part.len())?;
                batch.copy(&from, &self.slice().part(offset as u64, from.size));
                Ok(())
            })?;
        }
        let whole = self.slice();
        gpu.defer(|_| {
            gpu.write_bytes(&whole.buffer, whole.offset + (start + staged.len()) as u64, rest);
            Ok(())
        })
    }

    /// Replaces the bytes from one on, after all work so far. It says whether it could: a part must
    /// be of whole words, and hold no doubles that the device splits.
    pub fn write(&self, start: usize, bytes: &[u8]) -> Result<bool, GpuError> {
        let end = start + bytes.len();
        let is_plain = start.is_multiple_of(4)
            && (end.is_multiple_of(4) || end == self.size)
            && !self.gpu.splits(&self.ty);
        if !is_plain && bytes.len() != self.size {
            return Ok(false);
        }
        self.gpu.flush()?;
        self.put(start, &self.gpu.bytes_to_device(bytes, &self.ty, Rules::Storage))?;
        self.gpu.flush().map(|()| true)
    }

    fn read(&self, words: Range<usize>) -> Result<Reading, GpuError> {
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
