//! A real editor, set up by the lines of the manual.

use std::path::Path;
use std::process::Command;

use crate::project::Project;

const MANUAL: &str = include_str!("../../../../../docs/editors.md");
const SOURCE: &str = "import { GAIN } from './lib.shade.ts';
export function f(速さ: vec2): f32 {
  let total = /* 😀 */ lerp(速さ.x, GAIN, 0.5);
  console.log('total', total);
  return total;
}
";

fn has_neovim() -> bool {
    let mut probe = Command::new("nvim");
    probe.args(["--clean", "--headless", "+if has('nvim-0.11') | q | else | cq | endif"]);
    probe.output().is_ok_and(|done| done.status.success())
}

#[test]
fn neovim_shows_mends_renames_and_runs() {
    if !has_neovim() {
        assert!(std::env::var_os("CI").is_none(), "Neovim 0.11 or later is not on the PATH");
        return eprintln!("skipped: Neovim 0.11 or later is not on the PATH");
    }
    let project = Project::new("");
    project.write("a.shade.ts", format!("'use typeshade';\n{SOURCE}").replace('\n', "\r\n"));
    project.write("lib.shade.ts", "'use typeshade';\nexport const GAIN = 3;\n");
    project.write("package.json", "{}");
    project.write("init.lua", MANUAL.split("```lua").nth(1).unwrap().split("```").next().unwrap());
    project.write("session.lua", include_str!("session.lua"));
    let server = Path::new(env!("CARGO_BIN_EXE_typeshade")).parent().unwrap().to_owned();
    let others = std::env::var_os("PATH").unwrap();
    let path = std::env::join_paths([server].into_iter().chain(std::env::split_paths(&others)));
    let mut neovim = Command::new("nvim");
    neovim.args(["--clean", "--headless", "-n", "-u", "init.lua", "-l", "session.lua"]);
    neovim
        .current_dir(&project.0)
        .env("PATH", path.unwrap())
        .env("XDG_STATE_HOME", project.0.path());
    let done = neovim.output().unwrap();
    assert!(done.status.success(), "{}", String::from_utf8_lossy(&done.stderr));
    assert_eq!(project.read("lib.shade.ts"), "'use typeshade';\nexport const BOOST = 3;\n");
    assert!(project.read("a.shade.ts").contains("/* 😀 */ mix(速さ.x, BOOST, 0.5);\r\n"));
}
