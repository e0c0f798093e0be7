//! `typeshade explain`.

/// The page of a code or a rule; without one, the list of them all.
pub fn explain(topic: Option<&str>) -> anyhow::Result<String> {
    let Some(topic) = topic else {
        let codes = typeshade::Code::ALL.iter().map(|code| format!("{code}: {}\n", code.meaning()));
        return Ok(typeshade::rules().map(|rule| format!("{rule}\n")).chain(codes).collect());
    };
    let unknown = || {
        anyhow::anyhow!("`{topic}` is neither a code nor a rule; `typeshade explain` lists them")
    };
    typeshade::explain(topic).ok_or_else(unknown)
}
