//! Node, running a program's source as TypeScript.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::observe::Case;

pub struct Node {
    process: Child,
    answers: BufReader<ChildStdout>,
}

/// The same value with every number as a float, since JavaScript has only those.
fn as_floats(value: &Value) -> Value {
    match value {
        Value::Number(number) => json!(number.as_f64().map(|number| number + 0.0)),
        Value::Array(items) => items.iter().map(as_floats).collect(),
        Value::Object(fields) => {
            fields.iter().map(|(name, field)| (name.clone(), as_floats(field))).collect()
        }
        other => other.clone(),
    }
}

impl Node {
    pub fn start() -> Result<Node> {
        let folder = crate::tree::with_packages("xtask/node")?;
        let mut process = Command::new("node")
            .arg(folder.join("run.mjs"))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .context("cannot start node")?;
        let answers = BufReader::new(process.stdout.take().context("node has no output")?);
        Ok(Node { process, answers })
    }

    /// Without Node a test leaves it out, except in CI.
    #[cfg(test)]
    pub fn for_a_test() -> Option<Node> {
        match Node::start() {
            Err(error) if std::env::var_os("CI").is_some() => panic!("{error:#}"),
            started => started.inspect_err(|error| eprintln!("skipped: {error:#}")).ok(),
        }
    }

    fn answer(&mut self, case: &Case) -> Result<Value> {
        let lists: &[_] = if case.source.contains("kept.push") { &["kept"] } else { &[] };
        self.ask(
            &json!({ "source": case.source, "entry": "main", "input": case.input, "lists": lists }),
        )
    }

    /// The answer for a program's `main` where nothing traps, as in plain JavaScript.
    #[cfg(test)]
    pub fn answer_as_written(&mut self, source: &str, input: &Value) -> Result<Value> {
        self.ask(&json!({ "source": source, "entry": "main", "input": input, "lists": [], "unchecked": true }))
    }

    fn ask(&mut self, request: &Value) -> Result<Value> {
        writeln!(self.process.stdin.as_mut().context("node has no input")?, "{request}")?;
        let mut line = String::new();
        self.answers.read_line(&mut line)?;
        Ok(serde_json::from_str(&line)?)
    }

    /// Whether the program traps, or computes a number that an `f32` would round.
    pub fn meets_a_difference(&mut self, case: &Case) -> Result<bool> {
        let answer = self.answer(case)?;
        Ok(answer["inexact"] == true || !answer["trap"].is_null())
    }

    pub fn agrees(&mut self, case: &Case, expected: &Value) -> Result<()> {
        let answer = self.answer(case)?;
        ensure!(
            answer["error"].is_null() && expected["trap"].is_null() == answer["trap"].is_null(),
            "we have {expected}, but it answers {answer}"
        );
        let events: Value = expected["events"]
            .as_array()
            .into_iter()
            .flatten()
            .map(|event| event["args"].clone())
            .collect();
        let outputs = expected["outputs"]
            .as_object()
            .into_iter()
            .flatten()
            .map(|(name, ours)| (ours, &answer["outputs"][name]));
        for (ours, theirs) in
            [(&expected["result"], &answer["result"]), (&events, &answer["events"])]
                .into_iter()
                .chain(outputs)
        {
            ensure!(
                as_floats(ours) == as_floats(theirs),
                "we have {ours}, but it answers {answer}"
            );
        }
        Ok(())
    }
}

impl Drop for Node {
    fn drop(&mut self) {
        drop(self.process.stdin.take());
        _ = self.process.wait();
    }
}
