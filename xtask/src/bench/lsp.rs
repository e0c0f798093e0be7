//! The time from a keystroke to its diagnostics, beside TypeScript's servers on the same edits.

mod program;
mod servers;

use std::io::{self, BufReader};
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;
use std::{env, fs, thread};

use anyhow::{Context, Result, ensure};
use serde_json::json;
use tempfile::TempDir;

use self::program::{file_name, keystrokes, sources};
use self::servers::{Protocol, Server};
use super::compile::memory_kib_of;
use super::timing::{milliseconds, timed};
use crate::tree;

#[derive(clap::Args)]
pub struct Args {
    /// The number of files.
    #[arg(long, default_value_t = 20)]
    files: usize,
    /// The least number of lines in all of them.
    #[arg(long, default_value_t = 5000)]
    lines: usize,
    /// The number of keystrokes that are timed, after as many that warm each server up.
    #[arg(long, default_value_t = 230)]
    keystrokes: usize,
    /// The number of edits over which memory is watched.
    #[arg(long, default_value_t = 10_000)]
    edits: usize,
    /// Leaves TypeScript's servers out.
    #[arg(long)]
    alone: bool,
    /// Is our server, as `typeshade lsp` is.
    #[arg(long, hide = true)]
    serve: bool,
}

/// Before each timed keystroke, so that no server is timed against the background work of another.
const PAUSE: Duration = Duration::from_millis(20);

const QUERIES: [&str; 5] = [
    "textDocument/completion",
    "textDocument/signatureHelp",
    "textDocument/hover",
    "textDocument/inlayHint",
    "textDocument/semanticTokens/full",
];

struct Project {
    folder: TempDir,
    files: Vec<(PathBuf, String)>,
}

impl Project {
    fn new(args: &Args) -> Result<Project> {
        let folder = tempfile::tempdir()?;
        let named = sources(args.files, args.lines).into_iter().enumerate();
        let files: Vec<_> =
            named.map(|(at, text)| (folder.path().join(file_name(at)), text)).collect();
        files.iter().try_for_each(|(path, text)| fs::write(path, text))?;
        let options = json!({
            "lib": ["es2023"], "types": [], "strict": true, "noEmit": true, "skipLibCheck": true,
            "module": "preserve", "allowImportingTsExtensions": true,
        });
        fs::write(
            folder.path().join("tsconfig.json"),
            json!({ "compilerOptions": options }).to_string(),
        )?;
        fs::write(folder.path().join("typeshade.d.ts"), typeshade::type_declarations())?;
        Ok(Project { folder, files })
    }

    /// A server with some files open. The deepest is opened first, so that none is checked twice.
    fn serve(&self, protocol: Protocol, open: &[usize]) -> Result<Server> {
        let packages = || tree::with_packages("xtask/typescript").map(|it| it.join("node_modules"));
        let (program, arguments): (PathBuf, Vec<PathBuf>) = match protocol {
            Protocol::Pushing => {
                (env::current_exe()?, ["bench", "lsp", "--serve"].map(Into::into).into())
            }
            Protocol::Pulling => {
                let package = fs::read_dir(packages()?.join("@typescript"))?.next();
                let native = package.context("TypeScript 7 has no build for this machine")??.path();
                (native.join("lib/tsc"), ["--lsp", "--stdio"].map(Into::into).into())
            }
            Protocol::Tsserver => {
                let script = packages()?.join("typescript-6/lib/tsserver.js");
                ("node".into(), vec![script, "--disableAutomaticTypingAcquisition".into()])
            }
        };
        let mut command = Command::new(program);
        command.args(arguments);
        let mut server = Server::start(command, protocol, self.folder.path())?;
        for (path, text) in open.iter().rev().map(|file| &self.files[*file]) {
            ensure!(server.open(path, text)? == 0, "{} has diagnostics", path.display());
        }
        Ok(server)
    }
}

/// The median and the 95th percentile.
fn percentiles(mut times: Vec<Duration>) -> [Duration; 2] {
    times.sort();
    [50, 95].map(|percent| times[(times.len() * percent).div_ceil(100) - 1])
}

fn shown([median, slow]: [Duration; 2]) -> String {
    format!("{} / {}", milliseconds(median), milliseconds(slow))
}

/// The servers take turns at each keystroke, so that a busy spell hits them all alike.
fn race(project: &Project, args: &Args, name: &str, edited: usize, open: &[usize]) -> Result<()> {
    let protocols = [Protocol::Pushing, Protocol::Tsserver, Protocol::Pulling];
    let protocols = &protocols[..if args.alone { 1 } else { 3 }];
    let mut servers =
        protocols.iter().map(|it| project.serve(*it, open)).collect::<Result<Vec<_>>>()?;
    let (path, text) = &project.files[edited];
    let mut times = vec![Vec::new(); servers.len()];
    let mut settled = Vec::new();
    let mut faulty = vec![0; servers.len()];
    for key in keystrokes(text).take(2 * args.keystrokes) {
        for (at, server) in servers.iter_mut().enumerate() {
            thread::sleep(PAUSE);
            let time = timed(|| server.press(path, &key).map(|count| faulty[at] += count.min(1)))?;
            times[at].push(time);
            if at == 0 {
                let has_importers = open.iter().any(|file| *file < edited);
                settled.push(
                    time + timed(|| if has_importers { server.await_importers() } else { Ok(()) })?,
                );
            }
        }
    }
    ensure!(
        faulty.iter().all(|count| *count > args.keystrokes),
        "a server missed errors: {faulty:?}"
    );
    let warm = |mut times: Vec<Duration>| percentiles(times.split_off(args.keystrokes));
    let times: Vec<_> = times.into_iter().map(warm).collect();
    print!("| {name} | {} | {} |", shown(times[0]), shown(warm(settled)));
    for peer in &times[1..] {
        let [median, slow] = [0, 1].map(|at| peer[at].div_duration_f64(times[0][at]));
        print!(" {} | {median:.1}x / {slow:.1}x |", shown(*peer));
    }
    println!();
    Ok(())
}

/// Edits the root, with the queries that an editor sends after every tenth keystroke.
fn endure(project: &Project, args: &Args) -> Result<()> {
    let mut server = project.serve(Protocol::Pushing, &[0])?;
    let (path, text) = &project.files[0];
    let mut times = QUERIES.map(|_| Vec::new());
    let mut memory = Vec::new();
    for (count, key) in (1..=args.edits).zip(keystrokes(text)) {
        server.press(path, &key)?;
        for (method, times) in QUERIES.iter().zip(&mut times).filter(|_| count % 10 == 1) {
            times.push(timed(|| server.query(method, path, &key))?);
        }
        if count.is_multiple_of(args.edits.div_ceil(5)) {
            let resident = memory_kib_of(server.process.id(), "VmRSS");
            memory
                .extend(resident.map(|kib| format!("{:.1} MiB after {count}", kib as f64 / 1024.)));
        }
    }
    println!("\nResident memory: {} edits.\n", memory.join(", "));
    for (method, times) in QUERIES.iter().zip(times) {
        println!("{method}: {} ms", shown(percentiles(times)));
    }
    Ok(())
}

pub fn run(args: Args) -> Result<()> {
    if args.serve {
        typeshade_lsp::serve(Default::default(), BufReader::new(io::stdin()), io::stdout());
        return Ok(());
    }
    ensure!(
        args.files > 0 && args.keystrokes >= 100 && args.edits > 0,
        "there is too little to measure"
    );
    let project = Project::new(&args)?;
    let lines: usize = project.files.iter().map(|(_, text)| text.lines().count()).sum();
    println!(
        "{lines} lines in {} files. Milliseconds: the median / the 95th percentile.\n",
        args.files
    );
    println!(
        "| Typing in | Ours | With all importers | tsserver 6 | Ratio | TypeScript 7 | Ratio |"
    );
    println!("|---|---|---|---|---|---|---|");
    let all = Vec::from_iter(0..args.files);
    race(&project, &args, "the root", 0, &[0])?;
    race(
        &project,
        &args,
        "a middle file, with the root open",
        args.files / 2,
        &[0, args.files / 2],
    )?;
    race(&project, &args, "the deepest file, with all open", args.files - 1, &all)?;
    endure(&project, &args)
}
