//! Learns how fast a job runs, and finds its best [`Recipe`] by timing them on the job's own work.
//!
//! Compiling is paid for by running: a version is only made once the job has taken, or is about to
//! take, several times as long as all versions so far took to make.

use std::sync::{Arc, Mutex};

use smallvec::SmallVec;

use crate::clock::{Instant, TICK};
use crate::fast::{Fast, Recipe, Seed, Situation, Specialised, Trouble};
use crate::refine::Facts;
use crate::thread::{lock, with_compiler_stack};

/// In nanoseconds, the work that earns a job its first fast code.
const FIRST_PRICE: f64 = f64::max(100e3, 10.0 * TICK);
/// How much longer a job must run than it compiles.
const RETURN: f64 = 3.0;
/// In nanoseconds, how long a contender runs before the other has its turn.
const BOUT: f64 = f64::max(40e3, 10.0 * TICK);
/// In nanoseconds for each byte of code, how long it must run before its pace is the true one. A
/// WebAssembly engine starts with quick code, and optimises on another thread what turns out hot.
const WARM_UP: f64 = if cfg!(target_arch = "wasm32") { 1.5e3 } else { 0.0 };
/// How many pairs of bouts settle a duel, if the median ratio of their paces is at least so far from 1.
const VERDICTS: [(usize, f64); 3] = [(5, 1.5), (11, 1.12), (25, 1.0)];
/// A challenger must take no more than this share of the time.
const MARGIN: f64 = 0.98;
/// The most situations that are remembered.
const MOST_RECORDS: usize = 48;

/// A challenger, and how it has done against the best so far.
struct Duel {
    challenger: Arc<Fast>,
    /// The pace of each finished bout. They go champion, challenger, challenger, champion, and so on.
    paces: Vec<f64>,
    /// The nanoseconds and positions of the bout in progress.
    bout: [f64; 2],
    /// The nanoseconds of bouts that are still to go by before any counts.
    warm_up: f64,
}

impl Duel {
    fn new(challenger: Arc<Fast>) -> Duel {
        let warm_up = WARM_UP * challenger.code_bytes as f64;
        Duel { challenger, paces: Vec::new(), bout: [0.0; 2], warm_up }
    }

    fn is_challengers(bout: usize) -> bool {
        matches!(bout % 4, 1 | 2)
    }

    /// Whether the challenger has won, once that is clear.
    fn verdict(&self) -> Option<bool> {
        let ratio = |(pair, paces): (usize, &[f64])| {
            (paces[1] / paces[0]).powi(if pair % 2 == 0 { 1 } else { -1 })
        };
        let mut ratios = Vec::from_iter(self.paces.chunks_exact(2).enumerate().map(ratio));
        ratios.sort_by(f64::total_cmp);
        let median = *ratios.get(ratios.len() / 2)?;
        let is_clear = |(pairs, gap): &(usize, f64)| {
            ratios.len() >= *pairs && median.max(median.recip()) >= *gap
        };
        VERDICTS.iter().any(is_clear).then_some(median < MARGIN)
    }
}

#[derive(Default)]
struct Record {
    best: Option<Arc<Fast>>,
    /// Nanoseconds for each position, lately.
    pace: Option<f64>,
    /// The nanoseconds that it has run for, less those that have been spent on compiling.
    credit: f64,
    /// Until it is settled.
    specialised: Option<Specialised>,
    tried: Vec<Recipe>,
    duel: Option<Duel>,
    trouble: Trouble,
    is_settled: bool,
}

type Shared = Arc<Mutex<Record>>;

pub(crate) struct Tuner {
    /// Without one, a job has only its thorough code.
    pub seed: Option<Seed>,
    /// What a host has asked for, instead of tuning.
    chosen: Option<Recipe>,
    /// The latest used last.
    records: Mutex<Vec<(Situation, Shared)>>,
    /// The credit that the next new situation needs for its first code.
    price: Mutex<f64>,
}

/// The tuning of one run of a job.
pub(crate) struct Session<'a> {
    tuner: &'a Tuner,
    /// The record of the situation, and that of any facts until the first has its own code.
    records: SmallVec<[(Situation, Shared); 2]>,
}

/// What to run next.
#[derive(Clone, Default)]
pub(crate) struct Advice {
    pub fast: Option<Arc<Fast>>,
    /// Nanoseconds for each position, if they are known.
    pub pace: Option<f64>,
    pub is_settled: bool,
}

/// Some work that has been timed.
pub(crate) struct Sample {
    pub nanoseconds: f64,
    pub positions: u64,
    /// The positions that the run still has to do.
    pub remaining: u64,
    pub trouble: Trouble,
}

impl Tuner {
    pub fn new(seed: Option<Seed>, chosen: Option<Recipe>) -> Tuner {
        Tuner { seed, chosen, records: Mutex::default(), price: Mutex::new(FIRST_PRICE) }
    }

    fn record(&self, situation: Situation) -> (Situation, Shared) {
        let mut records = lock(&self.records);
        match records.iter().rposition(|(known, _)| *known == situation) {
            Some(at) => records[at..].rotate_left(1),
            None => {
                if records.len() == MOST_RECORDS {
                    records.remove(0);
                }
                let chosen = self.seed.as_ref().zip(self.chosen).and_then(|(seed, recipe)| {
                    with_compiler_stack(|| {
                        compile(seed, &seed.specialise(&situation.facts), recipe)
                    })
                });
                let is_settled = self.seed.is_none() || self.chosen.is_some();
                let record = Record { best: chosen, is_settled, ..Record::default() };
                records.push((situation, Arc::new(Mutex::new(record))));
            }
        }
        records[records.len() - 1].clone()
    }

    pub fn begin(&self, situation: Situation) -> Session<'_> {
        let mut records = SmallVec::<[_; 2]>::from_iter([self.record(situation)]);
        if lock(&records[0].1).best.is_none() && records[0].0.facts.iter().any(Option::is_some) {
            records.push(self.record(Situation { facts: Facts::new(), ..records[0].0.clone() }));
        }
        Session { tuner: self, records }
    }
}

/// The thorough code goes on if this fails.
fn compile(seed: &Seed, specialised: &Specialised, recipe: Recipe) -> Option<Arc<Fast>> {
    let fast = seed.compile(specialised, recipe);
    debug_assert!(fast.is_ok(), "{:?}", fast.as_ref().err());
    fast.ok().map(Arc::new)
}

impl Record {
    fn advice(&self) -> Advice {
        let duel = self.duel.as_ref().filter(|duel| Duel::is_challengers(duel.paces.len()));
        let fast = duel.map(|duel| &duel.challenger).or(self.best.as_ref()).cloned();
        Advice { fast, pace: self.pace, is_settled: self.is_settled }
    }

    fn fight(&mut self, sample: &Sample) {
        let Some(duel) = &mut self.duel else { return };
        let [time, positions] = &mut duel.bout;
        (*time, *positions) = (*time + sample.nanoseconds, *positions + sample.positions as f64);
        if *time >= BOUT {
            duel.paces.push(*time / *positions);
            duel.bout = [0.0; 2];
            if duel.warm_up > 0.0 {
                if duel.paces.len() == 4 {
                    duel.paces.clear();
                    duel.warm_up -= 4.0 * BOUT;
                }
            } else if let Some(has_won) = duel.verdict()
                && let Some(duel) = self.duel.take()
                && has_won
            {
                self.best = Some(duel.challenger);
            }
        }
    }

    /// Makes the next version, and gives the nanoseconds that this took.
    fn improve(&mut self, seed: &Seed, situation: &Situation) -> f64 {
        let started = Instant::now();
        let specialised = self.specialised.get_or_insert_with(|| seed.specialise(&situation.facts));
        let recipes = match &self.best {
            Some(best) => seed.neighbours(specialised, situation, best.recipe, self.trouble),
            None => vec![seed.first_recipe(specialised, situation.widest)],
        };
        match recipes.into_iter().find(|recipe| !self.tried.contains(recipe)) {
            Some(recipe) => {
                self.tried.push(recipe);
                match (compile(seed, specialised, recipe), &self.best) {
                    (Some(challenger), Some(_)) => self.duel = Some(Duel::new(challenger)),
                    (first @ Some(_), None) => self.best = first,
                    (None, _) => {}
                }
            }
            None => (self.specialised, self.is_settled) = (None, true),
        }
        started.elapsed().as_nanos() as f64
    }
}

impl Session<'_> {
    /// A thread that only helps does not wait for one that is compiling.
    pub fn advice(&self, may_wait: bool) -> Option<Advice> {
        let mut advice = Advice::default();
        for (_, record) in &self.records {
            advice = if may_wait { lock(record) } else { record.try_lock().ok()? }.advice();
            if advice.fast.is_some() {
                break;
            }
        }
        Some(advice)
    }

    /// Takes in how the latest advice turned out, and gives the next.
    pub fn report(&self, sample: Sample) -> Advice {
        let pace = sample.nanoseconds / sample.positions as f64;
        let mut advice = Advice::default();
        for (situation, record) in &self.records {
            let mut record = lock(record);
            // A claim that was too brief to show on the clock must not make the next one endless.
            record.pace = Some(sample.nanoseconds.max(TICK) / sample.positions as f64);
            record.credit += sample.nanoseconds;
            record.trouble |= sample.trouble;
            record.fight(&sample);
            if let (Some(seed), None, false) = (&self.tuner.seed, &record.duel, record.is_settled) {
                let price = *lock(&self.tuner.price);
                if record.credit + pace * sample.remaining as f64 >= price {
                    let cost = RETURN * with_compiler_stack(|| record.improve(seed, situation));
                    record.credit -= cost;
                    *lock(&self.tuner.price) = price.max(cost).min(price + cost);
                }
            }
            advice = record.advice();
            if advice.fast.is_some() {
                break;
            }
        }
        advice
    }
}
