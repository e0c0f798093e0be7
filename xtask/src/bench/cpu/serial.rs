//! Programs that cannot run in parallel, beside the same in plain Rust.

use anyhow::{Context, Result, ensure};
use typeshade::Options;

use super::ours::Ours;
use crate::bench::kernels::argument::Argument::{self, Float, Floats, Ints, Whole};
use crate::bench::kernels::case::Case;
use crate::bench::kernels::data::{Random, zeros};
use crate::bench::timing::{
    TURN, best_of_rounds, best_within, geometric_mean, milliseconds, timed,
};
use crate::tree;

struct Serial {
    entry: &'static str,
    make_case: fn(&mut Random) -> Case,
    in_rust: fn(&mut [Argument]),
}

static PROGRAMS: [Serial; 5] = [
    Serial {
        entry: "runningTotal",
        make_case: |random| {
            Case::default()
                .with("values", random.floats(40_000, -1.0..1.0))
                .with("totals", zeros(40_000))
        },
        in_rust: running_total,
    },
    Serial {
        entry: "heapSort",
        make_case: |random| Case::default().with_state("keys", random.ints(20_000, 0..1_000_000)),
        in_rust: heap_sort,
    },
    Serial {
        entry: "editDistances",
        make_case: |random| {
            Case::default()
                .with("a", random.ints(300, 0..4))
                .with("b", random.ints(300, 0..4))
                .with("table", vec![0i32; 301 * 301])
        },
        in_rust: edit_distances,
    },
    Serial {
        entry: "unionFind",
        make_case: |random| {
            Case::default()
                .with("edges", random.ints(60_000, 0..30_000))
                .with("parents", vec![0i32; 30_000])
        },
        in_rust: union_find,
    },
    Serial {
        entry: "lorenz",
        make_case: |_| {
            Case::default()
                .with("path", zeros(3 * 30_000))
                .with("dt", 1e-3f32)
                .with("steps", 30_000)
        },
        in_rust: lorenz,
    },
];

pub fn run(wants: impl Fn(&str) -> bool, rounds: usize) -> Result<()> {
    let programs = Vec::from_iter(PROGRAMS.iter().filter(|program| wants(program.entry)));
    ensure!(!programs.is_empty(), "no serial program has such a name");
    let source = tree::read("xtask/kernels/serial.shade.ts")?;
    println!("Milliseconds for serial programs\n");
    println!("| Program | Ours | Rust | Ours / Rust |\n|---|---|---|---|");
    let mut ratios = Vec::new();
    for program in programs {
        ratios.push(compare(program, &source, rounds).context(program.entry)?);
    }
    println!("| **geometric mean** | | | {:.2}x |", geometric_mean(&ratios));
    println!("| **worst** | | | {:.2}x |\n", ratios.iter().copied().fold(0.0, f64::max));
    Ok(())
}

/// Prints a row, and gives our time over Rust's.
fn compare(program: &Serial, source: &str, rounds: usize) -> Result<f64> {
    let original = (program.make_case)(&mut Random::seeded());
    let mut ours = Ours::new(source, program.entry, &Options::default(), original.clone())?;
    ours.warm_up()?;
    let mut arguments = original.arguments.clone();
    let mut time_rust = || {
        for at in &original.restored {
            arguments[*at].restore(&original.arguments[*at]);
        }
        timed(|| {
            (program.in_rust)(std::hint::black_box(&mut arguments));
            Ok(())
        })
    };
    let times = best_of_rounds(rounds, 2, |side| match side {
        0 => ours.take_turn(),
        _ => best_within(TURN, &mut time_rust),
    })?;
    let mut pairs = ours.case.arguments.iter().zip(&arguments);
    ensure!(pairs.all(|(ours, rust)| ours.bytes() == rust.bytes()), "the Rust gives other bits");
    let ratio = times[0].div_duration_f64(times[1]);
    let [ours, rust] = [times[0], times[1]].map(milliseconds);
    println!("| {} | {ours} | {rust} | {ratio:.2}x |", program.entry);
    Ok(ratio)
}

fn running_total(arguments: &mut [Argument]) {
    let [Floats(values), Floats(totals)] = arguments else { unreachable!() };
    let mut total = 0.0;
    for (value, slot) in values.iter().zip(totals) {
        total += value;
        *slot = total;
    }
}

fn heap_sort(arguments: &mut [Argument]) {
    fn sift_down(heap: &mut [i32], mut parent: usize) {
        while 2 * parent + 1 < heap.len() {
            let mut child = 2 * parent + 1;
            if child + 1 < heap.len() && heap[child] < heap[child + 1] {
                child += 1;
            }
            if heap[parent] >= heap[child] {
                break;
            }
            heap.swap(parent, child);
            parent = child;
        }
    }
    let [Ints(keys)] = arguments else { unreachable!() };
    for start in (0..keys.len() / 2).rev() {
        sift_down(keys, start);
    }
    for end in (1..keys.len()).rev() {
        keys.swap(0, end);
        sift_down(&mut keys[..end], 0);
    }
}

fn edit_distances(arguments: &mut [Argument]) {
    let [Ints(a), Ints(b), Ints(table)] = arguments else { unreachable!() };
    let (a, b, table) = (&a[..], &b[..], &mut table[..]);
    let width = b.len() + 1;
    for (j, distance) in table[..width].iter_mut().enumerate() {
        *distance = j as i32;
    }
    for i in 1..a.len() + 1 {
        table[i * width] = i as i32;
        for j in 1..width {
            let at = i * width + j;
            let replaced = table[at - width - 1] + i32::from(a[i - 1] != b[j - 1]);
            table[at] = replaced.min(table[at - width] + 1).min(table[at - 1] + 1);
        }
    }
}

fn union_find(arguments: &mut [Argument]) {
    fn find(parents: &mut [i32], mut node: i32) -> i32 {
        while parents[node as usize] != node {
            parents[node as usize] = parents[parents[node as usize] as usize];
            node = parents[node as usize];
        }
        node
    }
    let [Ints(edges), Ints(parents)] = arguments else { unreachable!() };
    for (node, parent) in parents.iter_mut().enumerate() {
        *parent = node as i32;
    }
    for [from, to] in edges.as_chunks().0 {
        let a = find(parents, *from);
        let b = find(parents, *to);
        parents[a.max(b) as usize] = a.min(b);
    }
}

fn lorenz(arguments: &mut [Argument]) {
    let [Floats(path), Float(dt), Whole(steps)] = arguments else { unreachable!() };
    let dt = *dt;
    let [mut x, mut y, mut z] = [1f32; 3];
    for point in &mut path.as_chunks_mut().0[..*steps as usize] {
        let dx = 10.0 * (y - x);
        let dy = x * (28.0 - z) - y;
        let dz = x * y - 2.5 * z;
        x += dt * dx;
        y += dt * dy;
        z += dt * dz;
        *point = [x, y, z];
    }
}
