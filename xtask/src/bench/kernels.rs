//! The kernels that both tiers race, with their data.

pub mod argument;
pub mod case;
pub mod data;
pub mod kernel;
mod seen;
mod unseen;

use anyhow::{Result, ensure};

use self::kernel::{Kernel, Origin};
use super::timing::geometric_mean;

/// Which kernels run.
#[derive(clap::Args)]
pub struct Selection {
    /// Runs only the kernels whose names contain one of these, which commas separate.
    #[arg(value_delimiter = ',')]
    only: Vec<String>,
    /// Adds the kernels that the compiler is never tuned to. Keep it for the end of a round of tuning.
    #[arg(long)]
    unseen: bool,
}

impl Selection {
    pub fn wants(&self, name: &str) -> bool {
        self.only.is_empty() || self.only.iter().any(|part| name.contains(part))
    }

    pub fn kernels(&self) -> Result<Vec<&'static Kernel>> {
        let unseen = unseen::KERNELS.iter().filter(|_| self.unseen);
        let all = seen::KERNELS.iter().chain(unseen);
        let kernels = Vec::from_iter(all.filter(|kernel| self.wants(kernel.name)));
        ensure!(!kernels.is_empty(), "no kernel has such a name");
        Ok(kernels)
    }
}

/// Our speeds over a peer's, on one kernel.
pub struct Row {
    pub origin: Origin,
    pub speeds: Vec<f64>,
}

/// Prints the last lines of a table: the mean and the worst of each column of speeds, and then of
/// them all. So many columns before those stay empty.
pub fn print_summaries(rows: &[Row], skipped: usize) {
    let (unseen, seen): (Vec<_>, Vec<_>) =
        rows.iter().partition(|row| row.origin == Origin::Unseen);
    if !unseen.is_empty() && !seen.is_empty() {
        print_summary(", seen", &seen, skipped);
        print_summary(", unseen", &unseen, skipped);
    }
    print_summary("", &Vec::from_iter(rows), skipped);
}

fn print_summary(suffix: &str, rows: &[&Row], skipped: usize) {
    let column = |at: usize| Vec::from_iter(rows.iter().map(|row| row.speeds[at]));
    let mut columns = Vec::from_iter((0..rows[0].speeds.len()).map(column));
    columns.extend((columns.len() > 1).then(|| columns.concat()));
    let print = |name: &str, summarise: fn(&[f64]) -> f64| {
        let cells = columns.iter().map(|speeds| format!(" {} |", ratio(summarise(speeds))));
        println!("| **{name}{suffix}** |{}{}", " |".repeat(skipped), String::from_iter(cells));
    };
    print("geometric mean", geometric_mean);
    print("worst", |speeds| speeds.iter().copied().fold(f64::INFINITY, f64::min));
}

pub fn ratio(speed: f64) -> String {
    format!("{speed:.*}x", if speed < 0.1 { 3 } else { 2 })
}
