//! A command in a process group of its own, so that stopping it stops all that it started.

use std::io;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use tokio::io::AsyncWriteExt;
use tokio::process::{Child, Command};
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use super::output::Tail;

/// From SIGTERM to SIGKILL.
const GRACE: Duration = Duration::from_secs(5);
/// How long what the command left behind may hold its output open.
const LAST_OUTPUT: Duration = Duration::from_secs(1);
/// Of each output. The rest of the server's limit is for a note that it was cut.
const KEPT_BYTES: usize = taskyard_core::limits::TEXT_BYTES - 1024;

pub(super) struct Process {
    child: Child,
    #[cfg(unix)]
    group: Option<rustix::process::Pid>,
}

pub(super) struct Ended<T> {
    /// Its own exit, or why it was stopped.
    pub how: Result<ExitStatus, T>,
    pub stdout: Tail,
    pub stderr: Tail,
}

impl Process {
    pub fn spawn(mut command: Command) -> io::Result<Self> {
        #[cfg(unix)]
        command.process_group(0);
        let child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        Ok(Self {
            #[cfg(unix)]
            group: child.id().and_then(|id| rustix::process::Pid::from_raw(id.cast_signed())),
            child,
        })
    }

    /// Runs until it exits or `interruption` comes.
    pub async fn run<T>(
        mut self,
        input: &[u8],
        watch: impl Fn(&[u8]),
        interruption: impl Future<Output = T>,
    ) -> io::Result<Ended<T>> {
        let (mut stdout, mut stderr) = (Tail::new(KEPT_BYTES), Tail::new(KEPT_BYTES));
        let (stdin, out, err) = (self.child.stdin.take(), self.child.stdout.take(), self.child.stderr.take());
        let feeding = async {
            // A command need not read its brief.
            if let Some(mut stdin) = stdin {
                _ = stdin.write_all(input).await;
            }
        };
        let how = {
            let pipes = async { tokio::join!(feeding, stdout.fill(out, &watch), stderr.fill(err, &watch)) };
            let (mut pipes, mut life) = (std::pin::pin!(pipes), std::pin::pin!(self.wait(interruption)));
            tokio::select! {
                _ = &mut pipes => life.await?,
                how = &mut life => {
                    _ = timeout(LAST_OUTPUT, pipes).await;
                    how?
                }
            }
        };
        Ok(Ended { how, stdout, stderr })
    }

    async fn wait<T>(&mut self, interruption: impl Future<Output = T>) -> io::Result<Result<ExitStatus, T>> {
        let reason = tokio::select! {
            biased;
            status = self.child.wait() => return status.map(Ok),
            reason = interruption => reason,
        };
        self.signal(Signal::Terminate);
        _ = timeout(GRACE, self.child.wait()).await;
        Ok(Err(reason))
    }

    #[cfg(unix)]
    fn signal(&mut self, signal: Signal) {
        let signal = match signal {
            Signal::Terminate => rustix::process::Signal::TERM,
            Signal::Kill => rustix::process::Signal::KILL,
        };
        self.group.inspect(|group| _ = rustix::process::kill_process_group(*group, signal));
    }

    #[cfg(not(unix))]
    fn signal(&mut self, _: Signal) {
        _ = self.child.start_kill();
    }
}

enum Signal {
    Terminate,
    Kill,
}

impl Drop for Process {
    fn drop(&mut self) {
        self.signal(Signal::Kill);
    }
}

/// A terminal that closes signals the runner but not the commands' groups. Under `nohup` there is no terminal.
pub(super) fn stop_on_hangup(stop: &CancellationToken) -> io::Result<()> {
    #[cfg(unix)]
    if io::IsTerminal::is_terminal(&io::stderr()) {
        let (mut hangup, stop) =
            (tokio::signal::unix::signal(tokio::signal::unix::SignalKind::hangup())?, stop.clone());
        tokio::spawn(async move { hangup.recv().await.inspect(|()| stop.cancel()) });
    }
    Ok(())
}
