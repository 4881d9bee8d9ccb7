//! Child processes and scratch files that never outlive the tests, however those end.

use std::fs::{self, File};
use std::iter;
use std::net::TcpStream;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};

use tempfile::TempDir;

/// Only a hung test waits this long.
pub(crate) const PATIENCE: Duration = Duration::from_secs(360);
const GLANCE: Duration = Duration::from_millis(5);

/// A running program and its descendants, which are killed when this is dropped.
pub struct Process {
    child: Child,
    watchdog: Child,
    log: TempDir,
}

impl Process {
    pub fn spawn(command: &mut Command) -> Self {
        let log = scratch_dir();
        let file = File::create(log.path().join("log")).unwrap();
        let child = command.process_group(0).stdout(file.try_clone().unwrap()).stderr(file).spawn();
        let child = child.unwrap_or_else(|cause| panic!("{:?}: {cause}", command.get_program()));
        Self { watchdog: on_hangup(r#"kill -s KILL -- "-$0""#, child.id().to_string()), child, log }
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// All that it has written so far, to standard output and standard error.
    pub fn log(&self) -> String {
        String::from_utf8_lossy(&fs::read(self.log.path().join("log")).unwrap()).into_owned()
    }

    /// Sends a signal, such as `TERM`, to the program alone.
    pub fn signal(&self, name: &str) {
        Command::new("sh")
            .args(["-c", r#"kill -s "$0" "$1""#, name, &self.id().to_string()])
            .status()
            .unwrap();
    }

    pub fn exit_status(&mut self) -> Option<ExitStatus> {
        self.child.try_wait().unwrap()
    }

    pub fn wait(&mut self) -> ExitStatus {
        self.block_until(Self::exit_status)
    }

    /// Waits until `ready` yields, and gives the log instead if the program ends first.
    pub fn wait_until<T>(&mut self, mut ready: impl FnMut(&Self) -> Option<T>) -> Result<T, String> {
        self.block_until(|process| {
            let ended = process.exit_status();
            ready(process).map(Ok).or_else(|| ended.map(|status| Err(format!("{status}\n{}", process.log()))))
        })
    }

    /// Waits for a line with `marker`, and gives the rest of it.
    pub fn wait_for_line(&mut self, marker: &str) -> Result<String, String> {
        self.wait_until(|process| Some(process.log().split_once(marker)?.1.split_once('\n')?.0.to_owned()))
    }

    /// `kill -9`, of its descendants too.
    pub fn kill(&mut self) {
        drop(self.watchdog.stdin.take());
        _ = self.watchdog.wait();
        _ = self.child.wait();
    }

    fn block_until<T>(&mut self, mut done: impl FnMut(&mut Self) -> Option<T>) -> T {
        let started = Instant::now();
        loop {
            if let Some(value) = done(self) {
                return value;
            }
            assert!(started.elapsed() < PATIENCE, "a process hangs:\n{}", self.log());
            std::thread::sleep(GLANCE);
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
        if std::thread::panicking() {
            let log = self.log();
            let lines: Vec<&str> = log.lines().collect();
            eprintln!(
                "--- the end of a process's log\n{}",
                lines[lines.len().saturating_sub(30)..].join("\n")
            );
        }
    }
}

/// Runs `script` once the returned child's standard input closes, as it does when this process dies.
fn on_hangup(script: &str, argument: impl AsRef<std::ffi::OsStr>) -> Child {
    let mut command = Command::new("sh");
    command.arg("-c").arg(format!("read -r line; {script}")).arg(argument).process_group(0);
    command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
}

/// An empty directory, which goes when it is dropped or the tests end.
pub fn scratch_dir() -> TempDir {
    static PARENT: LazyLock<(TempDir, Child)> = LazyLock::new(|| {
        let parent = TempDir::with_prefix("taskyard-").unwrap();
        let watchdog = on_hangup(r#"sleep 1; rm -rf "$0""#, parent.path());
        (parent, watchdog)
    });
    TempDir::new_in(PARENT.0.path()).unwrap()
}

/// A port that stays free before a program binds it and while it restarts: the system hands out only higher
/// ones, and this gives none twice. Runs side by side start far apart.
pub fn free_port() -> u16 {
    static NEXT: LazyLock<AtomicU32> = LazyLock::new(|| AtomicU32::new(std::process::id() % 20 * 1000));
    let ports = iter::repeat_with(|| 12_000 + (NEXT.fetch_add(1, Ordering::Relaxed) % 20_000) as u16);
    ports.take(20_000).find(|port| TcpStream::connect(("127.0.0.1", *port)).is_err()).unwrap()
}

/// Asks until the answer is `Some`, for what sends no signal of its own.
pub async fn eventually<T>(mut ask: impl AsyncFnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(answer) = ask().await {
            return answer;
        }
        assert!(started.elapsed() < PATIENCE, "it never happened");
        tokio::time::sleep((started.elapsed() / 10).clamp(GLANCE, Duration::from_secs(1))).await;
    }
}
