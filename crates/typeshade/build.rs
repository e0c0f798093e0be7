//! Embeds the rule items, so that `explain` prints the texts that the tests are held to.

use std::fmt::Write;
use std::path::PathBuf;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // `rules` is a link to the repository's items, which packaging turns into a copy. A checkout
    // without links has a file there that holds the link's target.
    let link = PathBuf::from(std::env::var("CARGO_MANIFEST_DIR")?).join("rules");
    let folder = std::fs::read_to_string(&link)
        .map_or(link.clone(), |target| link.with_file_name(target.trim()));
    println!("cargo::rerun-if-changed={}", folder.display());
    let mut items = std::fs::read_dir(folder)?
        .map(|entry| Ok(entry?.path()))
        .collect::<std::io::Result<Vec<_>>>()?;
    items.sort();
    let mut table = String::from("&[");
    for item in items {
        write!(table, "{:?},", std::fs::read_to_string(item)?)?;
    }
    Ok(std::fs::write(PathBuf::from(std::env::var("OUT_DIR")?).join("rules.rs"), table + "]")?)
}
