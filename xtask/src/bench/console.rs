//! Decoding a console buffer beside a stable sort of as many records.

use std::hint::black_box;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use typeshade::console::{Event, decode_console};

use super::timing::milliseconds;

const SOURCE: &str = r#""use typeshade";
declare const heights: storage<array<f32>>;
@compute([8, 8])
export function main(@builtin("global_invocation_id") id: vec3u) {
  console.log("height", heights[id.x]);
}"#;
const COUNTS: [u32; 4] = [10_000, 100_000, 1_000_000, 4_000_000];
const ROUNDS: usize = 5;

/// A site number, an invocation and one value.
type Record = [u32; 5];

/// Times `decode_console` against a stable sort.
#[derive(clap::Args)]
pub struct Args {}

/// The best time of some work, without making its input or dropping its result.
fn best<I, O>(mut input: impl FnMut() -> I, mut work: impl FnMut(I) -> O) -> Duration {
    let round = |_| {
        let input = input();
        let start = Instant::now();
        let _output = black_box(work(input));
        start.elapsed()
    };
    (0..ROUNDS).map(round).min().unwrap_or_default()
}

pub fn run(_: Args) -> Result<()> {
    let options = typeshade::Options { console: typeshade::Console::Gpu, ..Default::default() };
    let program = typeshade::compile(SOURCE, &options)?;
    let table = program.console_sites().context("the program logs")?;
    let shuffled = |count: u32| {
        let mut records: Vec<Record> = (0..count).map(|n| [0, n % 1024, n / 1024, 0, n]).collect();
        fastrand::Rng::with_seed(1).shuffle(&mut records);
        ([&[5 * count, 0], records.as_flattened()].concat(), records)
    };
    let against_records = COUNTS.map(|count| {
        let (buffer, records) = shuffled(count);
        let sort = |mut records: Vec<Record>| {
            records.sort_by_key(|&[_, x, y, z, _]| (z, y, x));
            records
        };
        [best(|| (), |()| decode_console(table, &buffer)), best(|| records.clone(), sort)]
    });
    println!("Records in random order; times in ms.\n");
    println!(
        "| Events | Decode | Sort the records | Sort the events | Decode / sort of records | Decode / sort of events |"
    );
    println!("|---|---|---|---|---|---|");
    // Freeing shuffled events leaves the heap in pieces, so this comes after all decoding is timed.
    for (count, [decode, sort_records]) in COUNTS.into_iter().zip(against_records) {
        let mut events = decode_console(table, &shuffled(count).0)?.events;
        let turn = |event: &Event| event.invocation.map(|[x, y, z]| [z, y, x]);
        ensure!(
            events.len() == count as usize && events.is_sorted_by_key(turn),
            "the events are out of order"
        );
        fastrand::Rng::with_seed(1).shuffle(&mut events);
        let sort = |mut events: Vec<Event>| {
            events.sort_by_key(turn);
            events
        };
        let times = [decode, sort_records, best(|| events.clone(), sort)];
        let ratios = [1, 2].map(|sort| format!("{:.2}", decode.div_duration_f64(times[sort])));
        println!("| {count} | {} | {} |", times.map(milliseconds).join(" | "), ratios.join(" | "));
    }
    Ok(())
}
