//! Stepping, and Rule 11.9 for stepped runs.

use typeshade_oracle::{Oracle, Reason, Resume, Stop};
use typeshade_runtime::{Executor, Job, OutOfRange, RunOptions};

use crate::compile;

const SOURCE: &str = "
function twice(x: u32): u32 {
  const doubled = x * 2;
  return doubled;
}
@compute([4]) export function main(@builtin(\"local_invocation_index\") lane: u32) {
  let total: u32 = lane;
  for (let k: u32 = 0; k < 2; k++) {
    total += twice(k + 1);
  }
  workgroupBarrier();

  console.log(total);
}";

/// Steps the third invocation, and gives the lines that it stops at.
fn lines(mut on_stop: impl FnMut(&mut Stop<'_, '_, '_>) -> Resume) -> Vec<u32> {
    let module = compile(SOURCE);
    let entry = module.exports["main"];
    let options = RunOptions::default();
    let mut lines = Vec::new();
    let oracle = Oracle::new(module, OutOfRange::Trap);
    let job = || Job::Dispatch { entry, workgroups: [1; 3] };
    let stepped = oracle.debug(job(), &mut Vec::new(), &options, [2, 0, 0], &mut |stop| {
        lines.push(stop.location().line);
        on_stop(stop)
    });
    assert_eq!(stepped, oracle.run(job(), &mut Vec::new(), &options));
    assert_eq!(stepped.unwrap().events.len(), 4);
    lines
}

#[test]
fn steps_go_into_over_and_out_of_calls() {
    assert_eq!(lines(|_| Resume::Into), [7, 8, 9, 3, 4, 8, 9, 3, 4, 8, 11, 13]);
    assert_eq!(lines(|_| Resume::Over), [7, 8, 9, 8, 9, 8, 11, 13]);
    let out_of_calls = |stop: &mut Stop<'_, '_, '_>| {
        if stop.stack().len() > 1 { Resume::Out } else { Resume::Into }
    };
    assert_eq!(lines(out_of_calls), [7, 8, 9, 3, 8, 9, 3, 8, 11, 13]);
}

#[test]
fn a_breakpoint_shows_the_calls_and_their_locals() {
    let mut stacks = Vec::new();
    let stopped = lines(|stop| {
        let file = stop.location().file.clone();
        if stop.reason() == Reason::Step {
            assert_eq!(
                [4, 12, 99].map(|line| stop.set_breakpoint(&file, line)),
                [Some(4), Some(13), None]
            );
        }
        let frames = stop.stack().into_iter().map(|frame| {
            let locals: String =
                frame.locals.iter().map(|(name, value)| format!(" {name}={value}")).collect();
            format!("{}:{}{locals}", frame.function, frame.location.line)
        });
        stacks.push(frames.collect::<Vec<_>>().join(", "));
        Resume::Continue
    });
    assert_eq!(stopped, [7, 4, 4, 13]);
    assert_eq!(
        stacks[2..],
        ["twice:4 x=2 doubled=4, main:9 lane=2 total=4 k=1", "main:13 lane=2 total=8"]
    );
}
