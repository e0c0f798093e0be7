//! Sorts a kernel function's arrays by their keys, wherever those are (Rule 8.22).

use rustc_hash::FxHashMap;
use typeshade_ir::layout::Rules;
use typeshade_runtime::{Resource, encode};

use crate::CallError;
use crate::driver::Driver;

impl Driver<'_, '_, '_, '_> {
    pub fn sort(&mut self, keys: usize, list: usize) -> Result<(), CallError> {
        let length = self.length(keys) as usize;
        self.work += length as u64;
        let run = &mut *self.run;
        if length < 2 || run.session.try_sort(keys, list, run.memories)? {
            return Ok(());
        }
        run.session.settle(&run.options)?;
        let tail = encode::unsized_tail(&self.kernel.memories[list].ty, Rules::Storage);
        let (start, stride) = tail.expect("it has no size");
        let [keys, list] =
            self.run.memories.get_disjoint_mut([keys, list]).expect("keys are made apart");
        let keys = keys.owned()?.words().iter().copied();
        list.on_host(true)?;
        let Some(Resource::BytesMut(bytes)) = list.resource() else { return Ok(()) };
        let elements = &mut bytes[start..][..length * stride];
        // An element of one word travels with its key. Any other is fetched by its old place.
        let mut pairs: Vec<_> = match stride {
            4 => keys.zip(elements.as_chunks().0.iter().copied()).collect(),
            _ => keys.zip((0..).map(u32::to_ne_bytes)).collect(),
        };
        radsort::sort_by_key(&mut pairs, |(key, _)| *key);
        let sorted = pairs.iter().map(|(_, word)| word);
        if stride == 4 {
            elements
                .as_chunks_mut()
                .0
                .iter_mut()
                .zip(sorted)
                .for_each(|(element, word)| *element = *word);
            return Ok(());
        }
        let old = elements.to_vec();
        for (element, place) in elements.chunks_exact_mut(stride).zip(sorted) {
            element.copy_from_slice(&old[u32::from_ne_bytes(*place) as usize * stride..][..stride]);
        }
        Ok(())
    }

    /// Replaces each key by the number of equal ones before it.
    pub fn rank(&mut self, keys: usize) -> Result<(), CallError> {
        let keys = &mut self.run.memories[keys];
        if !keys.mirror.rank()? {
            let mut seen = FxHashMap::<u32, u32>::default();
            for key in keys.owned()?.words() {
                let count = seen.entry(*key).or_default();
                *key = std::mem::replace(count, *count + 1);
            }
        }
        Ok(())
    }
}
