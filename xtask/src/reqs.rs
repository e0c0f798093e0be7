//! Keeps the rule items in `reqs/rules`, their tests, their queries and the code that cites them in step.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::LazyLock;

use anyhow::{Result, ensure};
use regex::Regex;
use typeshade::stages::QUERIES;

use crate::tree;

const MAPPINGS: std::ops::RangeInclusive<u32> = 1..=39;
const MAPPINGS_PAGE: &str = "docs/mappings.md";

/// The front end's queries. Those behind it are [`QUERIES`].
const FRONT_END_QUERIES: &[&str] = &[
    "parse",
    "file_scope",
    "resolve",
    "lineage",
    "shape",
    "global",
    "fact",
    "infer",
    "check",
    "check_file",
    "lower",
    "check_flow",
    "file_roots",
];

/// The text of an item's section.
fn section<'a>(item: &'a str, heading: &str) -> &'a str {
    let rest = item.split_once(&format!("\n## {heading}\n")).map_or("", |(_, rest)| rest);
    rest.split("\n## ").next().unwrap_or_default().trim()
}

/// The queries that an item names.
fn queries(item: &str) -> impl Iterator<Item = &str> {
    section(item, "Queries").split('`').skip(1).step_by(2)
}

fn query_faults(item: &str) -> Vec<String> {
    if queries(item).next().is_none() && !section(item, "Queries").starts_with("None. ") {
        return vec![
            "it needs `## Queries`, with their names or `None.` and the reason".to_owned(),
        ];
    }
    let unknown =
        queries(item).filter(|name| !FRONT_END_QUERIES.contains(name) && !QUERIES.contains(name));
    unknown.map(|name| format!("there is no query `{name}`")).collect()
}

/// The numbers in "Rule 7.9", "Rules 6.1 and 6.2" or "Rules 5.1 to 5.5" (its two ends).
fn cited(text: &str) -> BTreeSet<&str> {
    static CITATION: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"Rules?\s+(?:(?://[/!]?\s+)?\d+\.\d+(?:,\s+|\s+and\s+|\s+to\s+)?)+")
            .expect("valid")
    });
    static NUMBER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\d+\.\d+").expect("valid"));
    CITATION
        .find_iter(text)
        .flat_map(|citation| NUMBER.find_iter(citation.as_str()))
        .map(|number| number.as_str())
        .collect()
}

fn is_test(path: &str, text: &str) -> bool {
    path.starts_with("goldens/")
        || path.contains("/tests/")
        || path.starts_with("xtask/")
        || text.contains("#[test]")
}

/// The faults of one item, whose file name gives its number.
fn item_faults(number: &str, text: &str, read: impl Fn(&str) -> Option<String>) -> Vec<String> {
    let mut faults = Vec::new();
    if !text.starts_with(&format!("# Rule {number}: ")) || !text.contains("\n## Rationale\n") {
        faults.push("it needs the heading `# Rule N: Title` and a `## Rationale`".to_owned());
    }
    let listed = section(text, "Verified by");
    let files: Vec<_> = listed.lines().filter_map(|line| line.strip_prefix("- ")).collect();
    if files.is_empty() {
        faults.push("no test verifies it".to_owned());
    }
    for file in files {
        match read(file) {
            None => faults.push(format!("`{file}` does not exist")),
            Some(test) if !is_test(file, &test) => faults.push(format!("`{file}` is not a test")),
            Some(test) if !cited(&test).contains(number) => {
                faults.push(format!("`{file}` does not name it"))
            }
            Some(_) => {}
        }
    }
    faults
}

/// Each row of Rule 7.2 needs a golden, expected results, and a recorded difference in the manual.
fn mapping_faults(page: &str, goldens: &[String]) -> Vec<String> {
    let mut faults = Vec::new();
    for row in MAPPINGS {
        let prefix = format!("goldens/mappings/row-{row:02}-");
        let stem = goldens.iter().find_map(|file| {
            file.strip_suffix(".shade.ts").filter(|stem| stem.starts_with(&prefix))
        });
        let section = page
            .split("\n## ")
            .find(|section| section.starts_with(&format!("{row}. ")))
            .unwrap_or_default();
        let lacking = match stem {
            None => "a golden",
            Some(stem)
                if !tree::read(format!("{stem}.case.json"))
                    .is_ok_and(|case| case.contains("\"runs\"")) =>
            {
                "a test with runs"
            }
            Some(stem) if !section.contains(&format!("<!-- {stem}.shade.ts -->")) => {
                "its example in the manual"
            }
            Some(_) if !section.contains("**Difference:** ") => "its recorded difference",
            Some(_) => continue,
        };
        faults.push(format!("row {row} of Rule 7.2 lacks {lacking}"));
    }
    faults
}

pub fn run() -> Result<()> {
    let mut items = BTreeMap::new();
    for path in tree::files("reqs/rules")? {
        let digits = path
            .file_stem()
            .and_then(|stem| stem.to_str()?.strip_prefix("RULE-")?.parse::<u32>().ok());
        let digits = digits
            .ok_or_else(|| anyhow::anyhow!("{} is not named like RULE-0702.md", path.display()))?;
        items.insert(format!("{}.{}", digits / 100, digits % 100), tree::read(&path)?);
    }
    let mut faults = Vec::new();
    for (number, text) in &items {
        faults.extend(
            item_faults(number, text, |file| tree::read(file).ok())
                .into_iter()
                .chain(query_faults(text))
                .map(|fault| format!("Rule {number}: {fault}")),
        );
    }
    let named: BTreeSet<_> = items.values().flat_map(|text| queries(text)).collect();
    let unnamed = QUERIES.iter().filter(|query| !named.contains(*query));
    faults.extend(unnamed.map(|query| format!("no rule names the query `{query}`")));
    let files = ["crates", "xtask", "goldens", "docs", "reqs"]
        .into_iter()
        .map(tree::files)
        .collect::<Result<Vec<_>>>()?
        .concat();
    for path in files.iter().filter(|path| *path != Path::new(file!())) {
        let text = tree::read(path).unwrap_or_default();
        let unknown = cited(&text).into_iter().filter(|number| !items.contains_key(*number));
        faults
            .extend(unknown.map(|number| {
                format!("{} cites Rule {number}, which has no item", path.display())
            }));
    }
    let names: Vec<_> =
        files.iter().map(|path| path.to_string_lossy().replace('\\', "/")).collect();
    faults.extend(mapping_faults(&tree::read(MAPPINGS_PAGE).unwrap_or_default(), &names));
    ensure!(faults.is_empty(), "{}", faults.join("\n"));
    let mut texts: Vec<_> = items.iter().collect();
    texts.sort_by_key(|(number, _)| {
        number.split('.').map(|part| part.parse().ok()).collect::<Vec<Option<u32>>>()
    });
    for (_, text) in texts {
        let heading = text.lines().next().unwrap_or_default().trim_start_matches("# ");
        let names: Vec<_> = queries(text).collect();
        println!("{heading:<48}{}", if names.is_empty() { "-".into() } else { names.join(", ") });
    }
    println!("{} rules and {} mappings are verified", items.len(), MAPPINGS.count());
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn requirements_hold() -> Result<()> {
        run()
    }

    #[test]
    fn an_item_fails_with_a_query_that_the_code_lacks() {
        let faults = |named: &str| query_faults(&format!("# Rule\n## Queries\n\n{named}\n"));
        assert_eq!(faults("`lower`, `evaluation_order`"), [""; 0]);
        assert_eq!(faults("None. It is about running a program."), [""; 0]);
        assert_eq!(faults("`lower`, `after_pass`"), ["there is no query `after_pass`"]);
        assert_eq!(faults("").len(), 1);
    }

    #[test]
    fn citations_are_found_in_lists_and_across_lines() {
        let found = cited("(Rules 6.1, 6.2 and\n/// 8.13) and Rule 7.2, row 4; version 3.00");
        assert_eq!(found.into_iter().collect::<Vec<_>>(), ["6.1", "6.2", "7.2", "8.13"]);
    }

    #[test]
    fn an_item_fails_without_a_test_that_names_it() {
        let item = |list: &str| {
            format!("# Rule 7.9: Order\ntext\n## Rationale\nwhy\n## Verified by\n{list}")
        };
        let faults =
            |list, test: &'static str| item_faults("7.9", &item(list), |_| Some(test.to_owned()));
        assert_eq!(faults("- a/tests/b.rs", "// Rule 7.9"), [""; 0]);
        assert_eq!(faults("- a/tests/b.rs", "// Rule 7.91"), ["`a/tests/b.rs` does not name it"]);
        assert_eq!(faults("- a/src/b.rs", "// Rule 7.9"), ["`a/src/b.rs` is not a test"]);
        assert_eq!(faults("", ""), ["no test verifies it"]);
        assert_eq!(mapping_faults("", &[]).len(), 39);
    }
}
