//! The pages of the diagnostic codes and the rules.

use crate::Code;

const RULES: &[&str] = include!(concat!(env!("OUT_DIR"), "/rules.rs"));

/// A rule's heading, such as `Rule 7.2: Mappings`.
fn heading(item: &str) -> &str {
    item.lines().next().unwrap_or_default().trim_start_matches("# ")
}

/// The heading of every rule, in order.
pub fn rules() -> impl Iterator<Item = &'static str> {
    RULES.iter().map(|item| heading(item))
}

/// The page of a code such as `TS8071` or a rule such as `7.2`, as Markdown.
pub fn explain(topic: &str) -> Option<String> {
    let number =
        topic.trim().trim_start_matches(|letter: char| letter.is_alphabetic() || letter == ' ');
    if let Ok(code) = Code::try_from(format!("TS{number}")) {
        let mut page = format!("# {code}\n\n{}\n\n{}\n", code.meaning(), code.remedy());
        let citing: Vec<_> = RULES
            .iter()
            .filter(|item| item.contains(&code.to_string()))
            .map(|item| heading(item))
            .collect();
        if !citing.is_empty() {
            page += &format!("\n## Rules\n\n- {}\n", citing.join("\n- "));
        }
        return Some(page);
    }
    let item = RULES.iter().find(|item| heading(item).starts_with(&format!("Rule {number}:")))?;
    Some(item.split("\n## Verified by").next().unwrap_or(item).to_owned())
}
