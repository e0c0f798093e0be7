//! Asks about the name at a cursor, in a statement that may not parse yet.
//!
//! The statement is finished in a few ways, each closer to nothing but that name, until the compiler
//! has an answer. No byte up to the cursor moves.

use std::path::Path;

use typeshade::analysis::{Span, normalised, tokens};

use crate::ide::Ide;
use crate::lexical::{Before, Opener};
use crate::view::View;

fn brace_balance(text: &str) -> i64 {
    tokens(text).map(|(_, token)| i64::from(token == "{") - i64::from(token == "}")).sum()
}

/// `head`, then the braces that the file lacks, then `tail`.
fn balanced(head: &str, tail: &str) -> String {
    let lacking = brace_balance(head) + brace_balance(tail);
    let braces = if lacking < 0 { "{" } else { "}" }.repeat(lacking.unsigned_abs() as usize);
    format!("{head}{braces}{tail}")
}

/// What closes the brackets that the statement has opened.
fn closers(before: &Before<'_>, open: &[Opener]) -> String {
    let mut closers = String::new();
    for opener in open.iter().rev() {
        if before.back(opener.at, 1) == "for"
            && !before.tokens[opener.at..].iter().any(|it| it.1 == "of")
        {
            closers += &";".repeat(2u32.saturating_sub(opener.semicolons) as usize);
        }
        closers.push(opener.closer);
    }
    closers
}

/// The texts to try. `word` is the name so far, and `mark` goes after it.
fn attempts(text: &str, word: Span, mark: &str) -> Vec<String> {
    let before = Before::of(text, word.start);
    let head = format!("{}{mark}", &text[..word.end as usize]);
    let rest = &text[word.end as usize..];
    let later_lines = &rest[rest.find(['\r', '\n']).unwrap_or(rest.len())..];
    let block = before.open.iter().rposition(|opener| opener.is_block);
    let closers = closers(&before, &before.open[block.map_or(0, |block| block + 1)..]);
    let mut attempts = vec![format!("{head}{rest}")];
    for ending in [";", " {}", ": 0;"] {
        attempts.push(balanced(&format!("{head}{closers}{ending}"), later_lines));
    }
    // The statement shrinks to the chain of members that ends with the name.
    let is_member = before.last(0) == ".";
    let chain = if is_member { before.chain_start() } else { Some(word.start) };
    if let (Some(block), Some(chain)) = (block, chain) {
        let outermost = before.open.get(block + 1).map_or(before.tokens.len(), |opener| opener.at);
        let outermost =
            before.tokens.get(outermost).map_or(chain, |(span, _)| span.start.min(chain));
        let first = text[..outermost as usize].rfind([';', '{', '}', '\n']).map_or(0, |at| at + 1);
        let blank = " ".repeat(chain as usize - first);
        let head = format!("{}{blank}{};", &head[..first], &head[chain as usize..]);
        attempts.push(balanced(&head, later_lines));
    }
    attempts
}

impl Ide {
    /// The first answer that a question has for some way of finishing the statement at a word.
    pub(crate) fn probe<R>(
        &mut self,
        path: &Path,
        word: Span,
        mark: &str,
        mut ask: impl FnMut(&View) -> Option<R>,
    ) -> Option<R> {
        let path = &normalised(path);
        let text = self.files.text(path)?;
        let root = self.widest_root(path)?;
        attempts(&text, word, mark).iter().find_map(|attempt| {
            root.supposing(path, attempt, |compiler, root| {
                ask(&View::of(compiler.snapshot(root).ok()?, path)?)
            })
        })
    }
}
