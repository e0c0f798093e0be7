//! From the words of a console buffer to events (Rule 11.9).

use crate::{Event, RECORD_HEADER_WORDS, Shape, Site, SiteArg, SiteTable, Value};

/// The words before the first record: `cursor` and `dropped` (Rule 6.11).
pub const HEADER_WORDS: usize = 2;

/// What a console buffer held.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Decoded {
    /// The events, by invocation z, y, x and then program order.
    pub events: Vec<Event>,
    /// The number of calls whose records did not fit.
    pub dropped: u64,
}

/// Why a console buffer cannot be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DecodeError {
    /// The buffer ends before what its header promises.
    #[error("the console buffer has {found} words but needs {needed}; read all of it back")]
    Short {
        /// The words that the header promises.
        needed: u64,
        /// The words given.
        found: usize,
    },
    /// A record names no site of the table.
    #[error(
        "word {at} of the console buffer names site {site}, which the table lacks; \
         use the table of the same build, and zero the first two words before each run"
    )]
    UnknownSite {
        /// The record's position in the buffer.
        at: usize,
        /// The number that it starts with.
        site: u32,
    },
    /// A record runs past the cursor.
    #[error(
        "the record at word {at} of the console buffer runs past the cursor; \
         use the table of the same build, and zero the first two words before each run"
    )]
    Torn {
        /// The record's position in the buffer.
        at: usize,
    },
    /// A site's length does not match its arguments.
    #[error("site {site} of the table has a length that does not match its arguments")]
    BadTable {
        /// The site's number.
        site: usize,
    },
}

/// The two `f32` that stand for a double on the GPU (Rule 4.4), the high one first.
pub fn split_double(value: f64) -> [f32; 2] {
    let high = value as f32;
    [high, if high.is_finite() { (value - f64::from(high)) as f32 } else { 0.0 }]
}

/// The double that two `f32` stand for.
pub fn join_double([high, low]: [f32; 2]) -> f64 {
    // Adding would turn an infinity into NaN, or lose the sign of a zero.
    if high.is_finite() && low != 0.0 { f64::from(high) + f64::from(low) } else { high.into() }
}

/// Reads the events in a console buffer, in the order in which the CPU reports them.
///
/// `buffer` is the whole binding, header included. If nothing was dropped, it may end at the cursor.
pub fn decode_console(table: &SiteTable, buffer: &[u32]) -> Result<Decoded, DecodeError> {
    if let Some(site) = table.sites.iter().position(|s| s.words != Site::words_for(&s.args)) {
        return Err(DecodeError::BadTable { site });
    }
    let short = |cursor: u32| DecodeError::Short {
        needed: HEADER_WORDS as u64 + u64::from(cursor),
        found: buffer.len(),
    };
    let [cursor, dropped, words @ ..] = buffer else { return Err(short(0)) };
    let overflowed = *cursor as usize > words.len();
    if overflowed && *dropped == 0 {
        return Err(short(*cursor));
    }
    let words = &words[..words.len().min(*cursor as usize)];
    let mut starts = find_records(table, words, overflowed)?;
    sort_by_invocation(&mut starts, words);

    let mut events = Vec::with_capacity(starts.len());
    let mut gathered = Vec::new();
    // Gathering a batch first lets the cache misses of its scattered records overlap.
    for batch in starts.chunks(64) {
        gathered.clear();
        gathered.extend(batch.iter().map(|&at| {
            let record = &words[at as usize..];
            (&table.sites[record[0] as usize], [record[1], record[2], record[3]], record)
        }));
        events.extend(gathered.iter().map(|&(site, invocation, record)| {
            let mut reader = Reader(&record[RECORD_HEADER_WORDS as usize..]);
            Event {
                method: site.method,
                args: site.args.iter().map(|arg| reader.argument(arg)).collect(),
                span: site.span.clone(),
                invocation: Some(invocation),
            }
        }));
    }
    Ok(Decoded { events, dropped: u64::from(*dropped) })
}

/// The position of each whole record.
fn find_records(
    table: &SiteTable,
    words: &[u32],
    overflowed: bool,
) -> Result<Vec<u32>, DecodeError> {
    let mut starts = Vec::new();
    let mut next = 0;
    while let Some(&site) = words.get(next) {
        let at = next + HEADER_WORDS;
        let known = table.sites.get(site as usize).ok_or(DecodeError::UnknownSite { at, site })?;
        if known.words as usize > words.len() - next {
            // The record that crossed the end wrote only its site number.
            return if overflowed { Ok(starts) } else { Err(DecodeError::Torn { at }) };
        }
        starts.push(next as u32);
        next += known.words as usize;
    }
    Ok(starts)
}

/// Sorts by z, y, x and then position, which within one invocation is program order.
fn sort_by_invocation(starts: &mut [u32], words: &[u32]) {
    let id = |at: u32| [3, 2, 1].map(|word| words[at as usize + word]);
    let used = starts.iter().fold([0; 3], |all, &at| [0, 1, 2].map(|n| all[n] | id(at)[n]));
    let [z_bits, y_bits, x_bits] = used.map(|mask| u32::BITS - mask.leading_zeros());
    if z_bits + y_bits + x_bits > u32::BITS {
        return starts.sort_by_cached_key(|&at| id(at));
    }
    // Nearly every dispatch has ids that fit one word, which need no comparisons to sort.
    let key = |&at: &u32| {
        let [z, y, x] = id(at).map(u64::from);
        ((z << y_bits | y) << x_bits | x) << u32::BITS | u64::from(at)
    };
    let keys = radix_sort(starts.iter().map(key).collect(), z_bits + y_bits + x_bits);
    starts.iter_mut().zip(keys).for_each(|(start, key)| *start = key as u32);
}

/// Sorts stably by the lowest `bits` of the upper word.
fn radix_sort(mut keys: Vec<u64>, bits: u32) -> Vec<u64> {
    const DIGIT: u32 = 11;
    let mut sorted = vec![0; keys.len()];
    for shift in (u32::BITS..u32::BITS + bits).step_by(DIGIT as usize) {
        let digit = |key: &u64| (key >> shift) as usize % (1 << DIGIT);
        let mut next = [0; 1 << DIGIT];
        keys.iter().for_each(|key| next[digit(key)] += 1);
        next.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        for key in &keys {
            sorted[next[digit(key)]] = *key;
            next[digit(key)] += 1;
        }
        std::mem::swap(&mut keys, &mut sorted);
    }
    keys
}

/// The unread words of a record whose length has been checked.
struct Reader<'a>(&'a [u32]);

impl Reader<'_> {
    fn word(&mut self) -> u32 {
        self.0.split_off_first().copied().unwrap_or(0)
    }

    #[inline]
    fn argument(&mut self, arg: &SiteArg) -> Value {
        match arg {
            SiteArg::Label(text) => Value::Text(text.clone()),
            SiteArg::Value(shape) => self.value(shape),
            SiteArg::Template(parts) => Value::template(parts.iter().map(|p| self.argument(p))),
        }
    }

    fn value(&mut self, shape: &Shape) -> Value {
        match shape {
            Shape::Bool => Value::Bool(self.word() != 0),
            Shape::I32 => Value::I32(self.word() as i32),
            Shape::U32 => Value::U32(self.word()),
            Shape::F32 => Value::F32(f32::from_bits(self.word())),
            Shape::F64 => Value::F64(join_double([self.word(), self.word()].map(f32::from_bits))),
            Shape::NativeF64 => {
                let [low, high] = [self.word(), self.word()].map(u64::from);
                Value::F64(f64::from_bits(high << 32 | low))
            }
            Shape::List(length, element) => {
                Value::List((0..*length).map(|_| self.value(element)).collect())
            }
            Shape::Wrapped(wrapper, fields) => {
                wrapper.shown(fields.iter().map(|field| self.value(field)).collect())
            }
            Shape::Struct(fields) => Value::Struct(
                fields.iter().map(|(name, field)| (name.clone(), self.value(field))).collect(),
            ),
        }
    }
}
