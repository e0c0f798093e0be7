//! Every run of every golden `.case.json`, on the oracle, the CPU at both levels, and the GPU
//! (Rules 8.22, 11.9 and 11.22).

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value as Json;
use typeshade::runtime::{CallError, GpuError, Runtime, Tier};
use typeshade::{Compiler, Disk, Level, Options, OutOfRange};

use super::{gpu, report};

fn case_files(folder: &Path, found: &mut Vec<PathBuf>) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            case_files(&path, found);
        } else if path.to_string_lossy().ends_with(".case.json") {
            found.push(path);
        }
    }
}

/// Replaces each `{"$cycle": [...], "length": N}` by the list that it stands for.
pub(super) fn expand(json: &mut Json) {
    if let (Some(items), Some(length)) = (json["$cycle"].as_array(), json["length"].as_u64()) {
        *json = items.iter().cycle().take(length as usize).cloned().collect();
    }
    match json {
        Json::Array(items) => items.iter_mut().filter(|item| !item.is_number()).for_each(expand),
        Json::Object(fields) => fields
            .values_mut()
            .filter(|field| field.is_object() || field.is_array())
            .for_each(expand),
        _ => {}
    }
}

pub(super) fn workgroups(run: &Json) -> Option<[u32; 3]> {
    let given = run["workgroups"].as_array()?;
    Some([0, 1, 2].map(|axis| given.get(axis).map_or(1, |count| count.as_u64().unwrap() as u32)))
}

/// The first difference. An expected object names only the keys that matter.
fn mismatch(want: &Json, got: &Json, tolerance: f64) -> Option<String> {
    let same = match (want, got, want.as_f64().zip(got.as_f64())) {
        (Json::Object(fields), Json::Object(_), _) => {
            let differs = |(key, want): (&String, _)| {
                Some(format!(".{key}{}", mismatch(want, &got[key], tolerance)?))
            };
            return fields.iter().find_map(differs);
        }
        (Json::Array(wanted), Json::Array(items), _) if wanted.len() == items.len() => {
            let differs =
                |(at, (want, got))| Some(format!("[{at}]{}", mismatch(want, got, tolerance)?));
            return wanted.iter().zip(items).enumerate().find_map(differs);
        }
        (.., Some((a, b))) if tolerance > 0.0 => {
            (a - b).abs() <= tolerance * a.abs().max(b.abs()).max(1.0)
        }
        (.., Some((a, b))) if want.is_f64() => a as f32 == b as f32,
        (.., Some((a, b))) => a == b,
        _ => want == got,
    };
    (!same).then(|| format!(": {:.80}, expected {:.80}", got.to_string(), want.to_string()))
}

/// The faults of one case, and how many runs it had.
fn check(path: &Path, runtime: &Runtime, level: Level, faults: &mut Vec<String>) -> usize {
    let case: Json = serde_json::from_str(&fs::read_to_string(path).unwrap()).unwrap();
    let on_this_tier = |run: &&Json| {
        run["tiers"]
            .as_array()
            .is_none_or(|tiers| tiers.iter().any(|tier| tier == runtime.tier().name()))
    };
    let runs: Vec<_> =
        case["runs"].as_array().into_iter().flatten().filter(on_this_tier).cloned().collect();
    if runs.is_empty() {
        return 0;
    }
    let has_flag = |flag: &str| {
        case["flags"].as_array().is_some_and(|flags| flags.iter().any(|given| given == flag))
    };
    let options = Options {
        level,
        core_type_inference: !has_flag("--no-core-type-inference"),
        out_of_range: if has_flag("clamp") { OutOfRange::Clamp } else { OutOfRange::Trap },
        ..Options::default()
    };
    let source = path.to_string_lossy().replace(".case.json", ".shade.ts");
    let compiled = Compiler::with_host(options, Disk).compile(&source);
    let Ok(program) = compiled.inspect_err(|error| faults.push(error.to_string())) else {
        return 0;
    };
    let count = runs.len();
    for mut run in runs {
        expand(&mut run);
        let entry = run["entry"].as_str().unwrap();
        let input = run.get("input").cloned().unwrap_or(serde_json::json!({}));
        let fault = match report(runtime, &program, entry, &input, workgroups(&run)) {
            Err(CallError::Gpu(cut @ GpuError::LoopCutShort))
                if std::env::var_os("CI").is_none() =>
            {
                eprintln!("skipped {source}: {cut}");
                None
            }
            Err(error) => Some(format!(": {error}")),
            Ok(got) if got.get("trap").is_some() != run.get("trap").is_some() => {
                Some(format!(": trap {}", got["trap"]))
            }
            Ok(got) => ["result", "outputs", "console", "loops", "trap"].iter().find_map(|key| {
                let tolerance = run["tolerance"].as_f64().unwrap_or(0.0);
                Some(format!(" {key}{}", mismatch(run.get(key)?, &got[key], tolerance)?))
            }),
        };
        faults.extend(fault.map(|fault| format!("{source}, {entry}{fault}")));
    }
    count
}

fn all_cases_pass(runtime: &Runtime, level: Level) {
    let (mut files, mut faults) = (Vec::new(), Vec::new());
    case_files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../goldens"), &mut files);
    files.sort();
    let runs: usize = files.iter().map(|path| check(path, runtime, level, &mut faults)).sum();
    assert!(runs > 0, "no golden has a run");
    assert!(faults.is_empty(), "{} of {runs} runs fail:\n{}", faults.len(), faults.join("\n"));
}

#[test]
fn on_the_oracle() {
    all_cases_pass(&Runtime::new(Tier::Oracle), Level::O1);
}

#[test]
fn on_the_cpu_at_level_0() {
    all_cases_pass(&Runtime::new(Tier::Cpu), Level::O0);
}

#[test]
fn on_the_cpu_at_level_1() {
    all_cases_pass(&Runtime::new(Tier::Cpu), Level::O1);
}

#[test]
fn on_the_gpu() {
    gpu().inspect(|gpu| all_cases_pass(gpu, Level::O1));
}
