//! From how a command ended to what the server is told.

use std::process::ExitStatus;

use serde_json::{Map, Value, json};
use taskyard_core::{Code, Error, Result};

use super::Runner;
use super::output::Tail;
use crate::exit::TRY_LATER;

pub(super) enum Report {
    Complete(Value),
    /// A reviewer's arguments for `verify_task`.
    Verdict(Map<String, Value>),
    Fail(String),
    Defer(String),
    Release,
    /// The lease has already ended, for this reason.
    Moot(Error),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Ending {
    Completed,
    /// For good.
    Failed,
    Retrying,
    Deferred,
    Asked,
    Released,
    Lost,
}

impl Report {
    pub fn of_exit(status: ExitStatus, stdout: &Tail, stderr: &Tail, reviewing: bool) -> Self {
        if status.code() == Some(TRY_LATER.into()) {
            return Self::Defer(with_tail("The command asked to be run later.", stderr));
        }
        if !status.success() {
            // Some programs print their errors on standard output.
            let words = if stderr.total_bytes == 0 { stdout } else { stderr };
            return Self::failure(&format!("The command ended with {status}."), words);
        }
        let (text, is_cut) = stdout.text();
        match (serde_json::from_str::<Map<_, _>>(&text).ok().filter(|_| !is_cut), reviewing) {
            (Some(verdict), true) => Self::Verdict(verdict),
            // A reviewer that objects in prose still exits with 0, so that cannot mean approval.
            (None, true) => Self::failure(r#"A review must print {"criteria": […], "issues": […]}."#, stdout),
            (Some(outputs), false) => Self::Complete(json!({ "outputs": outputs })),
            (None, false) if is_cut => Self::Complete(json!({
                "result": format!("[truncated: the end of {} bytes of output]\n{text}", stdout.total_bytes),
                "outputs": { "truncated": true, "outputBytes": stdout.total_bytes },
            })),
            (None, false) => Self::Complete(json!({ "result": Some(text).filter(|text| !text.is_empty()) })),
        }
    }

    pub fn failure(cause: &str, output: &Tail) -> Self {
        Self::Fail(with_tail(cause, output))
    }

    /// Gives what came of it, and a few words on why.
    pub async fn send(self, runner: &Runner, lease: &str) -> (Ending, String) {
        let is_result = matches!(self, Self::Complete(_) | Self::Verdict(_));
        let outcome = match self.try_send(runner, lease).await {
            Err(refusal) if is_result && !matches!(refusal.code, Code::LeaseLost | Code::Unavailable) => {
                Self::Fail(format!("The command's result was refused. {refusal}"))
                    .try_send(runner, lease)
                    .await
            }
            outcome => outcome,
        };
        outcome.unwrap_or_else(|error| match Ending::reported(&error) {
            Some(ending) => (ending, "reported by the command".to_owned()),
            None => (Ending::Lost, error.to_string()),
        })
    }

    async fn try_send(self, runner: &Runner, lease: &str) -> Result<(Ending, String)> {
        let call = async |tool, mut arguments: Value| {
            arguments["leaseId"] = lease.into();
            runner.call(tool, arguments).await
        };
        match self {
            Self::Complete(mut result) => {
                result["transition"] = json!(runner.options.transition);
                let answer = call("complete_task", result).await?;
                let in_review = answer["task"]["status"] == "review";
                Ok((Ending::Completed, if in_review { "now in review" } else { "" }.to_owned()))
            }
            Self::Verdict(verdict) => match call("verify_task", verdict.into()).await? {
                answer if answer.get("nextCall").is_some() => {
                    Err(Error::invalid("Each criterion needs evidence."))
                }
                answer => Ok((
                    Ending::Completed,
                    if answer["verified"] == true { "approved" } else { "sent back" }.into(),
                )),
            },
            Self::Fail(error) => {
                let answer = call("fail_task", json!({ "error": error })).await?;
                Ok((Ending::of_failure(&answer["task"]["status"]), first_and_last_line(&error)))
            }
            Self::Defer(reason) => {
                let delay = runner.options.defer.as_secs().max(1);
                call("release_task", json!({ "reason": reason, "delaySeconds": delay })).await?;
                Ok((Ending::Deferred, first_and_last_line(&reason)))
            }
            Self::Release => {
                call("release_task", json!({ "reason": "Its runner stopped." })).await?;
                Ok((Ending::Released, String::new()))
            }
            Self::Moot(error) => Err(error),
        }
    }
}

impl Ending {
    /// The holder's own report, if that is what ended the lease.
    pub fn reported(lost: &Error) -> Option<Self> {
        match lost.details.get("ending")?.as_str()? {
            "completed" => Some(Self::Completed),
            "failed" => Some(Self::of_failure(lost.details.get("status")?)),
            "released" => Some(Self::Deferred),
            "asked" => Some(Self::Asked),
            _ => None,
        }
    }

    fn of_failure(status: &Value) -> Self {
        if status == "failed" { Self::Failed } else { Self::Retrying }
    }

    pub fn word(self) -> &'static str {
        match self {
            Self::Completed => "completed",
            Self::Failed => "failed",
            Self::Retrying => "retried",
            Self::Deferred => "deferred",
            Self::Asked => "asked",
            Self::Released => "released",
            Self::Lost => "lost",
        }
    }
}

/// Short enough for the next attempt's brief to show all of it.
fn with_tail(cause: &str, output: &Tail) -> String {
    const BYTES: usize = 3000;
    let (text, is_cut) = output.text();
    let start = text.ceil_char_boundary(text.len().saturating_sub(BYTES));
    format!("{cause}\n{}{}", if is_cut || start > 0 { "…" } else { "" }, &text[start..]).trim_end().to_owned()
}

fn first_and_last_line(text: &str) -> String {
    let mut lines = text.lines();
    format!("{} {}", lines.next().unwrap_or_default(), lines.last().unwrap_or_default())
}
