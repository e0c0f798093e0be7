//! The files of this repository.

use std::path::{Path, PathBuf};

/// The repository's root.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is inside the workspace")
}

/// The files below a folder of the repository, sorted, as paths from the root.
pub fn files(folder: &str) -> anyhow::Result<Vec<PathBuf>> {
    let walk = walkdir::WalkDir::new(root().join(folder)).sort_by_file_name().into_iter();
    let entries = walk
        .filter_entry(|entry| entry.file_name() != "node_modules" && entry.file_name() != "target");
    let mut found = Vec::new();
    for entry in entries {
        let entry = entry?;
        if entry.file_type().is_file() {
            found.push(entry.path().strip_prefix(root())?.to_owned());
        }
    }
    Ok(found)
}

pub fn read(path: impl AsRef<Path>) -> std::io::Result<String> {
    std::fs::read_to_string(root().join(path))
}

/// A folder of scripts, with the npm packages that its lock file names installed.
pub fn with_packages(folder: &str) -> anyhow::Result<PathBuf> {
    use anyhow::Context;
    let folder = root().join(folder);
    if !folder.join("node_modules").exists() {
        let npm = std::process::Command::new("npm")
            .args(["ci", "--no-audit", "--no-fund"])
            .current_dir(&folder)
            .status();
        anyhow::ensure!(
            npm.context("cannot run npm; install Node.js")?.success(),
            "`npm ci` failed"
        );
    }
    Ok(folder)
}
