//! The radix sort behind `sort` by a key, and behind a counting sort's `next[key]++`.

use typeshade_ir::{Combine, Literal};

use crate::batch::Batch;
use crate::pool::{Routines, Slice};
use crate::{Buffer, GpuError};

/// The pairs that one workgroup takes.
const TILE: u32 = 2048;
const LANES: u32 = 256;
const DIGITS: u64 = 256;

/// The buffers of one sort.
struct Sorter<'b, 'g> {
    batch: &'b mut Batch<'g>,
    routines: &'g Routines<5>,
    length: u32,
    keys: Slice,
    /// Where every other pass puts the keys and the values.
    spare: [Slice; 2],
    starts: Slice,
}

/// The entries of the shader, in the order of [`Routines::entries`].
#[derive(Clone, Copy)]
enum Entry {
    Count,
    Place,
    Number,
    Gather,
    Rank,
}

impl<'b, 'g> Sorter<'b, 'g> {
    fn new(batch: &'b mut Batch<'g>, keys: &Buffer) -> Sorter<'b, 'g> {
        let gpu = batch.gpu;
        let names = ["count", "place", "number", "gather", "rank"];
        let routines =
            gpu.0.sort.get_or_init(|| Routines::new(gpu, include_str!("sort.wgsl"), 5, names));
        let keys = keys.slice();
        let length = (keys.size / 4) as u32;
        let spare = [(); 2].map(|()| batch.scratch(keys.size, 0));
        let starts = batch.scratch(4 * DIGITS * u64::from(length.div_ceil(TILE)), 0);
        Sorter { batch, routines, length, keys, spare, starts }
    }

    fn run(
        &mut self,
        entry: Entry,
        [keys, values, new_keys, new_values]: [&Slice; 4],
        shift: u32,
        words: u32,
    ) {
        let tiles = self.length.div_ceil(TILE);
        let groups = match entry {
            Entry::Count | Entry::Place => tiles,
            _ => (self.length * words).div_ceil(LANES),
        };
        let buffers = [keys, values, new_keys, new_values, &self.starts];
        let group = self.routines.bind(self.batch, &buffers, [self.length, tiles, shift, words]);
        self.batch.dispatch(
            &self.routines.entries[entry as usize],
            &group,
            self.batch.gpu.spill(groups),
        );
    }

    /// Sorts the keys, and one word for each with them.
    fn sort(&mut self, values: &Slice) {
        let [other_keys, other_values] = self.spare.clone();
        let keys = self.keys.clone();
        let mut buffers = [&keys, values, &other_keys, &other_values];
        for shift in (0..u32::BITS).step_by(DIGITS.ilog2() as usize) {
            self.run(Entry::Count, buffers, shift, 1);
            self.batch.scan(&self.starts, Literal::U32(0), Combine::Add);
            self.run(Entry::Place, buffers, shift, 1);
            buffers.rotate_left(2);
        }
    }

    /// Sorts the keys, and gives the old place of each.
    fn order(&mut self) -> Slice {
        let order = self.batch.scratch(self.keys.size, 0);
        let (keys, [one, other]) = (self.keys.clone(), self.spare.clone());
        self.run(Entry::Number, [&keys, &order, &one, &other], 0, 1);
        self.sort(&order);
        order
    }
}

impl Buffer {
    /// Sorts an array stably by one `u32` for each of its elements, which are whole words.
    pub fn sort_by(&self, keys: &Buffer) -> Result<(), GpuError> {
        if self.size == 0 || !self.size.is_multiple_of(keys.size) {
            return Err(GpuError::Refused(
                "a sort needs one key for each of some elements".to_owned(),
            ));
        }
        self.require(crate::batch::STORAGE, || "be sorted".to_owned())?;
        self.gpu.defer(|batch| {
            let list = self.slice();
            let mut sorter = Sorter::new(batch, keys);
            let words = (list.size / sorter.keys.size) as u32;
            if words == 1 {
                sorter.sort(&list);
                return Ok(());
            }
            let order = sorter.order();
            let old = sorter.batch.scratch(list.size, 0);
            sorter.batch.copy(&list, &old);
            sorter.run(Entry::Gather, [&keys.slice(), &order, &old, &list], 0, words);
            Ok(())
        })
    }

    /// Replaces each `u32` by the number of equal ones before it.
    pub fn rank(&self) -> Result<(), GpuError> {
        self.gpu.defer(|batch| {
            let mut sorter = Sorter::new(batch, self);
            let order = sorter.order();
            let [unused, ranks] = sorter.spare.clone();
            sorter.run(Entry::Rank, [&self.slice(), &order, &unused, &ranks], 0, 1);
            batch.copy(&ranks, &self.slice());
            Ok(())
        })
    }
}
