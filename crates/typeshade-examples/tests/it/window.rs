//! The windowed example, on an X server of its own whose screen is a file.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

/// A process that ends with the test.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

const PIXELS: usize = 800 * 600;

/// Waits for a picture in which many pixels are as a test of their red and green wants.
fn wait_for(screen: &Path, example: &mut Running, is_wanted: fn(u8, u8) -> bool) -> Vec<u8> {
    let started = Instant::now();
    loop {
        let file = std::fs::read(screen).unwrap();
        let pixels = &file[file.len() - 4 * PIXELS..];
        if pixels.chunks(4).filter(|pixel| is_wanted(pixel[2], pixel[1])).count() > PIXELS / 20 {
            return pixels.to_vec();
        }
        assert_eq!(example.0.try_wait().unwrap(), None, "the example has ended");
        assert!(started.elapsed() < Duration::from_secs(120), "the picture never came");
        std::thread::sleep(Duration::from_millis(100));
    }
}

#[test]
fn sparks_move_and_take_the_colour_that_is_saved() {
    let folder = tempfile::tempdir().unwrap();
    // `cargo test` builds the examples beside the folder of the tests.
    let example =
        std::env::current_exe().unwrap().ancestors().nth(2).unwrap().join("examples/window");
    let mut server = Command::new("Xvfb");
    server
        .args(["-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "800x600x24", "-fbdir"])
        .arg(folder.path());
    let server = crate::gpu()
        .filter(|_| example.exists())
        .and_then(|_| server.stdout(Stdio::piped()).spawn().ok());
    let Some(mut server) = server.map(Running) else {
        assert!(
            std::env::var_os("CI").is_none(),
            "the window needs Xvfb, a GPU adapter and the built example"
        );
        return eprintln!("skipped: the window needs Xvfb, a GPU adapter and the built example");
    };
    let display = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let (shader, source) =
        (folder.path().join("sparks.shade.ts"), include_str!("../../shaders/sparks.shade.ts"));
    std::fs::write(&shader, source).unwrap();
    let mut example = Running(
        Command::new(example)
            .arg(&shader)
            // Chromium's SwiftShader crashes in a window, so this is left to lavapipe or to hardware.
            .env_remove("VK_ADD_DRIVER_FILES")
            .env("DISPLAY", format!(":{display}"))
            .stderr(Stdio::piped())
            .spawn()
            .unwrap(),
    );
    let screen = folder.path().join("Xvfb_screen0");
    let warm = wait_for(&screen, &mut example, |red, green| red > 100 && red > green);

    std::fs::write(&shader, source.replace("* dt;", "* nothing;")).unwrap();
    let mut errors = BufReader::new(example.0.stderr.take().unwrap()).lines();
    assert!(errors.any(|line| line.unwrap().contains("nothing")), "the mistake is told");
    std::fs::write(&shader, source.replace("glow.colour,", "glow.colour.grb,")).unwrap();
    let green = wait_for(&screen, &mut example, |red, green| green > 100 && green > red);
    assert!(
        warm.chunks(4).zip(green.chunks(4)).any(|(before, after)| before[0] != after[0]),
        "the sparks have moved"
    );
}
