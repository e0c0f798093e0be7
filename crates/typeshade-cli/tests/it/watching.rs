//! `build --watch`.

use std::fs;

use crate::project::{Project, Running};

fn scale(factor: &str) -> String {
    format!("'use typeshade'\nexport function scale(x: f32) {{ return x * {factor} }}")
}

struct Watch<'a> {
    project: &'a Project,
    running: Running,
}

impl<'a> Watch<'a> {
    /// Watches `a.shade.ts` in a folder of the project.
    fn new(project: &'a Project, folder: &str) -> Watch<'a> {
        let mut command = project.command("build a.shade.ts --watch -o");
        command.arg(project.path("a.wgsl")).current_dir(project.path(folder));
        Watch { project, running: Running::new(command, b'\n', |child| child.stderr.take()) }
    }

    fn says(&self, verdict: &str) {
        while !self.running.piece().expect("the command has ended").starts_with(verdict) {}
    }

    /// Waits for a build whose output holds a factor.
    fn builds(&self, factor: &str) {
        self.says("built");
        while !self.project.read("a.wgsl").contains(factor) {
            self.says("built");
        }
    }
}

#[test]
fn an_import_is_followed_through_a_fault() {
    let project = Project::new("export { scale } from './b.shade';");
    project.write("b.shade.ts", scale("2.5"));
    let watch = Watch::new(&project, ".");
    watch.builds("2.5");
    project.write("b.shade.ts", scale("oops"));
    watch.says("could not build");
    assert!(project.read("a.wgsl").contains("2.5"));
    project.write("b.shade.ts", scale("4.5"));
    watch.builds("4.5");
}

#[test]
fn an_import_is_found_in_folders_that_are_new_or_replaced() {
    let project = Project::new("export { scale } from './lib/deep/b.shade';");
    let watch = Watch::new(&project, ".");
    watch.says("could not build");
    project.write("lib/deep/b.shade.ts", scale("1.5"));
    watch.builds("1.5");

    project.write("next/deep/b.shade.ts", scale("2.5"));
    fs::rename(project.path("lib"), project.path("old")).unwrap();
    fs::rename(project.path("next"), project.path("lib")).unwrap();
    watch.builds("2.5");

    fs::remove_dir_all(project.path("lib")).unwrap();
    for factor in ["3.5", "4.5"] {
        project.write("lib/deep/b.shade.ts", scale(factor));
        watch.builds(factor);
    }
}

#[test]
fn a_package_is_found_once_it_is_installed() {
    let project = Project::new("export { scale } from 'tools/b.shade';");
    let watch = Watch::new(&project, ".");
    watch.says("could not build");
    project.write("node_modules/tools/b.shade.ts", scale("1.5"));
    watch.builds("1.5");
}

#[cfg(unix)]
#[test]
fn the_working_folder_may_be_replaced() {
    let project = Project::new("");
    project.write("src/a.shade.ts", scale("1.5"));
    let watch = Watch::new(&project, "src");
    watch.builds("1.5");
    fs::remove_dir_all(project.path("src")).unwrap();
    project.write("src/a.shade.ts", scale("2.5"));
    watch.builds("2.5");
}

#[cfg(unix)]
#[test]
fn links_are_followed_wherever_they_are_turned() {
    let project = Project::new("export { scale } from './lib/b.shade';");
    let link = |name: &str, target: &str| {
        _ = fs::remove_file(project.path(name));
        std::os::unix::fs::symlink(project.path(target), project.path(name)).unwrap();
    };
    project.write("one/b.shade.ts", scale("1.5"));
    link("lib", "one");
    let watch = Watch::new(&project, ".");
    watch.builds("1.5");

    project.write("two/c.shade.ts", scale("2.5"));
    link("two/b.shade.ts", "two/c.shade.ts");
    link("lib", "two");
    watch.builds("2.5");

    link("two/b.shade.ts", "three/d.shade.ts");
    watch.says("could not build");
    project.write("three/d.shade.ts", scale("3.5"));
    watch.builds("3.5");
}
