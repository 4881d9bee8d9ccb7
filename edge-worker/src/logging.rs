//! The log: lines of JSON on the console, to which Cloudflare adds the time.

use std::io;

use tracing::Level;

pub fn start(level: Level) {
    let log = tracing_subscriber::fmt().json().flatten_event(true).with_span_list(false);
    let log = log.with_max_level(level).with_target(false).without_time();
    // It is already running if the isolate has outlived a change of settings.
    _ = log.with_writer(|| Console).try_init();
}

struct Console;

impl io::Write for Console {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        worker::console_log!("{}", String::from_utf8_lossy(line).trim());
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
